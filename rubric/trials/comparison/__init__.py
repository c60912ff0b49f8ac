"""Compares models over their trials, and shows the result."""
