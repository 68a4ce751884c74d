"""A host's side of a session, without the host."""

import json
import os
import re
import shlex
import subprocess
import uuid
from pathlib import Path

from scripted_model import text_of


class Session:
    """Each method sends one event, and returns the text of the reply."""

    def __init__(self, cli, start=True):
        self.cli, self.id = cli, str(uuid.uuid4())
        self.brief = self.send("session-start", source="startup") if start else None

    def reply(self, words, **payload):
        event = {"session_id": self.id, "cwd": os.getcwd()} | payload
        result = self.cli(f"hook {words}", stdin=json.dumps(event).encode())
        assert result.err == "", result.err
        return json.loads(result.out) if result.out else None

    def send(self, words, **payload):
        return text_of(self.reply(words, **payload))

    def shell(self, command="true"):
        """`planctl` runs in this process."""
        if command.startswith("planctl "):
            self.cli(command.removeprefix("planctl "))
        else:
            identity = 'git() { command git -c user.name=Test -c user.email=test@example.com "$@"; }; '
            subprocess.run(["bash", "-ec", identity + command], check=True, capture_output=True)
        return self.send("post-edit", tool_name="Bash", tool_input={"command": command})

    def edit(self, path, old, new):
        text = Path(path).read_text()
        assert old in text
        Path(path).write_text(text.replace(old, new))
        return self.send("post-edit", tool_name="Edit", tool_input={"file_path": os.path.abspath(path)})

    def guard(self, **payload):
        return self.send("stop --guard", **payload)

    def stop(self, **payload):
        return self.send("stop", **payload)

    def follow(self, told, verb):
        """Run the command that a reply gave."""
        return self.shell(shlex.join(shlex.split(re.search(rf": ((?:planctl |git )?{verb} .*)", told)[1])))
