"""A quick command imports only what it runs."""

import subprocess
import sys
from itertools import product

import pytest

import planctl
from planctl.model.dates import ends_descend, runs_newest_first

HEAVY = {"filelock", "mcp", "mistletoe", "rich", "ruamel.yaml", "shtab"}
LISTING = """
import sys
before = set(sys.modules)
from planctl.cli.main import main
code = main()
print(*set(sys.modules) - before, file=sys.stderr)
sys.exit(code)
"""
INSTALLED = "import sys; from planctl.cli.main import command; print(end='held '); sys.exit(command())"


def run(program, *arguments):
    return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)


def imported_by(*arguments):
    run(LISTING, *arguments)  # the first run may build the tables
    done = run(LISTING, *arguments)
    assert done.returncode == 0, done.stderr
    return set(done.stderr.split())


def test_the_version_imports_no_parser():
    assert not imported_by("--version") & {"lark", "argparse", *HEAVY}


@pytest.mark.parametrize(
    ("arguments", "code", "printed"), [(["--version"], 0, f"planctl {planctl.__version__}\n"), (["done", "9.9"], 2, "")]
)
def test_the_installed_command_flushes_and_keeps_its_exit_code(plan, arguments, code, printed):
    done = run(INSTALLED, *arguments)
    assert (done.returncode, done.stdout) == (code, f"held {printed}")


@pytest.mark.parametrize("arguments", [["count"], ["next"], ["done", "2.2"]])
def test_a_quick_command_imports_nothing_heavy(plan, arguments):
    assert not imported_by(*arguments) & HEAVY


@pytest.mark.parametrize("command", ["count", "next", "graph", "status", "tasks", "show 2.2"])
def test_a_command_that_reads_imports_no_writer(plan, command):
    assert not imported_by(*command.split()) & {"planctl.writers", "planctl.proof"}


@pytest.mark.parametrize("size", [2, 3])
def test_a_logs_two_ends_say_what_all_of_its_dates_would(size):
    dates = [None, "2026-01-02", "2026-01-02 09:00", "2026-01-02 10:00", "2026-13-45", "01/03/2026", "13/01/2026"]
    logs = list(product([*dates, "01/14/2026", "1 May 2026"], repeat=size))
    answers = [(ends_descend(log[0], log[-1]), runs_newest_first(log)) for log in logs]
    assert {pair for pair in answers if pair[0] is not None} == {(True, True), (False, False)}
