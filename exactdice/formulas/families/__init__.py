"""The families of distributions that have formulas, and the mean of an expression over each."""
