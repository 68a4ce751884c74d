import os
import shutil
import time

import pytest
from hypothesis import HealthCheck, settings
from support import FIXTURES, GOLDEN, Shell
from worktrees import trees  # noqa: F401

from planctl.dialects import every_pointer

# PLANCTL_EXAMPLES=5000 makes a long, random run.
_examples = os.environ.get("PLANCTL_EXAMPLES")
settings.register_profile(
    "planctl",
    max_examples=int(_examples or 150),
    derandomize=not _examples,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("planctl")


@pytest.fixture(scope="session", autouse=True)
def _isolated_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("TZ", "UTC")
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        tools = [v for p in every_pointer() for field, v in p._asdict().items() if field.endswith("variable") and v]
        for name in (
            "CLAUDE_PROJECT_DIR",
            "CLAUDE_PLUGIN_ROOT",
            "PLANCTL_FILE",
            "PLANCTL_OWNER",
            "PLANCTL_TASK",
            *tools,
        ):
            patch.delenv(name, raising=False)
        time.tzset()
        yield


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty folder, which is the current one."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def plan(project):
    path = project / ".devloop" / "plan.md"
    path.parent.mkdir()
    shutil.copyfile(FIXTURES / "plans" / "bakery.md", path)
    return path


@pytest.fixture
def work(project):
    for name in ("WORK.md", "INBOX.md"):
        shutil.copyfile(FIXTURES / "work" / name, project / name)
    return project / "WORK.md"


@pytest.fixture
def cli(project, capsysbinary, monkeypatch):
    return Shell(capsysbinary, monkeypatch)


@pytest.fixture
def golden(file_regression, tmp_path_factory):
    def check(name, text):
        # Some versions would put this in the project.
        obtained = tmp_path_factory.mktemp("obtained") / (GOLDEN / name).name
        file_regression.check(text, fullpath=GOLDEN / name, obtained_filename=obtained, encoding="utf-8", newline="\n")

    return check


@pytest.fixture
def spy(project, tmp_path_factory, monkeypatch):
    """A folder outside the project, which a scripted agent knows as `$SPY`."""
    monkeypatch.setenv("SPY", str(folder := tmp_path_factory.mktemp("spy")))
    return folder
