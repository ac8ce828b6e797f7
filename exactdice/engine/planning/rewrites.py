"""Rewrites: a term with the same law, which is cheaper to solve."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from exactdice.algebra.die import Die, weighted
from exactdice.algebra.laws import Endless
from exactdice.algebra.outcomes import Tuple
from exactdice.algebra.rationals import Number, magnitude
from exactdice.engine.terms import pools
from exactdice.engine.terms.graph import independent_groups, substituted
from exactdice.engine.terms.operations import Filter, Relabelled, relabelled
from exactdice.engine.terms.pool_views import window
from exactdice.engine.terms.pools import Dice, Pool, Repeat, Rolled, Union
from exactdice.engine.terms.statistic_terms import TOTAL, Stat, scored, stat
from exactdice.engine.terms.statistics import Additive, Count, Total
from exactdice.engine.terms.terms import ONE, ZERO, Linear, Named, Term, extreme, linear, test

_MOST_PAIRED_FACES = 2500  # Of a die that is paired with the die that follows it.


class Summand(NamedTuple):
    factor: Number
    term: Term


def simpler(term: Stat) -> Term | None:
    """The statistic in terms of statistics of the members of its pool, where it can be."""
    statistic, pool = term.statistic, term.pool
    if isinstance(pool, Dice):
        return None
    if isinstance(statistic, Additive) and isinstance(pool, Union):
        return linear([(1, stat(statistic, member)) for member in pool.members])
    if isinstance(statistic, Count) and isinstance(pool, Repeat):
        hit = test(pool.body, statistic.setting)
        return stat(TOTAL, pools.repeat(pool.bit, pool.private, pool.count, hit))
    return _of_independent_members(term)


def _of_independent_members(term: Stat) -> Term | None:
    """The highest or lowest die is that of the members' own; and members with the same die are one member."""
    pool = term.pool
    if pool.fewest != pool.most or any(part.fewest != part.most for part, _ in pools.parts_of(pool)):
        return None
    base, skip, stop = window(pool)
    if not isinstance(base, Union) or len(independent_groups(base.members)) < len(base.members):
        return None
    if isinstance(term.statistic, Total) and stop - skip == 1 and (skip == 0 or stop == base.fewest):
        highest = skip == 0
        mode: pools.Mode = "kh" if highest else "kl"
        return extreme([stat(TOTAL, pools.keep(member, mode, 1)) for member in base.members], highest)
    merged = _like_members_merged(base.members)
    if len(merged) == len(base.members):
        return None
    down_to_stop = pools.keep(pools.union(merged), "kh", stop)
    return stat(term.statistic, pools.keep(down_to_stop, "dh", skip))


def _like_members_merged(members: Sequence[Pool]) -> list[Pool]:
    merged: list[Pool] = []
    places: dict[Die | Endless, int] = {}
    for member in members:
        if not isinstance(member, Dice):
            merged.append(member)
        elif member.die not in places:
            places[member.die] = len(merged)
            merged.append(member)
        else:
            place = places[member.die]
            earlier = merged[place]
            merged[place] = Dice(max(earlier.rolls, member.rolls), earlier.fewest + member.count, member.die)
    return merged


def hits_as_total(term: Stat) -> Term | None:
    """A count of endless dice is a total of finite ones, which show 1 for a hit and 0 for a miss."""
    pool = term.pool
    if isinstance(term.statistic, Count) and isinstance(pool, Dice) and isinstance(pool.die, Endless):
        return stat(TOTAL, Dice(pool.rolls, pool.count, scored(term.statistic, pool.die)))
    return None


def independent_summands(term: Linear) -> list[Summand]:
    """The sum without its offset, with the terms that share a roll gathered into one summand."""
    summands = list(map(Summand, term.factors, term.args))
    groups = independent_groups(term.args)
    gathered = []
    for group in groups:
        if len(group) == 1:
            gathered.append(summands[group[0]])
        else:
            gathered.append(Summand(1, linear(summands[place] for place in group)))
    return gathered


def like_dice_merged(summands: Sequence[Summand], offset: Number) -> tuple[list[Summand], Number]:
    """3d6 + 2d6 as 5d6, for independent summands. The new offset comes with them."""
    merged = []
    alike: dict[tuple[Number, Die], list[tuple[Number, Dice]]] = {}
    for factor, term in summands:
        pool = term.pool if isinstance(term, Stat) and isinstance(term.statistic, Total) else None
        if isinstance(pool, Dice) and isinstance(pool.die, Die):
            common_factor = magnitude(factor) if pool.die.is_run else factor
            alike.setdefault((common_factor, pool.die), []).append((factor, pool))
        else:
            merged.append(Summand(factor, term))
    for (common_factor, die), group in alike.items():
        first_factor, first_pool = group[0]
        if len(group) == 1:
            merged.append(Summand(first_factor, Stat(TOTAL, first_pool)))
            continue
        # A fair die that is subtracted is the same die added, less the sum of its lowest and highest faces.
        subtracted = sum(pool.count for factor, pool in group if factor != common_factor)
        if subtracted:
            offset -= common_factor * subtracted * (die.faces[0] + die.faces[-1])
        count = sum(pool.count for _, pool in group)
        merged.append(Summand(common_factor, Stat(TOTAL, Dice(first_pool.rolls, count, die))))
    return merged, offset


def die_by_die(term: Term) -> Term | None:
    """A rule that acts on each die of one roll alone is the total of that rule, repeated on single dice.

    `r = 9d10; count(r, >= 8) - count(r, 1)` is the total of nine dice that each show 1, 0 or -1.
    """
    if term.endless or not term.safe:
        return None
    offset = term.offset if isinstance(term, Linear) else 0
    rule = linear([(1, term)], -offset)
    known: dict[Term, set[Dice] | None] = {}
    origins = _origins(rule, known)
    if not origins or len(origins) > 1:
        return None
    (dice,) = origins
    if dice.count < 2:
        return None
    one = substituted(rule, {dice: Dice(dice.rolls, 1, dice.die)})
    repeated = pools.repeat(1 << rule.rolls.bit_length(), rule.rolls, dice.count, one)
    return linear([(1, stat(TOTAL, repeated))], offset)


def _origins(term: Term, known: dict[Term, set[Dice] | None]) -> set[Dice] | None:
    """The dice over which a number is a sum, or a pool a union, of a part for each die; None if it is not."""
    if term not in known:
        known[term] = None
        if isinstance(term, Dice):
            known[term] = {term} if term.rolls else None
        elif _distributes(term):
            parts = [_origins(arg, known) for arg in term.args]
            if None not in parts:
                known[term] = set().union(*filter(None, parts))
    return known[term]


def _distributes(term: Term) -> bool:
    if isinstance(term, Linear):
        return not term.offset
    if isinstance(term, Stat):
        return isinstance(term.statistic, Additive)
    if isinstance(term, Rolled):
        return bool(term.dice_rolls)
    return isinstance(term, Named | Union | Filter | Relabelled)


def with_followers(root: Term, nodes: Sequence[Term]) -> Term | None:
    """The root with dice that are rolled for some dice of a roll, as rerolls are, made part of those dice.

    Each die then shows a pair, of its last face and its first. Both pools are relabellings of those pairs.
    """
    for node in nodes:
        if not isinstance(node, Rolled) or not node.dice_rolls or not isinstance(node.die, Die) or node.endless:
            continue
        origins = _origins(node.number, {})
        if not origins or len(origins) > 1:
            continue
        (dice,) = origins
        if node.number.rolls == dice.rolls and (changes := _paired(dice, node, node.die)):
            return substituted(root, changes)
    return None


def _paired(dice: Dice, followers: Rolled, follower: Die) -> dict[Term, Term] | None:
    assert isinstance(dice.die, Die)
    if dice.die.sides * follower.sides > _MOST_PAIRED_FACES:
        return None
    weights: dict[Any, Number] = {}
    firsts, seconds = {}, {}
    for face, weight in dice.die.table().items():
        followed = substituted(followers.number, {dice: pools.showing(face)})
        if followed is ZERO:
            pair = Tuple.of([face, face])
            weights[pair], firsts[pair] = weight * follower.total, face
        elif followed is ONE:
            for second, share in follower.table().items():
                pair = Tuple.of([second, face])
                weights[pair], firsts[pair], seconds[pair] = weight * share, face, second
        else:
            return None
    both = Dice(dice.rolls, dice.count, weighted(weights))
    return {dice: relabelled(both, firsts, True), followers: relabelled(both, seconds, False)}
