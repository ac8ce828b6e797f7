"""What a question means, as terms: the one form that answers and formulas both start from."""
