"""Find, load and edit the files of a project: settings, plans, archives and git worktrees."""
