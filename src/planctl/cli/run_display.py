"""A run on a terminal: a progress bar, with each worker's task and time under it."""

import time
from contextlib import suppress

from rich.console import Group
from rich.live import Live
from rich.table import Column, Table

from planctl.cli.screen import Screen
from planctl.model.status import Counts
from planctl.runner.outcomes import RunEvent

_STYLES = {"done": "green", "failed": "yellow", "blocked": "red"}


class RunDisplay:
    """What is over scrolls up above the bar, which is wiped at the end. A terminal that has gone stops nothing."""

    def __init__(self) -> None:
        self._screen, self._started = Screen(stderr=True), time.monotonic()
        self._counts: Counts | None = None
        self._workers: dict[str, tuple[RunEvent, float] | None] = {}
        self._live = Live(
            console=self._screen,
            get_renderable=self._draw,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def __enter__(self) -> "RunDisplay":
        self._live.start()
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(OSError):
            self._live.stop()

    def show(self, event: RunEvent) -> None:
        screen, now = self._screen, time.monotonic()
        self._counts, earlier = event.counts, self._workers.get(event.worker or "")
        since = earlier[1] if earlier and event.kind != "started" else now
        if event.worker and event.kind in ("started", "checking"):
            self._workers[event.worker] = event, since
            return
        if event.kind == "progress":
            return
        line = screen.text(event.text, "dim")
        if event.worker and event.kind in _STYLES:
            self._workers[event.worker] = None
            took = screen.text(f"  {_clock(now - since)}" * bool(earlier), "dim")
            line = screen.text(f"{event.kind:8}", _STYLES[event.kind]) + screen.text(event.text) + took
        with suppress(OSError):
            screen.print(line, soft_wrap=True)

    def _draw(self) -> Group:
        screen, counts, now = self._screen, self._counts, time.monotonic()
        if not (counts and self._workers):
            return Group()
        blocked = f", {counts.blocked} blocked" * bool(counts.blocked)
        said = screen.text(f" {counts.completed}/{counts.total}{blocked}  {_clock(now - self._started)}")
        columns = Column(style="cyan", no_wrap=True), Column(no_wrap=True), Column(ratio=1, no_wrap=True)
        table = Table(*columns, box=None, show_header=False, expand=True)
        for name, doing in sorted(self._workers.items(), key=lambda pair: (len(pair[0]), pair[0])):
            if doing:
                text = screen.text("checking " * (doing[0].kind == "checking"), "dim") + screen.text(doing[0].text)
                table.add_row(screen.text(name), _clock(now - doing[1]), text)
            else:
                table.add_row(screen.text(name), "", screen.text("waiting", "dim"))
        return Group(screen.bar(counts, min(30, screen.width // 3)) + said, table)


def _clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
