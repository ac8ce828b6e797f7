"""The values of some loops, and a proof of how far off they are.

Policy iteration guesses the values x. Then the equations of the errors are solved for radii w, with a little to spare.
The proof is one last step: if the equations map every point within w of x to a point strictly within w of x, then the
best policy for x ends, and the game's true values lie within w of x.
"""

from collections.abc import Sequence

import numpy as np

from exactdice import limits
from exactdice.engine.games.large.storage import Array
from exactdice.engine.games.problems import UnprovedError
from exactdice.engine.games.proving.blocks import HUGE, UNIT, Block, Entries, Options
from exactdice.engine.games.proving.systems import System

_MOST_STEPS = 300
_SWEEPS_AFTER_A_CIRCLE = 30
_ATTEMPTS = 5
_STEP_SECONDS = 1e-4
_MOVE_SECONDS = 2e-8
_MOVE_BYTES = 120


class Loops:
    """The blocks of one stage. `places` has the place of each of their nodes among them, and -1 for any other node."""

    def __init__(self, blocks: Sequence[Block], places: Array, largest_loop: int) -> None:
        self.blocks, self.places, self.largest_loop = blocks, places, largest_loop
        self.nodes = np.concatenate([block.nodes for block in blocks])
        moves = sum([len(block.targets) for block in blocks])
        self.step_seconds = _STEP_SECONDS + moves * _MOVE_SECONDS
        limits.foresee(0, moves * _MOVE_BYTES)

    def _applied(self, blocks: Sequence[Block], x: Array) -> Array:
        limits.spend(self.step_seconds)
        return np.concatenate([block.values(x) for block in blocks])

    def _system(self, blocks: Sequence[Block], policy: Sequence[Array]) -> System:
        parts = [block.entries(picks) for block, picks in zip(blocks, policy)]
        nodes, targets, weights = map(np.concatenate, zip(*parts))
        targets = self.places[targets]
        inside = targets >= 0
        entries = Entries(self.places[nodes[inside]], targets[inside], weights[inside])
        return System(len(self.nodes), entries, self.largest_loop)

    def _settle(
        self, blocks: Sequence[Block], x: Array, tolerance: Array | float = 0, steps: int = _MOST_STEPS
    ) -> None:
        """Newton's method: take the best options for x, and solve for the change that their equations then ask for."""
        nodes, system, last_miss = self.nodes, None, np.inf
        policy = [block.picks(x, None) for block in blocks]
        tried: set[int] = set()
        for _ in range(steps):
            misses = self._applied(blocks, x) - x[nodes]
            if system is None:
                system = self._system(blocks, policy)
            else:
                # Iteration cannot make the small values any better than the large ones.
                sizes = np.abs(x[nodes]).max() if system.iterates else np.abs(x[nodes])
                if np.all(np.abs(misses) <= 8 * UNIT * sizes + tolerance) or np.abs(misses).max() > last_miss / 2:
                    return
                last_miss = np.abs(misses).max()
            try:
                x[nodes] += system.solved(misses, roughly=last_miss == np.inf)
            except RuntimeError:  # SciPy's word for a singular matrix.
                raise UnprovedError from None
            if not np.all(np.abs(x[nodes]) < HUGE):
                raise UnprovedError
            better = [block.picks(x, picks) for block, picks in zip(blocks, policy)]
            if all(map(np.array_equal, better, policy)):
                continue
            fingerprint = hash(np.concatenate(better).tobytes())
            if fingerprint in tried:
                # Two players can improve on each other in a circle. Plain iteration cannot.
                for _ in range(_SWEEPS_AFTER_A_CIRCLE):
                    x[nodes] = (x[nodes] + self._applied(blocks, x)) / 2
                better = [block.picks(x, None) for block in blocks]
            tried.add(fingerprint)
            policy, system, last_miss = better, None, np.inf

    def guess(self, x: Array) -> None:
        x[self.nodes] = 0
        if any(isinstance(block, Options) and block.gains is None for block in self.blocks):
            self._settle(
                [block.averaged() if isinstance(block, Options) else block for block in self.blocks], x, steps=1
            )
        self._settle(self.blocks, x)

    def prove(self, x: Array, w: Array) -> None:
        """Give each node its radius."""
        nodes, errors = self.nodes, []
        for block in self.blocks:
            error = block.errors(x)
            errors.append(error._replace(constants=error.constants + np.abs(block.values(x) - x[block.nodes])))
        spare = np.concatenate([error.constants for error in errors]) / 4
        w[nodes] = 0
        for attempt in range(_ATTEMPTS):
            with_spare = [
                error._replace(constants=error.constants + spare[self.places[error.nodes]]) for error in errors
            ]
            self._settle(with_spare, w, tolerance=spare / 2)
            needed = np.concatenate([error.values(w) * error.margin for error in errors])
            if np.all(needed < w[nodes]) and np.all(w[nodes] > 0):
                return
            shortfall = np.maximum(needed - w[nodes], 0)
            spare = 2 * spare + 64 * UNIT * np.abs(w[nodes]) + 4 * (shortfall.max() if attempt else shortfall)
        raise UnprovedError
