"""Measures what the vault holds, and how well its search finds it."""
