"""The manual's examples run, and its links and command list are whole."""

import json
import os
import re
import shlex
import subprocess
import tomllib
from itertools import takewhile

import pytest
from repositories import commit
from ruamel.yaml import YAML
from support import COMMANDS, PLANCTL, ROOT, fixture

from planctl.cli.dispatch import EXIT_CODES
from planctl.cli.parser import flag_of

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(name, language):
    found = re.findall(rf"(?ms)^```{language}\n(.*?)^```$", (ROOT / name).read_text())
    assert found
    return found


@pytest.mark.parametrize("name", ["README.md", "docs/library.md"])
def test_python_examples(plan, work, name):
    source = "\n".join(blocks(name, "python"))
    assert "assert" in source
    exec(compile(source, name, "exec"), {})


def run_example(cli, block):
    for example in block.split("$ planctl ")[1:]:
        line, _, printed = example.partition("\n")
        result = cli(line)
        assert result.err + result.out == printed


def test_the_first_example(cli, project):
    for path, dialect in map(str.split, fixture("demo.txt").splitlines()):
        (project / path).parent.mkdir(parents=True)
        (project / path).write_text(fixture(f"dialects/{dialect}.md"))
    commit()
    (project / ".kiro/specs/checkout/tasks.md").write_text(fixture("overnight.md"))
    run_example(cli, blocks("README.md", "console")[0])


def test_console_example(cli, plan):
    run_example(cli, "".join(blocks("README.md", "console")[1:]))


def test_settings_example(cli, project):
    (project / "planctl.toml").write_text(*blocks("docs/which-plan.md", "toml"))
    assert cli("init Rye --json").json["path"] == "docs/roadmap.md"


def test_checkpoint_example(cli, work):
    (example,) = blocks("docs/commands.md", "yaml")
    assert cli("work checkpoint --from - --json", stdin=example.encode()).json["loops"][0]["waiting_on"] == "The owner"


def test_each_hosts_settings_start_the_server(project):
    page = "docs/inside-an-agent.md"
    settings = [*map(json.loads, blocks(page, "json")), *map(tomllib.loads, blocks(page, "toml"))]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "host", "version": "1"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}) + "\n"
    for (servers,) in map(dict.values, settings):
        words = [word.replace("${workspaceFolder}", str(project)) for word in servers["planctl"]["args"]]
        with subprocess.Popen([*PLANCTL, *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
            print(request, end="", file=server.stdin, flush=True)
            assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "planctl"


def test_batch_example(cli, plan):
    (example,) = blocks("docs/reshaping.md", "yaml")
    assert cli("apply - --json", stdin=example.encode()).json["results"][2]["depends"] == ["4.1", "2.2"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
    assert [
        link
        for link in re.findall(r"\]\((?!https:)([^)]+)\)", prose)
        if not (page.parent / link.partition("#")[0]).exists()
    ] == []


def test_every_command_is_in_the_manual():
    """In the first cell of a row, where `section get\\|set` names two."""
    cells = re.findall(r"(?m)^\| (`.*?`) \| ", (ROOT / "docs" / "commands.md").read_text())
    spans = [span.split() for cell in cells for span in re.findall(r"`([^`]+)`", cell)]
    named = {span[0] for span in spans} | {
        f"{span[0]} {word}" for span in spans for word in "".join(span[1:2]).split("\\|")
    }
    assert [name for name in COMMANDS if name not in named] == []


def test_every_error_code_is_in_the_manual_with_its_exit():
    rows = re.findall(r"(?m)^\| (`.*`) \| (\d) \|", (ROOT / "docs" / "errors.md").read_text())
    listed = {code: int(exit_code) for codes, exit_code in rows for code in re.findall(r"\w+", codes)}
    source = "".join(path.read_text() for name in ("src", "parsers", "writers") for path in (ROOT / name).rglob("*.py"))
    raised = {"no_file", *re.findall(r'PlanError\(\s*"(\w+)"', source)}
    assert listed == {code: EXIT_CODES.get(code, 2) for code in raised}


@pytest.mark.parametrize("page", ["docs/graph.md", "docs/commands.md"])
def test_shell_examples(plan, project, page):
    """With stand-ins for the programs that read planctl's output."""
    (project / ".zfunc").mkdir()
    programs = f'planctl() {{ {shlex.join(PLANCTL)} "$@"; }}; dot() {{ grep digraph; }}; jq() {{ grep waves; }}\n'
    script = programs + "".join(blocks(page, "sh"))
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script], env=os.environ | {"HOME": str(project)}, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")


def test_pre_commit_example():
    (example,) = blocks("docs/lint-rules.md", "yaml")
    assert YAML().load(example)["repos"][0]["hooks"] == [
        {"id": hook["id"]} for hook in YAML().load(ROOT / ".pre-commit-hooks.yaml")
    ]


def test_each_command_in_the_prose_is_one_that_exists():
    """With the flags that it is given there."""
    pages = [*PAGES, ROOT / "plugin/skills/plan/SKILL.md", ROOT / "src/planctl/install/instructions.py"]
    lines = [line for page in pages for line in re.findall(r"`planctl ([a-z][^`]*)`", page.read_text())]
    assert len(lines) > 20
    for words in map(str.split, lines):
        command = COMMANDS.get(" ".join(words[:2])) or COMMANDS[words[0]]
        assert {word for word in takewhile("--".__ne__, words) if word.startswith("--")} <= {
            "--json",
            *map(flag_of, command.parameters),
        }
