"""Seeded random games, each as text and as a table, and a solver that shares nothing with the package."""

from fractions import Fraction
from itertools import product
from typing import NamedTuple


class Face(NamedTuple):
    gain: int
    state: int | None  # None ends the game.


class Game(NamedTuple):
    options: list[list[list[Face]]]  # For each state and option, the faces of a die.
    highest: list[bool]

    @property
    def text(self):
        def of_option(faces):
            results = [f"{gain}" if state is None else f"{gain} + g({state})" for gain, state in faces]
            return f"(r = d{len(faces)}; {by_number('r', results, 1)})"

        def of_state(options, highest):
            texts = list(map(of_option, options))
            return f"{'maximize' if highest else 'minimize'}({', '.join(texts)})" if texts[1:] else texts[0]

        return f"def g(s) = {by_number('s', list(map(of_state, self.options, self.highest)), 0)};"


def by_number(name, results, first):
    *earlier, last = results
    return "".join(f"if {name} == {first + place} then {own} else " for place, own in enumerate(earlier)) + last


def random_game(lot, most_options, players=(True,), gains=range(4), leaks=False):
    """With `leaks`, every option can end the game."""
    size = lot.randint(2, 5)

    def option():
        faces = [Face(lot.choice(gains), lot.choice([None, *range(size)])) for _ in range(lot.randint(1, 3))]
        return [*faces, Face(lot.randint(0, 9), None)] if leaks else faces

    options = [[option() for _ in range(lot.randint(1, most_options))] for _ in range(size)]
    return Game(options, [lot.choice(players) for _ in range(size)])


def eliminated(rows):
    """Gauss-Jordan elimination. The last entry of a row is its right side. None if it is singular."""
    for column in range(len(rows)):
        pivot = next((row for row in rows[column:] if row[column]), None)
        if pivot is None:
            return None
        rows.remove(pivot)
        pivot = [entry / pivot[column] for entry in pivot]
        rows = [[entry - row[column] * own for entry, own in zip(row, pivot)] for row in rows]
        rows.insert(column, pivot)
    return [row[-1] for row in rows]


def reachable(dice):
    found = [0]
    for state in found:
        found += {face.state for face in dice[state]} - {None, *found}
    return found


def moments_under(dice):
    """The mean and the mean square from state 0, with one die for each state; None if it may never end."""
    states = reachable(dice)

    def solved(own):
        rows = [[Fraction(state == other) for other in states] + [Fraction(0)] for state in states]
        for row, state in zip(rows, states):
            for face in dice[state]:
                row[-1] += Fraction(own(face), len(dice[state]))
                if face.state is not None:
                    row[states.index(face.state)] -= Fraction(1, len(dice[state]))
        found = eliminated(rows)
        return found and dict(zip(states, found))

    means = solved(lambda face: face.gain)
    return means and (means[0], solved(lambda face: face.gain**2 + 2 * face.gain * means.get(face.state, 0))[0])


def chance_of(dice, total):
    """With gains of at least 1, by following every path."""
    paths, found = {(0, 0): Fraction(1)}, Fraction(0)
    while paths:
        following = {}
        for (state, so_far), chance in paths.items():
            for gain, target in dice[state]:
                if target is None:
                    found += chance / len(dice[state]) * (so_far + gain == total)
                elif so_far + gain < total:
                    key = target, so_far + gain
                    following[key] = following.get(key, 0) + chance / len(dice[state])
        paths = following
    return found


def value_by_every_policy(game):
    """The most that the maximizer can make sure of, over the policies that end; None if there is none."""
    by_maximizer = {}
    for picks in product(*[range(len(options)) for options in game.options]):
        if found := moments_under([options[pick] for options, pick in zip(game.options, picks)]):
            own = tuple(pick for pick, highest in zip(picks, game.highest) if highest)
            by_maximizer.setdefault(own, []).append(found[0])
    return max(map(min, by_maximizer.values()), default=None)


class Bodies:
    """Random definitions of `g(n, a, p)` with a number `a` and a pool `p`. They count n down, so they can be listed."""

    def __init__(self, lot, failing=True):
        self.lot, self.names, self.failing = lot, 0, failing

    def pick(self, templates, **parts):
        template = self.lot.choice(templates)
        made = ""
        for piece in template.split("$")[1:]:
            made += parts[piece[0]]() + piece[1:]
        return template.split("$")[0] + made

    def parts(self, numbers, pools, depth, rolls=True):
        def deeper(kind):
            return lambda: kind(numbers, pools, depth - 1, rolls)

        return {"n": deeper(self.number), "p": deeper(self.pool), "e": deeper(self.event)}

    def number(self, numbers, pools, depth, rolls=True):
        if depth <= 0:
            return self.lot.choice([*numbers, *numbers, *pools, "1", "2", *(["d2", "d3", "2d2"] if rolls else [])])
        templates = ["($n + $n)", "($n - $n + 1)", "($n * $n)", "($n // 2)", "($n % 3)", "($n / 2)", "min($n, $n)"]
        templates += ["max($n, 2, $n)", "abs($n - 2)", "floor($n / 3)", "round($n / 2)", "size($p)", "sum($p)", "$p"]
        templates += ["kind($p)", "count($p, $n)", "count($p, >=$n)", "count($p, [1, 3..4])", "straight($p)", "$e"]
        templates += ["max(pool($p, 0))", "distinct($p)", "sets($p, 2)", "(if $e then $n else $n)", "twice($n)"]
        templates += ["sum(x * $n for x in $p if x > 1)", "sum(kind(s) for s in subsets($p, 2))", "spread($p)"]
        templates += ["(u, v = ($n, $n); u - v)", "max(0, size(s) for s in runs($p))", "above($p, $n)"]
        templates += ["(6 / $n)", "lowest($p, 2)"] * self.failing
        return self.pick(templates + ["hit($n)"] * rolls, **self.parts(numbers, pools, depth, rolls))

    def pool(self, numbers, pools, depth, rolls=True):
        if depth <= 0:
            return self.lot.choice([*pools, *pools, "{1, 2}", *(["2d3", "d2", "(n)d2"] if rolls else [])])
        templates = ["pool($p, $n)kh3", "{$n, $n}", "($p)kl1", "($p)dh1", "faces($p)", "($p without $p)", "$p"]
        templates += ["{x + 1 for x in $p}", "(if $e then $p else $p)"]
        templates += ["draw(1, pool($p, 2))", "draw(2, pool($p, 1, 3))"] * rolls
        return self.pick(templates, **self.parts(numbers, pools, depth, rolls))

    def event(self, numbers, pools, depth, rolls=True):
        templates = ["($n > $n)", "($n == 2)", "($n in [1, 3..4])", "(1 < $n <= $n)", "(tag($n) == 'low')"]
        if depth > 0:
            templates += ["($e and $e)", "($e or $e)", "(not $e)", "any(x == $n for x in $p)"]
        return self.pick(templates, **self.parts(numbers, pools, depth, rolls))

    def move(self, numbers, pools, depth):
        parts = self.parts(numbers, pools, self.lot.choice([1, 2, 2]))
        if depth <= 0:
            calls = ["g(n - 1, $n, $p)", "g(n - 1, $n, p)", "g(n - 1, a, $p)", "g(n - 1, a, p)", "h(n)"]
            return self.pick([*calls, "$n"], **parts)
        self.names += 1
        name = f"z{self.names}"
        parts["m"] = lambda: self.move(numbers, pools, depth - 1)
        parts["N"] = lambda: self.move([*numbers, name, name], pools, depth - 1)
        parts["P"] = lambda: self.move(numbers, [*pools, name, name], depth - 1)
        parts["k"] = lambda: self.pool(numbers, pools, 0, rolls=False)
        templates = ["(if $e then $m else $m)", "($n + $m)", "($m - $m)", "(2 * $m)", "maximize($m, $m)"]
        templates += [f"({name} = $n; $N)", f"({name} = $p; $P)", f"({name} = $p; $P)", f"({name} = $m; $N)"]
        templates += [f"minimize($P for {name} in subsets($k))", f"maximize(0, $N for {name} in 1..2)", "max($m, $n)"]
        templates += [f"sum($N for {name} in $k)", f"max(0, $N for {name} in 1..2)", "sum(repeat(d2, $m))"]
        templates += ["sum(repeat(d2 - 1, $m))", "sum((d3 - 1) h(n))", "sum((d2 - 1) g(n - 1, a, p))", "($m + $m)"]
        templates += ["max($m, $m)", "minimize($m, $n)", "($m > $n)", "($m / 2)", "(1 - $m)", "twice($m)", "hit($m)"]
        templates += [f"sum($N for {name} in d2)", "(if $m > 1 then $m else $n)", "($m > 1 and $m < 3)"]
        # A call that is multiplied by 0 is not played, so it cannot fail either.
        templates += ["($e * $m)", "((d3 - 2) * $m)", "($m * (d2 - 1))", "($m * $m)"] * (not self.failing)
        return self.pick(templates, **parts)

    def definitions(self):
        text = "def twice(x) = 2 * x; def spread(q) = max(pool(q, 1)) - size(q); def hit(x) = max(0, x - d2);"
        text += "def tag(x) = if x < 2 then 'low' else 'high'; def above(q, top) = sum(x > top for x in q);"
        inner = self.lot.choice(["max(d3, h(t - 1))", "d2 + h(t - 1)", "(d3 > 1) * h(t - 1)", "maximize(h(t - 1), d3)"])
        last, move = self.number(["a"], ["p"], 1), self.move(["a", "n"], ["p"], self.lot.choice([0, 1, 1, 2]))
        return f"{text} def h(t) = if t == 0 then d2 else {inner}; def g(n, a, p) = if n == 0 then {last} else {move};"

    def question(self):
        """Its definitions and named rolls, a number, and a `given` or nothing."""
        first = self.lot.choice(["g(2, 1, {1, 3})", "g(1, d2, 2d2)", "g(2, 2, {})", "g(d2, 1, {2})", "g(1, r, {r})"])
        uses = ["$g", "$g", "$g", "$g + h(2)", "(d2 - 1) * $g", "sum((d2) $g)", "max($g, r)", "maximize($g, r)"]
        uses += ["sum($g for i in 1..d2)", "$g - $g", "(x = $g; x * x + r)", "(x = $g; minimize(x, h(1)))"]
        given = self.lot.choice(["", "", "", " given d4 == 1", " given r == 2", " given h(1) > 1 or r == 1"])
        return Asked(f"{self.definitions()} r = d2;", self.pick(uses, g=lambda: first), given)


class Asked(NamedTuple):
    start: str
    number: str
    given: str

    def text(self, comparison=""):
        return f"{self.start} ({self.number}){comparison}{self.given}"
