"""`log --last`."""

from itertools import product

import pytest

import planctl
from planctl.model.dates import ends_descend, runs_newest_first

DAYS = [f"- 2026-03-0{day}: Day {day}\n" for day in (1, 2, 3)]


def last(cli, count):
    return [entry["text"] for entry in cli(f"log --last {count} --json").json]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("entries", [DAYS, [f"### 2026-03-0{day}\n- Day {day}\n" for day in (1, 2, 3)]])
def test_the_newest_whichever_way_it_runs(cli, plan, entries, step):
    plan.write_text("## Progress Log\n" + "".join(entries[::step]))
    assert last(cli, 2) == ["Day 2", "Day 3"][::step]
    assert (last(cli, 0), len(last(cli, 4))) == ([], 3)
    cli("log Now")
    assert last(cli, 1) == ["Now"]


def test_unclear_dates_give_a_warning(cli, plan):
    plan.write_text("## Progress Log\n- 01/02/2026: a\n- 02/01/2026: b\n")
    result = cli("log --last 1")
    assert result.out == "02/01/2026: b\n" and "day-first or month-first" in result.err


def test_bad_usage(cli, plan):
    assert "--last" in cli("log Hello --last 1", code=2).err
    with pytest.raises(planctl.PlanError, match="0 or more"):
        planctl.load().last_entries(-1)


@pytest.mark.parametrize("size", [2, 3])
def test_a_logs_two_ends_say_what_all_of_its_dates_would(size):
    dates = [None, "2026-01-02", "2026-01-02 09:00", "2026-01-02 10:00", "2026-13-45", "01/03/2026", "13/01/2026"]
    logs = list(product([*dates, "01/14/2026", "1 May 2026"], repeat=size))
    answers = [(ends_descend(log[0], log[-1]), runs_newest_first(log)) for log in logs]
    assert {pair for pair in answers if pair[0] is not None} == {(True, True), (False, False)}
