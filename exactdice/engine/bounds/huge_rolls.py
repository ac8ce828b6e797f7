"""Finding the huge rolls of an event, and putting one whole number in the place of each."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import count, pairwise
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.die import Die, weighted
from exactdice.algebra.outcomes import NUMBER
from exactdice.engine.bounds.quantities import Hits, Matching, Quantity, RankedFace
from exactdice.engine.planning.plans import Solver, finite
from exactdice.engine.planning.rewrites import hits_as_total
from exactdice.engine.terms.functions import looked_up
from exactdice.engine.terms.graph import parents_in, rolls_of, substituted
from exactdice.engine.terms.hands import Hand
from exactdice.engine.terms.operations import Filter, Relabelled
from exactdice.engine.terms.pool_views import window
from exactdice.engine.terms.pools import Dice, Keep, Pool, Repeat, Union
from exactdice.engine.terms.statistic_terms import Stat, stat
from exactdice.engine.terms.statistics import Additive, Count, Distinct, Kind, Sets, Total
from exactdice.engine.terms.terms import Const, Fresh, Linear, Term, Unknown, linear

_FEWEST_DICE = 64  # A smaller roll is left to the exact methods.
_MOST_FACES_SCORED = 100_000
_SCORED_FACE_SECONDS = 3e-6

Parents = dict[Term, list[Term]]


class Summary(NamedTuple):
    """A number that decides all that is asked of a roll, and each statistic in terms of it."""

    quantity: Quantity
    statistics: dict[Term, Term]


def within(bit: int, low: int, high: int) -> Term:
    """The number of a roll, where it is known to lie between these."""
    return Const(low) if low == high else Unknown(bit, low, high, True)


def unused_bits(root: Term) -> Iterator[int]:
    return (1 << place for place in count(rolls_of(parents_in(root)).bit_length()))


def made_once(root: Term) -> list[Term]:
    """The parts of a term that roll, without those that are rolled afresh for each value of a `repeat`."""
    return [term for term in parents_in(root) if term.rolls and not term.rolls & ~root.rolls]


def _is_huge(term: Term) -> bool:
    return isinstance(term, Dice | Hand | Repeat) and term.count >= _FEWEST_DICE and bool(term.rolls)


def _opened(root: Term, bits: Iterator[int]) -> Term:
    """With the bodies of definitions that make huge rolls in place of their calls, each on rolls of its own."""
    bodies: dict[Term, Term] = {}
    for call in made_once(root):
        if not isinstance(call, Fresh) or not _rolls_hugely(call.body):
            continue
        rolls = [term for term in parents_in(call.body) if term.rolls != rolls_of(term.args)]
        renewed: dict[Term, Term] = {
            roll: type(roll)(next(bits), *roll.fields[1:])
            for roll in rolls
            if isinstance(roll, Dice | Hand | Fresh) and not roll.args
        }
        if len(renewed) == len(rolls):
            bodies[call] = _opened(substituted(call.body, renewed), bits)
    return substituted(root, bodies)


def _rolls_hugely(root: Term) -> bool:
    bodies, seen = [root], {root}
    for body in bodies:
        terms = parents_in(body)
        if any(map(_is_huge, terms)):
            return True
        called = {term.body for term in terms if isinstance(term, Fresh)} - seen
        bodies += called
        seen |= called
    return False


def _by_members(root: Term) -> Term:
    """With each count or total of a union as the sum of those of its members."""
    sums: dict[Term, Term] = {}
    for term in made_once(root):
        match term:
            case Stat(statistic=Additive(), pool=Union(members=members)) if any(map(_is_huge, members)):
                sums[term] = linear([(1, stat(term.statistic, member)) for member in members])
    return substituted(root, sums)


def _as_finite_dice(root: Term, solver: Solver) -> Term:
    """With finite dice for the values of a huge `repeat`, and for the hits of endless dice that are only counted."""
    parents = parents_in(root)
    changes: dict[Term, Term] = {}
    for roll in filter(_is_huge, made_once(root)):
        use, *other_uses = parents[roll]
        if isinstance(roll, Repeat) and roll.safe and roll.sort == NUMBER and not roll.outer and not roll.endless:
            changes[roll] = Dice(roll.bit, roll.count, weighted(finite(solver.solve(roll.body)).ways))
        elif isinstance(use, Stat) and not other_uses and (hits := hits_as_total(use)):
            changes[use] = hits
    return substituted(root, changes)


def _statistics_of(pool: Term, parents: Parents) -> list[Stat] | None:
    """The statistics of a pool and of what is kept or made of it, or None if it has some other use."""
    statistics = []
    for parent in parents[pool]:
        if isinstance(parent, Stat) and parent.safe and parent.sort == NUMBER:
            statistics.append(parent)
        elif isinstance(parent, Keep | Filter | Relabelled) and (further := _statistics_of(parent, parents)):
            statistics += further
        else:
            return None
    return statistics


def _stretches(die: Die, roll: Pool, statistics: list[Stat]) -> dict[Any, int]:
    """Faces that stand for all that score alike, with their weights. There are none if too many must be listed."""
    if isinstance(die.faces, range) and all(type(term.statistic) is Count and term.pool is roll for term in statistics):
        cuts = {cut for term in statistics for cut in term.statistic.setting.among_numbers().cuts() if cut in die.faces}
        return {start: stop - start for start, stop in pairwise(sorted({die.faces.start, *cuts, die.faces.stop}))}
    if die.sides > _MOST_FACES_SCORED:
        return {}
    limits.spend(die.sides * len(statistics) * _SCORED_FACE_SECONDS)
    return die.table()


def _is_die_by_die(pool: Pool) -> bool:
    if isinstance(pool, Filter | Relabelled):
        return _is_die_by_die(pool.pool)
    return not isinstance(pool, Keep)


def _made_of(face: Any, pool: Pool) -> list[Any]:
    """What one die of the roll adds to a pool that is made die by die."""
    if isinstance(pool, Filter | Relabelled):
        return pool.applied(sorted(_made_of(face, pool.pool)))
    return [face]


def _as_hits(roll: Pool, die: Die, statistics: list[Stat]) -> Summary | None:
    """Where the statistics see two kinds of face, each follows from the number of dice of one kind."""
    if not all(isinstance(term.statistic, Additive) and _is_die_by_die(term.pool) for term in statistics):
        return None
    weights: Counter[tuple[Any, ...]] = Counter()
    for face, weight in _stretches(die, roll, statistics).items():
        weights[tuple([term.statistic.of(_made_of(face, term.pool)) for term in statistics])] += int(weight)
    if not 1 <= len(weights) <= 2:
        return None
    of_miss, of_hit = min(weights), max(weights)
    hits = Hits(int(roll.fewest), weights[of_hit], int(die.total) - weights[of_hit], isinstance(roll, Hand))
    number = within(roll.rolls, hits.low, hits.high)
    scores = [linear([(hit - miss, number)], miss * roll.fewest) for hit, miss in zip(of_hit, of_miss)]
    return Summary(hits, dict(zip(statistics, scores)))


def _as_rank(roll: Pool, die: Die, statistics: list[Stat]) -> Summary | None:
    """Where every statistic is the face of one ranked die."""
    windows = {window(term.pool) for term in statistics}
    base, skip, rank = windows.pop()
    if windows or base is not roll or rank - skip != 1:
        return None
    if not all(isinstance(term.statistic, Total) for term in statistics):
        return None
    ranked = RankedFace(int(roll.fewest), die, isinstance(roll, Hand), int(rank))
    place = within(roll.rolls, ranked.low, ranked.high)
    if isinstance(die.faces, range):
        face = linear([(1, place)], die.faces.start)
    else:
        face = looked_up(place, dict(enumerate(die.faces)), die.faces[0])
    return Summary(ranked, dict.fromkeys(statistics, face))


def _as_matching(roll: Pool, die: Die, statistics: list[Stat]) -> Summary | None:
    """Where the one statistic shows whether any two fair dice match."""
    term, *others = statistics
    if others or die.weights or term.pool is not roll:
        return None
    matching = Matching(int(roll.fewest), int(die.total))
    number = within(roll.rolls, matching.low, matching.high)
    if isinstance(term.statistic, Kind):
        return Summary(matching, {term: number})
    if isinstance(term.statistic, Distinct):
        return Summary(matching, {term: linear([(-1, number)], roll.fewest + 1)})
    if term.statistic == Sets(2):
        return Summary(matching, {term: linear([(1, number)], -1)})
    return None


def _summary(roll: Term, parents: Parents) -> Summary | None:
    statistics = _statistics_of(roll, parents)
    if not statistics:
        return None
    if isinstance(roll, Hand) and not roll.earlier:
        faces, copies = zip(*roll.cards)
        die = Die(faces, copies, sum(copies))
    elif isinstance(roll, Dice) and isinstance(roll.die, Die):
        die = roll.die
    else:
        return None
    return _as_hits(roll, die, statistics) or _as_rank(roll, die, statistics) or _as_matching(roll, die, statistics)


def _pooled(root: Term, quantities: dict[int, Quantity]) -> Term:
    """With one count for two that are only added up, if their dice hit with the same chance. It changes `quantities`.

    To take away hits is to add misses, so this also compares two counts of fair coins.
    """
    parents = parents_in(root)
    for total in made_once(root):
        if not isinstance(total, Linear):
            continue
        seen: dict[object, tuple[Term, Hits, bool]] = {}
        for factor, number in total.pairs:
            hits = quantities.get(number.rolls)
            if type(number) is not Unknown or not isinstance(hits, Hits) or hits.drawn or len(parents[number]) > 1:
                continue
            adds = factor > 0
            key = abs(factor), Fraction(hits.hit if adds else hits.miss, hits.hit + hits.miss)
            if key not in seen:
                seen[key] = number, hits, adds
                continue
            first, earlier, first_adds = seen[key]
            both = quantities[first.rolls] = Hits(earlier.count + hits.count, earlier.hit, earlier.miss, drawn=False)
            left_over = Const(hits.count * (adds != first_adds))
            changes = {first: within(first.rolls, 0, both.count), number: left_over}
            return _pooled(substituted(root, changes), quantities)
    return root


def summarized(root: Term, solver: Solver) -> tuple[Term, dict[int, Quantity]]:
    """The term with a number in place of each huge roll that one number sums up, and those numbers by their bits."""
    if not _rolls_hugely(root):
        return root, {}
    root = _as_finite_dice(_by_members(_opened(root, unused_bits(root))), solver)
    parents = parents_in(root)
    quantities: dict[int, Quantity] = {}
    statistics: dict[Term, Term] = {}
    for roll in filter(_is_huge, made_once(root)):
        if summary := _summary(roll, parents):
            quantities[roll.rolls] = summary.quantity
            statistics |= summary.statistics
    return _pooled(substituted(root, statistics), quantities), quantities
