# With planctl off the PATH, the other hooks fail and nobody is told.
command -v planctl >/dev/null && exit 0
text="planctl is not on the PATH, so its plugin does nothing. In a clone of planctl, run: pipx install '.[mcp]'"
printf '{"systemMessage": "%s", "hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "%s"}}\n' \
    "$text" "Tell the user: $text"
