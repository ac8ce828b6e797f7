"""Expressions of other tools, translated into our notation."""
