"""The marker for a task with no checkbox: the file's own spelling of the status, or else one like its others."""

import re
from collections import Counter
from collections.abc import Sequence

from planctl.intent.splice import Splice
from planctl.model.errors import PlanError
from planctl.model.plan.task import Task, surroundings
from planctl.model.status import USUAL_MARKERS, Status
from planctl.model.status_words import CROSSES, EMOJI, WORDS
from planctl.model.text import name_key
from planctl.model.tree.syntax import Form
from planctl.model.vocabulary import STATUS_WORDS
from planctl.parsers.task_forms.lines import status_alone


def set_marker(task: Task, form: Form, status: Status) -> Splice:
    old, new = task.node.checkbox.text, _marker_for(task, form, status)
    if not old and not form.blank:
        raise PlanError("unsupported", "this todo has no `status` value to change; give it one", line=task.line)
    if old.startswith(" ") and status is Status.PENDING and form.may_be_bare and not _used(task, form, status):
        return Splice(task.marker_span, "")  # it was added to a heading that had none
    return Splice(task.marker_span, f" {new}" if old.startswith(" ") else new if old else form.blank.format(new))


def as_written(task: Task, text: str) -> str:
    """Text for a task's line, escaped so that it stays in its cell or its YAML quotes."""
    form = task.node.form
    if form and form.name == "row":
        return re.sub(r"(?<!\\)\|", r"\\|", text)
    if form and form.quote == '"':
        return text.replace("\\", "\\\\").replace('"', '\\"')
    return text.replace("'", "''") if form and form.quote == "'" else text


def _shape(task: Task) -> tuple[bool, bool, bool]:
    """Whether its marker has brackets, an emoji and a word."""
    marker = task.marker.strip()
    has_brackets = task.node.checkbox.text.startswith(("[", "\\["))
    if not marker and task.node.form and task.node.form.name == "heading":
        return has_brackets, not has_brackets, False
    has_word = bool(re.search(r"[^\W\d]{2}", marker))
    return has_brackets, bool(re.search("[\u2190-\u2bff\U0001f300-\U0001faff]", marker)), has_word


def _peers(task: Task, form: Form) -> list[Task]:
    """Those with a known status, whose markers could stand in its place. A table's own come first."""
    tasks = [
        other
        for other in surroundings(task).tasks
        if other.node.form and other.node.checkbox.text.strip("-–— ") and other.status is not Status.UNKNOWN
    ]
    own = [t for t in tasks if t.node.form and (t.node.form.name, t.node.form.group) == (form.name, form.group)]
    return own if form.name in ("row", "todo") else [other for other in own if _shape(other) == _shape(task)]


def _used(task: Task, form: Form, status: Status) -> str | None:
    """The commonest spelling. `✅ Phase 3` says more than a status, and so may a lone cross: they are no models."""
    peers = [other for other in _peers(task, form) if other.status is status]
    if not peers and form.name != "todo":
        shape = _shape(_model(task, form))
        others = (other for other in surroundings(task).tasks if other.status is status and other.node.checkbox.text)
        is_elsewhere_fit = shape == (False, True, False) or form.name == "row"
        peers = [other for other in others if is_elsewhere_fit and _shape(other) == shape]
    markers = Counter(other.marker for other in peers).most_common()
    fit = (
        marker
        for marker, _ in markers
        if form.name == "bullet" or marker[0] not in CROSSES or marker[1:].strip("\ufe0f")
    )
    return next(
        (
            marker
            for marker in fit
            if "*" not in marker and ((marker.isascii() and len(marker) == 1) or status_alone(marker))
        ),
        None,
    )


def _model(task: Task, form: Form) -> Task:
    """The task itself, unless its marker shows no style."""
    has_style = task.status is not Status.UNKNOWN and task.node.checkbox.text.strip("-–— ")
    return task if has_style or form.name != "row" else next(iter(_peers(task, form)), task)


def _marker_for(task: Task, form: Form, status: Status) -> str:
    dialect, model = surroundings(task).dialect, _model(task, form)
    has_brackets, has_emoji, has_word = _shape(model)
    used = _used(task, form, status)
    if form.name == "todo":
        return used or dialect.todo_statuses[status]
    if used and has_brackets == _shape(task)[0]:
        return used.upper() if form.name != "row" and task.marker.isupper() and has_word else used
    if has_brackets and not has_word and not has_emoji:
        marker = USUAL_MARKERS[status][0]
    else:
        emoji = EMOJI[status][0] + "\ufe0f" * (status is Status.SKIPPED)
        word = _word_like(model.marker, [other.marker for other in _peers(task, form)], status, has_brackets)
        word = dialect.phase_statuses.get(status, word) if form.name == "heading" and model.marker.islower() else word
        marker = " ".join([emoji] * has_emoji + [word] * (has_word or not has_emoji))
    return f"[{marker}]" if has_brackets and not _shape(task)[0] else marker


def _word_like(model: str, others: Sequence[str], status: Status, has_brackets: bool) -> str:
    """In the model's language and letter case, and with the file's `_` or `-` for a space."""
    said = name_key(re.sub(r"[^\w -]", "", model))
    language = next((words for words in WORDS if any(said in known for known in words.values())), WORDS[0])
    word = STATUS_WORDS[status][0] if has_brackets and language is WORDS[0] else language[status][0]
    if joint := next((found[0] for other in others if (found := re.search(r"(?<=\w)[_-](?=\w)", other))), None):
        word = word.replace(" ", joint)
    return word.upper() if model.isupper() else word if model.islower() else word.capitalize()
