"""Solving x = A x + b in floats, for a sparse A and any b. Nothing here needs to be exact: it only guesses."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from exactdice import limits
from exactdice.engine.games.large.storage import Array
from exactdice.engine.games.proving.blocks import Entries

_LEAK = 2.0**-46  # Of every step. A policy that never ends then still has a solution.
_LONGEST_PASSING = 8
_SMALL_LOOP = 2500  # With no more nodes, it does not pay to look for a better order.
_LARGE_LOOP = 5000  # Elimination may fill the matrix of a loop with more nodes.
_ITERATIONS = 120
_ROUGH, _FINE = 1e-2, 1e-8  # What an iteration may leave of the constants.
_SYSTEM_SECONDS = 6e-4
_FACTORED_ENTRY_SECONDS = 2e-7
_ITERATED_ENTRY_SECONDS = 5e-9
_BAND_STEP_SECONDS = 1e-11  # Elimination takes n b**2 steps within a band, and a good order far fewer.
_BAND_ENTRY_BYTES = 2


class System:
    """Most nodes of a game, such as a choice once it is made, only pass on one other. They are put into the rest.

    >>> System(2, Entries(np.array([0, 1]), np.array([1, 0]), np.array([1.0, 0.5])), 2).solved(np.ones(2)).round(6)
    array([4., 3.])
    """

    def __init__(self, size: int, entries: Entries, largest_loop: int) -> None:
        nodes, targets, weights = entries
        limits.spend(_SYSTEM_SECONDS + len(nodes) * _FACTORED_ENTRY_SECONDS)
        passes = np.bincount(nodes, minlength=size) <= 1
        self.following, self.factors = np.arange(size), np.zeros(size)
        self.following[nodes], self.factors[nodes] = targets, weights
        # Each passing node comes to a multiple of one head, plus a constant. A head is a node that stays unknown.
        self.heads, self.through = np.arange(size), np.ones(size)
        self.layers: list[Array] = []
        is_open = passes & (self.factors != 0)
        waiting = np.flatnonzero(is_open)
        while len(waiting) and len(self.layers) < _LONGEST_PASSING:
            must_wait = is_open[self.following[waiting]]
            layer, waiting = waiting[~must_wait], waiting[must_wait]
            is_open[layer] = False
            self.heads[layer] = self.heads[self.following[layer]]
            self.through[layer] = self.factors[layer] * self.through[self.following[layer]]
            self.layers.append(layer)
        is_head = self.heads == np.arange(size)
        # The states that were found last are eliminated first. Most moves lead to later states, so little fills in.
        self.unknowns = np.flatnonzero(is_head)[::-1]
        self.places = (len(self.unknowns) - np.cumsum(is_head))[self.heads]
        kept = is_head[nodes]
        self.kept = Entries(self.places[nodes[kept]], targets[kept], weights[kept])
        self.largest_loop, self.iterates = largest_loop, largest_loop > _LARGE_LOOP

    @cached_property
    def _matrix(self) -> Any:
        rows, targets, weights = self.kept
        diagonal = np.arange(len(self.unknowns))
        entries = np.concatenate([np.full(len(diagonal), 1 + _LEAK), -weights * self.through[targets]])
        places = np.concatenate([diagonal, rows]), np.concatenate([diagonal, self.places[targets]])
        return sparse.csc_array((entries, places), (len(diagonal), len(diagonal)))

    @cached_property
    def _factors(self) -> Any:
        matrix = self._matrix
        if self.largest_loop <= _SMALL_LOOP:
            return linalg.splu(matrix, "NATURAL", diag_pivot_thresh=0, relax=1, panel_size=1)
        if self.largest_loop > _LARGE_LOOP:
            order = np.argsort(csgraph.reverse_cuthill_mckee(matrix))
            rows, columns = matrix.nonzero()
            band = float(np.abs(order[rows] - order[columns]).mean())
            limits.spend(len(order) * band**2 * _BAND_STEP_SECONDS, len(order) * band * _BAND_ENTRY_BYTES)
        return linalg.splu(matrix, relax=1, panel_size=1)

    def _iterated(self, right: Array, tolerance: float) -> Array | None:
        """None if it makes too little headway, as in a long random walk. Such a matrix seldom fills in."""
        matrix, scale = self._matrix.tocsr(), np.abs(right).max() or 1.0

        def charge(_: Array) -> None:
            limits.spend(matrix.nnz * _ITERATED_ENTRY_SECONDS)

        right = right / scale
        solution, _ = linalg.bicgstab(matrix, right, rtol=tolerance, maxiter=_ITERATIONS, callback=charge)
        miss = np.linalg.norm(matrix @ solution - right) / (np.linalg.norm(right) or 1)
        return solution * scale if miss < 0.02 else None

    def solved(self, constants: Array, roughly: bool = False) -> Array:
        carried = np.zeros(len(constants))
        for layer in self.layers:
            carried[layer] = constants[layer] + self.factors[layer] * carried[self.following[layer]]
        rows, targets, weights = self.kept
        right = constants[self.unknowns] + np.bincount(rows, weights * carried[targets], len(self.unknowns))
        solution = self._iterated(right, _ROUGH if roughly else _FINE) if self.iterates else None
        if solution is None:
            self.iterates, solution = False, self._factors.solve(right)
        values: Array = carried + self.through * solution[self.places]
        return values
