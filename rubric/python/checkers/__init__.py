"""Asks mypy and astroid about the code that a patch affects, each in a process of its own."""
