"""The law of one node from those of its targets."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from exactdice import limits
from exactdice.algebra import counts, endless
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import gcd, ratio
from exactdice.algebra.laws import Law
from exactdice.algebra.outcomes import NUMBER, as_written, sort_of, sorts_among
from exactdice.algebra.rationals import Number
from exactdice.engine.games import problems
from exactdice.engine.games.graph import SUM, Graph
from exactdice.engine.terms.values import multiple_of, sum_of_two


def is_numeric(law: Law) -> bool:
    return not isinstance(law, Counts) or sorts_among(law.ways) == NUMBER


class LawMoments(NamedTuple):
    mean: Fraction
    variance: Fraction


def moments_of(law: Law) -> LawMoments:
    """As gmpy2 rationals."""
    for outcome in law.ways if isinstance(law, Counts) else ():
        if sort_of(outcome) != NUMBER:
            raise problems.no_mean(as_written(outcome))
    if isinstance(law, Counts) and len(law.ways) == 1:
        return LawMoments(ratio(*law.ways), ratio(0))
    return LawMoments(*map(ratio, law.moments()))


def in_lowest_terms(law: Law) -> Law:
    if not isinstance(law, Counts):
        return law
    limits.spend(limits.reducing(law.bits) + len(law.ways) * limits.multiplying(law.bits, law.bits / 2))
    if (common := gcd(*law.ways.values())) == 1:
        return law
    return Counts({outcome: ways // common for outcome, ways in law.ways.items()}, law.total // common)


def added_up(graph: Graph, node: int, parts: Sequence[tuple[Number, Law]]) -> Law:
    """The law of a sum's offset plus these factors times these laws."""
    offset = graph.offsets[node]
    if all(is_numeric(law) for _, law in parts):
        laws = [endless.scaled(law, factor) for factor, law in parts] or [counts.certain(0)]
        return endless.scaled(reduce(endless.convolve, laws), 1, offset)
    place, so_far = graph.places[node], counts.certain(offset)
    for factor, law in parts:
        if not isinstance(law, Counts):
            symbols = next(other for _, other in parts if isinstance(other, Counts) and not is_numeric(other))
            raise place.not_a_number(as_written(max(symbols.ways)), "`+`")
        scaled = law.mapped(partial(multiple_of, times=factor, place=place, user="this sum"))
        so_far = counts.combine(so_far, scaled, lambda left, right: sum_of_two(left, right, place, place, "`+`"))
    return so_far


def law_of(graph: Graph, node: int) -> Law:
    """It is remembered. Every loop behind the node must have been solved."""
    if node not in graph.laws:
        parts = [(weight, law_of(graph, target)) for target, weight in graph.moves_of(node)]
        if graph.kinds[node] == SUM:
            graph.laws[node] = added_up(graph, node, parts)
        elif len(parts) == 1:
            [(_, graph.laws[node])] = parts
        else:
            graph.laws[node] = endless.mixture(parts)
    return graph.laws[node]
