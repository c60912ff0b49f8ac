"""Whether a variable has a value where it is read."""
