"""One file at a time: its nodes, comments and names."""
