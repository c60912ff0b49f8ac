"""Keeps account of what customers owe."""
