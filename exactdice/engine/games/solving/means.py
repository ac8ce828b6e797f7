"""Means and variances, from the end of a game back to its start. They are linear even if a rule calls itself twice."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial
from operator import floordiv, mul, truediv
from typing import Any

from exactdice import costs, limits
from exactdice.algebra import equations
from exactdice.algebra.integers import lcm, ratio
from exactdice.algebra.rationals import Number, magnitude
from exactdice.engine.games import problems
from exactdice.engine.games.graph import CHANCE, CHOICE, SUM, Graph
from exactdice.engine.games.solving import loops
from exactdice.engine.games.solving.joining import moments_of
from exactdice.engine.games.solving.loops import Weigh
from exactdice.engine.games.solving.ordering import Loop, Order, members_of, parts_among, with_foresight
from exactdice.engine.games.solving.policies import best_option, play_best

MOVE_SECONDS = 3e-7  # To weigh one move, apart from the length of its numbers.
# Policy iteration on a loop of n nodes takes about _POLICY_SECONDS * n**_POLICY_EXPONENT.
_POLICY_SECONDS, _POLICY_EXPONENT = 8e-6, 1.3
_UNAIDED_SECONDS = 0.7
MOST_WHOLE_BITS = 2e9  # Means are held as whole numbers at one scale, up to so many bits in all.


def unscale(graph: Graph, nodes: Iterable[int]) -> None:
    """Make each node's worth its mean. It must have a worth or a law."""
    for node in nodes:
        if node in graph.scales:
            graph.worths[node] = graph.mean(node)
            del graph.scales[node]
        elif node not in graph.worths:
            graph.worths[node], _ = moments_of(graph.laws[node])


def _step_back(graph: Graph, nodes: Iterable[int], scale: Any, divide: Callable[[Any, int], Any]) -> None:
    """Give each node its worth from those of its targets, and make its choice if it has one."""
    kinds, starts, stops, targets, weights = graph.kinds, graph.starts, graph.stops, graph.targets, graph.weights
    worths, worth_of = graph.worths, graph.worths.__getitem__
    for node in nodes:
        start, stop, kind = starts[node], stops[node], kinds[node]
        if kind == SUM:
            offset = graph.offsets[node]
            scaled_offset = divide(offset.numerator * scale, offset.denominator)
            worths[node] = sum(map(mul, weights[start:stop], map(worth_of, targets[start:stop])), scaled_offset)
        elif stop - start == 1:
            worths[node] = worths[targets[start]]
        elif kind == CHOICE:
            best = best_option(graph, node)
            graph.take(node, best)
            worths[node] = worths[best]
        else:
            weighed = sum(map(mul, weights[start:stop], map(worth_of, targets[start:stop])))
            worths[node] = divide(weighed, graph.totals[node])


def _whole_scale(order: Order) -> int | None:
    """A scale at which every mean is whole, if that is short enough to pay."""
    graph = order.graph
    if order.loops or order.size * order.bits > MOST_WHOLE_BITS:
        return None
    if any(factor.denominator != 1 for node in order.sums for _, factor in graph.moves_of(node)):
        return None
    denominators = {graph.worths[end].denominator for end in order.ends}
    denominators.update([graph.offsets[node].denominator for node in order.sums])
    return order.ways_in_all * lcm(*denominators)


def _in_whole_numbers(graph: Graph, order: Order, scale: int) -> None:
    bits = scale.bit_length()
    limits.spend(order.moves * (MOVE_SECONDS + 2 * limits.adding(bits)), order.size * bits / 8)
    for end in order.ends:
        mean = graph.worths[end]
        graph.worths[end] = mean.numerator * (scale // mean.denominator)
    graph.scales.update(dict.fromkeys([*order.ends, *order.layered], scale))
    _step_back(graph, reversed(order.layered), scale, floordiv)
    for node in order.layered if graph.options else ():
        _settle(graph, node)


def _settle(graph: Graph, node: int) -> None:
    if graph.kinds[node] == CHOICE:
        graph.kinds[node] = CHANCE


def _in_fractions(graph: Graph, node: int) -> int:
    """Take one step, and give the length of its result."""
    _step_back(graph, [node], ratio(1), truediv)
    mean, moves = graph.worths[node], graph.stops[node] - graph.starts[node]
    bits: int = mean.numerator.bit_length() + mean.denominator.bit_length()
    limits.spend(moves * costs.fraction_step(mean.denominator.bit_length()) + limits.adding(bits))
    return bits


def _solve_loop(
    graph: Graph, members: Loop, moment: str, weigh: Weigh, own_parts: Sequence[Any], outside: dict[int, Any]
) -> list[Fraction]:
    """Each member's value is its own part, plus its shares of the values of its targets."""
    loops.check_end(graph, members)
    if loops.branches(graph, members) or loops.scales(graph, members):
        # The equations can have a solution even where the series that they stand for diverges.
        sizes = loops.matrix_of(graph, members, lambda factor: magnitude(weigh(factor)))
        if equations.growth(sizes) >= 0:
            raise problems.infinite(moment, graph.described(*members))
    inside, constants = set(members), []
    for member, own_part in zip(members, own_parts):
        shares = loops.shares_of(graph, member, weigh)
        constants.append(own_part + sum([share * outside[target] for target, share in shares if target not in inside]))
    return equations.fixed_point(loops.matrix_of(graph, members, weigh), constants)


def _loop_means(graph: Graph, members: Loop) -> None:
    offsets = [graph.offsets.get(member, 0) for member in members]
    graph.worths.update(zip(members, _solve_loop(graph, members, "mean", loops.as_itself, offsets, graph.worths)))


def _under_fixed_choices(graph: Graph, members: Loop) -> None:
    for part in reversed(parts_among(graph, members, set(members))):
        if isinstance(part, list):
            _loop_means(graph, part)
        else:
            _in_fractions(graph, part)


def _guessed_policy(graph: Graph, order: Order) -> dict[int, int]:
    """Floats take a while to load, so they are asked only where the fractions would take longer.

    Or where a poor first policy could have an infinite mean, although the best has none.
    """
    choosing = [loop for loop in order.loops if any(graph.kinds[member] == CHOICE for member in loop)]
    seconds = sum([len(loop) ** _POLICY_EXPONENT for loop in choosing]) * _POLICY_SECONDS
    if seconds < _UNAIDED_SECONDS and not any(loops.may_grow(graph, loop) for loop in choosing):
        return {}
    from exactdice.engine.games.proving.first_policies import first_policy

    return first_policy(graph, [node for part in order.parts for node in members_of(part)])


def find_means(graph: Graph, roots: Sequence[int], order: Order | None = None) -> None:
    """Give every node that these lead to its mean, and make the choices on the way. All else must be decided."""
    order = order or Order(graph, roots, graph.worths)
    unscale(graph, order.ends)
    if scale := _whole_scale(order):
        _in_whole_numbers(graph, order, scale)
        return
    bits_held, guessed = 0, _guessed_policy(graph, order)
    for part in with_foresight(order, reversed(order.parts)):
        if isinstance(part, int):
            graph.scales.pop(part, None)
            bits_held += _in_fractions(graph, part)
            _settle(graph, part)
            limits.foresee(0, bits_held / 8)
            continue
        for member in part:
            graph.scales.pop(member, None)
        if any(graph.kinds[member] == CHOICE for member in part):
            play_best(graph, part, partial(_under_fixed_choices, graph), guessed)
        else:
            _loop_means(graph, part)


def _squared(factor: Number) -> Number:
    return factor * factor


def _spread_of(graph: Graph, node: int) -> Any:
    """What a node adds to the variances of its targets: a chance adds the variance of their means."""
    if graph.kinds[node] == SUM:
        return 0
    mean, shares = graph.mean(node), loops.shares_of(graph, node)
    limits.spend(3 * len(shares) * costs.fraction_step(2 * mean.denominator.bit_length()))
    return sum([share * (graph.mean(target) - mean) ** 2 for target, share in shares])


def find_variances(graph: Graph, root: int) -> None:
    """The means must be known."""
    variances = graph.variances
    # The nodes behind one whose law is known may have no mean, since that law gave its own.
    order = Order(graph, [root], variances.keys() | graph.laws.keys())
    for end in order.ends:
        if end not in variances:
            _, variances[end] = moments_of(graph.laws[end])
    for part in reversed(order.parts):
        if isinstance(part, int):
            shares = loops.shares_of(graph, part, _squared)
            variances[part] = _spread_of(graph, part) + sum([share * variances[target] for target, share in shares])
        else:
            spreads = [_spread_of(graph, member) for member in part]
            variances.update(zip(part, _solve_loop(graph, part, "variance", _squared, spreads, variances)))
