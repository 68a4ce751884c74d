"""GitHub's Copilot CLI."""

from planctl.hosts.host import STOP_SECONDS, Hook, Host

COPILOT = Host(
    name="copilot",
    title="Copilot CLI",
    folder=".copilot",
    home_variable="COPILOT_HOME",
    hooks_file=".github/hooks/planctl.json",
    hooks={
        "session-start": Hook("sessionStart"),
        "post-edit": Hook("postToolUse", "bash|powershell|create|edit|str_replace_editor|apply_patch"),
        "pre-tool": Hook("preToolUse", "planctl-.*"),
        "stop": Hook("agentStop", settings={"timeoutSec": STOP_SECONDS}),
    },
    hooks_header={"version": 1},
    has_hook_groups=False,
    server_file=".mcp.json",
    steps=("Start `copilot` here, and trust the folder for future sessions. Until then it loads no hook or server.",),
    keys={"sessionId": "session_id", "toolName": "tool_name", "toolArgs": "tool_input"},
    tool_prefix="planctl-",
    is_sender=lambda event, environment: "timestamp" in event and "COPILOT_CLI" in environment,
    context=lambda event, text: {"additionalContext": text},
    notice=lambda text: {},
    refuse_call=lambda reason: {"permissionDecision": "deny", "permissionDecisionReason": reason},
    change_call=lambda arguments: {"permissionDecision": "allow", "modifiedArgs": arguments},
    allow_call={"permissionDecision": "allow"},
)
