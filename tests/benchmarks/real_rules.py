"""Rules of real games, each at a size that is played and at a larger one, with the quickest way we know in icepool."""

from collections.abc import Callable
from typing import NamedTuple


class Rule(NamedTuple):
    name: str
    group: str
    question: str | Callable  # A function takes the module and the sizes.
    sizes: tuple[dict, dict]
    icepool: Callable  # Takes the module and the sizes.


def stepped(ip, pools, start, step, finish=lambda state: state, order=0):
    """icepool's evaluator. The step takes the state, a face and a count for each pool; order -1 is from the top."""

    class Evaluator(ip.MultisetEvaluator):
        def initial_state(self, given_order, *_):
            if given_order * order < 0:
                raise ip.UnsupportedOrder
            return start

        def next_state(self, state, _, face, *counts):
            return step(state, face, *counts)

        def final_outcome(self, state, *_):
            return finish(state)

    return Evaluator().evaluate(*pools)


def _each(pattern, faces, joiner=", "):
    return joiner.join(pattern.replace("F", str(face)) for face in faces)


def _unopposed(state, face, own, other):
    """Dice score until the other side has shown a die."""
    score, own_shown, other_shown = state
    own_shown, other_shown = own_shown or own > 0, other_shown or other > 0
    return score + own * (not other_shown) - other * (not own_shown), own_shown, other_shown


def _hunger(state, face, calm, hungry):
    hits, tens, messy, bestial = state
    if face == 10:
        tens, messy = calm + hungry, hungry > 0
    return hits + (calm + hungry) * (face >= 6), tens, messy, bestial or (face == 1 and hungry > 0)


def _hunger_result(state, need):
    hits, tens, messy, bestial = state
    if hits + tens // 2 * 2 >= need:
        return 3 if messy and tens >= 2 else 2
    return 0 if bestial else 1


def _box(state, face, count):
    total, most, run, longest = state
    run = run + 1 if count else 0
    return total + face * count, min(max(most, count), 4), min(run, 5), min(max(longest, run), 5)


def _box_score(state):
    total, most, _, longest = state
    if most >= 4:
        return 50
    return 40 if longest >= 5 else total


def _six_scores(ip, n):
    joint = (n @ ip.d6).map(lambda score: ip.Vector((score, int(score >= 5 * n))))
    return (6 @ joint).map(lambda total, high: int(high > 0 and total >= 23 * n), star=True)


RULES = [
    Rule(
        "Widest, then highest set",
        "statistics",
        f"r = n d10; max({_each('100*count(r, F) + F', range(1, 11))})",
        ({"n": 8}, {"n": 22}),
        lambda ip, n: stepped(ip, [ip.d10.pool(n)], 0, lambda best, face, count: max(best, 100 * count + face)),
    ),
    Rule(
        "Faces on which one pool leads",
        "statistics",
        f"a = n d6; b = n d6; {_each('(count(a, F) > count(b, F))', range(1, 7), ' + ')}",
        ({"n": 7}, {"n": 18}),
        lambda ip, n: stepped(ip, [ip.d6.pool(n)] * 2, 0, lambda leads, _, own, other: leads + (own > other)),
    ),
    Rule(
        "Dice above the other side's best",
        "statistics",
        "a = n d12; b = n d12; count(a, >max(b)) - count(b, >max(a))",
        ({"n": 3}, {"n": 8}),
        lambda ip, n: stepped(ip, [ip.d12.pool(n)] * 2, (0, False, False), _unopposed, lambda s: s[0], -1),
    ),
    Rule(
        "The five highest, pair by pair",
        "statistics",
        f"a = n d8; b = n d8; {_each('(highest(a, F) > highest(b, F))', range(1, 6), ' + ')}",
        ({"n": 6}, {"n": 16}),
        lambda ip, n: ip.d8.pool(n).highest(5).sort_pair(">", ip.d8.pool(n).highest(5)).size(),
    ),
    Rule(
        "Dice that tie for highest",
        "statistics",
        "r = n d20; count(r, max(r))",
        ({"n": 8}, {"n": 40}),
        lambda ip, n: stepped(ip, [ip.d20.pool(n)], 0, lambda ties, _, count: ties or count, order=-1),
    ),
    Rule(
        "Criticals with hunger dice",
        "statistics",
        """a = n d10; h = m d10; tens = count(a, 10) + count(h, 10);
        if count(a, >=6) + count(h, >=6) + tens // 2 * 2 >= n then (if count(h, 10) > 0 and tens >= 2 then 3 else 2)
        else if count(h, 1) > 0 then 0 else 1""",
        ({"n": 5, "m": 3}, {"n": 12, "m": 5}),
        lambda ip, n, m: stepped(
            ip, [ip.d10.pool(n), ip.d10.pool(m)], (0, 0, False, False), _hunger, lambda s: _hunger_result(s, n)
        ),
    ),
    Rule(
        "Hits and glitches",
        "statistics",
        "r = n d6; if 2 * count(r, 1) > n then -1 - count(r, >=5) else count(r, >=5)",
        ({"n": 12}, {"n": 60}),
        lambda ip, n: (n @ ip.d6.map(lambda face: ip.Vector((int(face >= 5), int(face == 1))))).map(
            lambda hits, ones: -1 - hits if 2 * ones > n else hits, star=True
        ),
    ),
    Rule(
        "A set, a run, or the total",
        "statistics",
        "r = n d8; if kind(r) >= 4 then 50 else if straight(r) >= 5 then 40 else r",
        ({"n": 6}, {"n": 16}),
        lambda ip, n: stepped(ip, [ip.d8.pool(n)], (0, 0, 0, 0), _box, _box_score),
    ),
    Rule(
        "Six scores, one of them high",
        "statistics",
        f"{_each('sF = n d6', range(6), '; ')}; "
        f"max({_each('sF', range(6))}) >= 5*n and {_each('sF', range(6), ' + ')} >= 23*n",
        ({"n": 3}, {"n": 12}),
        _six_scores,
    ),
    Rule(
        "What rerolling the low dice gains",
        "statistics",
        "r = n d10; (r)ro<5 - r",
        ({"n": 10}, {"n": 60}),
        lambda ip, n: n @ ip.d10.map(lambda face: ip.d10 - face if face < 5 else 0),
    ),
]
