"""Many patches at once: batches, history, tasks run against models, and their comparison."""
