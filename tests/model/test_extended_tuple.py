"""Diagnostics, counts and archive results are tuples with more attributes, which a changed copy keeps."""

import pytest

import planctl
from planctl import state


def test_a_diagnostic_keeps_its_range_and_fix_when_a_field_is_replaced():
    (found,) = planctl.parse("- [ x] Sow\n").diagnostics
    raised = found._replace(severity="error")
    assert (found.end_line, found.end_column, bool(found.fix)) == (1, 7, True)
    assert raised.to_dict() == found.to_dict() | {"severity": "error"}
    assert tuple(raised) == (*found[:4], "error")


def test_the_range_can_be_replaced_and_an_unknown_name_cannot():
    found = planctl.Diagnostic("code", "message", 1)
    assert (found._replace(end_line=3).end_line, found.end_line) == (3, None)
    with pytest.raises((ValueError, TypeError), match="colour"):
        found._replace(colour="red")


def test_counts_keep_their_optional_tasks():
    counts = planctl.parse("- [ ] 1. Sow\n- [ ]* 2. Weed\n", dialect="kiro").counts
    assert counts._replace(total=5).optional == 1


def test_an_archive_result_keeps_its_warnings(plan):
    plan.write_text("# Garden\n\n- [~] Sow [owner:ann]\n")
    result = state.archive(force=True)._replace(message="")
    assert [found.code for found in result.warnings] == ["claimed-task-removed"]
