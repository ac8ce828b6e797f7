"""Bounds on the value of every node of a chain, to any precision.

Floats give about thirteen digits. For more, the values so far are held as long integers, and put into the equations
exactly. What is then missing from each value solves a game with the same moves, which floats solve in turn.
"""

from collections.abc import Callable
from fractions import Fraction
from math import frexp
from typing import NamedTuple

import numpy as np

from exactdice import limits
from exactdice.algebra.intervals import Interval
from exactdice.algebra.rationals import Number
from exactdice.engine.games.graph import END
from exactdice.engine.games.large.storage import Array, firsts_of
from exactdice.engine.games.problems import UnprovedError
from exactdice.engine.games.proving.blocks import HUGE, UNIT, Options
from exactdice.engine.games.proving.chains import HIGHEST, LOWEST, TURN, Chain, in_batches
from exactdice.engine.games.proving.equations import Equations, FloatConstants
from exactdice.engine.games.solving.joining import moments_of

LONG_MOVE_SECONDS = 4e-7
_LONG_NODE_BYTES = 200
_END_SECONDS = 5e-6
_UNSCALED_BITS = 100  # Constants within 2 to this power of 1 go into floats as they are.
_RADIUS_BITS = 120  # In a refinement, the unit is so much finer than the largest radius.
_HOPELESS = 2**400  # An option that is worse by more is taken to be worse by this, which a float can hold.

_to_integers: Callable[[Array], Array] = np.frompyfunc(int, 1, 1)


class Constants(NamedTuple):
    """The constant of each node is `above / below` at its place, give or take its radius over 2**radius_bits."""

    above: Array
    below: Array
    places: Array
    radii: Array | None = None
    radius_bits: int = 0

    def scaled(self, bits: int) -> tuple[Array, Array]:
        return (self.above << bits, self.below) if bits >= 0 else (self.above, self.below << -bits)

    def radii_at(self, bits: int) -> Array:
        if self.radii is None:
            return np.broadcast_to(0.0, len(self.places))
        with np.errstate(over="ignore"):
            return np.asarray(np.ldexp(self.radii, bits - self.radius_bits))


def with_ends(constants: Constants, values: dict[int, Number]) -> Constants:
    """With these values for some nodes."""
    places = constants.places.copy()
    places[list(values)] = len(constants.above) + np.arange(len(values))
    above = np.array([*constants.above, *[int(value.numerator) for value in values.values()]], object)
    below = np.array([*constants.below, *[int(value.denominator) for value in values.values()]], object)
    return constants._replace(above=above, below=below, places=places)


def for_means(chain: Chain, known: dict[int, Number] | None = None) -> Constants:
    """The offsets, and the mean of each end. Those without a law must be `known`."""
    limits.spend(len(chain.laws) * _END_SECONDS)
    means = {end: moments_of(law).mean for end, law in chain.laws.items()} | (known or {})
    offsets = Constants(*chain.offset_table.pairs(), np.where(chain.kinds == TURN, 0, chain.offsets))
    return with_ends(offsets, means)


class Estimate:
    """The value of a node, times 2**bits, is its `whole` part plus its float, give or take its radius."""

    def __init__(self, equations: Equations, constants: Constants) -> None:
        self.equations, self.chain, self.constants = equations, equations.chain, constants
        lengths = [above.bit_length() - below.bit_length() for above, below in zip(*constants[:2]) if above]
        longest = max(lengths, default=0)
        self.bits = -longest if abs(longest) > _UNSCALED_BITS else 0
        if self.bits and self.chain.turns:
            raise UnprovedError
        above, below = constants.scaled(self.bits)
        floats = (above / below).astype(float)
        self.whole: Array | None = None
        self.inputs = FloatConstants(floats.take(constants.places), constants.radii_at(self.bits))
        self.values, self.radii = equations.solved(self.inputs)

    def bounds(self, node: int) -> Interval:
        middle = Fraction(self.values[node]) + (0 if self.whole is None else self.whole[node])
        radius, unit = Fraction(self.radii[node]), Fraction(2) ** -self.bits
        return Interval((middle - radius) * unit, (middle + radius) * unit)

    def in_integers(self) -> tuple[Array, Array, int]:
        """The values as integers in a finer unit, their radii in that unit, and its bits."""
        limits.spend(self.chain.size * LONG_MOVE_SECONDS, self.chain.size * _LONG_NODE_BYTES)
        _, radius_bits = frexp(self.radii.max())
        more = max(_RADIUS_BITS - radius_bits, 0)
        whole = _to_integers(np.ldexp(self.values, more))
        if self.whole is not None:
            whole += self.whole << more
        return whole, (np.ldexp(self.radii, more) + 1) * (1 + 4 * UNIT), self.bits + more

    def refine(self) -> None:
        chain, equations = self.chain, self.equations
        if chain.turns:
            raise UnprovedError
        whole, _, bits = self.in_integers()
        limits.spend(len(chain.targets) * (LONG_MOVE_SECONDS + 4 * limits.adding(abs(bits))))
        above, below = self.constants.scaled(bits)
        misses = (above // below)[self.constants.places] - whole
        gains = np.zeros(len(chain.targets))
        for kind in np.unique(chain.kinds[chain.kinds != END]):
            for nodes in in_batches(np.flatnonzero((chain.kinds == kind) & (chain.counts > 0)), chain.counts):
                moves, counts = chain.moves_of(nodes), chain.counts[nodes]
                following = whole[chain.targets[moves]]
                if kind in (HIGHEST, LOWEST):
                    best = (np.maximum if kind == HIGHEST else np.minimum).reduceat(following, firsts_of(counts))
                    gains[moves] = np.clip(following - np.repeat(best, counts), -_HOPELESS, _HOPELESS)
                    misses[nodes] += best
                else:
                    places = chain.weights[moves]
                    shares = following * equations.above[places] // equations.below[places]
                    misses[nodes] += np.add.reduceat(shares, firsts_of(counts))
        if np.abs(misses).max() > HUGE:
            raise UnprovedError
        # Each division above has lost less than one unit.
        inputs = FloatConstants(
            misses.astype(float), (self.constants.radii_at(bits) + chain.counts + 1) * (1 + 4 * UNIT), gains
        )
        self.values, self.radii = equations.solved(inputs)
        self.whole, self.bits, self.inputs = whole, bits, inputs

    def may_be_taken(self) -> Array:
        """For each move, False only if it is an option that is proved to be worse than another."""
        may_be_taken = np.ones(len(self.chain.targets), bool)
        for nodes in in_batches(self.chain.choices, self.chain.counts):
            for block in self.equations.blocks(nodes, self.inputs):
                assert isinstance(block, Options)
                may_be_taken[self.chain.moves_of(block.nodes)] = block.may_be_best(self.values, self.radii)
        return may_be_taken
