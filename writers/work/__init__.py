"""The splices of each edit of a GSD-Lite file."""
