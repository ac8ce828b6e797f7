"""Costs: output."""
