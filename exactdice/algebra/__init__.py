"""Exact numbers, polynomials, series, linear systems, and finite and endless laws."""
