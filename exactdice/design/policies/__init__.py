"""The parts of a strategy: the states that are asked for, and a choice put so that a person can read it."""
