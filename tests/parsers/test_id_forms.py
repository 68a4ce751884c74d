"""What is read as an id, and what only looks like one."""

import pytest

import planctl


@pytest.mark.parametrize("name", ["M1-T4", "M001/S01/T02", "US1-T03b", "P2.T1", "T002-MIN", "T010A", "T010.1", "T1.2"])
@pytest.mark.parametrize("label", ["**{}**:", "{}", "Task {}:"])
def test_an_id_can_be_depended_on(name, label):
    plan = planctl.parse(
        f"- [ ] Sow [depends:{name}]\n- [ ] Weed\n  - Depends on: {name}\n- [x] {label.format(name)} Dig\n"
    )
    assert (plan.task(name).title, [task.depends for task in plan.ready()]) == ("Dig", [(name,), (name,)])


@pytest.mark.parametrize("title", ["UTF-8 support", "S3-EC2 move", "T001-T005 are next", "X86-64 build"])
def test_these_are_no_ids(title):
    assert planctl.parse(f"- [ ] {title}\n").tasks[0].id is None


@pytest.mark.parametrize(
    ("row", "name"),
    [
        ("03-01-oak-boards-PLAN.md", "03-01"),
        ("03-01-2fa-PLAN.md", "03-01"),
        ("03.1-01-PLAN.md", "03.1-01"),
        ("02-01-03-PLAN.md", "02-01-03"),
        ("02-01-03:", "02-01-03"),
    ],
)
def test_a_roadmap_row_is_named_by_its_number(row, name):
    task = planctl.parse(f"### Phase 3: Shelves\n- [ ] {row} Buy boards\n", dialect="gsd-roadmap").task(name)
    assert task.title == "Buy boards"


@pytest.mark.parametrize(("first", "second"), [("2-01", "2-02"), ("10-11", "10-12")])
@pytest.mark.parametrize(("marker", "ready"), [("x", "Lend"), (" ", "Build")])
def test_phases_may_be_numbered_within_a_milestone(first, second, marker, ready):
    text = (
        f"- [{marker}] **Phase {first}: Shelves**\n\n### Phase {first}: Shelves\n- [{marker}] Build\n\n"
        f"### Phase {second}: Loans\n**Depends on**: Phase {first}\n\n- [ ] Lend\n"
    )
    plan = planctl.parse(text, dialect="gsd-roadmap")
    assert [phase.number for phase in plan.phases] == [first, second]
    assert [task.title for task in plan.ready()] == [ready]
    assert planctl.lint_text(text, dialect="gsd-roadmap").findings == ()
