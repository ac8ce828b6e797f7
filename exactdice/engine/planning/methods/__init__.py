"""The methods, one to a file. Each has its plans, and a function `offers` that yields those which apply."""
