"""Checks that run code. Nothing here runs unless the caller passes it to `score()`."""
