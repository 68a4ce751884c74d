"""Claude Code's hooks: a module for each, whose `reply` takes an `Event` and returns the JSON to print, if any.

`post-edit` runs after every edit, so until it has found a plan it imports nothing but json.
"""
