"""Turns what the caller gave (text, folders, git, patches, settings) into model types."""
