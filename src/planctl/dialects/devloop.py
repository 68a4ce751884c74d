"""devloop's plans. The other dialects are stated as changes to `BASE`."""

from planctl.model.dialect import Dialect
from planctl.model.status import USUAL_MARKERS
from planctl.model.vocabulary import PHASE_WORD

DEVLOOP = Dialect(
    name="devloop",
    paths=(".devloop/plan.md", "docs/PLAN.md", "PLAN.md"),
    markers=USUAL_MARKERS,
    # A formatter may have escaped a dot or a hyphen.
    ids=(
        r"\d+[a-zA-Z]?(?:\\?\.\d+)+[a-zA-Z]?",
        r"T\d+(?:\\?\.\d+)+[a-z]?",
        r"T\d{3,}[a-zA-Z]?(?:\\?-(?!T\d)[A-Z][A-Z\d]*)?",  # `T002-MIN` is an id, and `T002-T005` a range
        r"(?:(?!T\d)[A-Z]{1,2}\d+(?:\\?[-.]|/))+T\d+[a-z]?",
        r"TASK(?:\\?-[A-Z]+)*\\?-\d+[a-z]?",
    ),
    first_label=("1.1", "Task {}: "),
    first_phase=(2, "Phase {}: "),  # devloop's scripts look for `## Phase`
    phase_word=PHASE_WORD,
    title_prefix="Devloop Plan",
    log_heading="progress log",
    criteria_headings=("success criteria", "acceptance criteria", "definition of done"),
    task_headings=("tasks", "phases"),
    foreign_syntax={"]*": "kiro", "]\\*": "kiro", "- _Requirements:": "kiro"},
    has_workflow=True,
    other_files=(".devloop/**",),
)
DIALECT = DEVLOOP
BASE = DEVLOOP._replace(has_workflow=False, other_files=())
