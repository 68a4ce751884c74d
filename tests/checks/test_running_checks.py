"""`verify`, and the running of one command."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import PLANCTL, files_under, git, process
from terminal import run_on_terminal

import planctl
from planctl.checks.process import TAIL, run_command

# A child, one that ignores SIGTERM, and an orphan in a session of its own.
FAMILY = (
    "sleep 60 & echo $! >> pids; (trap '' TERM; exec sleep 60) & echo $! >> pids;"
    " (setsid sleep 60 & echo $! >> pids); echo $$ >> pids; touch ready; wait"
)
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")


def plan_with(*checks, marker="x"):
    tasks = (f"- [{marker}] Task 1.{n}: Job {n}\n" + f"  - Verify: `{c}`\n" * bool(c) for n, c in enumerate(checks, 1))
    Path("PLAN.md").write_text("# Jobs\n\n" + "".join(tasks))


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never happened")


def survivors():
    pids = Path("pids").read_text().split()
    assert len(pids) == 4
    return [pid for pid in pids if os.path.exists(f"/proc/{pid}")]


def test_outcomes(cli):
    plan_with("echo ran >> runs", "echo out; echo err >&2; exit 3", "", "echo ran >> runs")
    found = cli("verify --json", code=1).json
    assert found["passed"] is False and Path("runs").read_text() == "ran\n"
    assert [list(result) for result in found["results"]] == [
        ["ref", "command", "outcome", "exit", "seconds", "output"]
    ] * 4
    assert [(r["ref"], r["outcome"], r["exit"], r["output"]) for r in found["results"]] == [
        ("1.1", "passed", 0, ""),
        ("1.2", "failed", 3, "out\nerr\n"),
        ("1.3", "none", None, ""),
        ("1.4", "passed", 0, ""),
    ]
    text = cli("verify", code=1).out
    assert "    err\nno check 1.3\n1 of 2 checks failed; 1 task has no check.\n" in text
    assert planctl.verify(tasks=["1.1", "1.3"]).passed and not planctl.verify("PLAN.md").passed


def test_no_check_is_never_shown_as_passed(cli):
    plan_with("")
    assert cli("verify").out == "no check 1.1\nNothing was run; 1 task has no check.\n"


def test_an_open_tasks_check_runs_only_if_it_is_named(cli, project):
    plan_with("false", marker=" ")
    before = files_under(project)
    assert cli("verify --json").json == {"passed": True, "results": []}
    cli("verify 1.1", code=1)
    assert cli("verify 9.9 --json", code=2).json["error"] == "no_match"
    assert files_under(project) == before


def test_listing_runs_nothing(cli):
    plan_with("touch ran", marker=" ")
    Path("planctl.toml").write_text('verify = "touch ran too"\n')
    assert cli("verify --list").out == "1.1         touch ran\nevery task  touch ran too\n"
    assert cli("verify 1.1 --dry-run --json").json["results"][0] == {"ref": "1.1", "command": "touch ran"}
    assert not Path("ran").exists()


def test_a_check_runs_whole_at_the_root_with_no_input(project):
    git("init", "-q")
    (project / "api").mkdir()
    plan_with("cd api && pwd && cat")
    done = process("verify", "--json", cwd="api", input="typed")
    assert done.returncode == 0 and f'"output": "{project.resolve()}/api\\n"' in done.stdout


@pytest.mark.parametrize("flags", ["--timeout 0", "--timeout soon", "--list --trust", "1.1 --trust"])
def test_bad_flags(cli, flags):
    plan_with("touch ran")
    assert cli(f"verify {flags} --json", code=2).json["error"] == "usage"
    assert not Path("ran").exists()


def test_a_timeout(cli):
    plan_with("sleep 60")
    (result,) = cli("verify --timeout 0.2 --json", code=1).json["results"]
    assert (result["outcome"], result["exit"]) == ("timeout", None)


@on_linux
def test_a_timeout_ends_all_that_was_started(project):
    finished = run_command(FAMILY, project, 0.1, check_is_wanted=lambda: wait_for(Path("ready").exists))
    assert finished.exit is None and not survivors()


@on_linux
def test_what_a_command_leaves_running_is_ended(project):
    assert run_command(FAMILY.replace("trap '' TERM", ":").removesuffix("wait"), project, 60).exit == 0
    assert not survivors()


@on_linux
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interrupt_leaves_no_process(project, name):
    plan_with(FAMILY.replace("trap '' TERM", ":"))
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen([*PLANCTL, "verify"], preexec_fn=restore) as running:
        wait_for(Path("ready").exists)
        running.send_signal(getattr(signal, name))
    if name == "SIGINT":
        assert running.returncode == 130 and not survivors()
    wait_for(lambda: not survivors())


def test_only_a_tail_is_kept(project):
    shown = []
    finished = run_command(r"seq 200000; printf '\033[31mred\377\r\n'", project, 60, show=shown.append)
    assert TAIL - 20 < len(finished.output) <= TAIL and finished.output.endswith("200000\nred\ufffd\n")
    assert "".join(shown).startswith("1\n2\n") and int(finished.output.split()[0]) > 199_000


def test_a_list_of_words_has_no_shell(project):
    words = ["sh", "-c", 'cat; echo "$NAME $1"; kill $$', "sh", "$HOME;"]
    finished = run_command(words, project, 60, stdin="brief\n", variables={"NAME": "ann"})
    assert (finished.exit, finished.output) == (128 + signal.SIGTERM, "brief\nann $HOME;\n")
    missing = run_command(["./absent"], project, 60)
    assert missing.exit == 127 and "cannot run ./absent" in missing.output


def test_output_is_shown_while_the_command_runs(project):
    command = "echo early; until test -f seen; do sleep 0.02; done"
    assert run_command(command, project, 60, show=lambda text: Path("seen").touch()).exit == 0


def test_a_terminal_shows_the_output_of_a_check_that_passes(project):
    plan_with("echo $((6 * 7))th")
    code, shown = run_on_terminal(["verify"])
    assert code == 0 and "42th" in shown
    assert "42th" not in process("verify").stderr


def test_a_check_that_starts_itself(cli):
    plan_with(f"{' '.join(PLANCTL)} verify")
    assert "starts itself" in cli("verify", code=1).out
