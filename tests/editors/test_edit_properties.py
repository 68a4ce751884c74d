"""Random sequences of edits, checked against a simple model."""

from hypothesis import given
from hypothesis import strategies as st
from support import NOW

import planctl
from planctl.model.text import lines_with_ends

WORDS = ["rye", "é", " ", "\n", "- [ ] ", "## ", "```", "<!--", "-->", "$1", "\\1", "\\", "[a:b]", "---", "> ", "1. "]
texts = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map("".join)
actions = st.sampled_from(["status", "add", "title", "tag", "detail", "remove", "log", "field", "notes", "phase"])
steps = st.lists(st.tuples(actions, st.integers(0, 20), texts), max_size=8)
STATUSES = ["pending", "completed", "in_progress", "blocked", "skipped"]
START = """# Plan

**Owner**: kitchen

## Notes

Old notes.

## Progress Log

## Phase 1: One

- [ ] Task 1.1: a
{gap}- [x] Task 1.2: b [k:v]
  - detail
{gap}- [ ] Task 1.3: c{end}"""


def model_of(plan):
    return {
        "tasks": [[t.id, t.title, t.status.value, dict(t.tags), list(t.details)] for t in plan.phase(1).tasks],
        "log": [entry.text for entry in plan.log],
        "owner": plan.fields["Owner"],
        "notes": plan.section("Notes").body.strip(),
        "phases": len(plan.phases) - sum(phase.number is None for phase in plan.phases),
    }


def step(editor, model, action, number, text):
    """Make the edit, then the same one in the model. Returns the old lines that it may touch."""
    tasks, plan = model["tasks"], editor.plan
    row = tasks[number % len(tasks)]
    task = plan.task(row[0])
    if action == "status":
        editor.set_status(row[0], STATUSES[number % 5])
        row[2] = STATUSES[number % 5]
    elif action == "add":
        editor.add_task(text, after=row[0])
        new_id = f"1.{max(int(other[0][2:]) for other in tasks) + 1}"
        tasks.insert(tasks.index(row) + 1, [new_id, text.strip(), "pending", {}, []])
    elif action == "title":
        editor.edit_task(row[0], title=text)
        row[1] = text.strip()
    elif action == "tag":
        editor.edit_task(row[0], tags={"k": text})
        row[3]["k"] = text.strip()
    elif action == "detail":
        editor.edit_task(row[0], details=[text])
        row[4] += [text.strip()] * (text.strip() not in row[4])
    elif action == "remove" and len(tasks) > 1:
        editor.remove_task(row[0])
        tasks.remove(row)
        return range(task.line - 1, task.line + len(lines_with_ends(task.node.text)))
    elif action == "log":
        editor.log(text)
        model["log"].append(text.strip())
    elif action == "field":
        editor.set_field("owner", text)
        model["owner"] = text.strip()
        return [3]
    elif action == "notes":
        editor.set_section("Notes", text)
        model["notes"] = text.strip()
        return range(6, plan.section("Progress Log").line)
    elif action == "phase":
        editor.add_phase(text)
        model["phases"] += 1
    return [task.line] if action in ("status", "title", "tag") else []


def without_blank_ends(model):
    """Spaces on an otherwise empty line are not text."""
    return repr(model).replace(" ", "")


@given(steps, st.sampled_from(["", "\n"]), st.sampled_from(["", "\n"]), st.sampled_from(["\n", "\r\n", "\r"]))
def test_edits_match_the_model(edits, gap, end, newline):
    editor = planctl.PlanEditor(START.format(gap=gap, end=end).replace("\n", newline), now=NOW)
    model = model_of(editor.plan)
    for edit in edits:
        before = editor.text
        try:
            touched = step(editor, model, *edit)
        except planctl.PlanError:
            assert editor.text == before
            # Multi-line text is escaped, never refused.
            assert edit[0] not in ("log", "detail") or not edit[2].strip()
            continue
        assert without_blank_ends(model_of(planctl.parse(editor.text))) == without_blank_ends(model)
        remaining = iter(editor.text.split(newline))
        assert all(line in remaining for n, line in enumerate(before.split(newline), 1) if n not in touched)
        assert editor.text.endswith(newline) == bool(end)
        assert not set(editor.text.replace(newline, "")) & {"\r", "\n"}
