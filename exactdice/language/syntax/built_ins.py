"""The built-in functions whose arguments have a grammar of their own.

Each reader starts after the opening bracket, and passes the closing one.
"""

import re
from collections.abc import Callable
from fractions import Fraction

from exactdice.errors import did_you_mean
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression, Literal
from exactdice.language.syntax.operands import OperandParser
from exactdice.language.syntax.outline import WORD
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


def _figure(parser: OperandParser, name: str, at: int) -> nodes.Figure:
    subjects = [parser.expression()]
    if name == "covariance":
        _next_argument(parser, name, "second number")
        subjects.append(parser.expression())
    given = parser.givens()
    level: Expression | None = Literal(Fraction(1, 2), at) if name == "median" else None
    if name == "quantile":
        _next_argument(parser, name, "level, such as 90%,")
        level = parser.expression()
        given = given or parser.givens()
    parser.close(name)
    return nodes.Figure("quantile" if level else name, tuple(subjects), given, level, at, parser.at)


def _case_condition(parser: OperandParser) -> nodes.Condition:
    """Rulebooks write `10+` and `6-` for open ranges, and `00` for the top of a d100."""
    parser.peek()
    start = parser.at
    if open_range := re.compile(r"([0-9]+) ?([-+])\s*:").match(parser.text, start):
        relation = ">=" if open_range[2] == "+" else "<="
        raise parser.error("this is no condition", f"write `{relation}{open_range[1]}`")
    condition = parser.condition(parser.arithmetic)
    if top := re.compile(r"(?:(?<=\.\.)|(?<![\w.]))00(?=\s*$)").search(parser.text[: parser.at], start):
        raise parser.error("`00` could mean 0 or 100", "write one of those", top.start())
    return condition


def _lookup(parser: OperandParser, name: str, at: int) -> nodes.Lookup:
    item, cases, otherwise = parser.expression(), list[nodes.Case](), None
    _next_argument(parser, name, "first condition and its result, such as `<=6: 'miss'`,")
    while parser.peek() != ")" or not (cases or otherwise):
        if otherwise:
            raise parser.error("nothing can follow the `else` of a `lookup`, since that takes all other values")
        condition = None if parser.keyword("else") else _case_condition(parser)
        parser.expect(":", "and then the result")
        if condition:
            cases.append(nodes.Case(condition, parser.expression(), condition.at))
        else:
            otherwise = parser.expression()
        if not parser.accept(","):
            break
    parser.close(name)
    return nodes.Lookup(item, tuple(cases), otherwise, Kind.ANY, at)


def _long_run(parser: OperandParser, name: str, at: int) -> nodes.LongRun:
    parser.peek()
    move = WORD.match(parser.text, parser.at)
    if not move or move[0] not in parser.words.defined:
        hint = did_you_mean(move[0], parser.words.defined) if move else ""
        raise parser.unexpected("the name of a definition", hint or "write `def move(s) = ...; longrun(move, 0)`")
    parser.at = move.end()
    _next_argument(parser, name, "starting state")
    first, *others = members = parser.listed(parser.expression, ")")
    return nodes.LongRun(move[0], nodes.TupleOf(members, first.at) if others else first, at)


def _streak(parser: OperandParser, name: str, at: int) -> nodes.Streak:
    pool = parser.pool_argument()
    _next_argument(parser, name, "condition")
    condition = parser.condition(parser.arithmetic)
    parser.close(name)
    return nodes.Streak(pool, condition, [], {}, at)


READERS: dict[str, Reader] = {
    **dict.fromkeys(["max", "min"], _extreme),
    **dict.fromkeys(["highest", "lowest"], _rank),
    "pool": _pool_of,
    "repeat": _repeat,
    **dict.fromkeys(["chance", "mean", "variance", "median", "quantile", "covariance"], _figure),
    "lookup": _lookup,
    "longrun": _long_run,
    "streak": _streak,
    **dict.fromkeys(["any", "all"], _quantifier),
    "faces": _faces,
    "pairs": _pairs,
    "draw": _draw,
    **dict.fromkeys(["runs", "subsets"], _misplaced_source),
    **dict.fromkeys(["maximize", "minimize", "maximise", "minimise"], _choice),
}
