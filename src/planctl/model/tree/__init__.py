"""The lossless syntax tree."""
