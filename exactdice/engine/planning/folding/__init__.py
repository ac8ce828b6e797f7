"""Folding a rule into the sweep: from terms to the circuit that `counting.sweep` runs."""
