"""Ranges and cases: where a question has an answer, and which expression holds in which region."""
