"""Means and variances, from the end of a game back to its start. They are linear even if a rule calls itself twice."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from operator import attrgetter, floordiv, mul, truediv
from typing import Any

from exactdice import costs, limits
from exactdice.algebra import equations
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import lcm, ratio
from exactdice.algebra.outcomes import NUMBER, as_written, sort_of
from exactdice.algebra.rationals import Number, magnitude
from exactdice.engine.games import endings, problems
from exactdice.engine.games.choices import best_option, play_best
from exactdice.engine.games.graph import Chance, Choice, End, Node, Total
from exactdice.engine.games.ordering import Loop, Order, parts_among

_worth = attrgetter("worth")


def _has_mean(node: Node) -> bool:
    return node.worth is not None


def moments_of_law(node: Node) -> tuple[Fraction, Fraction]:
    if type(node) is End and type(node.value) is int:
        return ratio(node.value), ratio(0)
    assert node.law
    for outcome in node.law.ways if isinstance(node.law, Counts) else ():
        if sort_of(outcome) != NUMBER:
            raise problems.no_mean(as_written(outcome))
    mean, variance = node.law.moments()
    return ratio(mean), ratio(variance)


def _whole_scale(order: Order) -> int | None:
    """A scale at which every mean is whole, if that is short enough to pay."""
    if order.loops or order.size * order.bits > costs.GAME_WHOLE_MEANS_BITS:
        return None
    if any(factor.denominator != 1 for total in order.totals for factor in total.factors):
        return None
    denominators = {end.worth.denominator for end in order.ends} | {total.offset.denominator for total in order.totals}
    return order.ways_in_all * lcm(*denominators)


def _step(node: Node, scale: int, divide: Callable[[Any, int], Any]) -> None:
    """The worth of a node from those of its targets."""
    if type(node) is Total:
        offset = (
            node.offset * scale
            if type(node.offset) is int
            else divide(node.offset.numerator * scale, node.offset.denominator)
        )
        node.worth = offset + sum(map(mul, node.factors, map(_worth, node.targets)))
    elif len(node.targets) == 1:
        node.worth = node.targets[0].worth
    elif node.undecided:
        assert isinstance(node, Choice)
        node.targets = (best_option(node),)
        node.worth = node.targets[0].worth
    else:
        assert isinstance(node, Chance)
        node.worth = divide(sum(map(mul, node.ways, map(_worth, node.targets))), node.total)
    node.scale = scale


def _in_fractions(node: Node) -> int:
    """Take one step, and give the length of its result."""
    _step(node, ratio(1), truediv)  # type: ignore[arg-type]
    bits: int = node.worth.numerator.bit_length() + node.worth.denominator.bit_length()
    limits.spend(len(node.targets) * costs.fraction_step(node.worth.denominator.bit_length()) + limits.adding(bits))
    return bits


def _solve_loop(
    members: Loop, what: str, weigh: Callable[[Number], Number], own: Sequence[Any], value_of: Callable[[Node], Any]
) -> list[Fraction]:
    """Each member's value is its `own` part, plus its shares of the values of its targets."""
    endings.check_end(members)
    if endings.branches(members) or endings.scales(members):
        # The equations can have a solution even where the series that they stand for diverges.
        sizes = endings.matrix_of(members, lambda factor: magnitude(weigh(factor)))
        if equations.growth(sizes) >= 0:
            raise problems.infinite(what, members)
    inside, constants = set(members), []
    for member, constant in zip(members, own):
        shares = zip(member.targets, endings.shares_of(member, weigh))
        constants.append(constant + sum([share * value_of(target) for target, share in shares if target not in inside]))
    return equations.fixed_point(endings.matrix_of(members, weigh), constants)


def _loop_means(members: Loop) -> None:
    offsets = [member.offset if type(member) is Total else 0 for member in members]
    for member, mean in zip(members, _solve_loop(members, "mean", endings.as_it_is, offsets, _worth)):
        member.worth, member.scale = mean, 1


def _under_fixed_choices(members: Loop) -> None:
    for part in reversed(parts_among(members, set(members))):
        if isinstance(part, list):
            _loop_means(part)
        else:
            _in_fractions(part)


def find_means(roots: Sequence[Node], order: Order | None = None) -> None:
    """Give every node that these lead to its mean, and make the choices on the way. No sequel may be waiting."""
    order = order or Order(roots, _has_mean)
    for end in order.ends:
        end.worth = end.mean if _has_mean(end) else moments_of_law(end)[0]
        end.scale = 1
    if scale := _whole_scale(order):
        bits = scale.bit_length()
        limits.spend(order.moves * (costs.GAME_MOVE_WEIGHED + 2 * limits.adding(bits)), order.size * bits / 8)
        for end in order.ends:
            end.worth, end.scale = end.worth.numerator * (scale // end.worth.denominator), scale
        for node in reversed(order.parts):
            assert isinstance(node, Node)
            _step(node, scale, floordiv)
            node.undecided = False
        return
    held = 0
    for part in reversed(order.parts):
        if isinstance(part, Node):
            held += _in_fractions(part)
            part.undecided = False
        elif any(member.undecided for member in part):
            play_best(part, _under_fixed_choices)
        else:
            _loop_means(part)
        limits.foresee(0, held / 8)


def _squared(factor: Number) -> Number:
    return factor * factor


def _spread_of(node: Node) -> Any:
    """What a node adds to the variances of its targets: a chance adds the variance of their means."""
    if isinstance(node, Total):
        return 0
    mean = node.mean
    limits.spend(3 * len(node.targets) * costs.fraction_step(2 * mean.denominator.bit_length()))
    return sum([share * (target.mean - mean) ** 2 for target, share in zip(node.targets, endings.shares_of(node))])


def find_variances(root: Node) -> None:
    """The means must be known."""
    # The nodes behind one whose law is known may have no mean, since that law gave its own.
    order = Order([root], lambda node: node.variance is not None or node.law is not None)
    for end in order.ends:
        if end.variance is None:
            _, end.variance = moments_of_law(end)
    for part in reversed(order.parts):
        if isinstance(part, Node):
            shares = zip(part.targets, endings.shares_of(part, _squared))
            part.variance = _spread_of(part) + sum([share * target.variance for target, share in shares])
            continue
        found = _solve_loop(part, "variance", _squared, list(map(_spread_of, part)), attrgetter("variance"))
        for member, variance in zip(part, found):
            member.variance = variance
