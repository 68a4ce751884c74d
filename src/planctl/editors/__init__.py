"""Editors hold a document in memory, and prove each change before they keep it."""
