"""Formulas in the parameters of a question, as SymPy expressions.

For `count(n d6, 1) >= 1`:

1. `splitting` gives the count a symbol c. The question becomes 1 in the region c >= 1, and 0 in the region c <= 0.
2. `failures` looks for rolls without a value. There are none, so the range is n >= 0.
3. `averaging` takes the expectation over c, with a method from `families/`. A game has its own, in `games/`.
4. `cases/` and `simplifying/` turn the result into 1 - (5/6)**n.
5. `checking` compares that with the numeric engine at the `check_points`.

`derivation` runs the first four steps. A region is a set of linear `inequalities`.
"""
