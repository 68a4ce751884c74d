"""A quick command imports only what it runs."""

import subprocess
import sys

import pytest

import planctl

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
