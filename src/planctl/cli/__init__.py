"""The `planctl` command: argument handling and printing, over the library."""
