"""The built-in functions whose arguments have a grammar of their own.

Each reader starts after the opening bracket, and passes the closing one.
"""

from collections.abc import Callable

from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression, Literal
from exactdice.language.syntax.operands import OperandParser
from exactdice.language.words import STATISTICS, End, Kind

Reader = Callable[[OperandParser, str, int], Expression]


def _next_argument(parser: OperandParser, function: str, what: str) -> None:
    parser.expect(",", f"and then the {what} for `{function}`")


def statistic(parser: OperandParser, name: str, at: int) -> nodes.Statistic:
    words, pool = STATISTICS[name], parser.pool_argument()
    setting: Expression | nodes.Condition | None = None
    if words.takes:
        _next_argument(parser, name, words.takes)
        setting = parser.condition(parser.arithmetic) if words.takes == "condition" else parser.expression()
    parser.close(name)
    return nodes.Statistic(name, pool, setting, words.gives, at)


def function(parser: OperandParser, name: str, at: int) -> nodes.Function:
    arguments = parser.separated(parser.expression)
    parser.close(name)
    return nodes.Function(name, tuple(arguments), at)


def _extreme(parser: OperandParser, name: str, at: int) -> nodes.Rank:
    """`max` or `min`, of one pool or of several values."""
    first, *others = members = parser.listed(parser.member, ")")
    pool = nodes.Group(members, at) if others or isinstance(first, nodes.For) else first
    return nodes.Rank(pool, End.HIGHEST if name == "max" else End.LOWEST, Literal(1, at), name, at)


def _rank(parser: OperandParser, name: str, at: int) -> nodes.Rank:
    pool = parser.pool_argument()
    place = parser.expression() if parser.accept(",") else Literal(1, at)
    parser.close(name)
    return nodes.Rank(pool, End(name), place, name, at)


def _pool_of(parser: OperandParser, name: str, at: int) -> nodes.PoolOf:
    return nodes.PoolOf(parser.listed(parser.member, ")"), at)


def _repeat(parser: OperandParser, name: str, at: int) -> nodes.Repeat:
    count = parser.expression()
    _next_argument(parser, name, "expression")
    body = parser.expression()
    parser.close(name)
    return nodes.Repeat(count, body, at)


def _quantifier(parser: OperandParser, name: str, at: int) -> nodes.Quantifier:
    return nodes.Quantifier(name == "all", _pool_of(parser, name, at), at)


def _faces(parser: OperandParser, name: str, at: int) -> nodes.FacesOf:
    pool = parser.pool_argument()
    parser.close(name)
    return nodes.FacesOf(pool, at)


def _pairs(parser: OperandParser, name: str, at: int) -> nodes.Pairs:
    left = parser.pool_argument()
    _next_argument(parser, name, "second pool")
    right = parser.pool_argument()
    parser.close(name)
    return nodes.Pairs(left, right, at)


def _draw(parser: OperandParser, name: str, at: int) -> nodes.Draw:
    count = parser.expression()
    _next_argument(parser, name, "pool")
    pool = parser.pool_argument()
    parser.close(name)
    return nodes.Draw(count, pool, at)


def _choice(parser: OperandParser, name: str, at: int) -> nodes.Choice:
    def option() -> tuple[Expression | nodes.For, str]:
        parser.peek()
        start, member = parser.at, parser.member()
        return member, parser.original[start : member.clauses[0].at if isinstance(member, nodes.For) else parser.at]

    options, texts = zip(*parser.listed(option, ")"))
    if len(options) == 1 and not isinstance(options[0], nodes.For):
        hint = f"write `{name}(a, b)`, or `{name}(... for x in p)`; for the best die of a pool, `{name[:3]}(p)`"
        raise parser.error(f"`{name}` is a player's choice, so it needs several options", hint, at)
    return nodes.Choice(options, name.startswith("max"), texts, Kind.VALUE, at)


def _misplaced_source(parser: OperandParser, name: str, at: int) -> Expression:
    hint = f"write `max(sum(x) for x in {name}(p))` or the like"
    raise parser.error(f"`{name}(...)` gives several pools, so it stands only after the `in` of a `for`", hint, at)


def _misplaced_moment(parser: OperandParser, name: str, at: int) -> Expression:
    raise parser.error(f"`{name}(...)` must be the whole question, after any named rolls", at=at)


READERS: dict[str, Reader] = {
    **dict.fromkeys(["max", "min"], _extreme),
    **dict.fromkeys(["highest", "lowest"], _rank),
    "pool": _pool_of,
    "repeat": _repeat,
    **dict.fromkeys(["mean", "variance"], _misplaced_moment),
    **dict.fromkeys(["any", "all"], _quantifier),
    "faces": _faces,
    "pairs": _pairs,
    "draw": _draw,
    **dict.fromkeys(["runs", "subsets"], _misplaced_source),
    **dict.fromkeys(["maximize", "minimize", "maximise", "minimise"], _choice),
}
