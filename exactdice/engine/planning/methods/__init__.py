"""The methods, one to a file. Each has its plans, and most have a function `offers` that yields those which apply.

A plan holds a price and calls on `counting` for the work. The argument `named` says that the user asked for the method.
"""
