"""Read or edit one section's body."""

from typing import Annotated, Any, NamedTuple

from planctl.model.plan.section import Section
from planctl.operations import About, Context, Listed, operation
from planctl.operations.common import READS_PLAN, WRITES_PLAN
from planctl.operations.write_context import WriteContext

Heading = Annotated[str, About("the heading's text, or line:N", "HEADING")]
Body = Annotated[str, About("Markdown, or - for standard input", "TEXT", is_text=True)]
Create = Annotated[bool, About("add the section if there is none")]


class SectionResult(NamedTuple):
    section: Section
    has_body: bool = False

    def to_dict(self) -> dict[str, Any]:
        value = {"title": self.section.title, "level": self.section.level, "line": self.section.line}
        return value | ({"body": self.section.body} if self.has_body else {})


@operation("section list", READS_PLAN)
def list_sections(context: Context) -> Listed[SectionResult]:
    """List the headings, with their lines."""
    return Listed([SectionResult(section) for section in context.plan().sections])


@operation("section get", READS_PLAN, "Notes")
def get(context: Context, heading: Heading) -> SectionResult:
    """Print a section's body, subsections included."""
    return SectionResult(context.plan().section(heading), has_body=True)


@operation("section set", WRITES_PLAN, 'Notes "The oven is fixed."')
def set_body(context: WriteContext, heading: Heading, text: Body, *, create: Create = False) -> SectionResult:
    """Replace a section's body, subsections included."""
    return SectionResult(context.editor().set_section(heading, text, create=create))


@operation("section append", WRITES_PLAN, 'Notes "Order more rye."')
def append(context: WriteContext, heading: Heading, text: Body, *, create: Create = False) -> SectionResult:
    """Add text at the end of a section."""
    return SectionResult(context.editor().append_section(heading, text, create=create))
