"""Carrying sums: counting their values by a generating function, so that they stay out of the sweep's state.

A state then holds a polynomial whose coefficient of x^t is the number of ways in which the sum is t so far. Several
sums are carried as one number in a mixed radix, of which each is a digit.
"""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from exactdice.algebra.counts import spacing
from exactdice.algebra.rationals import Number, int_if_whole
from exactdice.engine.counting.sweep.circuit import LinearForm, alone
from exactdice.engine.counting.sweep.program import TotalTurn
from exactdice.engine.planning.folding.probe_gates import ProbeGates
from exactdice.engine.planning.folding.probes import Measure
from exactdice.engine.terms.pools import Pool
from exactdice.engine.terms.statistics import Additive
from exactdice.engine.terms.terms import Term

Scores = dict[Pool, dict[Any, Number]]  # For each source, by its largest dice: what a die adds with each face.


class _Digit(NamedTuple):
    """A sum is `low` + `unit` * its digit. The digit is `rest`, plus the scores of the dice."""

    scores: Scores
    rest: LinearForm
    low: Number
    unit: Number
    radix: int


def _digit_of(gates: ProbeGates, total: Term) -> _Digit:
    """The sum, shifted and scaled so that its values are whole numbers from 0."""
    scores, constant, others = _scores_in(gates, total)
    rest = gates.sum(others)
    least = {dice: min(table.values()) for dice, table in scores.items()}
    steps = [score - least[dice] for dice, table in scores.items() for score in table.values()]
    unit = spacing([*steps, *rest.parts.values()]) or 1
    # The sum where every die has its least score, and every gate is 0.
    origin = constant + rest.offset + sum([score * gates.sources[dice].count for dice, score in least.items()])
    below = int((origin - total.low) // unit)  # The whole steps from the lowest value that the sum can have.
    low = int_if_whole(origin - below * unit)
    scaled_scores: Scores = {}
    for dice, table in scores.items():
        scaled_scores[dice] = {face: (score - least[dice]) // unit for face, score in table.items()}
    scaled_rest = LinearForm({gate: factor // unit for gate, factor in rest.parts.items()}, below)
    return _Digit(scaled_scores, scaled_rest, low, unit, radix=int((total.high - low) // unit) + 1)


def _scores_in(gates: ProbeGates, total: Term) -> tuple[Scores, Number, list[tuple[Number, Term]]]:
    """A sum in three parts: a score for each rolled die, what the known dice add, and the probes that are left."""
    survey = gates.survey
    scores: Scores = {}
    constant: Number = 0
    others = []
    for factor, term in survey.totals[total]:
        probe = survey.probe(term)
        if not isinstance(probe, Measure) or not survey.contents[probe.pool].unchanged:
            others.append((factor, term))
            continue
        assert isinstance(probe.statistic, Additive)
        for dice in survey.contents[probe.pool].dice:
            faces = survey.contents[dice].faces
            face_scores = [factor * score for score in probe.statistic.sees(faces)]
            if dice in gates.sources:
                table = scores.setdefault(dice, dict.fromkeys(faces, 0))
                for face, score in zip(faces, face_scores):
                    table[face] += score
            elif not dice.rolls:
                constant += dice.count * sum(face_scores)
    return scores, constant, others


def carry(gates: ProbeGates, totals: Sequence[Term]) -> tuple[TotalTurn, dict[Term, LinearForm]]:
    """The turn at which the carried number is read, and each sum in terms of it."""
    circuit = gates.circuit
    digits = [_digit_of(gates, total) for total in totals]
    number, scores, stride = LinearForm(), Scores(), 1
    for digit in digits:
        number.include(digit.rest, stride)
        for dice, table in digit.scores.items():
            joint = scores.setdefault(dice, dict.fromkeys(table, 0))
            for face, score in table.items():
                joint[face] += score * stride
        stride *= digit.radix
    for dice, table in scores.items():
        number.include(_by_classes(gates, dice, table))
    turn = TotalTurn(circuit, number, stride)
    values, stride = {}, 1
    for total, digit in zip(totals, digits):
        if len(digits) == 1:
            read = LinearForm({turn.input: 1}, turn.start)
        else:
            gate = circuit.call(partial(_digit_at, turn.start, stride, digit.radix), [turn.input], whole=True)
            gate.bound(0, digit.radix - 1)
            read = alone(gate)
        values[total] = LinearForm(None, digit.low)
        values[total].include(read, digit.unit)
        stride *= digit.radix
    return turn, values


def _by_classes(gates: ProbeGates, dice: Pool, scores: dict[Any, Number]) -> LinearForm:
    """What the lowest score of each class of faces adds. What a face adds beyond that goes into its turn's weight."""
    lowest = {}
    for turn in gates.sources[dice].turns:
        in_class = {face: scores[face] for face in turn.faces.weights}
        least = lowest[turn.faces.face] = min(in_class.values())
        if least != max(in_class.values()):
            turn.extras = {face: int(score - least) for face, score in in_class.items()}
    spread = gates.spread(dice)
    rising = [lowest[face] for face in spread.faces]
    met = rising[::-1] if gates.circuit.descending else rising
    if all(earlier >= later for earlier, later in pairwise(met)):
        # Each die first counts as the next class, and rises as that falls. So early polynomials are short, and the
        # gain depends only on the dice used, which lets a state move once a turn and not once a branch.
        return spread.scored_by_rank(rising)
    total = LinearForm()
    for place, score in enumerate(rising):
        total.include(spread.count(place), score)
    return total


def _digit_at(start: int, stride: int, radix: int, slot: int) -> int:
    """One digit of the carried number, which is `start` + `slot`.

    >>> _digit_at(start=400, stride=10, radix=10, slot=72)
    7
    """
    return (start + slot) // stride % radix
