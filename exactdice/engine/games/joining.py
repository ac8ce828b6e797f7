"""The law of one node from those of its targets."""

from collections.abc import Sequence
from functools import reduce

from exactdice import limits
from exactdice.algebra import counts, endless
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import gcd
from exactdice.algebra.laws import Law
from exactdice.algebra.outcomes import NUMBER, as_written, sorts_among
from exactdice.algebra.rationals import Number
from exactdice.engine.games.graph import Chance, Node, Total
from exactdice.engine.terms.values import multiple_of, sum_of_two


def is_numeric(law: Law) -> bool:
    return not isinstance(law, Counts) or sorts_among(law.ways) == NUMBER


def in_lowest_terms(law: Law) -> Law:
    if not isinstance(law, Counts):
        return law
    limits.spend(limits.reducing(law.bits) + len(law.ways) * limits.multiplying(law.bits, law.bits / 2))
    if (common := gcd(*law.ways.values())) == 1:
        return law
    return Counts({outcome: ways // common for outcome, ways in law.ways.items()}, law.total // common)


def added_up(total: Total, parts: Sequence[tuple[Number, Law]]) -> Law:
    """The law of the total's offset plus these factors times these laws."""
    if all(is_numeric(law) for _, law in parts):
        laws = [endless.scaled(law, factor) for factor, law in parts] or [counts.certain(0)]
        return endless.scaled(reduce(endless.convolve, laws), 1, total.offset)
    place, found = total.place, counts.certain(total.offset)
    assert place
    for factor, law in parts:
        if not isinstance(law, Counts):
            odd = next(own for _, own in parts if isinstance(own, Counts) and not is_numeric(own))
            raise place.not_a_number(as_written(max(odd.ways)), "`+`")
        scaled = law.mapped(lambda value: multiple_of(value, factor, place, "this sum"))  # noqa: B023
        found = counts.combine(found, scaled, lambda left, right: sum_of_two(left, right, place, place, "`+`"))
    return found


def law_of(node: Node) -> Law:
    """It is remembered. Every loop behind the node must have been solved."""
    if node.law is None:
        laws = list(map(law_of, node.targets))
        if isinstance(node, Total):
            node.law = added_up(node, list(zip(node.factors, laws)))
        elif len(laws) == 1:
            (node.law,) = laws
        else:
            assert isinstance(node, Chance)
            node.law = endless.mixture(list(zip(node.ways, laws)))
    return node.law
