"""Games that go on, and games with a choice."""

from functools import cache
from itertools import combinations

from real_rules import Rule

RISK = """def fight(a, b) = if a == 0 or b == 0 then {} else (
    lost = sum(x > y for x, y in pairs(min(a, 3)d6, min(b, 2)d6)); fight(a - min(a, b, 2) + lost, b - lost));
    fight(n, n)"""


def _risk(ip, n):
    @cache
    def lost(a, b):
        return ip.d6.pool(a).highest(min(a, b)).sort_pair(">", ip.d6.pool(b).highest(min(a, b))).size()

    def step(a, b):
        if not a or not b:
            return a, b
        return lost(min(a, 3), min(b, 2)).map(lambda wins: (a - min(a, b, 2) + wins, b - wins))

    return ip.Die([(n, n)]).map(step, star=True, repeat=2 * n).map(lambda a, b: a - b, star=True)


def _duel(ip, n):
    blow = (ip.d20 >= 9).if_else(ip.d8 + 2, 0).simplify()

    def step(mine, theirs):
        if mine <= 0 or theirs <= 0:
            return mine, theirs
        return blow.map(lambda dealt: (max(theirs - dealt, 0), mine) if dealt < theirs else (0, mine))

    return ip.Die([(n, n)]).map(step, star=True, repeat="inf").map(max, star=True)


def _morale(ip, n):
    def step(morale, roll):
        return min(morale + 1, 20) if roll >= morale else max(morale - 1, 2)

    return ip.Die([7]).map(step, 2 @ ip.d10, repeat=n)


def _offers(ip, n):
    offer, best = 3 @ ip.d6, 3 @ ip.d6
    for _ in range(n - 1):
        mean, later = best.mean(), best
        best = offer.map(lambda roll: roll if roll >= mean else later)  # noqa: B023
    return best


def _ruin(ip, n):
    def step(purse):
        return purse if purse in (0, 2 * n) else (ip.d20 <= 9).if_else(purse + 1, purse - 1)

    return ip.Die([n]).map(step, repeat="inf")


def _swarm(ip, n):
    @cache
    def left(dice):
        return dice @ (ip.d6 < 6)

    return ip.Die([n]).map(left, star=False, repeat=n // 2)


def _melee(ip, n):
    @cache
    def won(a, b):
        return ip.d6.pool(a).highest(min(a, b)).sort_pair(">", ip.d6.pool(b).highest(min(a, b))).size()

    def step(a, b):
        if not a or not b:
            return a, b
        return won(a, b).map(lambda wins: (a - min(a, b) + wins, b - wins))

    return ip.Die([(n, n)]).map(step, star=True, repeat=2 * n).map(lambda a, b: a - b, star=True)


def _all_alike(ip, n):
    @cache
    def roll(held, left):
        rolled = ip.d6.pool(n - len(held)).expand() if len(held) < n else ip.Die([()])
        return rolled.map(lambda dice: choose(tuple(sorted(held + dice)), left - 1), star=False).simplify()

    @cache
    def choose(dice, left):
        if not left:
            return ip.Die([int(len(set(dice)) == 1)])
        subsets = {held for size in range(n + 1) for held in combinations(dice, size)}
        return max((roll(held, left) for held in subsets), key=lambda die: die.mean())

    return roll((), 3)


RULES = [
    Rule("Risk, by the armies left", "games", RISK.format("a - b"), ({"n": 12}, {"n": 70}), _risk),
    Rule(
        "A duel, by the winner's hit points",
        "games",
        """def blow = if d20 >= 9 then d8 + 2 else 0;
        def duel(mine, theirs) = if mine == 0 then theirs else duel(max(theirs - blow, 0), mine); duel(n, n)""",
        ({"n": 12}, {"n": 24}),
        _duel,
    ),
    Rule(
        "A morale track",
        "games",
        """def test(m, left) = if left == 0 then m
        else test(if 2d10 >= m then min(m + 1, 20) else max(m - 1, 2), left - 1); test(7, n)""",
        ({"n": 12}, {"n": 200}),
        _morale,
    ),
    Rule(
        "Take an offer, or wait",
        "games",
        "def offers(left) = if left == 1 then 3d6 else (r = 3d6; maximize(r, offers(left - 1))); offers(n)",
        ({"n": 10}, {"n": 200}),
        _offers,
    ),
    Rule(
        "Gambler's ruin",
        "games",
        "def bet(x) = if x == 0 or x == 2*n then x else bet(if d20 <= 9 then x + 1 else x - 1); bet(n)",
        ({"n": 10}, {"n": 100}),
        _ruin,
    ),
    Rule(
        "Dice that drop out on a 6",
        "games",
        "def swarm(dice, left) = if left == 0 then dice else swarm(count(dice d6, <6), left - 1); swarm(n, n // 2)",
        ({"n": 12}, {"n": 60}),
        _swarm,
    ),
    Rule(
        "Every die fights, pair by pair",
        "games",
        """def melee(a, b) = if a == 0 or b == 0 then a - b
        else (wins = sum(x > y for x, y in pairs(a d6, b d6)); melee(a - min(a, b) + wins, b - wins)); melee(n, n)""",
        ({"n": 4}, {"n": 12}),
        _melee,
    ),
    Rule(
        "All alike in three rolls",
        "games",
        """def roll(held, left) = choose(pool(held, (n - size(held))d6), left - 1);
        def choose(r, left) = if left > 0 then maximize(roll(held, left) for held in subsets(r)) else kind(r) == n;
        roll({}, 3)""",
        ({"n": 3}, {"n": 6}),
        _all_alike,
    ),
]
