"""Lower bounds on the chance of each outcome of a game. What they leave of 1 is all that is not known of its law."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import count
from math import floor
from typing import Any, NamedTuple

import numpy as np

from exactdice import limits
from exactdice.algebra import counts
from exactdice.algebra.counts import Counts, Exhaustive
from exactdice.algebra.rationals import Number, int_if_whole
from exactdice.engine.games import problems
from exactdice.engine.games.graph import CHANCE, SUM
from exactdice.engine.games.large.storage import Array, firsts_of
from exactdice.engine.games.proving.best_play import played_for
from exactdice.engine.games.proving.blocks import UNIT
from exactdice.engine.games.proving.chains import LOWEST, Chain, Ratios
from exactdice.engine.games.proving.equations import Equations, FloatConstants
from exactdice.engine.games.proving.estimates import Constants, Estimate
from exactdice.engine.games.solving.joining import is_numeric

_SPARE_BITS = 64
_MOST_FLOAT_BITS = 60  # What is less likely than this is lost among the roundings.
_SUM_SECONDS = 2e-6
_OUTCOME_SECONDS = 2e-5
_NODE_SECONDS = 2e-8


def known_law(chain: Chain, bits: int) -> Counts:
    """For a chain that best play has narrowed. If they can, the ways leave only 2**-bits of the total."""
    laws = {end: law for end, law in chain.laws.items() if isinstance(law, Counts)}
    if len(laws) < len(chain.laws):
        raise _no_law(chain, "it can end in a roll with endlessly many values")
    if np.any(chain.kinds == SUM) or len(chain.choices):
        chances = _outcome_by_outcome(played_for(chain, LOWEST), laws, bits)
    else:
        chances = _by_visits(chain, laws, bits)
    total = 1 << (bits + _SPARE_BITS)
    ways = counts.gather([(outcome, floor(chance * total)) for outcome, chance in chances])
    known = {outcome: number for outcome, number in ways.items() if number > 0}
    has_all = not np.any(chain.kinds == SUM) and all(law.ways.keys() <= known.keys() for law in laws.values())
    return (Exhaustive if has_all else Counts)(known, total)


def _no_law(chain: Chain, reason: str) -> Exception:
    return problems.no_law(chain.described(np.arange(chain.size)), reason, "ask for its mean or variance")


def _by_visits(chain: Chain, laws: dict[int, Counts], bits: int) -> Iterator[tuple[Any, Fraction]]:
    """The mean number of visits to a node is the sum of those that its parents send. So that is a chain too."""
    nodes = np.arange(chain.size)
    moves = chain.moves_of(nodes)
    by_target = np.argsort(chain.targets[moves], kind="stable")
    parents = np.bincount(chain.targets[moves], minlength=chain.size)
    backwards = chain._replace(
        kinds=np.full(chain.size, CHANCE),
        starts=firsts_of(parents),
        counts=parents,
        targets=np.repeat(nodes, chain.counts)[by_target],
        weights=chain.weights[moves][by_target],
    )
    start = Constants(np.array([0, 1], object), np.array([1, 1], object), (nodes == 0).astype(int))
    visits = Estimate(Equations(backwards), start)
    while np.log2(2 * visits.radii[list(laws)].sum()) - visits.bits > -bits:
        visits.refine()
    for end, law in laws.items():
        limits.spend(len(law.ways) * _OUTCOME_SECONDS)
        reaching = max(visits.bounds(end).low, Fraction(0))
        yield from [(outcome, reaching * int(ways) / int(law.total)) for outcome, ways in law.ways.items()]


class _Additions(NamedTuple):
    """Each adds an amount, with some chance, on the way from a sum to the rest of the game."""

    sums: Array
    rests: Array
    rolls: Array  # A place in `laws`, which has the law of the amount.
    laws: list[Counts]


def _additions(chain: Chain, laws: dict[int, Counts]) -> _Additions:
    sums = np.flatnonzero(chain.kinds == SUM)
    offsets = [int_if_whole(Fraction(int(above), int(below))) for above, below in chain.offset_table.places]
    factors = [int_if_whole(Fraction(int(above), int(below))) for above, below in chain.weight_table.places]
    rests, rolls = chain.targets[chain.starts[sums]], chain.offsets[sums].astype(np.int64)
    roll_laws, places = list(map(counts.certain, offsets)), dict[Any, int]()
    unusual = np.flatnonzero((chain.counts[sums] > 1) | (chain.weights[chain.starts[sums]] != 0))
    limits.spend(len(unusual) * _SUM_SECONDS)
    for place in unusual.tolist():
        moves = slice(chain.starts[sums[place]], chain.starts[sums[place]] + chain.counts[sums[place]])
        parts = list(zip(chain.targets[moves].tolist(), chain.weights[moves].tolist()))
        games = [part for part in parts if part[0] not in laws] or parts[-1:]
        if [factors[factor] for _, factor in games] != [1]:
            raise _no_law(chain, "it adds up several calls, or multiplies one")
        parts.remove(games[0])
        added = rolls[place], *parts
        if added not in places:
            places[added] = len(roll_laws)
            roll = roll_laws[rolls[place]]
            for end, factor in parts:
                roll = counts.convolve(roll, laws[end].scaled(factors[factor]))
            roll_laws.append(roll)
        [(rests[place], _)], rolls[place] = games, places[added]
    return _Additions(sums, rests, rolls, roll_laws)


def _outcome_by_outcome(chain: Chain, laws: dict[int, Counts], bits: int) -> Iterator[tuple[Any, Fraction]]:
    """The chance of one outcome is the mean of a game that ends in 1 or 0.

    A sum that adds c leads to the chance of an outcome that is c less. So that is known, if they are taken in order.
    """
    if np.any(chain.kinds == SUM) and not all(map(is_numeric, laws.values())):
        raise _no_law(chain, "it adds up symbols")
    additions = _additions(chain, laws)
    ends: dict[Any, list[tuple[int, float]]] = defaultdict(list)
    for end, law in laws.items():
        for outcome, ways in law.ways.items():
            ends[outcome].append((end, int(ways) / int(law.total)))
    amounts = {amount for place in np.unique(additions.rolls) for amount in additions.laws[place].ways}
    if min(amounts, default=0) < 0 < max(amounts, default=0):
        raise _no_law(chain, "its total can both rise and fall")
    outcomes: Iterable[Any] = list(ends)
    unit: Number = 1
    last = None
    if amounts - {0}:
        first, last, sign = (min(ends), max(ends), 1) if max(amounts) > 0 else (max(ends), min(ends), -1)
        unit = sign * counts.spacing([*amounts, *[outcome - first for outcome in ends]])
        outcomes = map(int_if_whole, count(first, unit))
    steps = _Steps(chain, additions, unit)
    for outcome in outcomes:
        yield outcome, steps.next(ends.get(outcome, []))
        if last is not None and (outcome - last) * unit >= 0 and steps.is_spent(min(bits + 8, _MOST_FLOAT_BITS)):
            return


class _Steps:
    """Holds the chances of the latest outcomes, from each node that a sum leads to."""

    def __init__(self, chain: Chain, additions: _Additions, unit: Number) -> None:
        sums, rests, rolls, laws = additions
        table = Ratios(1)
        table.places = dict(chain.weight_table.places)
        staying = np.array([table.place_of(law.ways.get(0, 0), law.total) for law in laws])
        may_stay = np.array([0 in law.ways for law in laws])
        # What is left of a sum within one outcome is its chance to add nothing.
        kinds, counts_left, targets, weights = [
            chain.kinds.copy(),
            chain.counts.copy(),
            chain.targets.copy(),
            chain.weights.copy(),
        ]
        kinds[sums], counts_left[sums] = CHANCE, may_stay[rolls]
        targets[chain.starts[sums]], weights[chain.starts[sums]] = rests, staying[rolls]
        self.equations = Equations(
            chain._replace(kinds=kinds, counts=counts_left, targets=targets, weights=weights, weight_table=table)
        )
        self.equations.keep_blocks()
        self.rests, columns = np.unique(rests, return_inverse=True)
        self.moves: list[
            tuple[Array, Array, Array, Array]
        ] = []  # Some sums, their columns, the steps back, their chances.
        for place in np.unique(rolls):
            law = laws[place]
            back = np.array([int(amount / Fraction(unit)) for amount in law.ways if amount], np.int64)
            chances = np.array([int(ways) / int(law.total) for amount, ways in law.ways.items() if amount])
            self.moves.append((sums[rolls == place], columns[rolls == place], back, chances))
        depth = max([int(back.max(initial=1)) for _, _, back, _ in self.moves], default=1)
        limits.foresee(0, 8 * depth * len(self.rests))
        self.latest, self.done = np.zeros((depth, len(self.rests))), 0

    def next(self, ends: list[tuple[int, float]]) -> Fraction:
        """The root's chance of the next outcome, which some ends have with these chances."""
        size = self.equations.chain.size
        limits.spend(_OUTCOME_SECONDS + size * _NODE_SECONDS)
        constants = np.zeros(size)
        for end, chance in ends:
            constants[end] = chance
        for sums, columns, back, chances in self.moves:
            limits.spend(_OUTCOME_SECONDS + len(sums) * len(back) * _NODE_SECONDS)
            earlier = self.latest[((self.done - back) % len(self.latest))[:, None], columns]
            constants[sums] = chances @ earlier * (1 - (len(back) + 3) * UNIT)
        values, radii = self.equations.solved(FloatConstants(constants, np.zeros(size)))
        lows = np.maximum(values - radii, 0) * (1 - 2 * UNIT)
        self.latest[self.done % len(self.latest)] = lows[self.rests]
        self.done += 1
        limits.report(f"{self.done:,} outcomes solved")
        return Fraction(lows[0])

    def is_spent(self, bits: int) -> bool:
        return bool(self.latest.max() < 2.0**-bits)
