"""From the core to terms, once, for answers and formulas alike. `expressions.lowered` is the way in."""
