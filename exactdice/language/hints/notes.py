"""Notes on questions that have an answer, but may not be what their writer meant."""

import re
from collections.abc import Container, Iterable, Mapping

from exactdice.algebra.rationals import written
from exactdice.language.syntax import nodes
from exactdice.language.syntax.quoting import quoted
from exactdice.language.words import Relation


def on_total(dice: str, comparison: str) -> list[str]:
    """For `10d10>7`, which some tools read as a count of dice. Both arguments are text of the question."""
    is_simple = re.fullmatch(r"[\w\s%!()]+", dice)
    is_one_die = re.fullmatch(r"1?[dD][\d%]+", dice)
    if is_one_die or not is_simple:
        return []
    note = f"`{dice}{comparison}` compares the total; to count dice, write `count({dice}, {comparison})`"
    if strict := re.fullmatch(r"([<>])\s*([^=]+)", comparison):
        note += f", or for Roll20's meaning `count({dice}, {strict[1]}={strict[2]})` or --dialect roll20"
    return [note]


def on_repeat(repeat: nodes.Repeat) -> list[str]:
    """For `s = 4d6kh3; repeat(6, s)`, which is one score six times."""
    return [
        f"a name is one roll, so `{name}` is the same in every repeat; to roll it afresh, write `def {name} = ...`"
        for name in repeat.shared_rolls
    ]


def on_known_dice(definitions: Mapping[str, nodes.Definition], counted: Container[str]) -> list[str]:
    """For `def red = {0, 1, 2}; 3 red`, where the `d` is missing."""
    may_roll = (nodes.Dice, nodes.Call, nodes.Draw, nodes.Local)
    notes = []
    for name, definition in definitions.items():
        if name not in counted or not isinstance(definition.body, nodes.Group):
            continue
        if not any(isinstance(node, may_roll) for node in definition.body.walk()):
            notes.append(f"`{name}` is a pool of known values, which all count at once; for a die, write `d{{...}}`")
    return notes


def on_rerolls(roots: Iterable[nodes.Node]) -> list[str]:
    """For each run such as `ro1ro2`, which some tools read as one reroll of either face."""
    rerolls = {node for root in roots for node in root.walk() if isinstance(node, nodes.Reroll) and node.once}
    inner = {reroll.pool for reroll in rerolls}
    return sorted({_on_run(last) for last in rerolls if last not in inner and last.pool in rerolls})


def _on_run(last: nodes.Reroll) -> str:
    """The note for the run of single rerolls that ends in this one."""
    conditions = []
    pool: nodes.Expression = last
    while isinstance(pool, nodes.Reroll) and pool.once:
        conditions.append(pool.condition)
        pool = pool.pool
    items = [item for condition in reversed(conditions) for item in _as_items(condition)]
    if all(items):
        advice = f"write `ro[{','.join(dict.fromkeys(items))}]`"
    else:
        advice = "list the faces in one `ro`, as in `ro[1,2]`"
    return f"each `ro` is a reroll of its own, so a die can be rerolled more than once; to reroll only once, {advice}"


def _as_items(condition: nodes.Condition) -> list[str]:
    """A condition as the items of a list such as `[1,5..6]`. An item that has no short form is empty."""
    if isinstance(condition, nodes.Threshold):
        return [_as_text(condition.bound) if condition.relation is Relation.EQUAL else ""]
    items = []
    for span in condition.spans:
        ends = [_as_text(span.low)] if span.single else [_as_text(span.low), _as_text(span.high)]
        items.append("..".join(ends) if all(ends) else "")
    return items


def _as_text(node: nodes.Expression) -> str:
    if isinstance(node, nodes.Literal):
        return written(node.value)
    if isinstance(node, nodes.Label):
        return quoted(node.text)
    return node.name if isinstance(node, nodes.Parameter | nodes.Name | nodes.Local) else ""


def on_loose_drops(text: str) -> list[str]:
    """For `d4! d6`, which looks like `n d6`."""
    loose = re.findall(r"([dD]\d+!*)\s+[dD](\d+)", text)
    return [
        f"`{die} d{number}` drops the lowest {number}; for a rolled number of dice, write `({die})d{number}`"
        for die, number in loose
    ]


def on_d66(text: str) -> list[str]:
    """For `d66` and `d666`, by which many games mean a d6 for each digit."""
    notes = []
    for sixes in dict.fromkeys(re.findall(r"[dD](666?)(?![0-9.])", text)):
        digits = " + ".join([f"{10**place}*d6" for place in range(len(sixes) - 1, 0, -1)])
        notes.append(f"`d{sixes}` is one die with {sixes} sides here; for a d6 for each digit, write `{digits} + d6`")
    return notes
