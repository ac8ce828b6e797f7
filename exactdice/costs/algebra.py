"""Costs: algebra."""
