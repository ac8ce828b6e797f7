"""Expressions: the functions that they are written with, their sums, and the form in which they read best."""
