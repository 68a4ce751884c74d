"""The three-way merge.

Each version is cut into units (tasks, log entries, fields, blocks, rows) and lines of prose. Units are
matched by identity and merged one by one; git merges the outline in which each unit is a single line.
"""
