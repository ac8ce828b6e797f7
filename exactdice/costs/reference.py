"""Costs: reference."""
