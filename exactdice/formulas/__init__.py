"""Formulas in the parameters of a question, as SymPy expressions."""
