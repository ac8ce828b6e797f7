"""The working of the enumerator: every roll, with its ways and its value."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import lcm, prod
from typing import Any, NamedTuple

from exactdice.algebra.rationals import Number
from exactdice.errors import NoExactMethodError
from exactdice.language.question import Question
from exactdice.language.reading import phrase
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression
from exactdice.output.document import Heading
from exactdice.output.numbers import outcome_text
from exactdice.output.working.page import Page
from exactdice.reference.chances import Chances, FailedRoll
from exactdice.reference.dice import split_modifiers
from exactdice.reference.enumerator import Enumerator
from exactdice.reference.scopes import NameValue
from exactdice.reference.values import for_users

_MOST_COMBINATIONS = 20_000  # Past so many, each pool is listed alone.
_LISTED = nodes.Dice | nodes.Repeat | nodes.Draw | nodes.Call | nodes.Let  # Each is a column of rolls.


class _RollRow(NamedTuple):
    rolls: list[Any]  # One for each pool.
    value: Any
    chance: Fraction


def _with_dice_named(question: Question, values: Mapping[str, Number]) -> tuple[Question, list[str]]:
    """The same question with a name for each written pool, and the names that stand for written pools."""
    names: dict[str, Expression] = {}
    pools: list[str] = []

    def rewritten(node: Expression, name: str = "") -> Expression:
        if isinstance(node, nodes.Figure | nodes.Streak):
            return node  # Its dice are no part of this listing.
        if not isinstance(split_modifiers(node).base, _LISTED):
            return node.with_children(inside)
        name = name or f"{len(pools) + 1}: {phrase(question, values, node)}"
        pools.append(name)
        names[name] = node
        return nodes.Name(name, node.kind, True, node.at)

    def inside(node: nodes.Node) -> nodes.Node:
        if isinstance(node, nodes.For):
            # Only the first source is rolled just once. All else in a `for` is rolled for each value.
            first, *later = node.clauses
            return nodes.For(node.body, (first.with_children(inside), *later), node.at)
        return rewritten(node) if isinstance(node, Expression) else node.with_children(inside)

    for name, node in question.names.items():
        names.setdefault(name, rewritten(node, name))
    body = rewritten(question.body)
    given = rewritten(question.given) if question.given else None
    return question._replace(names=names, body=body, given=given), pools


def _text(value: Any) -> str:
    return "no value" if isinstance(value, FailedRoll) else outcome_text(for_users(value))


def set_out_rolls(page: Page, question: Question, values: Mapping[str, Number], depth: int | None) -> None:
    named, pools = _with_dice_named(question, values)
    enumerator = Enumerator(named, values, depth)
    page.blocks.append(Heading("Every roll, by enumerate"))
    try:
        listed = {name: enumerator.value(named.names[name], {}) for name in pools if _stands_alone(named.names[name])}
        if prod(map(len, listed.values())) > _MOST_COMBINATIONS:
            _set_out_each(page, listed)
        else:
            _set_out_together(page, question, pools, _rows(enumerator, pools))
    except NoExactMethodError:
        page.say("No roll reaches the exploding dice here, but they leave the rolls too many to list.")


def _stands_alone(pool: Expression) -> bool:
    return not any(isinstance(part, nodes.Name) for part in pool.walk())


def _set_out_each(page: Page, listed: Mapping[str, Chances]) -> None:
    def cells(item: tuple[Any, Fraction]) -> list[Any]:
        roll, chance = item
        return [_text(roll), chance]

    for name, chances in listed.items():
        page.say(f"The rolls of {name}:")
        page.table(["roll", "probability"], sorted(chances.items(), key=lambda item: str(for_users(item))), cells)
    page.say("Each combination of these rolls has the product of their chances, and adds it to its own value.")


def _roll(held: NameValue) -> Any:
    return held.outcome if isinstance(held.outcome, FailedRoll) else held.outcome.value


def _rows(enumerator: Enumerator, pools: Sequence[str]) -> list[_RollRow]:
    """Each combination of rolls that the `given` allows."""
    rows = []
    for world, chance in enumerator.worlds().items():
        known = dict(world)
        rolls = [_roll(known[name]) for name in pools]
        for value, share in enumerator.in_world(world).items():
            if value is not None:
                rows.append(_RollRow(rolls, value, chance * share))
    return rows


def _set_out_together(page: Page, question: Question, pools: Sequence[str], rows: list[_RollRow]) -> None:
    total = lcm(*(row.chance.denominator for row in rows))
    allowed = int(sum(row.chance * total for row in rows))
    is_event = question.ask == "probability"
    header = [pools[0].removeprefix("1: ")] if len(pools) == 1 else list(pools)
    header.append("ways")
    sentences = [f"Each roll is sorted, and its ways count its orders, out of {page.number(total)}."]
    if is_event:
        rows = [row for row in rows if row.value == 1]
        sentences.append("These are the rolls in which the event holds.")
    else:
        header.append("value")
    if question.given:
        sentences.append(f"The condition allows {page.number(allowed)} ways.")

    def cells(row: _RollRow) -> list[Any]:
        counted = [*map(_text, row.rolls), row.chance * total]
        return counted if is_event else [*counted, _text(row.value)]

    def failures_last(row: _RollRow) -> list[tuple[bool, Any]]:
        return [(isinstance(roll, FailedRoll), roll) for roll in row.rolls]

    page.say(" ".join(sentences))
    page.table(header, sorted(rows, key=failures_last), cells)
    if is_event:
        ways = int(sum(row.chance * total for row in rows))
        page.say(f"So the chance is {page.chance(ways, allowed)}.")
