"""What one family needs beyond the semantic model. They never import each other."""
