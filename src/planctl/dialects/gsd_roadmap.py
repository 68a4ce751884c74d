"""GSD's roadmap. Its own tool adds a second row for a plan whose checkbox holds neither a space nor an x."""

from planctl.dialects.devloop import BASE
from planctl.model.dialect import Pointer, RequirementRules

_SECONDARY = (".planning/workstreams/*/ROADMAP.md", ".planning/*/ROADMAP.md", ".planning/*/workstreams/*/ROADMAP.md")

DIALECT = BASE._replace(
    name="gsd-roadmap",
    paths=(".planning/ROADMAP.md", *_SECONDARY),
    secondary_paths=_SECONDARY,
    other_files=(".planning/**", "phases/*/*-PLAN.md", "phases/*/*-SUMMARY.md"),
    ids=(*BASE.ids, r"\d{1,3}[A-Z]?(?:\\?\.\d+)*(?:\\?-\d{2,3}(?:\\?\.\d+)*)?\\?-\d{2,3}[a-z]?"),
    syntax=("roadmap",),
    rules=("summary_text", "named_phases"),
    first_label=("01-01", "{}: "),
    first_phase=(3, "Phase {}: "),
    optional_phases=r"999(?:\..*)?",
    phases_by_number=True,
    empty_phase_is_open=True,
    has_milestones=True,
    requirements=RequirementRules(
        "requirements_field",
        "coded_requirement",
        ("REQUIREMENTS.md", "milestones/*REQUIREMENTS.md"),
        cited_by_phase=True,
        later_headings=r"(?i)\b(?:out of scope|future|deferred|backlog|later)\b|^\W*v[2-9]\+?(?: requirements|$)",
    ),
    claim_keeps_checkbox=True,
    has_status_tag=True,
    unseen_markers="~!-",
    fixed_numbers="its folders and PLAN files are named by those numbers",
    archive_step="run /gsd-complete-milestone",
    parts="workstreams/*/ROADMAP.md",
    spec_files=("PROJECT.md", "REQUIREMENTS.md", "STATE.md"),
    task_files=("phases/*/*-PLAN.md", "milestones/*/*/*-PLAN.md"),
    project_folder=".planning",
    pointer=Pointer(
        ".planning/workstreams/{}/ROADMAP.md",
        folders=(".planning",),
        subfolder_variable="GSD_PROJECT",
        variable="GSD_WORKSTREAM",
        session_folder="gsd-workstream-sessions",
        session_variables=(
            "GSD_SESSION_KEY",
            "CODEX_THREAD_ID",
            "CLAUDE_SESSION_ID",
            "CLAUDE_CODE_SESSION_ID",
            "CLAUDE_CODE_SSE_PORT",
            "OPENCODE_SESSION_ID",
            "GEMINI_SESSION_ID",
            "CURSOR_SESSION_ID",
            "WINDSURF_SESSION_ID",
            "TERM_SESSION_ID",
            "WT_SESSION",
            "TMUX_PANE",
            "ZELLIJ_SESSION_NAME",
        ),
        file=".planning/active-workstream",
    ),
)
