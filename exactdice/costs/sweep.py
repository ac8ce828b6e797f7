"""Costs: sweep."""
