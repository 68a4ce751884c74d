"""OpenAI's Codex."""

from planctl.hosts.host import SERVER, Hook, Host, specific

CODEX = Host(
    name="codex",
    title="Codex",
    folder=".codex",
    home_variable="CODEX_HOME",
    hooks_file=".codex/hooks.json",
    hooks={
        "session-start": Hook("SessionStart"),
        "post-edit": Hook("PostToolUse", "Bash|apply_patch"),
        "pre-tool": Hook("PreToolUse", "mcp__planctl__.*"),
        "stop": Hook("Stop"),
    },
    server_file=".codex/config.toml",
    # A server gets only the variables that are listed.
    server=SERVER | {"default_tools_approval_mode": "approve", "env_vars": ["PLANCTL_OWNER", "PLANCTL_FILE"]},
    instructions=("AGENTS.override.md", "AGENTS.md"),
    steps=(
        "Start `codex` here, and trust the folder.",
        "Type /hooks, and trust planctl's hooks. Until then Codex skips them, and does not say so.",
    ),
    project_variable="",
    change_call=lambda arguments: specific("PreToolUse", permissionDecision="allow", updatedInput=arguments),
)
