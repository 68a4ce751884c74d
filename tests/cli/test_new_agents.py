"""What an agent expects, who knows only the commands' names."""

import pytest

import planctl


def test_a_finished_group_no_longer_holds_its_optional_subtask(cli, project):
    (project / "PLAN.md").write_text("- [x] 1. Pay [owner:ann]\n  - [x] 1.1 Cards\n  - [ ]* 1.2 Tips\n")
    assert cli("status --dialect kiro --json").json["claims"] == []
    cli("done 1.2 --dialect kiro --owner bob")


def test_a_missing_section_names_the_flag_that_adds_it(cli, plan):
    assert "--create adds it" in cli("section set Risks None", code=2).err


@pytest.mark.parametrize(("heading", "place"), [("Overview", 1), ("GOAL", 1), ("Risks", 2)])
def test_an_introduction_goes_first(cli, heading, place):
    cli.script(f"init Shop\nadd Cards\nsection set {heading} Text --create")
    assert planctl.load().sections[place].title == heading
