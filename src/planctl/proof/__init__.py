"""Proving that an edit has the effect that was declared, and no other."""
