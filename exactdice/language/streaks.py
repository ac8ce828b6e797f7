"""Which dice have an order of rolling, for `streak`.

A pool holds only its faces. That loses nothing where every order of those faces is as likely as any other, so that
one can be drawn afterwards. All streaks of a named roll need the same order, and so are drawn where it is named.
"""

from collections.abc import Collection, Mapping

from exactdice.language.checking import Checks
from exactdice.language.scopes import Declared, Names
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression

_MOST_VALUES = 20
_NAME = (nodes.Name, nodes.Local)


def order_behind(
    streak: nodes.Streak, scope: Names, condition_reads: Collection[Declared], condition_rolls: bool, checks: Checks
) -> tuple[list[Expression], dict[str, list[Expression]]]:
    """What the name of a streak's dice stands for, if they have one; and the values of a `for` that it runs through."""
    if not isinstance(streak.pool, _NAME):
        return [], {}
    word, name = streak.pool.name, scope[streak.pool.name]
    while isinstance(name.value, _NAME):
        (name,) = name.reads
    if name.value is None:
        problem = f"`{word}` is handed its dice without their order, so it has no streak"
        raise checks.error(streak.pool.at, problem, "roll them here, as in `def longest(n) = streak(n d6, 6)`")
    rolls_afresh = condition_rolls and any(
        isinstance(part, nodes.Dice | nodes.Call) for part in streak.condition.own_parts()
    )
    later = {key: read.listed for key, read in scope.items() if read in condition_reads and read.order >= name.order}
    if rolls_afresh or len(later) > 1 or not all(later.values()):
        problem = f"the condition of a streak of `{word}` must be known before `{word}` is rolled"
        hint = f"name it first, or go through written values, as in `max(streak({word}, f) for f in 1..6)`"
        raise checks.error(streak.condition.at, problem, hint)
    return [name.value], later


def written_values(source: nodes.Node) -> list[Expression]:
    """Those of a short list or range that holds only numbers and labels."""
    values: list[Expression] = []
    for span in source.spans if isinstance(source, nodes.Spans) else ():
        match span:
            case nodes.Span(nodes.Literal() | nodes.Label() as value) if span.single:
                values.append(value)
            case nodes.Span(nodes.Literal(int(low)), nodes.Literal(int(high))) if high - low < _MOST_VALUES:
                values += [nodes.Literal(number, span.at) for number in range(low, high + 1)]
            case _:
                return []
    return values


def _are_alike(pool: Expression, definitions: Mapping[str, nodes.Definition], passed: tuple[str, ...] = ()) -> bool:
    match pool:
        case nodes.Dice() | nodes.Repeat() | nodes.Draw() | nodes.Supplied() | nodes.Candidate():
            return True
        case nodes.Reroll(inner) | nodes.Explode(inner, _, True) | nodes.Let(_, inner):
            return _are_alike(inner, definitions, passed)
        case nodes.If() | nodes.Lookup():
            return all(_are_alike(branch, definitions, passed) for branch in pool.branches)
        case nodes.Call(name) if name not in passed:
            return _are_alike(definitions[name].body, definitions, (*passed, name))
    return False


def check_like_dice(streak: nodes.Streak, definitions: Mapping[str, nodes.Definition], checks: Checks) -> None:
    (pool,) = streak.named or [streak.pool]
    if not _are_alike(pool, definitions):
        problem = "`streak` needs like dice in the order rolled, and these have no such order"
        hint = "it takes written dice with `ro`, `rr` or `!!`, a `repeat`, a `draw`, or a name for one of those"
        raise checks.error(streak.pool.at, problem, hint)
