"""Try a project's set-up."""

from planctl.install.doctor import Diagnosis
from planctl.install.doctor import doctor as diagnose
from planctl.operations import Context, Listed, operation
from planctl.operations.common import WRITING


@operation("doctor", [parameter for parameter in WRITING if parameter.name == "now"])
def doctor(context: Context) -> Listed[Diagnosis]:
    """Try the plan, the command, each host's files and the claims. Exit 1 if something installed is broken."""
    return Listed(diagnose(context.folder, now=context.now))
