"""Random rules as games have them: a few named pools, and several statistics of each.

A rule comes with its distribution, worked out here without the package. Each part of it carries its value on every
roll, so a comparison can be given a bar that the part really reaches.
"""

import operator
from collections import Counter
from fractions import Fraction
from functools import reduce
from itertools import combinations_with_replacement, cycle, islice, product
from math import comb, factorial, prod
from typing import NamedTuple

SIGNS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
FAIR = {f"d{sides}": dict.fromkeys(range(1, sides + 1), 1) for sides in (3, 4, 5, 6)}
ODD = {
    "dF": {-1: 1, 0: 1, 1: 1},
    "d{0..3}": {0: 1, 1: 1, 2: 1, 3: 1},
    "d{1,2,2,5}": {1: 1, 2: 2, 5: 1},
    "d{1:1,2:1/2,4:3}": {1: 2, 2: 1, 4: 6},
    "d{0.5,1,1.5,2}": {Fraction(1, 2): 1, 1: 1, Fraction(3, 2): 1, 2: 1},
    "d{-2,1,3}": {-2: 1, 1: 1, 3: 1},
    "d4ro1": {1: 1, 2: 5, 3: 5, 4: 5},
}
WEIGHTS = FAIR | ODD


class Part(NamedTuple):
    text: str
    values: list  # One for each roll of the dice written so far. Dice written later repeat the list.

    def map(self, text, function):
        return Part(text, [function(value) for value in self.values])


class Rule(NamedTuple):
    text: str
    chances: dict


def joined(text, function, *parts):
    rolls = max(len(part.values) for part in parts)
    return Part(text, list(islice(map(function, *(cycle(part.values) for part in parts)), rolls)))


def constant(value):
    return Part(f"({value})" if isinstance(value, Fraction) else str(value), [value])


def compared(left, sign, right):
    return joined(f"({left.text} {sign} {right.text})", SIGNS[sign], left, right)


def chained(word, function, parts):
    text = f" {word} ".join(part.text for part in parts)
    return joined(f"({text})", lambda *values: reduce(function, values), *parts)


def added(parts):
    return chained("+", operator.add, parts)


def times(factor, part):
    return chained("*", operator.mul, [constant(factor), part])


def extreme(function, parts):
    return joined(f"{function.__name__}({', '.join(part.text for part in parts)})", function, *parts)


def united(first, second):
    return joined(f"pool({first.text}, {second.text})", lambda a, b: tuple(sorted(a + b)), first, second)


def showing(pool, face):
    return pool.map(f"count({pool.text}, {face})", lambda roll: roll.count(face))


def ranked(end, pool, place):
    index = -place if end == "highest" else place - 1
    return pool.map(f"{end}({pool.text}, {place})", lambda roll: roll[index])


def size(pool):
    return len(pool.values[0])


def faces(pool):
    return sorted({face for roll in pool.values for face in roll})


def set_sizes(roll):
    return sorted(Counter(roll).values(), reverse=True)


def longest_run(roll):
    return max(next(length for length in range(len(roll) + 1) if start + length not in roll) for start in roll)


class Rules:
    def __init__(self, random, rolls=600):
        self.random, self.most_rolls = random, rolls
        self.ways = Part("", [1])
        self.pools, self.numbers, self.die_of = [], [], {}

    def pick(self, *options):
        option = self.random.choice(options)
        return option() if callable(option) else option

    def chance(self, share):
        return self.random.random() < share

    def between(self, low, high):
        return self.random.randint(low, high)

    def rolled(self, text, ways):
        """New dice: each of their results goes with each roll so far."""
        so_far = self.ways.values
        self.ways = Part("", [old * new for new in ways.values() for old in so_far])
        return Part(text, [result for result in ways for _ in so_far])

    def has_room(self, results):
        return len(self.ways.values) * results <= 3 * self.most_rolls

    def dice(self, die, rolls):
        """Dice of one kind, with at most about so many sorted rolls."""
        weights = WEIGHTS[die]
        most = max(count for count in range(1, 8) if count == 1 or comb(count + len(weights) - 1, count) <= rolls)
        count = self.between(max(min(2, most), most - 2), most)
        ways = {}
        for roll in combinations_with_replacement(weights, count):
            orders = factorial(count) // prod(map(factorial, set_sizes(roll)))
            ways[roll] = orders * prod(weights[face] for face in roll)
        return self.rolled(f"{count}{die}", ways)

    def named_pool(self, name, usual_die, rolls):
        die = self.pick(usual_die, usual_die, lambda: self.pick(*WEIGHTS))
        if self.chance(0.2):
            pool = united(self.dice(die, rolls**0.5), self.dice(self.pick(*WEIGHTS), rolls**0.5))
        else:
            pool = self.dice(die, rolls)
            self.die_of[name] = die
        if self.chance(0.2):
            pool = self.kept(pool.text, pool)
        self.pools.append(Part(name, pool.values))
        return f"{name} = {pool.text}; "

    def kept(self, text, pool):
        if size(pool) == 1:
            return pool
        amount = self.between(1, size(pool) - 1)
        stay = {"kh": slice(-amount, None), "kl": slice(amount), "dh": slice(-amount), "dl": slice(amount, None)}
        how = self.pick(*stay)
        return pool.map(f"{text}{how}{amount}", lambda roll: roll[stay[how]])

    def rerolled(self, pool):
        weights = WEIGHTS.get(self.die_of.get(pool.text))
        if not weights or not self.has_room(len(weights) ** size(pool)):
            return pool
        in_order = product(weights, repeat=size(pool))
        spares = self.rolled("", {roll: prod(weights[face] for face in roll) for roll in in_order})
        sign, bar = self.pick("<=", ">="), self.pick(*faces(pool))

        def reroll(roll, spare):
            return tuple(sorted(new if SIGNS[sign](old, bar) else old for old, new in zip(roll, spare)))

        return joined(f"({pool.text})ro{sign}({bar})", reroll, pool, spares)

    def named(self):
        return self.pick(*self.pools)

    def pool(self):
        pool = self.named()
        if self.chance(0.1):
            pool = united(pool, self.named())
        elif self.chance(0.1):
            pool = self.rerolled(pool)
        return self.kept(f"({pool.text})", pool) if self.chance(0.15) else pool

    def count(self):
        pool = self.pool()
        low, high = sorted(self.random.choices(faces(pool), k=2))
        conditions = {
            f"{low}": lambda face: face == low,
            f"={high}": lambda face: face == high,
            f">={high}": lambda face: face >= high,
            f"<={low}": lambda face: face <= low,
            f">{low}": lambda face: face > low,
            f"[{low}, {high}]": lambda face: face in (low, high),
            f"{low}..{high}": lambda face: low <= face <= high,
        }
        text = self.pick(*conditions)
        return pool.map(f"count({pool.text}, {text})", lambda roll: sum(map(conditions[text], roll)))

    def rank(self):
        pool = self.pool()
        if self.chance(0.4):
            return ranked(self.pick("highest", "lowest"), pool, self.between(1, size(pool)))
        end = self.random.choice([max, min])
        return pool.map(f"{end.__name__}({pool.text})", end)

    def matching(self):
        pool = self.pool()
        statistics = {
            "kind({})": lambda roll: set_sizes(roll)[0],
            "distinct({})": lambda roll: len(set(roll)),
            "straight({})": longest_run,
            "sets({}, 2)": lambda roll: sum(dice >= 2 for dice in set_sizes(roll)),
        }
        text = self.pick(*statistics)
        return pool.map(text.format(pool.text), statistics[text])

    def total(self):
        if self.numbers and self.chance(0.6):
            return self.pick(*self.numbers)
        pool = self.pool()
        return pool.map(f"sum({pool.text})", sum)

    def beaten(self):
        """The dice of a pool that beat, or match, one die of a pool."""
        pool, bar, sign = self.pool(), self.rank(), self.pick(">", ">", ">=", "<", "<=", "==")

        def count(roll, bar):
            return sum(SIGNS[sign](face, bar) for face in roll)

        return joined(f"count({pool.text}, {sign.replace('==', '')}{bar.text})", count, pool, bar)

    def sorted_pairs(self):
        end = other_end = self.pick("highest", "highest", "lowest")
        first, second = self.random.sample(self.pools, 2) if len(self.pools) > 1 else self.pools * 2
        if first is second or self.chance(0.15):
            other_end = "lowest" if end == "highest" else "highest"
        sign, pairs = self.pick(">", ">", ">=", "<", "=="), min(size(first), size(second))
        places = range(1, self.pick(pairs, self.between(1, pairs)) + 1)
        return added([compared(ranked(end, first, i), sign, ranked(other_end, second, i)) for i in places])

    def by_face(self):
        """One part for each face, as in "the best set", "each of these faces" or "points for pairs"."""
        pool, other, least = self.named(), self.named(), constant(self.between(1, 2))
        counts = {face: showing(pool, face) for face in faces(pool) if self.chance(0.9)}
        if len(counts) < 2:
            return self.count()
        enough = {face: compared(count, self.pick(">=", ">=", "=="), least) for face, count in counts.items()}
        best = self.random.choice([max, max, min])
        return self.pick(
            lambda: extreme(best, [added([times(10, count), constant(face)]) for face, count in counts.items()]),
            lambda: extreme(best, [times(face, count) for face, count in counts.items()]),
            lambda: added([times(face, event) for face, event in enough.items()]),
            lambda: added([chained("//", operator.floordiv, [count, constant(2)]) for count in counts.values()]),
            lambda: added([extreme(min, [count, showing(other, face)]) for face, count in counts.items()]),
            lambda: added([chained("or", operator.or_, list(enough.values())), constant(0)]),
            lambda: added([chained("and", operator.and_, list(enough.values())[:3]), constant(0)]),
        )

    def statistic(self):
        usual = [self.count, self.count, self.rank, self.total, self.matching]
        return self.pick(*usual, self.beaten, self.sorted_pairs, self.by_face)

    def loose_die(self):
        return self.rolled("d2", {1: 1, 2: 1}) if self.has_room(2) else constant(1)

    def number(self, depth):
        if depth == 0:
            return self.statistic()

        def part():
            return self.number(self.between(0, depth - 1))

        def difference(make):
            return chained("-", operator.sub, [make(), make()])

        def distance():
            apart = difference(part)
            return apart.map(f"abs{apart.text}", abs)

        def choice():
            event, yes, no = self.event(depth - 1), part(), self.pick(part, part, constant(0), constant(-1))
            text = f"(if {event.text} then {yes.text} else {no.text})"
            return joined(text, lambda holds, a, b: a if holds else b, event, yes, no)

        return self.pick(
            lambda: difference(part),
            lambda: added([part(), times(self.pick(1, 2, -1, 10, Fraction(1, 2)), part()), part()]),
            lambda: chained("*", operator.mul, [part(), part()]),
            lambda: extreme(self.random.choice([max, min]), [part(), part()]),
            lambda: extreme(max, [constant(0), difference(self.count)]),
            lambda: added([chained("//", operator.floordiv, [part(), constant(2)]), self.pick(part, self.loose_die)]),
            lambda: added([self.event(depth - 1), part()]),
            distance,
            choice,
        )

    def against_a_bar(self, part):
        return compared(part, self.pick(*SIGNS), constant(self.pick(*part.values) + 0))

    def pattern(self):
        pool, sign = self.pool(), self.pick("==", "==", ">=", "<")
        bar = set_sizes(self.pick(*pool.values))
        return pool.map(f"(pattern({pool.text}) {sign} {bar})", lambda roll: SIGNS[sign](set_sizes(roll), bar))

    def event(self, depth):
        if depth == 0:
            make = self.random.choice([self.count, self.rank, self.total])
            return self.pick(
                lambda: self.against_a_bar(self.count()),
                lambda: self.against_a_bar(self.statistic()),
                lambda: self.against_a_bar(self.statistic()),
                lambda: compared(make(), self.pick(*SIGNS), make()),
                lambda: compared(make(), self.pick(*SIGNS), make()),
                self.pattern,
            )

        def negated():
            event = self.event(0)
            return event.map(f"(not {event.text})", operator.not_)

        return self.pick(
            lambda: chained("and", operator.and_, [self.event(depth - 1), self.pick(negated, lambda: self.event(0))]),
            lambda: chained("or", operator.or_, [self.event(depth - 1), self.pick(negated, lambda: self.event(0))]),
            lambda: self.against_a_bar(self.number(depth)),
            lambda: compared(self.number(depth), self.pick(*SIGNS), self.statistic()),
        )

    def rule(self):
        names, die = "abc"[: self.pick(1, 1, 2, 2, 2, 3)], self.pick(*FAIR, *WEIGHTS)
        text = "".join(self.named_pool(name, die, self.most_rolls ** (1 / len(names))) for name in names)
        if self.chance(0.25):
            named_sum = added([self.total(), self.pick(self.total, self.count, self.loose_die)])
            text += f"t = {named_sum.text}; "
            self.numbers.append(Part("t", named_sum.values))
        depth = self.pick(0, 1, 1, 1, 2, 2)
        body = self.event(depth) if self.chance(0.35) else self.number(depth)
        text += body.text
        counted = [True]
        if self.chance(0.12):
            given = self.event(0)
            # Unnamed dice of a condition that is left out multiply every count alike.
            if any(given.values):
                text, counted = f"{text} given {given.text}", given.values
        ways = Counter()
        for count, outcome, counts in zip(self.ways.values, cycle(body.values), cycle(counted)):
            if counts:
                ways[outcome] += count
        return Rule(text, {outcome: Fraction(count, ways.total()) for outcome, count in ways.items()})
