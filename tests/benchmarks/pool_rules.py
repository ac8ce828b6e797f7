"""Rules that need `for`, symbols, decks or two pools, and steps that are written in Python."""

from real_rules import Rule, stepped


def _longest_run_total(state, face, count):
    best, total = state
    total = total + face if count else 0
    return max(best, total), total


def _blocked(state, face, attackers, defenders):
    hits, ready = state
    stopped = min(ready + defenders, attackers)
    return hits + attackers - stopped, ready + defenders - stopped


def _widest_then_highest(best, face, count):
    return max(best, (count, face)) if count >= 2 else best


def _first_difference(lead, face, own, other):
    return lead or (own > other) - (own < other)


def _symbols(ip, n):
    die = ip.Die([ip.Vector(face) for face in [(0, 0), (1, 0), (1, 0), (2, 0), (1, 1), (0, 1)]])
    return (n @ die).map(lambda hits, surges: hits + min(surges, 2), star=True)


def _two_hands(ip, n):
    class Evaluator(ip.MultisetEvaluator):
        def initial_state(self, *_):
            return 0

        def next_state(self, state, _, face, hands):
            own, other = hands
            return state + (own - other) * face

    return Evaluator().evaluate(ip.Deck(range(1, 11), times=4).deal((n, n)))


def _step_rule(name, step, start, order, pools, sizes):
    """Both tools run the same step. Each pool is the number of sides of its n dice."""
    word = "descending" if order < 0 else "ascending"
    return Rule(
        name,
        "steps",
        lambda xd, n: xd.sweep(step, start, *[f"n d{sides}" for sides in pools], order=word, n=n),
        tuple({"n": n} for n in sizes),
        lambda ip, n: stepped(ip, [ip.d(sides).pool(n) for sides in pools], start, step, order=order),
    )


RULES = [
    Rule(
        "The best run, by its total",
        "pools",
        "max(sum(run) for run in runs(n d8))",
        ({"n": 8}, {"n": 24}),
        lambda ip, n: stepped(ip, [ip.d8.pool(n)], (0, 0), _longest_run_total, lambda state: state[0], order=1),
    ),
    Rule(
        "Sorted dice, the defender wins ties",
        "pools",
        "sum(x > y for x, y in pairs(n d6, n d6))",
        ({"n": 6}, {"n": 16}),
        lambda ip, n: ip.d6.pool(n).sort_pair(">", ip.d6.pool(n)).size(),
    ),
    Rule(
        "The total that survives cancelling",
        "pools",
        "sum(n d6 without n d6)",
        ({"n": 6}, {"n": 14}),
        lambda ip, n: (ip.d6.pool(n) - ip.d6.pool(n)).sum(),
    ),
    Rule(
        "Triples score their face",
        "pools",
        "r = n d10; sum(f * (count(r, f) // 3) for f in 1..10)",
        ({"n": 12}, {"n": 36}),
        lambda ip, n: (ip.d10.pool(n) // 3).sum(),
    ),
    Rule(
        "Hits, and up to two surges",
        "pools",
        "def red = d{0, 'hit':2, 2*'hit', 'hit' + 'surge', 'surge'}; r = n red; "
        "count(r, 'hit') + min(count(r, 'surge'), 2)",
        ({"n": 8}, {"n": 40}),
        _symbols,
    ),
    Rule(
        "The longest run in a hand",
        "pools",
        "straight(draw(n, {1..13:8}))",
        ({"n": 13}, {"n": 40}),
        lambda ip, n: ip.Deck(range(1, 14), times=8).deal(n).largest_straight(),
    ),
    Rule(
        "Two hands from one deck",
        "pools",
        "deck = {1..10:4}; a = draw(n, deck); b = draw(n, deck without a); a - b",
        ({"n": 5}, {"n": 12}),
        _two_hands,
    ),
    _step_rule("Each defender blocks one attacker", _blocked, (0, 0), -1, [6, 6], [6, 14]),
    _step_rule("The widest set, then the highest", _widest_then_highest, (0, 0), 1, [10], [10, 40]),
    _step_rule("The first face that differs", _first_difference, 0, -1, [8, 8], [6, 16]),
    _step_rule("The best run, by its total", _longest_run_total, (0, 0), 1, [10], [10, 30]),
]
