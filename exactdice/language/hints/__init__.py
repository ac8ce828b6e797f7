"""Notes and advice for a question that may not say what its writer meant."""
