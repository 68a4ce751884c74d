"""One function for each thing that a user can do. `registry.py` lists them, and the front ends are made from that."""
