"""The report's burn-up chart and recent changes."""

import re

from repositories import DIG, PLAN, SOW, WATER, commit, garden, ticked, write


def page(cli, flags=""):
    return cli(f"report {flags}").out


def test_the_chart_follows_the_counts_in_time(cli):
    commit({PLAN: garden(DIG, SOW)}, time="2026-03-01T00:00:00Z")
    commit({PLAN: garden(ticked(DIG), SOW, WATER, "[ ] Task 1.4: Weed"), "dig.py": ""}, time="2026-03-02T00:00:00Z")
    commit({PLAN: garden(ticked(DIG))}, time="2026-03-06T00:00:00Z")
    html = page(cli)
    assert dict(re.findall(r'<path class="(ready|completed)" d="([^"]*)"', html)) == {
        "ready": "M0 1000H0V500H190V0H950V750H1000",
        "completed": "M0 1000H0V1000H190V750H950V750H1000",
    }
    assert "From 0 of 2 tasks finished on 2026-03-01, to 1 of 1 on 2026-03-06" in html


def test_recent_changes_show_their_concerns_as_text(cli):
    commit({PLAN: garden(DIG, WATER, "[ ] Task 1.4: Prune <i>roses</i>")})
    commit({PLAN: garden(DIG, WATER)}, "Trim <script>")
    write({PLAN: garden(DIG, "[x] Task 1.3: Water daily")})
    html = page(cli)
    assert html.index("Not committed") < html.index("Trim &lt;script&gt;")
    assert '<details open><summary class="blocked">dropped: open work is gone (1)' in html
    assert "Prune &lt;i&gt;roses&lt;/i&gt;" in html and "Water <del>twice</del> daily" in html


def test_each_plan_has_its_own_history_and_an_unreadable_one_says_so(cli):
    commit({"specs/a/tasks.md": b"\0\0", "specs/b/tasks.md": "- [ ] T001 Sow\n"})
    commit({"specs/a/tasks.md": "- [ ] T001 Dig\n", "specs/b/tasks.md": "- [x] T001 Sow\n"})
    first, second = page(cli, "--all").split("<article")[1:]
    assert ("Cannot be read" in first, "burn-up" in first) == (True, False)
    assert ("Cannot be read" in second, "burn-up" in second) == (False, True)


def test_a_plan_that_was_never_committed_has_no_history(cli):
    write({PLAN: garden(DIG)})
    assert "<h2>History" not in page(cli)
    commit({".gitignore": ".devloop\n"})
    assert "<h2>History" not in page(cli)
