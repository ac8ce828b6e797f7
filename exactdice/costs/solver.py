"""Costs: solver."""
