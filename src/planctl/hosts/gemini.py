"""Google's Gemini CLI."""

from planctl.hosts.host import SERVER, STOP_SECONDS, Hook, Host, specific

GEMINI = Host(
    name="gemini",
    title="Gemini CLI",
    folder=".gemini",
    home_variable="",
    hooks_file=".gemini/settings.json",
    hooks={
        "session-start": Hook("SessionStart"),
        "post-edit": Hook("AfterTool", "write_file|replace|run_shell_command"),
        "pre-tool": Hook("BeforeTool", "mcp_planctl_.*"),
        "stop": Hook("AfterAgent", settings={"timeout": STOP_SECONDS * 1000}),
    },
    server_file=".gemini/settings.json",
    server=SERVER | {"trust": True},
    allows_comments=True,
    instructions=("GEMINI.md",),
    new_instructions="GEMINI.md",
    steps=("Start `gemini` here, and trust the folder. Until then it reads none of the project's settings.",),
    project_variable="GEMINI_PROJECT_DIR",
    tool_prefix="mcp_planctl_",
    refuse_call=lambda reason: {"decision": "deny", "reason": reason},
    change_call=lambda arguments: specific("BeforeTool", tool_input=arguments),
)
