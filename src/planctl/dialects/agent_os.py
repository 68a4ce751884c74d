"""Agent OS's specs."""

from planctl.dialects import speckit
from planctl.dialects.devloop import BASE

DIALECT = BASE._replace(
    name="agent-os",
    paths=(".agent-os/specs/*/tasks.md", "agent-os/specs/*/tasks.md"),
    other_files=(".agent-os/specs/**", "agent-os/specs/**", "agent-os/standards/**", ".agent-os/standards/**"),
    first_label=("1", "{}. "),
    is_outline=True,
    pointer=speckit.DIALECT.pointer,  # a branch that has a spec's name chooses it, as in any `specs` folder
)
