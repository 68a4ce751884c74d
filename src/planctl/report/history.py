"""The report's section on a plan's past: a burn-up chart, and the recent changes with their concerns."""

from collections.abc import Sequence
from html import escape
from itertools import accumulate

from planctl.changes.history import CountsAt, HistoryEntry, Timeline, timelines
from planctl.changes.summary import Group, Words, groups_of
from planctl.changes.tracked import SHORT_ID
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan, origin_of
from planctl.project.locations import repository_root

_SIZE = 1000  # of the chart's own coordinates, which the page stretches to fit
_MOST_IN_A_GROUP = 5  # but every concern is shown
_MARKS = {"removed": "<del>{}</del>", "added": "<ins>{}</ins>", "": "{}"}


def history_sections(plans: Sequence[Plan]) -> dict[Plan, str]:
    """For those of the plans that git has a history of."""
    paths = {plan: plan.path for plan in plans if plan.path and repository_root(plan.path.parent)}
    if not paths:
        return {}
    dialect = plans[0].dialect if len(plans) == 1 and origin_of(plans[0]).is_dialect_named else None
    try:
        found = timelines(list(paths.values()), dialect)
    except PlanError as error:  # the rest of the page is still of use
        if len(paths) > 1:
            return {plan: html for one in paths for plan, html in history_sections([one]).items()}
        return dict.fromkeys(paths, _section(f'<p class="warning">Cannot be read: {escape(error.message)}</p>'))
    committed = (pair for pair in zip(paths, found, strict=True) if any(point.commit for point in pair[1].counts))
    return {plan: _section(_timeline(timeline)) for plan, timeline in committed}


def _section(html: str) -> str:
    return f"<section><h2>History</h2>{html}</section>"


def _timeline(timeline: Timeline) -> str:
    warnings = "".join(f'<p class="quiet">{escape(warning)}</p>' for warning in timeline.warnings)
    entries = "\n".join(map(_entry, timeline.recent))
    chart = _chart(timeline.counts) if timeline.counts[1:] else ""
    return f'{warnings}{chart}<h3>Recent changes</h3><ol class="timeline changes">\n{entries}\n</ol>'


def _chart(points: Sequence[CountsAt]) -> str:
    """Its labels are HTML, so that they keep their size at any width."""
    # A rebase can leave an author's time earlier than that of the commit before.
    times = list(accumulate((point.time for point in points), max))
    length = (times[-1] - times[0]).total_seconds()
    shares = [(t - times[0]).total_seconds() / length if length else at / len(times) for at, t in enumerate(times)]
    totals = [point.counts.total for point in points]
    finished = [point.counts.completed + point.counts.skipped for point in points]
    top = max(*totals, 1)

    def steps(values: Sequence[int]) -> str:
        # The last twentieth shows where the plan stands now.
        corners = zip(shares, values, strict=True)
        moves = "".join(f"H{share * _SIZE * 0.95:.0f}V{_SIZE - value * _SIZE / top:.0f}" for share, value in corners)
        return f"M0 {_SIZE}{moves}H{_SIZE}"

    form = "%Y-%m-%d %H:%M" if length < 3 * 86400 else "%Y-%m-%d"
    first, last = (time.strftime(form) for time in (times[0], times[-1]))
    said = f"From {finished[0]} of {totals[0]} tasks finished on {first}, to {finished[-1]} of {totals[-1]} on {last}"
    return (
        f'<figure class="burn-up"><figcaption><span class="ready">Total {totals[-1]}</span> '
        f'<span class="completed">Finished {finished[-1]}</span></figcaption>'
        f'<div class="axis"><span>{top}</span><span>0</span></div>'
        f'<svg viewBox="0 0 {_SIZE} {_SIZE}" preserveAspectRatio="none" role="img" aria-label="{said}">'
        f'<path class="completed area" d="{steps(finished)}V{_SIZE}Z"/><path class="ready" d="{steps(totals)}"/>'
        f'<path class="completed" d="{steps(finished)}"/></svg>'
        f'<div class="axis dates"><span>{first}</span><span>{last}</span></div></figure>'
    )


def _entry(entry: HistoryEntry) -> str:
    when, head = "Not committed", ""
    if entry.commit and entry.time:
        when = f"{entry.time[:10]} {entry.time[11:16]}"
        about = escape(f"{entry.author}, {entry.commit[:SHORT_ID]}")
        head = f'<p><b>{escape(entry.subject or "")}</b> <span class="quiet">{about}</span></p>'
    return f"<li><time>{when}</time><div>{head}{''.join(map(_group, groups_of(entry.changes)))}</div></li>"


def _group(group: Group) -> str:
    shown = group.items if group.is_concern else group.items[:_MOST_IN_A_GROUP]
    items = [
        f"<li><b>{escape(change.ref or '')}</b> {'<br>'.join(map(_marked, lines))}</li>" for change, lines in shown
    ]
    if more := len(group.items) - len(shown):
        items.append(f'<li class="quiet">and {more} more</li>')
    style = "blocked" if group.items[0].change.is_counted else "in_progress" if group.is_concern else "quiet"
    heading = f'<summary class="{style}">{group.heading} ({len(group.items)})</summary>'
    is_open = group.is_concern and len(shown) <= _MOST_IN_A_GROUP  # a long list would bury the plan
    return f"<details{' open' * is_open}>{heading}<ul>{''.join(items)}</ul></details>"


def _marked(line: Words) -> str:
    return " ".join(_MARKS[mark].format(escape(text)) for text, mark in line)
