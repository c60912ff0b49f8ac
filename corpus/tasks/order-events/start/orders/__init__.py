"""Takes and cancels orders."""
