"""Bounds on a mean over a game with a running total. Its three linear systems are proved as those of one game."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import repeat
from math import comb

from exactdice import limits
from exactdice.algebra.counts import gather
from exactdice.algebra.intervals import Interval
from exactdice.algebra.rationals import fraction
from exactdice.engine.games.graph import END, Graph
from exactdice.engine.games.proving.chains import chain_of
from exactdice.engine.games.proving.equations import Equations
from exactdice.engine.games.proving.estimates import Estimate, for_means
from exactdice.engine.planning.answer import Answer
from exactdice.engine.planning.running_totals import Sums, Weights
from exactdice.language.places import Place

_STEP_SECONDS = 8e-6
_MOST_REFINEMENTS = 20


def _bounds_on(sums: Sums, weights: Weights, place: Place) -> Iterator[Interval]:
    weights = {key: weight for key, weight in weights.items() if weight}
    if not weights:
        yield from repeat(Interval.of(0))
    graph, all_steps = Graph(), sums.game.steps
    layers = [graph.new_nodes(len(all_steps)) for _ in range(1 + max([power for _, power in weights]))]
    (root,), zero = graph.new_nodes(1), graph.new_value(0)

    def set_sum(node: int, offset: Fraction, parts: list[tuple[int, Fraction]]) -> None:
        factors = gather([(part, fraction(factor)) for part, factor in parts if factor]) or {zero: 1}  # type: ignore[misc]
        graph.set_sums([node], [len(factors)], list(factors), list(factors.values()), [fraction(offset)], place)

    for power, nodes in enumerate(layers):
        for node, steps in zip(nodes, all_steps):
            limits.spend(len(steps) * (power + 1) * _STEP_SECONDS)
            ending = sum([step.moment(power) for step in steps if step.source is None], Fraction(0))
            parts = [
                (layers[rest][step.source], comb(power, rest) * step.moment(power - rest))
                for step in steps
                if step.source is not None
                for rest in range(power + 1)
            ]
            set_sum(node, ending, parts)
    set_sum(root, Fraction(0), [(layers[power][unknown], weight) for (unknown, power), weight in weights.items()])
    chain, _ = chain_of(graph, [root], lambda node: graph.kinds[node] == END)
    estimate = Estimate(Equations(chain, sums_are_calls=False), for_means(chain))
    for _ in range(_MOST_REFINEMENTS):
        yield estimate.bounds(0)
        estimate.refine()


def narrowing(answer: Answer, sums: Sums) -> Iterator[Interval]:
    question = answer.question
    place = question.place(question.body)
    if not any(sums.chance_of_given.values()):
        assert question.given
        raise question.place(question.given).impossible_given()
    if question.ask == "probability" and sums.mean == {
        key: chance for key, chance in sums.chance_of_given.items() if chance
    }:
        yield Interval.of(1)
    chances = _bounds_on(sums, sums.chance_of_given, place) if question.given else repeat(Interval.of(1))
    for chance, mean, square in zip(
        chances, _bounds_on(sums, sums.mean, place), _bounds_on(sums, sums.mean_square, place)
    ):
        if chance.low > 0:
            mean = mean.over(chance)
            yield square.over(chance).minus(mean.squared()) if question.ask == "variance" else mean
