"""The programs that run agents: one record for each. The hook after each command imports this, so it stays light."""

from typing import Literal

from planctl.hosts.claude import CLAUDE
from planctl.hosts.codex import CODEX
from planctl.hosts.copilot import COPILOT
from planctl.hosts.cursor import CURSOR
from planctl.hosts.gemini import GEMINI

HOSTS = {host.name: host for host in (CLAUDE, CODEX, GEMINI, COPILOT, CURSOR)}
DEFAULT_HOST = CLAUDE
HostName = Literal["claude", "codex", "gemini", "copilot", "cursor"]
