"""The equations of some nodes of one kind, in floats, and the equations of their errors.

If the targets are off by at most w, a block's values are off by at most `block.errors(x).values(w) * block.margin`.
That covers the rounding of each weight and constant, and of every operation, in whatever order NumPy adds.
"""

from typing import NamedTuple

import numpy as np

from exactdice.engine.games.large.storage import Array

UNIT = 2.0**-53  # One rounding changes a number by at most this share of it,
TINY = 2.0**-800  # or else it underflows. That loses far less than this, so long as no number is above
HUGE = 2.0**200


class Entries(NamedTuple):
    """Linear equations: the node of each entry, its target and its weight."""

    nodes: Array
    targets: Array
    weights: Array


class Weighted(NamedTuple):
    """Each value is a constant, plus each target times its weight."""

    nodes: Array
    firsts: Array  # Of each node's moves.
    counts: Array
    targets: Array
    constants: Array
    radii: Array  # How far the exact constants may be from these, apart from their rounding.
    weights: Array
    sizes: Array  # Of the weights, or more.

    @property
    def margin(self) -> Array:
        """A sum of k products and a constant, all rounded, is off by at most k + 2 roundings of their sizes."""
        margin: Array = 1 + (2 * self.counts + 8) * UNIT
        return margin

    def values(self, x: Array) -> Array:
        values: Array = np.add.reduceat(self.weights * x.take(self.targets), self.firsts) + self.constants
        return values

    def errors(self, x: Array) -> "Weighted":
        sizes = np.add.reduceat(np.abs(self.weights * x.take(self.targets)), self.firsts) + np.abs(self.constants)
        return self._replace(constants=(self.counts + 3) * UNIT * sizes + self.radii + TINY, weights=self.sizes)

    def picks(self, x: Array, before: Array | None) -> Array:
        return self.firsts[:0]

    def entries(self, picks: Array) -> Entries:
        return Entries(np.repeat(self.nodes, self.counts), self.targets, self.weights)


class Options(NamedTuple):
    """Each value is a constant, plus the best of its options. An option is a target plus a gain."""

    nodes: Array
    firsts: Array
    counts: Array
    targets: Array
    constants: Array
    radii: Array
    gains: Array | None
    sign: int  # 1 if the highest is best, and -1 if the lowest is.

    @property
    def margin(self) -> float:
        return 1 + 8 * UNIT

    def worths(self, x: Array) -> Array:
        """Of each option to the player, for whom more is then always better."""
        worths: Array = x.take(self.targets)
        if self.gains is not None:
            worths += self.gains
        return worths if self.sign > 0 else -worths

    def values(self, x: Array) -> Array:
        values: Array = self.sign * np.maximum.reduceat(self.worths(x), self.firsts) + self.constants
        return values

    def errors(self, x: Array) -> "Options":
        """An option's error counts only as far as it exceeds the option's gap to the best."""
        worths = self.worths(x)
        best = np.maximum.reduceat(worths, self.firsts)
        gains = (worths - np.repeat(best, self.counts)) * (1 - 8 * UNIT)
        if self.gains is not None:
            gains += 4 * UNIT * (np.abs(self.gains) + np.abs(worths))
        constants = 3 * UNIT * (np.abs(best) + np.abs(self.constants)) + self.radii + TINY
        return self._replace(constants=constants, gains=gains, sign=1)

    def picks(self, x: Array, before: Array | None) -> Array:
        """The place of each node's best option. One that was picked before stays, unless it is clearly worse."""
        worths = self.worths(x)
        best = np.maximum.reduceat(worths, self.firsts)
        places = np.where(worths < np.repeat(best, self.counts), len(worths), np.arange(len(worths)))
        picks: Array = np.minimum.reduceat(places, self.firsts)
        if before is None:
            return picks
        return np.where(worths[before] >= best - 16 * UNIT * np.abs(best), before, picks)

    def entries(self, picks: Array) -> Entries:
        return Entries(self.nodes, self.targets[picks], np.ones(len(picks)))

    def averaged(self) -> Weighted:
        """As if the player chose at random. Play then ends if any can, which makes this a good first guess."""
        shares = np.repeat(1 / self.counts, self.counts)
        return Weighted(self.nodes, self.firsts, self.counts, self.targets, self.constants, self.radii, shares, shares)

    def may_be_best(self, x: Array, w: Array) -> Array:
        """For each option, whether the bounds leave it open that no other is better."""
        worths = self.worths(x)
        sizes = np.abs(worths) if self.gains is None else np.abs(worths) + np.abs(self.gains)
        radii = w.take(self.targets) * self.margin + 8 * UNIT * sizes
        may_be_best: Array = worths + radii >= np.repeat(np.maximum.reduceat(worths - radii, self.firsts), self.counts)
        return may_be_best


Block = Weighted | Options
