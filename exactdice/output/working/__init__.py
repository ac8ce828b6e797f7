"""The working behind an answer, step by step."""
