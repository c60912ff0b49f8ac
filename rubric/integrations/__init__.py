"""rubric where patches arrive: commit hooks, coding agents and pull requests."""
