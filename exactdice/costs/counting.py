"""Costs: counting."""
