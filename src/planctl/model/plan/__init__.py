"""A plan, and its parts."""
