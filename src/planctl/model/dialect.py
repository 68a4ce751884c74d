"""The Dialect record: the syntax and rules of one plan format. Each dialect is defined in `planctl.dialects`."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from planctl.model.errors import PlanError
from planctl.model.status import Status, in_words


def is_named(key: str, headings: tuple[str, ...]) -> bool:
    """Whether a heading starts with one of these, as whole words."""
    return any(key.startswith(name) and not key[len(name) : len(name) + 1].isalpha() for name in headings)


class Pointer(NamedTuple):
    """The fields are in the order in which the tool tries them. Paths are from the project's folder."""

    plan: str  # the plan's path, given the value of the variable or the file
    folders: tuple[str, ...]  # a project that uses the tool has one of these
    project_variable: str = ""  # names the project, in place of the current folder
    subfolder_variable: str = ""  # names a folder in the first of `folders`, which takes that one's place
    variable: str = ""
    variable_must_exist: bool = True  # or else the tool passes over a variable that names nothing
    session_folder: str = ""  # in the temporary folder; it has a file like `file` for each terminal or agent
    session_variables: tuple[str, ...] = ()  # the first that is set names that file
    file: str = ""
    key: str = ""  # if the file is JSON, and so holds a path; or else its text is a folder's name
    branch_variable: str = ""  # stands for the branch's name
    branch_folder: str = ""  # where a plan's folder is named as its branch is
    takes_newest: bool = False  # the last resort is the folder that changed last

    @property
    def file_name(self) -> str:
        return self.plan.rpartition("/")[2]


class RequirementRules(NamedTuple):
    """Where a dialect's requirements are, and the rules of `requirements.lark` that read them."""

    citation: str
    definition: str
    files: tuple[
        str, ...
    ] = ()  # globs from the plan's folder, of which the later are archives; or else the plan itself
    group: str = ""  # the heading that definitions stand under; its number, if any, starts their ids
    prefix: str = ""  # before the number in an id
    cited_by_phase: bool = False
    later_headings: str = ""  # a pattern for the headings of those that no task needs to cite yet


class Dialect(NamedTuple):
    """Headings are in lower case, and match by how they start."""

    name: str
    paths: tuple[str, ...]  # how the paths of its plans end; `**/` is any number of folders

    # ---- Syntax
    markers: Mapping[Status, str]  # the characters that are read as each status; the first is the one written
    ids: tuple[str, ...]  # patterns for an id that needs no word before it
    first_label: tuple[str, str]  # the first id in a plan, and how it stands before its title
    first_phase: tuple[int, str]  # the level of the first phase, and what stands before its title
    phase_word: str  # a pattern that the label of each phase holds
    title_prefix: str  # before the plan's name
    log_heading: str
    criteria_headings: tuple[str, ...]
    task_headings: tuple[str, ...]  # for a plan's first task or phase; the first is made if there is none
    syntax: tuple[str, ...] = ()  # the `.lark` files that extend plan.lark
    rules: tuple[str, ...] = ()  # the start rules that those add

    # ---- What is a task, and whose
    task_scope: tuple[str, ...] = ()  # if any, checkboxes under no such heading are criteria
    is_outline: bool = False  # `1.1` is a subtask of `1`, even when it is not indented
    parent_suffix: str = ""  # in an outline, what ends the ids at the top: with `.0`, 1.0 is the parent of 1.1
    needs_number: bool = False  # a checkbox without one is a criterion
    has_optional_mark: bool = False
    not_markers: str = ""  # in brackets after a bullet, these make no checkbox
    optional_headings: tuple[str, ...] = ()  # whole titles
    optional_setting: tuple[str, str] | None = None  # the shell file and variable in which its users list others
    optional_phases: str = ""  # a pattern for their numbers
    closed_headings: tuple[str, ...] = ()  # no task is added under these
    closing_task: str = ""  # a pattern for the title of a task that stays last in its phase
    phase_is_task: bool = False  # its checkboxes are steps, which one agent does together
    phases_in_order: bool = False
    phases_by_number: bool = False  # tasks are offered by their phase's number, wherever they stand
    has_waves: bool = False  # a block of JSON may give the order of its tasks
    empty_phase_is_open: bool = False
    has_milestones: bool = False  # they say which phases are shipped; so is one below all those in the file
    phase_statuses: Mapping[Status, str] = {}  # the words in which a phase says where it stands
    plan_statuses: Mapping[Status, str] = {}  # the only words that its tool knows for a plan's `Status`
    todo_statuses: Mapping[Status, str] = {}  # if any, the front matter's `todos` are the tasks, and these their words
    otherwise: "Dialect | None" = None  # the rules for a file that has no phase

    # ---- How more is said of a task. Without these, it is said in tags.
    flags: Mapping[str, str] = {}  # tags that are marks in the title
    depends_detail: str = ""
    depends_remark: str = ""  # at the end of the title
    commit_suffix: str = ""  # a pattern for the commit that its tool notes at the end of a task's line
    reason_detail: str = ""  # why it is blocked
    reason_blocks: bool = False  # that detail blocks it, and no marker is written
    requirements: RequirementRules | None = None

    # ---- Its own tool
    foreign_syntax: Mapping[str, str] = {}  # text in a task that gives another dialect away
    usual_id: str = ""  # a file that has tasks and no such id is another dialect's
    unwritten: Mapping[Status, str] = {}  # why each of these cannot be set
    claim_keeps_checkbox: bool = False  # it does not see `[~]`, so an open checkbox with a claim is in progress
    has_status_tag: bool = False  # it sees only `[ ]` and `[x]`, so an open checkbox says more in `[status:blocked]`
    unseen_markers: str = ""  # those that we read, and it does not
    open_checkbox: str = "[ ]"  # what it looks for
    ends_without_open_checkbox: Literal["plan", "phase"] | None = None  # what it calls finished once no `[ ]` is left
    has_workflow: bool = False  # whether the log, the saved state and the archive that we keep are its own
    fixed_numbers: str = ""  # why its tasks and phases cannot be renumbered
    ids_name_phases: bool = False  # it rejects a task 1.2 that stands in phase 2
    archive_step: str = ""
    homes: tuple[str, ...] = ()  # its own places at the root, besides `paths`; they are often ignored by git
    secondary_paths: tuple[str, ...] = ()  # those of `paths` whose plans are never chosen in place of another
    other_files: tuple[str, ...] = ()  # how the paths end of its files that are no plans, whatever their names
    project_folder: str = ""  # a folder that holds it is a project, even before it has a plan
    parts: str = ""  # a glob from a plan's folder, for the plans that hold more of its work
    spec_files: tuple[str, ...] = ()  # globs from a plan's folder; by default, all in a folder that is named for it
    task_files: tuple[str, ...] = ()  # globs for the files that each spell out one task; the later are archives
    attestations: tuple[str, ...] = ()  # the files beside a plan that may hold its approved SHA-256
    pointer: Pointer | None = None

    @property
    def has_optional_tasks(self) -> bool:
        return bool(self.has_optional_mark or self.optional_headings or self.optional_phases)

    @property
    def has_summaries(self) -> bool:
        """Whether its plans say where each phase stands."""
        return bool(self.phase_statuses) or "summary_text" in self.rules

    def check_can_say(self, status: Status) -> None:
        if status in self.unwritten:
            raise PlanError("unsupported", f"{self.name} plans cannot say {in_words(status)}: {self.unwritten[status]}")

    def marker(self, status: Status) -> str:
        self.check_can_say(status)
        if status not in self.markers:  # a criterion's, where the tasks have no checkboxes
            raise PlanError("unsupported", f"a checkbox in a {self.name} plan cannot say {in_words(status)}")
        return self.markers[status][0]

    def stem_of(self, parent: str) -> str:
        """In an outline, what the ids of this task's subtasks have before their last dot."""
        return parent.removesuffix(self.parent_suffix)

    def is_log(self, key: str) -> bool:
        """`Progress Log` and `Progress Log (Phase 1)`, but not `Progress log viewer`."""
        rest = key.removeprefix(self.log_heading)
        return rest != key and not rest.lstrip()[:1].isalpha()

    def plan_name(self, title: str) -> str:
        prefix, colon, rest = title.partition(":")
        wanted = self.title_prefix.casefold().split()
        return rest.strip() if colon and prefix.casefold().split()[-len(wanted) :] == wanted else title

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"<Dialect {self.name}>"
