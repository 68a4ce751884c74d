"""What waits on what, and so what is ready."""
