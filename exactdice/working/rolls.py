"""The working of the enumerator: every roll, with its ways and its value."""

from collections.abc import Mapping
from fractions import Fraction
from math import lcm, prod
from typing import Any

from exactdice.algebra.rationals import Number
from exactdice.errors import NoExactMethodError
from exactdice.reference.enumerator import Enumerator, Failure
from exactdice.render.document import Heading
from exactdice.render.numbers import outcome_text
from exactdice.syntax import settings
from exactdice.syntax.reading import phrase
from exactdice.syntax.tree import Node, Question
from exactdice.working.page import Page

_JOINT = 20_000  # Past so many combinations, each pool is listed alone.


def _with_dice_named(question: Question, values: Mapping[str, Number]) -> tuple[Question, list[str]]:
    """The same question with a name for each written pool, and the names that stand for written pools."""
    names: dict[str, Node] = {}
    pools: list[str] = []
    done: dict[Node, Node] = {}

    def visit(node: Node, name: str = "") -> Node:
        if node not in done:
            if settings.modified_dice(node)[0].op in ("dice", "repeat"):
                name = name or f"{len(pools) + 1}: {phrase(question, values, node)}"
                pools.append(name)
                names[name], done[node] = node, Node("name", "pool", node.at, value=name)
            else:
                done[node] = Node(node.op, node.kind, node.at, tuple(map(visit, node.args)), node.value)
        return done[node]

    for name, node in question.names.items():
        names.setdefault(name, visit(node, name))
    body, given = visit(question.body), question.given and visit(question.given)
    return question._replace(names=names, body=body, given=given), pools


def _text(value: Any) -> str:
    return "no value" if isinstance(value, Failure) else outcome_text(value)


def set_out_rolls(page: Page, question: Question, values: Mapping[str, Number], depth: int | None) -> None:
    try:
        _set_out_rolls(page, question, values, depth)
    except NoExactMethodError:
        page.say("No roll reaches the exploding dice here, but they leave the rolls too many to list.")


def _set_out_rolls(page: Page, question: Question, values: Mapping[str, Number], depth: int | None) -> None:
    named, pools = _with_dice_named(question, values)
    enumerator = Enumerator(named, values, depth)
    page.blocks.append(Heading("Every roll, by enumerate"))
    alone = [name for name in pools if not any(part.op == "name" for part in named.names[name].walk())]
    listed = {name: enumerator.value(named.names[name], {}) for name in alone}
    if prod(map(len, listed.values())) > _JOINT:
        for name, chances in listed.items():
            page.say(f"The rolls of {name}:")
            page.table(["roll", "probability"], sorted(chances.items(), key=str), lambda row: [_text(row[0]), row[1]])
        page.say("Each combination of these rolls has the product of their chances, and adds it to its own value.")
        return
    rows: list[tuple[list[Any], Any, Fraction]] = []
    for world, chance in enumerator.worlds().items():
        rolled = [dict(world).get(name) for name in pools]
        rows += [
            (rolled, value, chance * share) for value, share in enumerator.in_world(world).items() if value is not None
        ]
    total = lcm(*(chance.denominator for _, _, chance in rows))
    allowed = sum(chance * total for _, _, chance in rows)
    event = question.ask == "probability"
    rows = sorted(
        (row for row in rows if row[1] == 1 or not event),
        key=lambda row: [(isinstance(r, Failure), r or ()) for r in row[0]],
    )
    page.say(
        f"Each roll is sorted, and its ways count its orders, out of {page.number(total)}."
        + " These are the rolls in which the event holds." * event
        + f" The condition allows {page.number(allowed)} ways." * bool(question.given)
    )
    header = [
        *(name.removeprefix("1: ") if len(pools) == 1 else name for name in pools),
        "ways",
        *["value"] * (not event),
    ]
    page.table(header, rows, lambda row: [*map(_text, row[0]), row[2] * total, *[_text(row[1])] * (not event)])
    if event:
        page.say(f"So the chance is {page.chance(int(sum(row[2] * total for row in rows)), int(allowed))}.")
