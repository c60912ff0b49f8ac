"""The data that flows through rubric. Standard library only."""
