"""What the plan commands print, and what every command has in common."""

import csv
import io
import os
import shlex
import shutil
import signal
import subprocess
import sys

import pytest
from support import COMMANDS, FIXTURES, PLANCTL, files_under, numbered_plan, process
from terminal import run_on_terminal

import planctl
from planctl.cli.parser import Parser, configure


def test_reading(cli, plan, golden):
    script = """
        count
        count --json
        tasks
        tasks --phase 2 --status pending --json
        tasks --tag parallel:A --format csv
        tasks --ready --format markdown
        status
        status --short
        status --json
        next
        next --all
        check
        log
        section list
        section get Notes
        meta get
        meta get "current phase" --json
        tasks --phase 9
        meta get Colour
        nxet
        section
    """
    golden("reading.txt", cli.script(script))


def test_edits(cli, plan, golden):
    edits = """
        done 2.2 "Task 2.4" --note "paid in full"
        start "Take card payments" --no-log
        block line:24 --json
        skip 3.1
        reopen 1.1
        done 1.1
        done "An order takes under a minute" --no-log
        log "Two lines:\\n- [ ] not a task"
        claim --owner agent-2
        release 2.3
        phase add Delivery
        add "Gift cards" --phase 2 --depends 2.2 --tag size:S --detail "Ask the printer"
        add "Check the till" --after 1.2
        add "Refunds" --parent 2.2
        edit 2.2 --title "Take cards" --tag parallel:B --untag depends --detail "Amex too"
        remove 3.2
        remove 2.2
        remove 2.2 --force
        section set Overview "Sell bread."
        section append Notes "Rye is late."
        section append Risks "- Flour prices" --create
        section set Notes "## Escape"
        meta set status Paused
        meta set Owner kitchen
        done 2.2 9.9
        add "Fix x[i:j]"
    """
    before = plan.read_bytes()
    for line in edits.strip().split("\n"):
        cli(line.replace("\\n", "\n"), "--dry-run", code=None)
    golden("edits.txt", cli.transcript)
    assert plan.read_bytes() == before


def test_edits_copy_their_neighbours(cli, project, golden):
    for name in ("loose.md", "numbered.md"):
        shutil.copyfile(FIXTURES / "plans" / name, name)
    script = """
        done 1.10 -f loose.md --dry-run
        add Glaze --phase 1 -f loose.md --dry-run
        add Ribbon -f loose.md --dry-run
        add "Chop the peel" --parent 1.10 -f loose.md --dry-run
        phase add Delivery -f loose.md --dry-run
        meta set owner "it's ours" -f loose.md --dry-run
        meta set version 1.20 -f loose.md --dry-run
        meta set reviewer "a: b # c" -f loose.md --dry-run
        meta set oven.heat 240 -f loose.md --dry-run
        meta set budget low -f loose.md --dry-run
        meta set shifts night -f loose.md
        add Shape --phase 1 -f numbered.md
        phase add Shop -f numbered.md
        add Sell -f numbered.md
        done 1.2 -f numbered.md
        log "Dough is ready" -f numbered.md
    """
    cli.script(script)
    cli.show("numbered.md")
    golden("styles.txt", cli.transcript)


def test_a_plan_from_nothing(cli, golden):
    cli.script(
        "init Picnic\ninit Again\nphase add Food\nadd Sandwiches\nadd Cake\nphase add Games\nadd Kites\ndone 1.1"
    )
    cli.show(".devloop/plan.md")
    golden("init.txt", cli.transcript)


def test_check(cli, project):
    assert cli("check", code=2).json["error"] == "no_plan"
    shutil.copyfile(FIXTURES / "cases" / "criteria.md", "PLAN.md")
    result = cli("check")
    counts = {"complete": True, "total": 2, "done": 2, "pending": 0, "partial": 0, "blocked": 0}
    assert result.json == counts | {"skipped": 1, "open_criteria": 1, "hidden_work": 0}
    assert result.err == "PLAN.md:10: 1 criterion is still open\n"
    cli("check --strict", code=1)


def test_the_plan_is_found_up_to_the_repository_root(cli, plan, project, monkeypatch):
    (project / "a" / "b").mkdir(parents=True)
    monkeypatch.chdir(project / "a" / "b")
    cli("count", code=2)
    (project / ".git").mkdir()
    assert cli("--json status").json["path"] == "../../.devloop/plan.md"
    (project / "a" / ".git").write_text("gitdir: elsewhere")
    cli("count", code=2)


def test_standard_input(cli, plan):
    assert cli("count --json -f -", stdin=b"- [x] a\n").json["total"] == 1
    assert cli("done a -f -", stdin=b"- [ ] a\r\n").out == "- [x] a\r\n"
    cli("log -", stdin="Café\n## not a heading\n".encode())
    assert planctl.load().log[-1].text == "Café\n## not a heading"
    cli("log - -f -", code=2)


def test_revision_guards_a_write(cli, plan):
    revision = cli("status --json").json["revision"]
    later = cli("done 2.2 --json --if-revision", revision).json["revision"]
    assert cli("done 2.4 --json --if-revision", revision, code=3).json["error"] == "changed"
    cli("done 2.4 --if-revision", later)


def test_repeating_a_command_changes_nothing(cli, plan):
    cli("done 2.2")
    before = plan.read_bytes()
    assert cli("done 2.2 --json --now 2027-01-01").json["changed"] is False
    assert plan.read_bytes() == before


@pytest.mark.parametrize(
    ("content", "mode", "code"),
    [
        (None, 0, "no_plan"),
        (b"\x89PNG\x00\x01", 0o644, "binary"),
        (b"- [ ] 1.1 a\n", 0o444, "read_only"),
        (b"- [ ] 1.2 a\n", 0o644, "no_match"),
        (b"- [ ] 1.1 a\n- [ ] 1.1 b\n", 0o644, "ambiguous"),
        (b"<<<<<<< a\n- [ ] 1.1 a\n=======\n>>>>>>> b\n", 0o644, "conflict_markers"),
    ],
)
def test_bad_input_gives_one_message_and_changes_nothing(cli, project, content, mode, code):
    if content:
        (project / "p.md").write_bytes(content)
        (project / "p.md").chmod(mode)
    before = files_under(project)
    result = cli("done 1.1 -f p.md --json", code=2)
    assert result.json["error"] == code
    assert result.err.startswith("p.md:") and result.err.count("\n") == 1
    assert files_under(project) == before


def test_titles_stay_text(cli, project):
    (project / "PLAN.md").write_text("# \x1b]0;x\x07\n## Phase 1 \x9b2J\n- [ ] =SUM(A1)\x1b[2J|\u202e\n- [~] @a\x1b\n")
    for line in ("tasks", "status", "status --short", "next", "tasks --json", "tasks --format csv", "section list"):
        result = cli(line)
        assert not set(result.out + result.err) & set("\x1b\x07\x9b\u202e")
    assert cli("next --json").json["title"] == "=SUM(A1)\x1b[2J|\u202e"
    assert [row[1][:2] for row in csv.reader(io.StringIO(cli("tasks --format csv").out))] == ["ti", "'=", "'@"]
    assert "\\|" in cli("tasks --format markdown").out


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_that_parses(cli, name):
    example = COMMANDS[name].example_line
    assert f"example:\n  {example}" in cli(name, "--help").out
    arguments = shlex.split(example.removeprefix(f"planctl {name}").partition(" > ")[0])
    assert configure(Parser(), COMMANDS[name]).parse_args(arguments).json in (True, False)


def test_version_and_overview(cli):
    assert cli("--version").out == f"planctl {planctl.__version__}\n"
    assert "promote" in cli("work --help").out
    assert "exit codes" in cli("--help").out


def test_status_draws_bars_on_a_terminal(plan):
    code, screen = run_on_terminal(["status"], NO_COLOR="1")
    assert code == 0
    assert "█████████████░░░░░░░  2/3  Phase 1: Catalogue" in screen
    assert "\x1b[3" not in screen
    assert "\x1b[3" in run_on_terminal(["status"], NO_COLOR="")[1]


def test_output_falls_back_to_ascii(plan):
    plan.write_text("- [ ] Task 1.1: Хлеб\n")
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "Saved OK" in process("fresh", env=environment).stdout
    assert '"title": "\\u0425' in process("next", "--json", env=environment).stdout


def test_a_closed_pipe_is_quiet(plan):
    plan.write_text(numbered_plan(3000))
    child = subprocess.Popen([*PLANCTL, "tasks"], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    child.stdout.close()
    assert (child.stderr.read(), child.wait()) == (b"", 141)


def test_ctrl_c_is_quiet(project):
    os.mkfifo("pipe.md")
    reset = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    child = subprocess.Popen([*PLANCTL, "count", "pipe.md"], stderr=subprocess.PIPE, preexec_fn=reset)
    with open("pipe.md", "w"):  # opens once the command is reading
        child.send_signal(signal.SIGINT)
    assert (child.stderr.read(), child.wait()) == (b"", 130)


@pytest.mark.parametrize(
    "line", ["count", "next", "check", "status --short", "status", "hook session-start", "done 2.2"]
)
def test_quick_commands_import_nothing_heavy(plan, line):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *PLANCTL[1:], *line.split()], capture_output=True, text=True
    )
    imported = {row.rpartition("|")[2].strip().partition(".")[0] for row in done.stderr.splitlines()}
    assert "lark" in imported
    assert not imported & {"mistletoe", "ruamel", "rich", "filelock", "shtab"}


def test_bash_completes_commands(cli, project):
    (project / "c.bash").write_text(cli("completions bash").out)
    script = 'source c.bash; COMP_WORDS=(planctl work ch); COMP_CWORD=2; _shtab_planctl; echo "${COMPREPLY[@]}"'
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout == "checkpoint\n"
    assert cli("completions zsh").out.startswith("#compdef planctl")


def test_a_complete_plan_says_why_it_is_below_100_percent(cli, plan):
    plan.write_text("- [x] a\n- [-] b\n")
    for line in ("status", "status --short", "count", "hook session-start"):
        assert "50%" in (shown := cli(line).out) and "1 skipped" in shown
