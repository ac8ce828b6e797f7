"""Solving a game in floats, and proving how far each result can be from the exact one. docs/mathematics.md says why."""
