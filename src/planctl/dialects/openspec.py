"""OpenSpec's changes. Its own count takes in every checkbox, and calls any but `[x]` open."""

from planctl.dialects.devloop import BASE
from planctl.model.status import Status
from planctl.model.vocabulary import PHASE_WORD

DIALECT = BASE._replace(
    name="openspec",
    paths=("openspec/changes/*/tasks.md", "openspec/changes/*/*/tasks.md"),
    secondary_paths=("openspec/changes/*/*/tasks.md",),
    other_files=("openspec/changes/**", "openspec/specs/**"),
    parts="*/**/tasks.md",
    project_folder="openspec/changes",
    syntax=("numbered_phases",),
    first_label=("1.1", "{} "),
    first_phase=(2, "{}. "),
    phase_word=rf"{PHASE_WORD}|^\W*\d",
    ids_name_phases=True,
    criteria_headings=(),
    unwritten={Status.SKIPPED: "OpenSpec counts [-] as open; tick the task or remove it"},
    archive_step="run `openspec archive NAME`, which also updates the specs",
)
