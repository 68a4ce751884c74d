"""Lint rules. The parsers report what they meet; the rules here need the whole document."""
