"""Finding, trusting and running the shell commands that must pass before a task is done."""
