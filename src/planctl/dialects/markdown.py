"""Loose plans, such as TODO.md, which no other dialect claims. `project/recognition.py` says which files those are."""

from planctl.dialects.devloop import DEVLOOP

PLAN_WORDS = ("todo", "task", "plan", "roadmap", "backlog")
MARKDOWN = DEVLOOP._replace(name="markdown", paths=("TODO.md",), secondary_paths=("TODO.md",), other_files=())
DIALECT = MARKDOWN
