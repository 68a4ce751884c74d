"""Requirements, and the tasks that cite them."""

from planctl.checks.coverage import Coverage, Requirement
from planctl.cli import tables
from planctl.cli.render import Outcome, Output, renders
from planctl.model.errors import place
from planctl.model.text import listing, plural, shorten, words


@renders("coverage", takes_path=True, exit_code=lambda found: int(bool(found.uncovered or found.unknown)))
def coverage(done: Outcome[Coverage], out: Output) -> str:
    requirements, unknown = done.result
    if not requirements and not unknown:
        return "This plan has no requirements."
    rows = [[one.id, _state(one), listing(one.tasks, most=4), _gist(one, 60)] for one in requirements]
    uncovered = [one for one in requirements if not one.tasks]
    covered, complete = len(requirements) - len(uncovered), sum(one.complete for one in requirements)
    return "\n".join(
        [
            tables.aligned([["ID", "STATE", "TASKS", "TEXT"], *rows]),
            "",
            *(f"{place(one.path, one.line)}no task cites {one.id}: {_gist(one, 160)}" for one in uncovered),
            *(f"{name} does not exist, and is cited by {listing(refs)}" for name, refs in unknown.items()),
            f"{covered} of {plural(len(requirements), 'requirement')} covered, {complete} complete.",
        ]
    )


def _state(requirement: Requirement) -> str:
    return "complete" if requirement.complete else "open" if requirement.tasks else "uncovered"


def _gist(requirement: Requirement, length: int) -> str:
    return shorten(words(requirement.text.partition("\n\n")[0]), length)
