"""The rules into the core for figures, `lookup`, `longrun` and `streak`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from exactdice.language.core import building, forms
from exactdice.language.core.building import function, total
from exactdice.language.core.forms import Condition, Constant, Form, If, Let, PoolFunction, Read, Variable
from exactdice.language.figures import Inquiry, inquiries_of, inquiry_of_long_run
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression
from exactdice.language.words import Kind, Relation, Scaling

Scope = Mapping[str, Variable]
_MOST_CASES_IN_TURN = 24  # A longer table is halved, so that its `if`s stay shallow.


class Translating(Protocol):
    question: Question

    def pool_or_value(self, node: Expression, scope: Scope) -> Form: ...
    def value(self, node: Expression, scope: Scope) -> Form: ...
    def pool(self, node: Expression, scope: Scope, user: str) -> Form: ...
    def number(self, node: Expression, scope: Scope, user: str) -> Form: ...
    def parameter(self, name: str, scope: Scope, at: int) -> Form: ...
    def condition(self, condition: nodes.Condition, scope: Scope) -> tuple[Condition, tuple[Form, ...]]: ...


# Figures.


def _parameters(translation: Translating, inquiry: Inquiry, scope: Scope) -> list[Form]:
    return [translation.parameter(name, scope, inquiry.at) for name in inquiry.question.parameters]


def figure(translation: Translating, node: nodes.Figure, scope: Scope) -> Form:
    at, figures = node.at, []
    for inquiry in inquiries_of(translation.question, node):
        operands = [*[Read(scope[name], at) for name in inquiry.held], *_parameters(translation, inquiry, scope)]
        if node.level:
            operands.append(translation.number(node.level, scope, "the level of a quantile"))
        figures.append(forms.Figure(tuple(operands), inquiry, at))
    if node.name != "covariance":
        return figures[0]
    # Var(x + y) = Var(x) + Var(y) + 2 Cov(x, y).
    twice = forms.Sum(tuple(figures), (1, -1, -1), at)
    return forms.Product((twice, Constant(2, at)), (Scaling.DIVIDE,), at)


def _one_die(operands: Sequence[Form], setting: Inquiry | int, at: int) -> Form:
    return total(forms.Dice(Constant(1, at), forms.Computed(tuple(operands), setting, at), at))


def long_run(translation: Translating, node: nodes.LongRun, scope: Scope) -> Form:
    inquiry = inquiry_of_long_run(translation.question, node)
    return _one_die([translation.value(node.start, scope), *_parameters(translation, inquiry, scope)], inquiry, node.at)


# Tables of results.


def looked_up(
    translation: Translating, node: nodes.Lookup, scope: Scope, branch: Callable[[Expression, Scope], Form]
) -> Form:
    """`lookup(x, <=6: a, else: b)` is `(v = x; if v <= 6 then a else b)`."""
    at, item = node.at, Variable("value", False)

    def meets(case: nodes.Case) -> Form:
        return _meets(translation, Read(item, node.item.at), node.item.kind, case.condition, scope)

    def in_turn(cases: Sequence[nodes.Case], last: Form) -> Form:
        if len(cases) > _MOST_CASES_IN_TURN and are_steady:
            *early, middle = first = cases[: len(cases) // 2]
            is_early = building.any_of(list(map(meets, first)), at)
            return If(is_early, in_turn(early, branch(middle.result, scope)), in_turn(cases[len(first) :], last), at)
        for case in reversed(cases):
            last = If(meets(case), branch(case.result, scope), last, at)
        return last

    events = list(map(meets, node.cases))
    are_steady = not any(event.rolls for event in events)  # So each may be tested twice.
    if node.otherwise:
        return Let(item, translation.value(node.item, scope), in_turn(node.cases, branch(node.otherwise, scope)), at)
    *others, final = node.cases
    result, unmet = branch(final.result, scope), function("unmet", [Read(item, at)], at)
    if result.is_pool:
        unmet = PoolFunction((unmet,), "pool", at)
    if are_steady:
        # As one event, it can be seen to hold for every value, and then nothing is left that may fail.
        table: Form = If(building.any_of(events, at), in_turn(others, result), unmet, at)
    else:
        table = in_turn(others, If(events[-1], result, unmet, at))
    return Let(item, translation.value(node.item, scope), table, at)


def _meets(translation: Translating, item: Read, kind: Kind, condition: nodes.Condition, scope: Scope) -> Form:
    shape, bounds = translation.condition(condition, scope)
    at = condition.at
    if shape.relation:
        return forms.Compare((item, *bounds), (shape.relation,), at)
    tests: list[Form] = [] if kind is Kind.PATTERN else [forms.Within((item, *bounds), shape, at)]
    is_list = all(shape.singles) and all(isinstance(bound, Constant) for bound in bounds)
    if is_list and kind in (Kind.PATTERN, Kind.ANY) and Kind.PATTERN in translation.question.kinds:
        sizes = tuple([bound.value for bound in bounds if isinstance(bound, Constant)])
        tests.append(function("among", [Read(item.variable, item.at), Constant(sizes, at)], at))
    return building.any_of(tests or [Constant(0, at)], at)


# Streaks.


def _key(node: nodes.Streak, turn: int) -> str:
    return f"streak {node.at} {turn}"


def _streaks(translation: Translating, pool: Form, conditions: Sequence[tuple[nodes.Condition, Scope]]) -> Form:
    """The streak of each condition in one order of the pool: a number for one, and a tuple for several."""
    at, die = pool.at, Variable("die", False)
    bounds: list[tuple[Variable, Form]] = []
    bits = []
    for place, (condition, scope) in enumerate(conditions):
        shape, ends = translation.condition(condition, scope)
        names = [Variable("bound", False) for _ in ends]
        bounds += zip(names, ends)
        alone = PoolFunction((Read(die, at),), "pool", at)
        shown = forms.Count((alone, *[Read(name, at) for name in names]), shape, at)
        meets = forms.Compare((shown, Constant(1, at)), (Relation.AT_LEAST,), at)
        bits.append(forms.Product((Constant(1 << place, at), meets), (Scaling.TIMES,), at))
    marked = forms.For(die, [die.name], pool, building.added(bits, at), at)
    return building.named(bounds, _one_die([marked], len(conditions), at))


def streak(translation: Translating, node: nodes.Streak, scope: Scope) -> Form:
    at = node.at
    if not node.named:
        return _streaks(translation, translation.pool(node.pool, scope, "streak"), [(node.condition, scope)])
    result: Form = Read(scope[_key(node, 0)], at)
    for name, values in node.each.items():
        for turn, value in enumerate(values[1:], 1):
            is_turn = forms.Compare((Read(scope[name], at), translation.value(value, scope)), (Relation.EQUAL,), at)
            result = If(is_turn, Read(scope[_key(node, turn)], at), result, at)
    return result


def streaks_of(
    translation: Translating, value: Expression, pool: Read, within: Sequence[nodes.Node], scope: dict[str, Variable]
) -> list[tuple[Variable, Form]]:
    """A name for each streak of a roll that is being named. They join the scope."""
    parts = [part for root in within for part in _outside_figures(root)]
    names: list[tuple[Variable, Form]] = []
    conditions: dict[str, tuple[nodes.Condition, Scope]] = {}
    for use in [part for part in parts if isinstance(part, nodes.Streak) and part.named == [value]]:
        conditions[_key(use, 0)] = use.condition, scope
        for name, values in use.each.items():
            for turn, item in enumerate(values):
                names.append((Variable(name, False), translation.value(item, scope)))
                conditions[_key(use, turn)] = use.condition, {**scope, name: names[-1][0]}
    if not conditions:
        return []
    at, joint, count = pool.at, Variable("streaks", False), len(conditions)
    rolled = pool if pool.is_pool else PoolFunction((pool,), "pool", at)
    names.append((joint, _streaks(translation, rolled, list(conditions.values()))))
    for place, key in enumerate(conditions):
        scope[key] = Variable("streak", False)
        names.append(
            (scope[key], forms.Member((Read(joint, at),), (place, count), at) if count > 1 else Read(joint, at))
        )
    return names


def _outside_figures(node: nodes.Node) -> list[nodes.Node]:
    inside = filter(None, [node.level]) if isinstance(node, nodes.Figure) else node.children()
    return [node, *[part for child in inside for part in _outside_figures(child)]]
