"""Each rule's stable code, severity and explanation."""

from typing import NamedTuple


class Rule(NamedTuple):
    code: str
    severity: str
    explanation: str


_ERRORS = {
    "duplicate-id": "Two tasks have one id, so it selects neither. Renumber one.",
    "self-dependency": "A task depends on itself, often through a range, and can never be ready.",
    "missing-dependency": "A dependency is in neither the plan nor its archive, and holds the task back.",
    "dependency-cycle": "Tasks wait on each other, so none can be ready. Remove one dependency.",
    "conflict-markers": "A merge is unresolved, so counts may be doubled. Edits are refused.",
    "unclosed-fence": "A code fence is never closed, and hides checkboxes, headers or tags.",
    "unclosed-comment": "An HTML comment is never closed, and hides checkboxes, headers or tags.",
    "hidden-tasks": "Checkboxes are not counted, as a `---` on line one or an empty bullet is above them.",
    "unclosed-tag": "A Current Understanding block is never closed, so it is not read.",
}
_WARNINGS = {
    "unknown-marker": "The marker is not one of space, `x`, `~`, `!` or `-`. The task counts as unfinished.",
    "near-miss-marker": "Spacing (`-[ ]`), escapes or an invisible character hide the task from other tools.",
    "other-dialect": "The file shows another dialect's syntax, so its markers may be misread. Name that dialect.",
    "unseen-marker": "The dialect's own tool does not know a marker, or sees no open checkbox while work is left.",
    "quoted-checkbox": "A checkbox in a block quote is not counted. Unquote it if it is work.",
    "unbalanced-fence": "A fence nested in another has put open checkboxes into code. Lengthen the outer one.",
    "missing-checkbox": "A line reads as open work, but is no list item with a checkbox, so it is not counted.",
    "unsure-task": "In a plan with no checkboxes, a line may be open work. It keeps the plan from being complete.",
    "open-end": "A fence or comment is never closed. It hides no checkbox yet, but all that follows it.",
    "joined-lines": "An open checkbox runs on from a task's text, as if a line end were missing.",
    "colour-codes": "A terminal's colour codes stand before or in an open checkbox. Remove them.",
    "empty-phase": "A phase has no task and no subphase, and does not say that it is finished or needs none.",
    "duplicate-phase": "Two phases have one number, so `--phase` cannot choose between them.",
    "misplaced-id": "An OpenSpec task such as 1.2 stands in another group, which its validator rejects. Renumber.",
    "open-subtask": "A completed task has an unfinished subtask.",
    "open-dependency": "A completed task depends on an unfinished one.",
    "unread-dependency": "A task names an open one that it waits on, in words that are not read as a dependency.",
    "no-tasks": "The plan has no tasks, so it can never be complete.",
    "unread-check": "A `Verify:` looks like a command, but is not run. Make it a detail with one code span alone.",
    "invalid-front-matter": "The front matter is not a YAML mapping. Its values are not read.",
    "status-mismatch": "The `Status` field contradicts the tasks. Change it with `meta set`.",
    "phase-mismatch": "`Current Phase` names a finished or missing phase while work is left elsewhere.",
    "summary-mismatch": "A phase's own checkbox or status contradicts its tasks, which are what is counted.",
    "wide-range": "A dependency range covers more than 1,000 ids, so it is not expanded.",
    "encoding": "The file is not clean UTF-8. Its bytes are kept, but some text may read wrongly.",
    "stray-tag": "A closing tag has no opening one. Its block cannot be edited until that is mended.",
    "missing-block": "One of the five blocks of a handoff is missing.",
    "empty-block": "One of the five blocks of a handoff is empty.",
    "vague-next-action": 'A next action such as "continue task" does not say what to do first.',
    "lost-context": 'A phrase such as "as discussed" points at a chat that the next reader has not seen.',
    "template-example": "A block still holds the template's example text.",
    "duplicate-log-id": "Two log entries have one id, so references to it are ambiguous.",
    "duplicate-loop-id": "Two loops have one id, so references to it are ambiguous.",
}
RULES = (
    *(Rule(code, "error", why) for code, why in _ERRORS.items()),
    *(Rule(code, "warning", why) for code, why in _WARNINGS.items()),
)
