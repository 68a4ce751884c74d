"""A model that follows a script, served on 127.0.0.1, for running a real agent host with no account.

with ScriptedModel([Call("Bash", command="ls"), "Done."]) as model:
    subprocess.run(["claude", "-p", "Go"], env=claude_environment(model, home))
model.heard  # all that the host told it
"""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

KEY = "made-up-key"


class Call:
    """A tool call. The host's own name for the tool is the one that is, or ends with, `name`."""

    def __init__(self, name, /, **arguments):
        self.name, self.arguments = name, arguments

    def among(self, names):
        return self.name if self.name in names else next((one for one in names if one.endswith(self.name)), self.name)


class ScriptedModel(ThreadingHTTPServer):
    """Each turn takes the script's next step: a Call, or a text with which the model tries to stop.

    `script` may also be a function from a request to its step. Once a script has run out, the model only stops.
    """

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        steps = None if callable(script) else iter(script)
        self.step_for = script if steps is None else lambda request: next(steps, "Done.")
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    @property
    def heard(self):
        """The conversation so far."""
        return text_of(self.requests[-1]) if self.requests else ""


def text_of(value):
    """Every string in a request, but for its list of tools."""
    if isinstance(value, dict):
        value = [part for key, part in value.items() if key != "tools"]
    return "\n".join(map(text_of, value)) if isinstance(value, list) else value if isinstance(value, str) else ""


def bare_environment(home):
    """Nothing of the caller's but where programs are. The `planctl` that is found is the one under test."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    Path(home).mkdir(parents=True, exist_ok=True)
    return {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", "DO_NOT_TRACK": "1"}


def claude_environment(model, home):
    return bare_environment(home) | {
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
    }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "count" in self.path.lower():
            return self._send("application/json", json.dumps({"input_tokens": 1, "totalTokens": 1}))
        step = "{}"  # a host also asks for titles and summaries, and Gemini CLI for a verdict in JSON
        if request.get("tools"):
            self.server.requests.append(request)
            step = self.server.step_for(request)
        api = next((api for word, api in _APIS.items() if word in self.path.lower()), _messages)
        events = api(request, step, f"turn_{len(self.server.requests)}")
        if ":generateContent" in self.path:
            return self._send("application/json", json.dumps(events[0]))
        lines = map(_server_sent_event, events)
        return self._send("text/event-stream", "".join(lines))

    def _send(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


def _server_sent_event(event):
    head = f"event: {event['type']}\n" if "type" in event else ""
    return f"{head}data: {json.dumps(event)}\n\n"


def _messages(request, step, name):
    """Anthropic's Messages API."""
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": name, "type": "message", "role": "assistant", "model": request["model"], "content": []}
    if is_call := isinstance(step, Call):
        tool = step.among([tool.get("name", "") for tool in request["tools"]])
        block = {"type": "tool_use", "id": f"toolu_{name}", "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if is_call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(request, step, name):
    """OpenAI's Responses API, in which a server's tools are in a namespace."""
    item = {"type": "message", "id": name, "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    if isinstance(step, Call):
        tools = {
            inner.get("name", ""): {"namespace": tool["name"]} if "tools" in tool else {}
            for tool in request["tools"]
            for inner in tool.get("tools", [tool])
        }
        tool = step.among(tools)
        item = {"type": "function_call", "call_id": name, "name": tool, "arguments": json.dumps(step.arguments)}
        item |= tools.get(tool, {})
    return [
        {"type": "response.created", "response": {"id": name}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": name}},
    ]


def _gemini(request, step, name):
    """Google's Gemini API."""
    part = {"text": step}
    if isinstance(step, Call):
        tools = [one["name"] for tool in request["tools"] for one in tool.get("functionDeclarations", ())]
        part = {"functionCall": {"name": step.among(tools), "args": step.arguments}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


_APIS = {"/responses": _responses, "generatecontent": _gemini}  # by a word in the address
