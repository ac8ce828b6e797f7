"""A question as branches: in each region of its statistics and parameters, one expression in them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import sympy

from exactdice import limits
from exactdice.algebra.rationals import Number
from exactdice.errors import NoFormulaError
from exactdice.formulas.functions import Expr, number
from exactdice.formulas.inequalities import EVERYWHERE, Region, at_least_zero, narrowed
from exactdice.model.lowering import Lowering
from exactdice.model.terms import Const, Term
from exactdice.statistics import STATISTICS, Additive, Pattern, Statistic, Total
from exactdice.syntax import settings
from exactdice.syntax.tree import COMPARISONS, Node, Question

Branches = list[tuple[Region, Expr]]
Condition = tuple[tuple[Expr | None, Expr | None], ...]  # Spans of whole faces; None is no bound.
_ZERO, _ONE = sympy.S.Zero, sympy.S.One
NO_DIE = 10**9  # The rank of an empty member of a pool, which loses to any die.


class Measure(NamedTuple):
    """One statistic of a roll."""

    statistic: type[Statistic]
    setting: Any = None  # A size, a Condition, or for a pattern the function that judges it.
    keeps: tuple[tuple[str, int], ...] = ()
    needs: int = 0  # The fewest dice for which it has a value,
    otherwise: int | None = None  # and its value with fewer.


class Roll(NamedTuple):
    """Written dice (or a repeat) with their rerolls and explosions, and the statistics that the question takes."""

    base: Node
    modifiers: list[Node]
    measures: dict[Expr, Measure]


class Splitter:
    def __init__(self, question: Question, values: Mapping[str, Number], depth: int | None) -> None:
        self.question, self.values = question, values
        self.symbols = {name: sympy.Symbol(name) for name in question.parameters if name not in values}
        # Only parts without free parameters are ever taken from the resolver, so any value will do for those.
        self.resolver = Lowering(question, {**dict.fromkeys(self.symbols, 2), **values}, depth)
        self.rolls: dict[Node, Roll] = {}
        self.fixed: dict[Term, Expr] = {}
        self.done: dict[Node, Branches] = {}
        self.varying: set[Node] = set()
        for root in (*question.names.values(), question.body, *filter(None, [question.given])):
            for node in root.walk():
                if node.op in ("statistic", "rank") and any(map(self.varies, node.args[1:])):
                    self.varying.update(part for part in self.reach(node.args[0]) if part.op == "dice")

    def reach(self, node: Node) -> Iterator[Node]:
        seen, waiting = set(), [node]
        for root in waiting:
            for part in root.walk():
                yield part
                if part.op == "name" and part.value not in seen:
                    seen.add(part.value)
                    waiting.append(self.question.names[part.value])

    def varies(self, node: Node) -> bool:
        return any(p in self.varying or (p.op == "parameter" and p.value in self.symbols) for p in self.reach(node))

    def setting(self, node: Node) -> Expr:
        """A number that sets up a roll, in terms of the parameters."""
        if any(part.op == "dice" for part in self.reach(node)):
            raise NoFormulaError("a roll decides the number of dice, the faces or a condition of another")
        branches = self.branches(node)
        if len(branches) != 1:
            raise NoFormulaError("its dice depend on a parameter through a comparison")
        return branches[0][1]

    def size(self, node: Node, what: str, least: int) -> int:
        value = self.setting(node)
        if not value.is_Rational:
            raise NoFormulaError(f"{what} is a parameter; give it a value with --set")
        return settings.whole_number(self.question, node, int(value) if value.q == 1 else value, what, least)

    def condition(self, node: Node) -> Condition:
        def whole(end: Expr, rounding: Callable[[Expr], Expr]) -> Expr:
            return (
                end if all(c.is_Integer for c in map(sympy.S, end.as_coefficients_dict().values())) else rounding(end)
            )

        ends = [self.setting(arg) for arg in node.args]
        ups, downs = [whole(end, lambda x: -sympy.floor(-x)) for end in ends], [whole(end, sympy.floor) for end in ends]
        if node.value == "in":
            return tuple(zip(ups[::2], downs[1::2]))
        under, over = (None, ups[0] - 1), (downs[0] + 1, None)
        spans = {"==": [(ups[0], downs[0])], "!=": [under, over], "<": [under], ">": [over]}
        return tuple({**spans, "<=": [(None, downs[0])], ">=": [(ups[0], None)]}[node.value])

    def branches(self, node: Node) -> Branches:
        node = self.question.named(node)
        if node not in self.done:
            self.done[node] = self._branches(node)
        return self.done[node]

    def _branches(self, node: Node) -> Branches:
        args = node.args
        if node.op == "if":
            cases = self.branches(args[0])
            return [b for region, holds in cases for b in _within(region, self.branches(args[1 if holds else 2]))]
        if node.kind == "pool":
            return self.measured(node, node, Measure(Total))
        match node.op:
            case "number":
                return everywhere(number(node.value))
            case "parameter":
                return everywhere(
                    self.symbols[node.value] if node.value in self.symbols else number(self.values[node.value])
                )
            case "statistic":
                statistic = STATISTICS[node.value]
                if not self.varies(node) and not self.simple(args[0]):
                    return self.of_fixed(node)
                setting = self.condition(args[1]) if statistic.takes == "condition" else None
                size = self.size(args[1], "the size of a set", 1) if statistic.takes == "size" else None
                return self.measured(node, args[0], Measure(statistic, setting or size))
            case "rank":
                if self.question.named(args[0]).op == "group" and self.setting(args[1]) == 1:
                    return _best(
                        [self.branches(arg) for arg in self.question.named(args[0]).args], node.value == "highest"
                    )
                if not self.varies(node) and not self.simple(args[0]):
                    return self.of_fixed(node)
                place = self.size(args[1], "the rank", 1)
                near, far = ("kh", "kl") if node.value == "highest" else ("kl", "kh")
                return self.measured(
                    node, args[0], Measure(Total, None, ((near, place), (far, 1))[: 1 + (place > 1)], place)
                )
            case "compare" | "among" if args[0].kind == "pattern":
                return self.patterned(node)
            case "compare":
                sides = [self.branches(arg) for arg in args]
                return _logic([_compared(a, sign, b) for sign, a, b in zip(node.value, sides, sides[1:])], True)
            case "in":
                item, ends = self.branches(args[0]), [self.branches(arg) for arg in args[1].args]
                spans = [[_compared(item, ">=", a), _compared(item, "<=", b)] for a, b in zip(ends[::2], ends[1::2])]
                return _logic([_logic(span, True) for span in spans], False)
            case "not":
                return [(region, 1 - holds) for region, holds in self.branches(args[0])]
            case "and" | "or":
                return _logic([self.branches(arg) for arg in args], node.op == "and")
            case "function":
                inner = self.branches(args[0])
                if node.value == "abs":
                    return _best([inner, [(region, -value) for region, value in inner]], True)
                turn = 1 if node.value == "floor" else -1
                return [(region, turn * sympy.floor(turn * value)) for region, value in inner]
        found = everywhere(_ZERO if node.op == "add" else _ONE)
        for sign, arg in zip(node.value if node.op == "add" else ("*", *node.value), args):
            found = _paired(found, self.branches(arg), lambda a, b: everywhere(_ARITHMETIC[sign](a, b)))  # noqa: B023
        return found

    def patterned(self, node: Node) -> Branches:
        if not self.varies(node):
            return _compared(self.of_fixed(node), ">=", everywhere(_ONE))
        first, *others = map(self.question.named, node.args)
        if (
            first.op != "statistic"
            or any(other.op != "sizes" for other in others)
            or (node.op == "compare" and others[1:])
        ):
            raise NoFormulaError("it compares a pattern with something other than a written pattern")
        holds = COMPARISONS["==" if node.op == "among" else node.value[0]]

        def judge(pattern: tuple[int, ...]) -> int:
            return int(any(holds(pattern, other.value) for other in others))

        return _compared(self.measured(node, first.args[0], Measure(Pattern, judge)), ">=", everywhere(_ONE))

    def simple(self, pool: Node) -> bool:
        """Whether a pool is written dice with nothing rolled in their settings."""
        pool = self.question.named(pool)
        while pool.op == "keep" and pool.args[1].op == "number":
            pool = self.question.named(pool.args[0])
        return (
            settings.modified_dice(pool)[0].op == "dice"
            and sum(part.op in ("dice", "name") for part in pool.walk()) == 1
        )

    def of_fixed(self, node: Node) -> Branches:
        """A number that no free parameter touches; the numeric engine knows its distribution."""
        term = self.resolver.number(node)
        if isinstance(term, Const):
            return everywhere(number(term.value))
        return everywhere(self.fixed.setdefault(term, sympy.Dummy("roll")))

    def measured(self, node: Node, pool: Node, measure: Measure) -> Branches:
        if not self.varies(node) and not self.simple(pool):
            return self.of_fixed(node)
        pool = self.question.named(pool)
        while pool.op == "keep":
            keep = pool.value, self.size(pool.args[1], "the number of dice to keep or drop", 0)
            needs = measure.needs and measure.needs + keep[1] * (keep[0][0] == "d")
            measure, pool = (
                measure._replace(keeps=(keep, *measure.keeps), needs=needs),
                self.question.named(pool.args[0]),
            )
        base, modifiers = settings.modified_dice(pool)
        if base.op in ("pool", "group") and not modifiers:
            return self.of_members(base, measure)
        if base.op not in ("dice", "repeat"):
            raise NoFormulaError("it rerolls or explodes dice after a keep, or chooses between pools")
        measures = self.rolls.setdefault(base, Roll(base, modifiers, {})).measures
        if not self.varies(node):
            found = self.of_fixed(node)
            measures.update({found[0][1]: measure} if found[0][1].is_Symbol else {})
            return found
        if len(measure.keeps) == 1 and measure.keeps[0][0][0] == "d" and issubclass(measure.statistic, Additive):
            dropped = measure._replace(keeps=(("k" + measure.keeps[0][0][1], measure.keeps[0][1]),))
            return everywhere(_symbol(measures, measure._replace(keeps=())) - _symbol(measures, dropped))
        return everywhere(_symbol(measures, measure))

    def of_members(self, pool: Node, measure: Measure) -> Branches:
        """A total, a count, the highest or the lowest of a pool of several parts, from those of the parts."""
        extreme = measure.statistic is Total and measure.keeps in ((("kh", 1),), (("kl", 1),))
        if not issubclass(measure.statistic, Additive) or (measure.keeps and not extreme):
            raise NoFormulaError("it keeps or matches dice across unlike parts of a pool")
        highest = measure.keeps == (("kh", 1),)
        own = measure._replace(needs=1, otherwise=-NO_DIE if highest else NO_DIE) if extreme else measure
        parts = []
        for member in pool.args:
            if pool.op == "pool" and member.kind == "pool":
                self.varying.update(part for part in self.reach(member) if part.op == "dice")
                parts.append(self.measured(member, member, own))
            elif measure.statistic is Total:
                parts.append(self.branches(member))
            else:
                value = self.branches(member)
                ends = [[(a, ">="), (b, "<=")] for a, b in measure.setting]
                tests = [
                    [_compared(value, sign, everywhere(end)) for end, sign in span if end is not None] for span in ends
                ]
                parts.append(_logic([_logic(span, True) for span in tests], False))
        if extreme:
            return _best(parts, highest)
        found = everywhere(_ZERO)
        for part in parts:
            found = _paired(found, part, lambda a, b: everywhere(a + b))
        return found


_ARITHMETIC: dict[str, Callable[[Expr, Expr], Expr]] = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / b,
    "//": lambda a, b: sympy.floor(a / b),
}


def _symbol(measures: dict[Expr, Measure], measure: Measure) -> Expr:
    for symbol, known in measures.items():
        if known == measure:
            return symbol
    symbol = sympy.Dummy("roll")
    measures[symbol] = measure
    return symbol


def everywhere(value: Expr) -> Branches:
    return [(EVERYWHERE, value)]


def _within(region: Region, branches: Branches) -> Branches:
    limits.spend(len(branches) * 3e-5)
    return [(both, value) for own, value in branches if (both := narrowed(region, *own)) is not None]


def _paired(left: Branches, right: Branches, rule: Callable[[Expr, Expr], Branches]) -> Branches:
    limits.check(len(left) * len(right), limits.FORMULA_CASES, "cases in a formula")
    limits.spend(len(left) * len(right) * 4e-4)
    return [branch for region, a in left for both, b in _within(region, right) for branch in _within(both, rule(a, b))]


def _sign_of(gap: Expr, sign: str) -> Branches:
    """1 where `gap sign 0` holds, and 0 elsewhere."""
    if gap.has(sympy.zoo, sympy.nan):
        return []
    above, below = sympy.together(gap).as_numer_denom()
    if not below.is_Rational:
        positive, negative = (frozenset([at_least_zero(side, strict=True)]) for side in (below, -below))
        return _within(positive, _sign_of(above, sign)) + _within(negative, _sign_of(-above, sign))
    reaches, passes = at_least_zero(gap), at_least_zero(gap, strict=True)
    parts = [([reaches.opposite()], -1), ([reaches, passes.opposite()], 0), ([passes], 1)]
    if sign in (">=", "<"):
        parts[1:] = [([reaches], 0)]
    elif sign in (">", "<="):
        parts[:2] = [([passes.opposite()], 0)]
    found = [(narrowed(EVERYWHERE, *items), _ONE if COMPARISONS[sign](side, 0) else _ZERO) for items, side in parts]
    return [(region, holds) for region, holds in found if region is not None]


def _compared(left: Branches, sign: str, right: Branches) -> Branches:
    return _paired(left, right, lambda a, b: _sign_of(a - b, sign))


def _logic(events: Sequence[Branches], every: bool) -> Branches:
    found = events[0]
    for event in events[1:]:
        limits.check(len(found) * len(event), limits.FORMULA_CASES, "cases in a formula")
        found = [
            b
            for region, holds in found
            for b in (_within(region, event) if bool(holds) == every else [(region, holds)])
        ]
    return found


def _best(parts: Sequence[Branches], highest: bool) -> Branches:
    def better(a: Expr, b: Expr) -> Branches:
        return [(region, a if holds else b) for region, holds in _sign_of(a - b, ">=" if highest else "<=")]

    found = parts[0]
    for part in parts[1:]:
        found = _paired(found, part, better)
    return found
