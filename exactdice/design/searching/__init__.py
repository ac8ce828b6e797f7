"""`find`: every design that meets a condition, or the best ones."""
