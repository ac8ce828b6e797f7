"""Sums that ride along in the ways, as a polynomial, and stay out of the state.

Several sums are carried as one number, of which each is a digit.
"""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from exactdice.algebra.counts import spacing
from exactdice.algebra.rationals import Number, plain
from exactdice.engine.counting.sweep.circuit import Sum, alone
from exactdice.engine.counting.sweep.program import TotalTurn
from exactdice.engine.planning.folding.probes import Measure
from exactdice.engine.terms.pools import Pool
from exactdice.engine.terms.statistics import Additive
from exactdice.engine.terms.terms import Term

if TYPE_CHECKING:
    from exactdice.engine.planning.folding.spelling import Speller

Scores = dict[Pool, dict[Any, Number]]  # For each source, by its largest dice: what a die adds with each face.


class _Digit(NamedTuple):
    """A sum is `low` + `unit` * its digit. The digit is `rest`, plus the scores of the dice."""

    scores: Scores
    rest: Sum
    low: Number
    unit: Number
    radix: int


def _digit_of(speller: "Speller", total: Term) -> _Digit:
    survey = speller.survey
    scores: Scores = {}
    others = []
    anchor: Number = 0
    for factor, term in survey.totals[total]:
        probe = survey.probe(term)
        if not isinstance(probe, Measure) or not survey.shapes[probe.pool].unchanged:
            others.append((factor, term))
            continue
        assert isinstance(probe.statistic, Additive)
        for dice in survey.shapes[probe.pool].dice:
            faces = survey.shapes[dice].faces
            own = [factor * score for score in probe.statistic.sees(faces)]
            if dice in speller.sources:
                table = scores.setdefault(dice, dict.fromkeys(faces, 0))
                for face, score in zip(faces, own):
                    table[face] += score
            elif not dice.rolls:
                anchor += dice.count * sum(own)
    rest = speller.probes(others)
    least = {dice: min(table.values()) for dice, table in scores.items()}
    steps = [score - least[dice] for dice, table in scores.items() for score in table.values()]
    unit = spacing([*steps, *rest.parts.values()]) or 1
    origin = anchor + rest.offset + sum([score * speller.sources[dice].count for dice, score in least.items()])
    below = int((origin - total.low) // unit)  # The whole steps from the lowest value that the sum can have.
    low = plain(origin - below * unit)
    return _Digit(
        {dice: {face: (s - least[dice]) // unit for face, s in table.items()} for dice, table in scores.items()},
        Sum({gate: factor // unit for gate, factor in rest.parts.items()}, below),
        low,
        unit,
        int((total.high - low) // unit) + 1,
    )


def carry(speller: "Speller", totals: Sequence[Term]) -> tuple[TotalTurn, dict[Term, Sum]]:
    """The turn at which the carried number is read, and each sum in terms of it."""
    circuit = speller.circuit
    digits = [_digit_of(speller, total) for total in totals]
    number, scores, stride = Sum(), Scores(), 1
    for digit in digits:
        number.include(digit.rest, stride)
        for dice, table in digit.scores.items():
            joint = scores.setdefault(dice, dict.fromkeys(table, 0))
            for face, score in table.items():
                joint[face] += score * stride
        stride *= digit.radix
    for dice, table in scores.items():
        number.include(_by_classes(speller, dice, table))
    turn = TotalTurn(circuit, number, stride)
    values, stride = {}, 1
    for total, digit in zip(totals, digits):
        if len(digits) == 1:
            read = Sum({turn.input: 1}, turn.start)
        else:
            gate = circuit.call(partial(_read, turn.start, stride, digit.radix), [turn.input], whole=True)
            gate.bound(0, digit.radix - 1)
            read = alone(gate)
        values[total] = Sum(None, digit.low)
        values[total].include(read, digit.unit)
        stride *= digit.radix
    return turn, values


def _by_classes(speller: "Speller", dice: Pool, scores: dict[Any, Number]) -> Sum:
    """What the lowest score of each class of faces adds. What a face adds beyond that goes into its turn's weight."""
    lowest = {}
    for turn in speller.sources[dice].turns:
        own = {face: scores[face] for face in turn.faces.weights}
        least = lowest[turn.faces.face] = min(own.values())
        if least != max(own.values()):
            turn.extras = {face: int(score - least) for face, score in own.items()}
    spread = speller.spread(dice)
    rising = [lowest[face] for face in spread.faces]
    met = rising[::-1] if speller.circuit.descending else rising
    if all(earlier >= later for earlier, later in pairwise(met)):
        # Each die first counts as the next class, and rises as that falls. So early polynomials are short, and the
        # gain depends only on the dice used, which lets a state move once a turn and not once a branch.
        return spread.scored_by_rank(rising)
    found = Sum()
    for place, score in enumerate(rising):
        found.include(spread.count(place), score)
    return found


def _read(start: int, stride: int, radix: int, slot: int) -> int:
    return (start + slot) // stride % radix
