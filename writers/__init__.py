"""Tree and intent to splices. Pure functions: no file, no clock."""
