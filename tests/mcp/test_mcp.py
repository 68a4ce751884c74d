"""The server, through the SDK's own client."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import anyio
import jsonschema
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters
from support import PLANCTL, files_under, git, numbered_plan, process, read

import planctl
from planctl.mcp.server import server_for
from planctl.operations.registry import step_names

NAMES = ["plans", "status", "tasks", "show", "diff", "claim", "mark", "apply", "lint", "fresh", "resume"]


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    @property
    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def answer(self, tool, /, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert json.loads(result.content[0].text) == result.structured_content
        return result

    def __call__(self, tool, /, **arguments):
        result = self.answer(tool, **arguments)
        assert not result.is_error, result.content
        return result.structured_content

    def fails(self, tool, /, **arguments):
        result = self.answer(tool, **arguments)
        assert result.is_error
        return "{error}: {message}".format(**result.structured_content)


@contextmanager
def connected(server):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Agent(portal, client)


def as_a_process(*flags):
    return StdioServerParameters(command=PLANCTL[0], args=[*PLANCTL[1:], "mcp", *flags], env=dict(os.environ))


@pytest.fixture
def agent(project):
    with connected(server_for(Path())) as agent:
        yield agent


def test_the_list_is_short_and_says_what_only_reads(agent, golden):
    tools = agent.tools
    assert list(tools) == NAMES
    assert len(json.dumps([tool.model_dump(by_alias=True) for tool in tools.values()])) <= 8000
    assert [name for name, tool in tools.items() if tool.annotations] == [
        "plans",
        "status",
        "tasks",
        "show",
        "diff",
        "lint",
    ]
    for tool in tools.values():
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        assert "plan" in tool.input_schema["properties"] and len(tool.description) < 2048
    assert all(re.search(rf"{name}[(|]", tools["apply"].description) for name in step_names())
    listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools.values()]
    golden("mcp-tools.json", json.dumps(listed, indent=1) + "\n")


def test_a_plan_from_nothing_to_complete_over_standard_streams(project):
    (project / "shop").mkdir()
    with connected(as_a_process("--folder", "shop")) as agent:
        assert '`apply`, whose first step is {"op": "init"' in agent.fails("status")
        example = json.loads(re.search(r"A new plan: (.*)", agent.tools["apply"].description)[1])
        assert agent("apply", steps=example)["changed"] and agent("lint") == {"result": []}
        assert agent("claim", owner="ann")["title"] == "Cards"
        assert "1.2 waits on 1.1" in agent.fails("claim", owner="bob")
        agent("mark", tasks=["1.1"], status="completed", note="Works", owner="ann")
        agent("fresh", notes="Refunds are next")
        resumed = agent("resume")
        assert (resumed["state"]["notes"], resumed["next"]["id"]) == ("Refunds are next", "1.2")
        agent("mark", tasks=[agent("claim", owner="ann")["ref"]], status="completed")
        assert agent("status")["complete"] and planctl.load("shop/.devloop/plan.md").complete


@pytest.mark.parametrize("line", ["plans", "tasks", "show 2.2", "lint"])
def test_results_have_the_commands_json(agent, cli, plan, line):
    name, *task = line.split()
    value, printed = agent(name, **({"task": task[0]} if task else {})), cli(f"{line} --json").json
    assert (value["result"] if isinstance(printed, list) else value) == printed


def test_each_call_reads_the_file_afresh(agent, plan):
    assert agent("status")["next"]["id"] == "2.2"
    plan.write_text("- [ ] Dig\n- ⬜ Sow\n")
    status = agent("status")
    assert status["next"]["title"] == "Dig" and "has no checkbox" in status["warnings"][0]


def test_the_servers_owner_is_the_default(plan):
    with connected(server_for(Path(), "ann")) as agent:
        assert "required" not in agent.tools["claim"].input_schema and agent("claim")["tags"]["owner"] == "ann"


def test_open_criteria_and_blockers_are_named(agent, plan):
    (criterion,) = agent("status")["open_criteria"]
    agent("mark", tasks=[criterion["ref"]], status="completed")
    assert agent("status")["open_criteria"] == []
    assert [task["reason"] for task in agent("resume")["blocked"]] == ["the printer is out of ink"]


def test_tasks_come_in_pages(agent, project):
    (project / "PLAN.md").write_text(numbered_plan(120))
    pages = [agent("tasks"), agent("tasks", offset=50, limit=70), agent("tasks", offset=500)]
    assert [(len(page["result"]), page["total"], page["next_offset"]) for page in pages] == [
        (50, 120, 50),
        (70, 120, None),
        (0, 120, None),
    ]
    assert pages[1]["result"][0]["id"] == "1.51"


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("tasks", {"limt": 1}, 'usage: there is no parameter "limt"; did you mean "limit"?'),
        ("tasks", {"limit": 0}, "usage: `limit`"),
        ("status", {"file": "PLAN.md"}, 'no parameter "file"'),
        ("lint", {"fix": True}, 'no parameter "fix"'),
        ("status", {"plan": "a\0.md"}, "usage: `plan`"),
        ("status", {"plan": "nope"}, "no_plan: "),
        ("show", {}, "usage: `task` is required"),
        ("show", {"task": "9.9"}, "no_match: "),
        ("claim", {}, "`owner` is required"),
        ("claim", {"owner": "ann", "task": "2.3"}, "only a step of `apply` with `force`"),
        ("mark", {"tasks": ["2.2"], "status": "done"}, "use completed, "),
        ("mark", {"tasks": ["2.2"]}, "`status` is required: use completed, "),
        ("apply", {"steps": '[{"op": "add"'}, "`steps` is text, and not a JSON list: "),
        ("apply", {"steps": [{"op": "init", "name": "a"}]}, "give a new file's path as `plan`"),
        ("mark", {"tasks": [2.2], "status": "completed"}, "must be in quotes"),
        ("mark", {"tasks": ["2.4"], "status": "completed"}, "doubtful: "),
        ("mark", {"tasks": ["2.3"], "status": "pending", "owner": "ann"}, "held: "),
        ("apply", {"steps": [{"op": "add", "title": "a"}, {"op": "add", "name": "b"}]}, "step 1 (add): "),
        ("apply", {"steps": [{"op": "add", "title": "a", "depends": "7.7"}]}, "doubtful: "),
        ("apply", {"steps": [{"op": "add", "title": "a"}], "if_revision": "old"}, "changed: "),
    ],
)
def test_a_failure_is_a_tool_error_that_writes_nothing(agent, plan, project, tool, arguments, expected):
    before = files_under(project)
    message = agent.fails(tool, **arguments)
    assert expected in message and "--" not in message
    assert files_under(project) == before and agent("status")["name"] == "Bakery orders"


@pytest.mark.parametrize("text", [b"\0\1", b"<<<<<<< ours\n- [ ] a\n=======\n- [x] a\n>>>>>>> theirs\n"])
def test_a_damaged_plan_is_a_tool_error(agent, plan, text):
    plan.write_bytes(text)
    assert "plan.md" in agent.fails("claim", owner="ann") and plan.read_bytes() == text


def test_arguments_as_some_clients_send_them(agent, plan):
    assert agent("apply", steps='[{"op": "add", "title": "[1]"}]')["results"][0]["title"] == "[1]"
    assert agent("mark", tasks='["2.2"]', status="blocked")["tasks"][0]["id"] == "2.2"
    assert agent("mark", tasks="[1]", status="blocked")["tasks"][0]["title"] == "[1]"
    assert len(agent("tasks", limit=2.0)["result"]) == 2


def test_advice_is_reworded_and_titles_are_not(agent, project):
    (project / "PLAN.md").write_text("- [ ] Task 1.1: Add `file` to `planctl plans`\n")
    assert "Add `file` to `planctl plans`" in agent.fails("show", task="Add")
    (project / "fix_plan.md").write_text("- [ ] Dig\n")
    assert "; `claim` starts a task" in agent.fails("mark", plan="fix_plan.md", tasks=["Dig"], status="in_progress")


def test_any_text_is_data(project):
    (project / "PLAN.md").write_bytes(b'- [ ] Caf\xe9 \x1b[2J "}\xe2\x80\xa8 ok\n')
    with connected(as_a_process()) as agent:
        assert agent("tasks")["result"][0]["title"] == 'Caf\ufffd \x1b[2J "}\u2028 ok'
        assert "Caf" in agent.fails("show", task="Caf")
        assert agent("apply", steps=[{"op": "add", "title": "-"}])["results"][0]["title"] == "-"


@pytest.fixture
def repository(project, monkeypatch):
    (project / "private").mkdir()
    (project / "private/PLAN.md").write_text("- [ ] Secret\n")
    (project / "repo/src").mkdir(parents=True)
    (project / "repo/PLAN.md").write_text(numbered_plan(3))
    monkeypatch.chdir("repo")
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "Plan")
    git("worktree", "add", "-q", "../tree")
    return project / "repo"


@pytest.mark.parametrize(
    "name", ["../private/PLAN.md", "{}/private/PLAN.md", "link.md", "linked/PLAN.md", "linked/new.md", "../private"]
)
def test_a_path_outside_is_refused(agent, repository, project, name):
    (repository / "link.md").symlink_to("../private/PLAN.md")
    (repository / "linked").symlink_to("../private")
    before, name = files_under(project / "private"), name.format(project)
    for tool, arguments in (("status", {}), ("lint", {}), ("apply", {"steps": [{"op": "init", "name": "a"}]})):
        assert agent.fails(tool, plan=name, **arguments).startswith("outside: ")
    assert files_under(project / "private") == before


def test_a_link_that_planctl_would_find_for_itself_is_refused(agent, repository, project):
    (repository / ".devloop").symlink_to("../private")
    assert agent.fails("fresh").startswith("outside: ") and list(files_under(project / "private")) == ["PLAN.md"]
    (repository / "PLAN.md").unlink()
    (repository / "PLAN.md").symlink_to("../private/PLAN.md")
    assert agent.fails("status").startswith("outside: ") and "Secret" not in str(agent("plans"))


@pytest.mark.parametrize("name", [".git/hooks/a.md", ".git/config", "src/app.py"])
def test_only_markdown_in_a_work_tree_is_written(agent, repository, name):
    (repository / "src/app.py").write_text("pass\n")
    before = files_under(repository)
    agent.fails("apply", plan=name, steps=[{"op": "init", "name": "a"}])
    agent.fails("apply", plan=name, steps=[{"op": "add", "title": "a"}])
    assert files_under(repository) == before and not Path(".git/hooks/a.md").exists()


def test_worktrees_are_within_reach_from_each_other(agent, repository, project, monkeypatch):
    assert agent("claim", owner="ann", plan="../tree/PLAN.md")["id"] == "1.1"
    assert agent("claim", owner="bob")["id"] == "1.2"
    monkeypatch.chdir(project / "tree")
    status = agent("status")
    assert (status["next"]["id"], status["elsewhere"][0]["owner"], status.get("warnings")) == ("1.3", "bob", None)


def test_a_plan_is_chosen_by_name_or_by_path(agent, repository, monkeypatch):
    monkeypatch.chdir("src")
    agent("apply", plan="../specs/gifts/tasks.md", steps=[{"op": "init", "name": "Gifts"}, {"op": "add", "title": "a"}])
    for name in ("gifts", "specs/gifts/tasks.md", "../specs/gifts/tasks.md", str(repository / "specs/gifts/tasks.md")):
        assert agent("status", plan=name)["dialect"] == "speckit"
        assert [row["path"] for row in agent("plans", plan=name)["result"]] == ["specs/gifts/tasks.md"]


def test_a_path_that_fits_from_the_root_and_from_a_subfolder_is_not_guessed(agent, repository, monkeypatch):
    monkeypatch.chdir("src")
    Path("PLAN.md").write_text("- [ ] Inner\n")
    assert "\n  ../PLAN.md\n  ./PLAN.md" in agent.fails("claim", owner="ann", plan="PLAN.md")
    assert [agent("tasks", plan=name)["total"] for name in ("../PLAN.md", "./PLAN.md")] == [3, 1]


def test_a_named_plan_is_listed_or_refused(agent, project):
    (old := project / "openspec/changes/archive/old/tasks.md").parent.mkdir(parents=True)
    old.write_text("- [x] 1.1 Dig\n")
    assert agent("plans", plan="old")["result"][0]["archived"]
    assert agent.fails("plans", plan="nope.md").startswith("no_plan: ")


def test_a_server_with_an_owner_does_not_reopen_anothers_task(plan):
    with connected(server_for(Path(), owner="ann")) as agent:
        assert agent.fails("mark", tasks=["2.3"], status="pending").startswith("held: ")
        agent("mark", tasks=[agent("claim")["ref"]], status="pending")
        assert agent("claim", owner="cy")["id"] == "2.2"


def test_a_wait_holds_up_no_other_call_and_ends_when_cancelled(agent, project):
    (project / "PLAN.md").write_text(numbered_plan(2, lambda n: " [depends:1.1]" * (n == 2)))
    agent("claim", owner="ann")

    async def give_up():
        with anyio.move_on_after(0.3):
            await agent.client.call_tool("claim", {"owner": "gone", "wait": 60})

    agent.portal.call(give_up)
    waiting = agent.portal.start_task_soon(agent.client.call_tool, "claim", {"owner": "bob", "wait": 60})
    agent("mark", tasks=["1.1"], status="completed")
    assert waiting.result(60).structured_content["tags"]["owner"] == "bob"


@contextmanager
def spoken_to():
    """A server's process, past the handshake."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*PLANCTL, "mcp"], text=True, **pipes) as server:
        (watchdog := threading.Timer(60, server.kill)).start()
        try:
            client = {"name": "test", "version": "1"}
            send(server, "initialize", id=0, protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            server.stdout.readline()
            send(server, "notifications/initialized")
            yield server
        finally:
            watchdog.cancel()
            server.kill()


def send(server, method, id=None, **params):
    message = {"jsonrpc": "2.0", "method": method, "params": params} | ({} if id is None else {"id": id})
    print(json.dumps(message), file=server.stdin, flush=True)


def test_any_number_of_waits_leaves_the_streams_served(project):
    (project / "PLAN.md").write_text("- [~] Task 1.1: a\n- [ ] Task 1.2: b [depends:1.1]\n")
    with spoken_to() as server:
        for number in range(1, 51):
            send(server, "tools/call", id=number, name="claim", arguments={"owner": "ann", "wait": 600})
        send(server, "tools/call", id=99, name="status")
        assert json.loads(server.stdout.readline())["id"] == 99
        server.stdin.close()
        assert server.wait() == 0


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_an_interrupt_ends_the_server(project):
    with spoken_to() as server:
        server.send_signal(signal.SIGINT)
        assert (server.wait(), server.stderr.read()) == (-signal.SIGINT, "")


def test_a_client_that_stops_reading_is_no_failure(project):
    with spoken_to() as server:
        server.stdout.close()
        send(server, "tools/list", id=1)
        server.stdin.close()
        assert (server.wait(), server.stderr.read()) == (0, "")


def test_servers_and_commands_share_one_plan(project):
    (project / "PLAN.md").write_text(numbered_plan(24))
    taken = []

    def serve(agent, owner):
        while not (claimed := agent.answer("claim", owner=owner)).is_error:
            taken.append(ref := claimed.structured_content["ref"])
            agent("mark", tasks=[ref], status="completed", note=owner)

    def command(owner):
        while (claimed := process("claim", "--owner", owner, "--json")).returncode == 0:
            taken.append(ref := json.loads(claimed.stdout)["ref"])
            process("done", ref, "--note", owner, check=True)

    with ExitStack() as stack:
        agents = [stack.enter_context(connected(server)) for server in (as_a_process(), server_for(Path()))]
        workers = [threading.Thread(target=serve, args=(agents[n % 2], f"s{n}")) for n in range(4)]
        workers += [threading.Thread(target=command, args=(f"c{n}",)) for n in range(2)]
        for step in ("start", "join"):
            for worker in workers:
                getattr(worker, step)()
    plan = planctl.load()
    assert sorted(taken) == sorted(task.id for task in plan.tasks) and plan.complete
    assert sum(entry.text.startswith("Completed") for entry in plan.log) == 24


def test_the_other_workflows_on_request(work, project):
    with connected(server_for(Path(), workflows=["work", "proto"])) as agent:
        tools = agent.tools
        assert tools["work_resume"].annotations.read_only_hint and not tools["work_log"].annotations
        assert not [name for name, tool in tools.items() if re.search("(?i)print|exit", tool.description)]
        agent("work_log", title="Chose rye", type="DECISION", plan="WORK.md")
        assert "Chose rye" in read(work) and agent("inbox_list")["result"]
        assert agent.fails("work_entries", id="LOG-999").endswith("`work_entries` lists them")
        assert agent.fails("proto_checkpoint", name="shop", stage="1").endswith("start it with `proto_init`")
        (project / "PLAN.md").write_text("# Shop\n- [ ] Dig\n")
        assert "such as WORK.md" in agent.fails("work_log", title="Chose rye", type="DECISION", plan="Shop")
        agent("proto_init", name="shop")
        assert len(agent("proto_list")["result"]) == 1
        assert "usage" in agent.fails("work_checkpoint", **{"from": "WORK.md"})


def test_bad_flags(cli):
    assert "use work or proto" in cli("mcp --tools work,nope", code=2).err
    assert "nowhere" in cli("mcp --folder nowhere", code=2).err


def test_without_the_extra(project):
    script = "import sys; sys.modules['mcp'] = None; from planctl.cli.main import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", script, "mcp"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "") and "pip install '.[mcp]'" in done.stderr


def test_a_pipe_is_not_read(agent):
    os.mkfifo("pipe.md")
    assert "not a regular file" in agent.fails("status", plan="pipe.md")


def test_an_unknown_tool_is_a_protocol_error(agent, plan):
    with pytest.raises(MCPError, match='there is no tool "state"; did you mean "status"') as caught:
        agent("state")
    assert caught.value.code == -32602 and agent("status")["name"] == "Bakery orders"


@pytest.mark.parametrize("blank", ["", " ", [], [""]])
def test_a_blank_is_an_optional_parameter_left_out(agent, project, blank):
    (project / "PLAN.md").write_text(numbered_plan(2))
    assert agent("tasks", **dict.fromkeys(["status", "phase", "tag", "ready", "limit", "plan"], blank))["total"] == 2
    assert agent("claim", owner="ann", **dict.fromkeys(["task", "phase", "tag", "wait"], blank))["id"] == "1.1"
    agent("mark", tasks=["1.1"], status="completed", note=blank, owner=blank)
    step = {"op": "add", "title": "Mop"} | dict.fromkeys(["phase", "after", "parent", "depends", "detail", "as"], blank)
    agent("apply", steps=[step], if_revision=blank)
    assert "- [ ] Task 1.3: Mop\n" in read(project / "PLAN.md")
    assert "step 0 (add)" in agent.fails("apply", steps=[step | {"title": blank}])


def test_diff(agent, plan):
    git("init", "-q")
    git("add", ".")
    git("commit", "-m", "Plan")
    plan.write_text(read(plan).replace("- [ ] Task 2.4", "- Task 2.4"))
    found = agent("diff")
    assert (found["concerns"], found["changes"][0]["ref"]) == (1, "2.4")
    assert agent("diff", revisions=["HEAD", "HEAD"], plan=".devloop/plan.md") == {"changes": [], "concerns": 0}
    assert agent.fails("diff", revisions=["--output=x"]).startswith("bad_revision")
    assert agent.fails("diff", plan="../plan.md").startswith("outside")
