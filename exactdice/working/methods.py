"""The working of each method on one statistic of like dice. The numbers come from the kernels that gave the answer."""

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.die import Die, weight_classes
from exactdice.algebra.integers import big, choose, factorial, power
from exactdice.algebra.ranges import EVERYTHING, Ranges, compared
from exactdice.algebra.rationals import Number, fraction
from exactdice.counting import binomial, matching, partitions, recursion, sums, surjections
from exactdice.model.stats import scored
from exactdice.render.numbers import outcome_text
from exactdice.solver.methods import of_pattern
from exactdice.solver.plans import Cuts
from exactdice.statistics import Additive, Count, Distinct, Kind, Pattern, Statistic, Straight, Total
from exactdice.working.page import Page, Signs

_EXPANDED = 3000  # A polynomial with more terms than this is not multiplied out for one coefficient.


class Leaf(NamedTuple):
    statistic: Statistic
    dice: int
    die: Die
    kept: tuple[int, int]  # The ranks from the top.
    cuts: Cuts
    wanted: Ranges | frozenset[partitions.Pattern] | None  # The values for which the event holds.

    @property
    def scores(self) -> Die:
        found = scored(self.statistic, self.die) if isinstance(self.statistic, Additive) else self.die
        assert isinstance(found, Die)
        return found

    def holds(self, value: object) -> bool:
        if isinstance(self.wanted, Ranges):
            return self.wanted.holds(value)  # type: ignore[arg-type]
        return self.wanted is None or value in self.wanted

    def shorter_side(self, low: int, high: int) -> tuple[list[range], bool]:
        """The whole values at which the event holds, or (True) those at which it fails, if they are fewer."""
        ranges = self.wanted if isinstance(self.wanted, Ranges) else EVERYTHING
        edges = [low, *(cut for cut in ranges.cuts() if low < cut <= high), high + 1]
        sides = [
            [range(a, b) for a, b in itertools.pairwise(edges) if ranges.holds(a) == side] for side in (True, False)
        ]
        inside, outside = (sum(part.stop - part.start for part in side) for side in sides)
        return (sides[1], True) if 0 < outside < inside else (sides[0], False)


def _added_up(page: Page, ways: int, total: int, others: bool) -> None:
    if others:
        page.say(
            f"These are the rolls in which the event fails. They add up to {page.number(ways)}, which leaves "
            f"{page.number(total)} - {page.number(ways)} = {page.number(total - ways)}."
        )
    else:
        page.say(f"They add up to {page.number(ways)} of the {page.number(total)} ways in all.")


def _multinomial(dice: int, parts: Sequence[int]) -> str:
    below = [f"{part}!" for part in parts if part > 1]
    return f"{dice}!" + (f"/({' '.join(below)})" if below[1:] else "".join(f"/{part}" for part in below))


def _roll(faces: Sequence[Number]) -> str:
    if len(faces) <= 10:
        return "+".join(map(outcome_text, faces)).replace("+-", "-")
    return " + ".join(f"{n}*{outcome_text(face)}" for n, face in zip(partitions.repeats(faces), dict.fromkeys(faces)))


def by_partitions(page: Page, leaf: Leaf) -> None:
    dice, die, added = leaf.dice, leaf.scores, [0]

    def counted(rows: Iterator[tuple[tuple[Number, ...], int]]) -> Iterator[tuple[tuple[Number, ...], int]]:
        for row in rows:
            added[0] += row[1]
            yield row

    if isinstance(leaf.statistic, Additive):
        totals, others = leaf.shorter_side(dice * int(die.faces[0]), dice * int(die.faces[-1]))
        weights = " Each face counts as often as its weight." * bool(die.weights)
        page.say(f"Each partition of a total into {dice} faces can fall in a multinomial number of orders.{weights}")
        rolls = (row for span in totals for total in span for row in partitions.rolls_with_total(dice, die, total))
        page.table(
            ["partition", "total", "orders", "ways"],
            counted(rolls),
            lambda row: [_roll(row[0]), sum(row[0]), _multinomial(dice, partitions.repeats(row[0])), row[1]],
        )
        _added_up(page, added[0], power(big(die.total), dice), others)
        return
    if isinstance(leaf.wanted, frozenset):
        found = {p: partitions.pattern_ways(p, die) for p in sorted(leaf.wanted) if sum(p) == dice}
    else:
        found = partitions.patterns(dice, die).ways
    named = [] if isinstance(leaf.statistic, Pattern) else [leaf.statistic.name]

    def cells(row: tuple[tuple[Number, ...], int]) -> list[object]:
        pattern = tuple(map(int, row[0]))
        orders = partitions.pattern_factors(pattern, die.sides)[1]
        value = [of_pattern(leaf.statistic, pattern)] if named else []
        return [outcome_text(pattern), *value, row[1] // orders, _multinomial(dice, pattern), orders, row[1]]

    page.say(
        f"A pattern of matching sets is a partition of the {dice} dice. Its ways are the choices of a face for each "
        f"set{', by weight' * bool(die.weights)}, times the multinomial number of orders of the dice."
    )
    rows = ((p, ways) for p, ways in found.items() if leaf.holds(of_pattern(leaf.statistic, p)))
    page.table(["pattern", *named, "faces", "multinomial", "orders", "ways"], counted(rows), cells)
    _added_up(page, added[0], power(big(die.total), dice), False)


def _binomial_terms(page: Page, dice: int, hit: int, miss: int, spans: Sequence[range]) -> int:
    """List the terms, and give their sum."""
    hits, misses = page.number(hit), page.number(miss)
    for span in spans:
        page.table(
            ["k", "term", "ways"],
            span,
            lambda k: [
                k,
                f"C({dice}, {k}) * {hits}^{k} * {misses}^{dice - k}",
                next(binomial.terms(dice, hit, miss, k)),
            ],
        )
    return sum(binomial.at_least(dice, hit, miss, s.start) - binomial.at_least(dice, hit, miss, s.stop) for s in spans)


def by_binomial(page: Page, leaf: Leaf) -> None:
    dice, die = leaf.dice, leaf.die
    total = power(big(die.total), dice)
    if isinstance(leaf.statistic, Kind):
        for size in (size for size in leaf.cuts or range(dice // 2 + 1, dice + 1) if size <= dice):
            page.say(f"Only one face can show {size} or more times among {dice} dice, so the faces' ways add up.")
            for weight, faces in weight_classes(die):
                ways = _binomial_terms(page, dice, weight, die.total - weight, [range(size, dice + 1)])
                page.say(f"That is {page.number(ways)} for one face, and {page.number(ways * faces)} for {faces}.")
    elif leaf.kept != (0, dice):
        rank = leaf.kept[1]
        page.say(f"Die number {rank} from the top reaches a face when at least {rank} of the {dice} dice do.")

        def reaching(face: Number) -> list[Number]:
            hit = die.weight_in(compared(">=", face))
            return [face, hit, binomial.at_least(dice, hit, die.total - hit, rank)]

        page.table(["face", "ways for one die", f"ways for {rank} or more"], leaf.cuts or die.faces, reaching)
        if leaf.cuts and len(leaf.cuts) == 1:
            hit = int(reaching(leaf.cuts[0])[1])
            page.say("The terms of that sum, for k dice that reach it:")
            _binomial_terms(page, dice, hit, die.total - hit, [range(rank, dice + 1)])
    else:
        hit = die.weight_in(leaf.statistic.setting if isinstance(leaf.statistic, Count) else compared("==", 1))
        spans, others = leaf.shorter_side(0, dice)
        page.say(f"One die hits in {page.number(hit)} of {page.number(die.total)} ways. For exactly k hits:")
        _added_up(page, _binomial_terms(page, dice, hit, die.total - hit, spans), total, others)


def by_recursion(page: Page, leaf: Leaf) -> None:
    dice, additive = leaf.dice, isinstance(leaf.statistic, Additive)
    shown = range(1, dice + 1) if page.full or dice <= 10 else [1, 2, 3, 4, dice - 1, dice]
    rows = (recursion.total_rows if additive else recursion.pattern_rows)(dice, leaf.scores)
    columns = {n: row for n, row in enumerate(rows) if n in shown}
    if len(shown) < dice:
        page.say(f"The columns for 5 to {dice - 2} dice are left out (--full shows all).")
    if additive:
        page.say(
            "The ways of a total with one more die add up the ways of that total, less each face, in the column before."
        )
        totals = sorted({total for column in columns.values() for total in column.ways})
        header = ["total", *(f"{n} {'dice' if n > 1 else 'die'}" for n in columns)]
        page.table(header, totals, lambda t: [t, *(column.ways.get(t, "") for column in columns.values())])
    else:
        page.say("Each further die joins one of the matching sets, or starts a set on a new face.")
        cells = [(n, pattern, ways) for n, column in columns.items() for pattern, ways in sorted(column.ways.items())]
        page.table(["dice", "pattern", "ways"], cells, lambda cell: [cell[0], outcome_text(cell[1]), cell[2]])


def _same(text: str) -> Signs:
    return text, text


def by_generating_function(page: Page, leaf: Leaf, law: Counts) -> None:
    dice, die, statistic = leaf.dice, leaf.die, leaf.statistic
    if isinstance(statistic, Total) and leaf.kept != (0, dice):
        page.say(
            "Fix the face of the last die that is kept, and the number of dice beyond it. Those dice give a power of "
            "the polynomial of the faces beyond it, and the rest a binomial sum. Added over all cases, the ways are:"
        )
        page.math(*page.polynomial(sorted(law.ways.items())))
    elif isinstance(statistic, Additive):
        _ordinary(page, leaf)
    elif isinstance(statistic, Kind):
        sizes, missing, last = page.ends(leaf.cuts or range(2, dice + 1), 6)
        page.say("A face that shows fewer than k times has the series of exp(x) up to x^(k-1), and the faces multiply.")
        for size in (size for size in (*sizes, *last) if 0 < size <= dice):
            _exponential(page, dice, die, size)
        if missing:
            page.say(f"{missing:,} more sizes of set are left out (--full shows all).")
    elif isinstance(statistic, Distinct | Straight) and die.weights is None:
        page.say(f"Exactly j given faces show in {dice}! times the coefficient of x^{dice} in (exp(x) - 1)^j rolls.")
        rows = list(enumerate(surjections.surjections(dice, die.sides)))[1:]
        page.table(["j", "rolls", "choices of j faces"], rows, lambda row: [*row, choose(die.sides, row[0])])
        page.say("Each choice of faces adds those rolls to its value of the statistic.")
    else:
        page.say(
            "Each face has the series of exp(x), with a marker on the terms that make a set. The ways are "
            f"{dice}! times the coefficient of x^{dice} in the product, for each power of the markers."
        )


def _ordinary(page: Page, leaf: Leaf) -> None:
    dice, die = leaf.dice, leaf.scores
    page.say("One die is a polynomial with a term for each face, and the polynomials of independent dice multiply.")
    faces = die.faces
    if die.sides < 10**6:
        page.math(_same("P(x) ="), *page.polynomial(list(zip(faces, die.weights or [1] * len(faces)))))
    else:
        page.math(
            _same("P(x) ="),
            *page.polynomial([(faces[0], 1)]),
            ("+ ...", r"+ \cdots +"),
            *page.polynomial([(faces[-1], 1)]),
        )
    if dice == 1:
        return
    raised = f"P(x)^{dice}", f"P(x)^{{{dice}}}"
    if leaf.cuts and die.is_run and dice * die.sides > _EXPANDED:
        page.say(
            f"With s = {die.sides} faces, P(x) is a power of x times (1 - x^s)/(1 - x). The binomial series then gives "
            "the coefficients up to r places above the least total, added together, as:"
        )
        page.math(
            (
                f"sum[j] (-1)^j C({dice}, j) C(r - s j + {dice}, {dice})",
                rf"\sum_j (-1)^j \binom{{{dice}}}{{j}} \binom{{r - sj + {dice}}}{{{dice}}}",
            )
        )
        spares = [(cut, cut - 1 - dice * int(die.faces[0])) for cut in leaf.cuts]
        page.table(
            ["total below", "r", "ways"], spares, lambda row: [*row, sums.fair_ways_within(dice, die.sides, row[1])]
        )
        return
    product = sums.total(dice, die)
    pairs = sorted(product.ways.items())
    page.math((f"{raised[0]} =", f"{raised[1]} ="), *page.polynomial(pairs))
    chosen = [pair for pair in pairs if leaf.holds(pair[0])] if leaf.wanted else []
    if len(chosen) == 1:
        page.say(f"The coefficient of x^{outcome_text(chosen[0][0])} is {page.number(chosen[0][1])}.")
    elif chosen:
        page.table(["power of x", "coefficient"], chosen, list)
        _added_up(page, sum(ways for _, ways in chosen), product.total, False)


def _exponential(page: Page, dice: int, die: Die, size: int) -> None:
    pieces = [(f"{dice}! [x^{dice}]", f"{dice}!\\,[x^{{{dice}}}]")]
    limits.spend(size * limits.reducing(size * die.bits * 4))
    for weight, faces in weight_classes(die):
        first, *rest = page.polynomial([(i, Fraction(weight**i, int(factorial(i)))) for i in range(size)])
        inner = [("(" + first[0], r"\Bigl(" + first[1]), *rest]
        pieces += [*inner[:-1], (f"{inner[-1][0]})^{faces}", f"{inner[-1][1]}\\Bigr)^{{{faces}}}")]
    ways = matching.ways_below(dice, die, size)
    page.say(f"The rolls with fewer than {size} of a kind:")
    page.math(*pieces, _same("="), page.signs(ways))
    if dice <= 12:
        page.say("That power begins:")
        terms = [(n, fraction(matching.ways_below(n, die, size), factorial(n))) for n in range(dice + 1)]
        page.math(*page.polynomial([term for term in terms if term[1]]))
