"""What the parameters must meet for the rolls of a question to be made."""

from collections.abc import Iterable
from typing import NamedTuple

import sympy

from exactdice.formulas.families.faces import SymbolicDice
from exactdice.formulas.families.measures import edges_of
from exactdice.formulas.families.variables import RandomVariable
from exactdice.formulas.simplifying.functions import Expr, number
from exactdice.formulas.splitting import Splitter


class Requirements(NamedTuple):
    sizes: list[Expr]  # Each must be at least 0.
    integers: list[Expr]  # Each must be whole.
    weights: list[Expr]  # Each must be at least 0, and need not be whole.
    divisors: list[Expr]  # None may be 0.
    edges: list[Expr]  # Their symbols are whole.

    @property
    def whole(self) -> set[Expr]:
        return set().union(*(expr.free_symbols for expr in (*self.integers, *self.edges)))


def joined(parts: Iterable[Requirements]) -> Requirements:
    lists = zip(Requirements([], [], [], [], []), *parts)
    return Requirements(*(list(dict.fromkeys(expr for exprs in kind for expr in exprs)) for kind in lists))


def of_roll(roll: SymbolicDice | RandomVariable) -> Requirements:
    if isinstance(roll, RandomVariable):
        return Requirements([*roll.sizes], [*roll.sizes, *roll.integers], [*roll.weights], [*roll.divisors], [])
    counts = list(map(number, roll.sizes))
    if not roll.has_rolled_count:
        counts.insert(0, roll.count)
    edges = edges_of([*roll.counted, *roll.triggers])
    return Requirements(
        [*counts, roll.high - roll.low],
        [*counts, roll.low, roll.high],
        [*roll.written_weights],
        [*roll.divisors],
        edges,
    )


def of_rolls(splitter: Splitter) -> Requirements:
    """What is linear in the index of a `for` holds throughout if it holds at both ends."""
    needs = joined([*map(of_roll, splitter.sources.values()), *map(of_roll, splitter.variables.values())])
    needs.edges.extend(splitter.exponents)
    for loop in splitter.loops.values():
        ends = [dict.fromkeys(loop.indices, end) for end in (loop.first, loop.last)]
        at_ends = [Requirements(*([expr.xreplace(end) for expr in kind] for kind in needs)) for end in ends]
        length = sympy.expand(loop.last - loop.first)
        needs = joined([*at_ends, Requirements([length], [loop.first, loop.last], [], [], [])])
    return needs
