"""The splices of each edit of a plan."""
