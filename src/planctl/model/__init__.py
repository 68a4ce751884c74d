"""The immutable data model: the syntax tree, and the Plan and Work objects that are read from it."""
