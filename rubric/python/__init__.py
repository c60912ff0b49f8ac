"""What is known about Python code. Rules read these facts, and each is computed once."""
