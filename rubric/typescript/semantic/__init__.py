"""The semantic model: what a name means, and which type and value an expression has."""
