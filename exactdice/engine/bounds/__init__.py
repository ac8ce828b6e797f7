"""Proved bounds on an answer whose fraction is out of reach."""
