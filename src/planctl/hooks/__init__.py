"""The hooks: a module for each, whose `reply` takes an `Event` and returns the JSON to print, if any."""
