"""The immutable documents: the syntax tree, and the views of it that users read."""
