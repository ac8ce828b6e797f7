"""The working of the method of partitions."""

from collections.abc import Iterator, Mapping, Sequence

from exactdice.algebra.integers import multinomial
from exactdice.algebra.rationals import Number
from exactdice.engine.counting import partitions
from exactdice.engine.planning.methods.like_dice import LikeDice
from exactdice.engine.planning.methods.partitions import ListedPatterns, PartitionedPatterns, PartitionedTotals
from exactdice.engine.terms.statistics import Pattern
from exactdice.output.document import with_mathematics
from exactdice.output.numbers import outcome_text
from exactdice.output.working.context import StepContext, add_up
from exactdice.output.working.page import Page

_FACES_SPELLED_OUT = 10
_Roll = tuple[tuple[Number, ...], int]  # The faces from high to low, and their ways.


def _multinomial(count: int, parts: Sequence[int]) -> str:
    """The number of orders of dice that fall into sets of these sizes, as a formula.

    >>> _multinomial(5, [2, 2, 1])
    '5!/(2! 2!)'
    """
    divisors = " ".join(f"{part}!" for part in parts if part > 1)
    if not divisors:
        return with_mathematics(f"${count}!$")
    return with_mathematics(f"${count}!/({divisors})$" if " " in divisors else f"${count}!/{divisors}$")


def _as_sum(faces: Sequence[Number]) -> str:
    if len(faces) <= _FACES_SPELLED_OUT:
        return "+".join(map(outcome_text, faces)).replace("+-", "-")
    runs = zip(partitions.repeats(faces), dict.fromkeys(faces))
    return " + ".join(f"{times}*{outcome_text(face)}" for times, face in runs)


def totals(page: Page, plan: PartitionedTotals, context: StepContext) -> None:
    count, die = plan.dice.count, plan.dice.scores
    side = context.shorter_side(count * int(die.faces[0]), count * int(die.faces[-1]))
    opening = f"Each partition of a total into {count} faces can fall in a multinomial number of orders."
    if die.weights:
        opening += " Each face counts as often as its weight."
    page.say(opening)
    ways_listed = 0

    def rolls() -> Iterator[_Roll]:
        # There may be too many to hold, so they are added up as they pass.
        nonlocal ways_listed
        for span in side.spans:
            for total in span:
                for faces, ways in partitions.rolls_with_total(count, die, total):
                    ways_listed += ways
                    yield faces, ways

    def cells(roll: _Roll) -> list[object]:
        faces, ways = roll
        return [
            with_mathematics(f"${_as_sum(faces)}$"),
            sum(faces),
            _multinomial(count, partitions.repeats(faces)),
            ways,
        ]

    page.table(["partition", "total", "orders", "ways"], rolls(), cells)
    add_up(page, ways_listed, plan.dice.rolls(), side.failing)


def every_pattern(page: Page, plan: PartitionedPatterns, context: StepContext) -> None:
    dice = plan.dice
    patterns = partitions.patterns(dice.count, dice.die).ways
    wanted = {pattern: ways for pattern, ways in patterns.items() if context.holds(dice.of_pattern(pattern))}
    _list_patterns(page, dice, wanted)


def listed_patterns(page: Page, plan: ListedPatterns, context: StepContext) -> None:
    _list_patterns(page, plan.dice, plan.ways_by_pattern())


def _list_patterns(page: Page, dice: LikeDice, ways: Mapping[partitions.Pattern, int]) -> None:
    header = ["pattern", "faces", "multinomial", "orders", "ways"]
    shows_statistic = not isinstance(dice.statistic, Pattern)
    if shows_statistic:
        header.insert(1, dice.statistic.name)

    def cells(pattern: partitions.Pattern) -> list[object]:
        orders = multinomial(pattern)
        faces = ways[pattern] // orders
        row = [outcome_text(pattern), faces, _multinomial(dice.count, pattern), orders, ways[pattern]]
        if shows_statistic:
            row.insert(1, dice.of_pattern(pattern))
        return row

    by_weight = ", by weight" if dice.die.weights else ""
    page.say(
        f"A pattern of matching sets is a partition of the {dice.count} dice. Its ways are the choices of a face for "
        f"each set{by_weight}, times the multinomial number of orders of the dice."
    )
    page.table(header, list(ways), cells)
    add_up(page, sum(ways.values()), dice.rolls())
