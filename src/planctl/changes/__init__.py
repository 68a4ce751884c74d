"""What happened to plans, task by task: changes, concerns and history."""
