"""A GSD-Lite file, and its parts."""
