"""Drawing on a terminal, with rich. Text from a plan is never markup."""

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from planctl.model.status import Counts, progress_bar
from planctl.model.text import harmless


class Screen(Console):
    def __init__(self, *, stderr: bool = False) -> None:
        super().__init__(highlight=False, stderr=stderr)

    def text(self, text: str, style: str = "") -> Text:
        return Text.assemble((harmless(text).encode(self.encoding, "planctl-ascii").decode(self.encoding), style))

    def fitted(self, text: Text, width: int) -> Text:
        """Cut or padded to that many cells."""
        text = text.copy()
        text.truncate(width, overflow="crop" if self.options.ascii_only else "ellipsis", pad=True)
        return text

    def bar(self, counts: Counts, cells: int) -> Text:
        colour = "red" if counts.blocked else "cyan" if counts.outstanding else "green"
        return self.text(progress_bar(counts.percent, cells), colour)

    def table(self, *headings: str) -> Table:
        columns = (Column(heading, overflow="fold") for heading in headings)
        return Table(*columns, box=None, show_header=any(headings), padding=(0, 0, 0, 2), pad_edge=not any(headings))
