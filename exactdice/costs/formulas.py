"""Costs: formulas."""
