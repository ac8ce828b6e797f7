"""What follows from best play, beyond its mean.

Bounds cannot tell whether two options tie. So all that is said here holds whichever of the options that may be best
are taken, and the true policy is among those.
"""

from fractions import Fraction

import numpy as np

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.intervals import Interval
from exactdice.engine.games.graph import CHANCE, END, SUM
from exactdice.engine.games.large.storage import Array, firsts_of, stretches
from exactdice.engine.games.problems import UnprovedError
from exactdice.engine.games.proving.blocks import UNIT
from exactdice.engine.games.proving.chains import HIGHEST, LOWEST, Chain, Ratios, in_batches
from exactdice.engine.games.proving.circles import reached_from
from exactdice.engine.games.proving.equations import Equations
from exactdice.engine.games.proving.estimates import LONG_MOVE_SECONDS, Constants, Estimate, with_ends
from exactdice.engine.games.solving.joining import moments_of

_MOVE_SECONDS = 1e-7
_MOVE_BYTES = 60
_LONGEST_PASSING = 3  # Doublings.


def narrowed(chain: Chain, may_be_taken: Array, root: int) -> tuple[Chain, Array]:
    """The chain of what best play may reach, with the root as node 0, and the old number of each of its nodes.

    A choice that is left with one option becomes a sure move to it.
    """
    limits.spend(len(chain.targets) * _MOVE_SECONDS, len(chain.targets) * _MOVE_BYTES)
    moves = stretches(chain.starts, chain.counts)
    kept = may_be_taken[moves]
    sources, moves = np.repeat(np.arange(chain.size), chain.counts)[kept], moves[kept]
    nodes = reached_from(np.array([root]), sources, chain.targets[moves], chain.size)
    numbers = np.full(chain.size, -1)
    numbers[nodes] = np.arange(len(nodes))
    all_counts = np.bincount(sources, minlength=chain.size)
    counts, kinds = all_counts[nodes], chain.kinds[nodes]
    moves = moves[stretches(firsts_of(all_counts)[nodes], counts)]
    laws = {int(numbers[end]): law for end, law in chain.laws.items() if numbers[end] >= 0}
    part = chain._replace(kinds=kinds, starts=firsts_of(counts), counts=counts, offsets=chain.offsets[nodes], laws=laws)
    part = part._replace(targets=numbers[chain.targets[moves]], weights=chain.weights[moves])
    _settle_sure_choices(part)
    return part._replace(described=lambda some: chain.described(nodes[some])), nodes


def _settle_sure_choices(chain: Chain) -> None:
    """Options that lead to the very same node are one."""
    passes = (chain.counts == 1) & (chain.kinds != SUM)
    heads = np.arange(chain.size)
    heads[passes] = chain.targets[chain.starts[passes]]
    for _ in range(_LONGEST_PASSING):
        heads = heads[heads]
    choices = chain.choices
    if len(choices):
        options, firsts = heads[chain.targets[chain.moves_of(choices)]], firsts_of(chain.counts[choices])
        sure = choices[np.minimum.reduceat(options, firsts) == np.maximum.reduceat(options, firsts)]
        chain.targets[chain.starts[sure]] = heads[chain.targets[chain.starts[sure]]]
        chain.kinds[sure], chain.counts[sure] = CHANCE, 1


def played_for(chain: Chain, aim: int) -> Chain:
    """With every choice that is left made for the highest value, or for the lowest."""
    kinds = chain.kinds.copy()
    kinds[chain.choices] = aim
    return chain._replace(kinds=kinds)


def _only_negates(chain: Chain) -> bool:
    """Whether every sum is `1 - x`."""
    sums = np.flatnonzero(chain.kinds == SUM)
    one, minus_one = chain.offset_table.places.get((1, 1), -1), chain.weight_table.places.get((-1, 1), -1)
    factors = chain.weights[chain.starts[sums]]
    return bool(np.all((chain.counts[sums] == 1) & (chain.offsets[sums] == one) & (factors == minus_one)))


def is_event(chain: Chain) -> bool:
    """Whether its result is always 0 or 1."""
    are_events = [isinstance(law, Counts) and law.ways.keys() <= {0, 1} for law in chain.laws.values()]
    return all(are_events) and _only_negates(chain)


def is_surely(chain: Chain, outcome: int) -> bool:
    """Whether a narrowed chain can only come to this outcome, 0 or 1. The only sums that it follows are `1 - x`."""
    if not _only_negates(chain):
        return False
    # Node 2 v + y says that node v must come to y.
    sources = np.repeat(np.arange(chain.size), chain.counts)
    targets, turns = chain.targets[chain.moves_of(np.arange(chain.size))], chain.kinds[sources] == SUM
    links = np.append(2 * sources, 2 * sources + 1), np.append(2 * targets + turns, 2 * targets + 1 - turns)
    nodes, outcomes = np.divmod(reached_from(np.array([outcome]), *links, 2 * chain.size), 2)
    are_ends = chain.kinds[nodes] == END
    laws = zip([chain.laws[end] for end in nodes[are_ends].tolist()], outcomes[are_ends].tolist())
    return all(isinstance(law, Counts) and list(law.ways) == [needed] for law, needed in laws)


def variance_of(means: Estimate, root: int, refinements: int) -> Interval:
    """A roll adds the variance of its targets' means to the mean of their variances. A sum squares its factors."""
    chain, nodes = narrowed(means.chain, means.may_be_taken(), root)
    constants = _spreads(means, chain, nodes)
    squared = _with_squared_factors(chain)
    bounds: list[Fraction] = []
    for aim in (LOWEST, HIGHEST) if len(chain.choices) else (LOWEST,):
        estimate = Estimate(Equations(played_for(squared, aim)), constants)
        for _ in range(refinements):
            estimate.refine()
        bounds += estimate.bounds(0)
    return Interval(max(min(bounds), Fraction(0)), max(bounds))


def _with_squared_factors(chain: Chain) -> Chain:
    table = Ratios(1)
    plain = [table.place_of(above, below) for above, below in chain.weight_table.places]
    places = np.array(plain)[chain.weights]
    parts = chain.moves_of(np.flatnonzero(chain.kinds == SUM))
    factors, which = np.unique(chain.weights[parts], return_inverse=True)
    pairs = list(chain.weight_table.places)
    squares = [table.place_of(above**2, below**2) for above, below in map(pairs.__getitem__, factors)]
    places[parts] = np.array(squares, int)[which]
    return chain._replace(weights=places, weight_table=table)


def _spreads(means: Estimate, chain: Chain, nodes: Array) -> Constants:
    """For each roll, the variance of the means of its targets; for each end, that of its law."""
    all_means, all_radii, bits = means.in_integers()
    whole, radii, equations = all_means[nodes], all_radii[nodes], means.equations
    spreads, errors = np.zeros(chain.size, object), np.zeros(chain.size)
    for rolls in in_batches(np.flatnonzero((chain.kinds == CHANCE) & (chain.counts > 1)), chain.counts):
        moves, counts = chain.moves_of(rolls), chain.counts[rolls]
        limits.spend(2 * len(moves) * LONG_MOVE_SECONDS)
        targets, places, firsts = chain.targets[moves], chain.weights[moves], firsts_of(counts)
        gaps = whole[targets] - np.repeat(whole[rolls], counts)
        spreads[rolls] = np.add.reduceat(gaps * gaps * equations.above[places] // equations.below[places], firsts)
        try:
            sizes = np.abs(gaps).astype(float)
        except OverflowError:
            raise UnprovedError from None
        # (g + e)**2 differs from g**2 by at most 2 g e + e**2, and each division has lost less than 1.
        slack = radii[targets] + np.repeat(radii[rolls], counts)
        with np.errstate(over="ignore"):
            lost = np.maximum(equations.weights[places], 1e-300) * slack * (2 * sizes + slack) + 1
        errors[rolls] = np.add.reduceat(lost, firsts) * (1 + (2 * counts + 16) * UNIT)
    above, below = Constants(spreads, np.ones(chain.size, object), nodes).scaled(-2 * bits)
    constants = Constants(above, below, np.arange(chain.size), errors, 2 * bits)
    return with_ends(constants, {end: moments_of(law).variance for end, law in chain.laws.items()})
