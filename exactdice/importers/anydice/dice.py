"""AnyDice's values. A number is an int and a sequence a tuple; dice are a pool of like dice."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from math import comb, gcd, lcm

from exactdice import costs, limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.die import Die, weighted
from exactdice.engine.counting import order, sums

NOTHING = Counts({}, 1)


class ProgramError(Exception):
    """The interpreter adds the place."""


class Dice:
    def __init__(self, one: Counts, count: int = 1) -> None:
        self.one, self.count = one, count

    @cached_property
    def die(self) -> Die:
        return weighted(self.one.ways)

    @cached_property
    def total(self) -> Counts:
        if self.count == 1 or not self.one.ways:
            return self.one
        limits.spend(*sums.total_cost(self.count, self.die))
        return sums.total(self.count, self.die)

    def negated(self) -> "Dice":
        return Dice(self.one.scaled(-1), self.count)

    def highest(self, kept: int) -> Counts:
        if kept >= self.count or not self.one.ways:
            return self.total
        if kept <= 0:
            return Counts({0: 1}, 1)
        keeping = order.cost(self.count, self.die, kept)
        dropping = order.dropping_cost(self.count, self.die, self.count - kept)
        limits.spend(*min(keeping, dropping))
        if keeping <= dropping:
            return order.keep_highest(self.count, self.die, kept)
        return order.drop_lowest(self.count, self.die, self.count - kept)

    def lowest(self, kept: int) -> Counts:
        return self.negated().highest(kept).scaled(-1)

    def ranked(self, ranks: Iterable[int]) -> Counts:
        """The sum of the dice at these ranks from the top. A rank counts as often as it is listed."""
        times = Counter(rank for rank in ranks if 1 <= rank <= self.count)
        if set(times.values()) <= {1} or not self.one.ways:
            if max(times, default=0) == len(times) or not self.one.ways:
                return self.highest(len(times))
            if min(times) == self.count + 1 - len(times):
                return self.lowest(len(times))
        if min(times) + max(times) > self.count + 1:
            return self.negated().ranked(self.count + 1 - rank for rank in times.elements()).scaled(-1)
        return self._face_by_face(times)

    def _face_by_face(self, times: Counter[int]) -> Counts:
        """From the top face down, with the ways of each sum for each number of dice placed so far."""
        last, below, found = max(times), int(self.die.total), Counter[int]()
        counted = [0]
        for rank in range(1, last + 1):
            counted.append(counted[-1] + times[rank])
        placed: dict[int, Counter[int]] = {0: Counter({0: 1})}
        for face, weight in reversed(self.die.table().items()):
            below -= weight
            following: dict[int, Counter[int]] = {}
            for done, table in placed.items():
                left = self.count - done
                limits.spend(costs.outcome_pairs(len(table) * (last - done + 1), self.count * self.one.bits, 64, 2e-7))
                # Once the last rank that counts is placed, the other dice may show this face or any below.
                rest = (weight + below) ** left
                for more in range(last - done + 1):
                    is_last = done + more == last
                    ways = rest if is_last else comb(left, more) * weight**more
                    rest -= 0 if is_last else ways * below ** (left - more)
                    target = found if is_last else following.setdefault(done + more, Counter())
                    gain = int(face) * (counted[done + more] - counted[done])
                    for total, own in table.items():
                        target[total + gain] += own * ways
            placed = following
        return Counts(dict(+found), int(self.die.total) ** self.count)

    def rolls(self, highest_first: bool) -> list[tuple[tuple[int, ...], int]]:
        """Each sorted roll with its ways."""
        if not self.one.ways:
            return []
        faces = sorted(((int(face), int(ways)) for face, ways in self.die.table().items()), reverse=highest_first)
        limits.check(self.count, limits.CELLS, "dice in a sequence")
        number = min(comb(self.count + len(faces) - 1, self.count), 10**30)
        limits.foresee(number * 3e-6, number * (120 + 8 * self.count))
        limits.spend(number * 1e-6)
        return list(_rolls(faces, self.count))


def _rolls(faces: Sequence[tuple[int, int]], count: int) -> Iterator[tuple[tuple[int, ...], int]]:
    waiting: list[tuple[tuple[int, ...], int, int]] = [((), 1, 0)]
    while waiting:
        roll, ways, place = waiting.pop()
        left = count - len(roll)
        if not left:
            yield roll, ways
            continue
        face, weight = faces[place]
        for more in range(left if place == len(faces) - 1 else 0, left + 1):
            waiting.append((roll + (face,) * more, ways * comb(left, more) * weight**more, place + 1))


Value = int | tuple[int, ...] | Dice


def as_number(value: int | tuple[int, ...]) -> int:
    return value if isinstance(value, int) else sum(value)


def as_law(value: Value) -> Counts:
    """A sequence is summed."""
    return value.total if isinstance(value, Dice) else Counts({as_number(value): 1}, 1)


def die_of(value: Value) -> Dice:
    """What follows a `d`."""
    if isinstance(value, Dice):
        return value
    if isinstance(value, tuple):
        return Dice(Counts(dict(Counter(value)), len(value)) if value else NOTHING)
    limits.spend(
        abs(value) * costs.LISTED_FACE if abs(value) < 10**30 else 1e30, limits.storing(min(abs(value), 10**30), 0)
    )
    faces = range(1, value + 1) if value > 0 else range(value, 0) or [0]
    return Dice(Counts(dict.fromkeys(faces, 1), len(faces)))


def rolled(count: Value, sides: Value) -> Dice:
    dice = die_of(sides)
    if isinstance(count, Dice):
        mixture = Mixture()
        for number, ways in count.total.ways.items():
            mixture.add(rolled(number, dice), ways)
        return mixture.dice()
    number = as_number(count)
    if number == 0 and dice.one.ways:
        return die_of(0)  # It is one die that shows 0, and no empty pool.
    if abs(number) != 1:
        dice = Dice(dice.total, abs(number))
    return dice.negated() if number < 0 else dice


class Mixture:
    """The weighted results of cases. A case with the empty die is dropped, and the others are rescaled."""

    def __init__(self) -> None:
        self.by_total: dict[int, dict[int, int]] = {1: {}}

    def add(self, value: Value, weight: int) -> None:
        if isinstance(value, Dice):
            law = value.total
            limits.spend(len(law.ways) * (2e-7 + limits.adding(law.bits)))
            table = self.by_total.setdefault(law.total, {})
            for outcome, ways in law.ways.items():
                table[outcome] = table.get(outcome, 0) + ways * weight
        else:
            table, outcome = self.by_total[1], as_number(value)
            table[outcome] = table.get(outcome, 0) + weight

    def dice(self) -> Dice:
        common, ways = lcm(*self.by_total), Counter[int]()
        for total, table in self.by_total.items():
            limits.spend(len(table) * limits.reducing(common.bit_length()))
            scale = common // total
            for outcome, own in table.items():
                ways[outcome] += own * scale
        if not ways:
            return Dice(NOTHING)
        shared = gcd(*ways.values())
        return Dice(Counts({outcome: own // shared for outcome, own in ways.items()}, sum(ways.values()) // shared))
