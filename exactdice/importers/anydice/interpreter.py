"""Runs a program. Each part becomes a closure once, since a function's body runs for every sorted roll."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, assert_never

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.errors import DiceError, pointing_at
from exactdice.importers.anydice import faults, operators, tree
from exactdice.importers.anydice.cases import over_cases
from exactdice.importers.anydice.library import LIBRARY
from exactdice.importers.anydice.state import RunState
from exactdice.importers.anydice.values import (
    EMPTY_DIE,
    DicePool,
    ProgramError,
    Value,
    as_law,
    as_number,
    die_of,
    rolled,
)

Scope = dict[str, Value]
Evaluate = Callable[[Scope], Value]
Execute = Callable[[Scope], Value | None]  # It gives a function's result, once that is reached.

_STEP = 3e-7  # Seconds for each part of a statement.
_BUILT_IN_CALL = 10 * _STEP
_LISTED_MEMBER = 3e-8  # Seconds to put one member into a sequence.
_MOST_REMEMBERED = 50_000
_MOST_OUTPUTS = 5000
_LONGEST_SEQUENCE = 5_000_000


class _CompiledFunction(NamedTuple):
    names: list[str]
    kinds: str
    body: Execute
    seconds: float  # For one case.
    is_remembered: bool  # It makes calls and assigns nothing, so a case's result depends only on what it can read.
    assigned: list[int]  # The places of the parameters that it assigns to.


def _nodes(part: object) -> Iterator[object]:
    """A part of the syntax tree, and all the parts within it."""
    if isinstance(part, tuple | list):
        yield part
        for inner in part:
            yield from _nodes(inner)


class Interpreter:
    def __init__(self, text: str) -> None:
        self.text, self.state, self.depth = text, RunState(), 0
        self.functions: dict[tree.Signature, _CompiledFunction] = {}
        self.outer_names: set[str] = set()  # Those that some function reads from its callers.
        self.case_results: dict[tuple[object, ...], Value] = {}
        self.outputs: list[tuple[str, Counts]] = []

    def error(self, at: int, problem: object) -> DiceError:
        return pointing_at(self.text, at, str(problem))

    def note(self, text: str) -> None:
        self.state.notes[text] = None

    def _check_size(self, numbers: Iterable[int]) -> None:
        if faults.is_large(numbers):
            self.note(faults.OVERFLOW)

    def expression(self, node: tree.Expression) -> Evaluate:
        match node:
            case tree.NumberLiteral(value):
                self._check_size([value])
                return lambda scope: value
            case tree.Variable():
                return self._variable(node)
            case tree.Unary(sign, operand):
                inner = self.expression(operand)
                return lambda scope: operators.unary(sign, inner(scope))
            case tree.Binary():
                return self._binary(node)
            case tree.SequenceLiteral():
                return self._sequence(node)
            case tree.Call():
                return self._call(node)
        assert_never(node)

    def _variable(self, node: tree.Variable) -> Evaluate:
        name = node.name

        def value(scope: Scope) -> Value:
            try:
                return scope[name]
            except KeyError:
                raise self.error(node.at, f"the variable `{name}` has no value") from None

        return value

    def _binary(self, node: tree.Binary) -> Evaluate:
        sign, left, right = node.sign, self.expression(node.left), self.expression(node.right)
        on_numbers, state = operators.ON_NUMBERS.get(sign), self.state
        largest = faults.LARGEST_SAFE

        def value(scope: Scope) -> Value:
            a, b = left(scope), right(scope)
            try:
                if sign == "@":
                    return operators.selected(a, b, state)
                if on_numbers is None:
                    result: Value = rolled(a, b)
                elif type(a) is int and type(b) is int:
                    result = on_numbers(a, b)
                    # This is the innermost step of most programs, and small numbers meet a fault only in a power.
                    if sign != "^" and type(result) is int and -largest <= result <= largest:
                        return result
                else:
                    result = operators.applied(sign, a, b)
            except ProgramError as error:
                raise self.error(node.at, error) from None
            if fault := faults.of_operation(sign, a, b, result):
                self.note(fault)
            return result

        return value

    def _optional(self, node: tree.Expression | None) -> Evaluate | None:
        return None if node is None else self.expression(node)

    def _sequence(self, node: tree.SequenceLiteral) -> Evaluate:
        parts = [list(map(self._optional, member)) for member in node.members]

        def number(value: Value) -> int:
            if isinstance(value, DicePool):
                raise self.error(node.at, "a range or a number of repeats cannot be a die")
            return as_number(value)

        def value(scope: Scope) -> Value:
            members: list[int] = []
            for first, last, times in parts:
                assert first
                item = first(scope)
                items: Sequence[int]
                if last:
                    start, stop = number(item), number(last(scope)) + 1
                    limits.check(stop - start, _LONGEST_SEQUENCE, "members of a sequence")
                    items = range(start, stop)
                elif isinstance(item, DicePool):
                    items = sorted(item.total.ways)
                else:
                    items = (item,) if isinstance(item, int) else item
                repeats = number(times(scope)) if times else 1
                limits.check(len(members) + max(len(items), 1) * repeats, _LONGEST_SEQUENCE, "members of a sequence")
                members += list(items) * max(repeats, 0)
            limits.spend(len(members) * _LISTED_MEMBER)
            return tuple(members)

        return value

    def _call(self, node: tree.Call) -> Evaluate:
        arguments, built_in = list(map(self.expression, node.arguments)), LIBRARY.get(node.signature)

        def run_built_in(case: Sequence[Value]) -> Value:
            assert built_in
            return built_in.run(self.state, *case)

        def value(scope: Scope) -> Value:
            given = [argument(scope) for argument in arguments]
            if function := self.functions.get(node.signature):
                return self._called(function, given, scope)
            if built_in is None:
                raise self.error(node.at, f"there is no function [{' '.join(node.signature)}]")
            return over_cases(built_in.kinds, given, run_built_in, _BUILT_IN_CALL, self.state)

        return value

    def _called(self, function: _CompiledFunction, given: list[Value], scope: Scope) -> Value:
        if self.depth >= (most := self.state.function_depth):
            self.note(f'calls were cut off at "maximum function depth" {most}, as in AnyDice')
            return DicePool(EMPTY_DIE)
        # A function sees its caller's variables. What it assigns lasts from case to case, and no longer.
        variables, names, body = dict(scope), function.names, function.body

        last_case: Sequence[Value] = ()
        if faults.are_weighted_wrongly(function.kinds, given):
            self.note(faults.UNEVEN_DICE)

        def run(case: Sequence[Value]) -> Value:
            nonlocal last_case
            for place in function.assigned:
                # AnyDice sets a parameter afresh only when its argument moves on to another outcome.
                if last_case and last_case[place] == case[place] != variables[names[place]]:
                    self.note(faults.leak_of(names[place]))
            last_case = case
            variables.update(zip(names, case))
            result = body(variables)
            if result is None:
                self.note(faults.NO_RESULT)
                return DicePool(EMPTY_DIE)
            return result

        def remembered(case: Sequence[Value]) -> Value:
            key = (surroundings, *case)
            if key not in self.case_results:
                if len(self.case_results) > _MOST_REMEMBERED:
                    self.case_results.clear()
                self.case_results[key] = run(case)
            return self.case_results[key]

        run_case = run
        if function.is_remembered:
            run_case = remembered
            surroundings = (body, self.depth, *(scope.get(name) for name in self.outer_names if name not in names))
        self.depth += 1
        try:
            return over_cases(function.kinds, given, run_case, function.seconds, self.state)
        finally:
            self.depth -= 1

    def block(self, statements: list[tree.Statement]) -> Execute:
        steps = list(map(self._statement, statements))
        if len(steps) == 1:
            return steps[0]

        def run(scope: Scope) -> Value | None:
            for step in steps:
                if (result := step(scope)) is not None:
                    return result
            return None

        return run

    def _statement(self, node: tree.Statement) -> Execute:
        match node:
            case tree.Assignment(name, value):
                evaluate = self.expression(value)
                return lambda scope: scope.__setitem__(name, evaluate(scope))
            case tree.ResultStatement(value):
                return self.expression(value)
            case tree.If():
                return self._if(node)
            case tree.Loop():
                return self._loop(node)
            case tree.FunctionDefinition():
                return self._definition(node)
            case tree.OutputStatement():
                return self._output(node)
            case tree.SetStatement():
                return self._setting(node)
        assert_never(node)

    def _definition(self, node: tree.FunctionDefinition) -> Execute:
        parts = list(_nodes(node.body))
        kinds = set(map(type, parts))
        is_remembered = tree.Call in kinds and kinds.isdisjoint({tree.Assignment, tree.Loop})
        self.outer_names |= {part.name for part in parts if isinstance(part, tree.Variable)} - set(node.names)
        # Only some of a body's branches run in any one case.
        seconds = _STEP * (5 + len(parts) / 6)
        targets = {part.name for part in parts if isinstance(part, tree.Assignment | tree.Loop)}
        # Of two parameters with one name, AnyDice reads the first.
        names = [name if name not in node.names[:place] else "" for place, name in enumerate(node.names)]
        assigned = [place for place, name in enumerate(names) if name in targets]
        function = _CompiledFunction(names, node.kinds, self.block(node.body), seconds, is_remembered, assigned)

        def run(scope: Scope) -> None:
            self.functions[node.signature] = function
            self.case_results.clear()

        return run

    def _if(self, node: tree.If) -> Execute:
        condition, yes, no = self.expression(node.condition), self.block(node.yes), self.block(node.no)

        def run(scope: Scope) -> Value | None:
            holds = condition(scope)
            if not isinstance(holds, int):
                raise self.error(
                    node.at, "`if` takes a number; to test a roll, pass it to a parameter such as `ROLL:n`"
                )
            return yes(scope) if holds else no(scope)

        return run

    def _loop(self, node: tree.Loop) -> Execute:
        over, body = self.expression(node.over), self.block(node.body)
        seconds = _STEP * len(list(_nodes(node.body))) / 3

        def run(scope: Scope) -> Value | None:
            members = over(scope)
            if not isinstance(members, tuple):
                raise self.error(node.at, "a loop runs over a sequence, such as {1..6}")
            limits.spend(len(members) * seconds)
            for scope[node.name] in members:
                if (result := body(scope)) is not None:
                    return result
            return None

        return run

    def _output(self, node: tree.OutputStatement) -> Execute:
        value = self.expression(node.value)

        def run(scope: Scope) -> None:
            result = value(scope)
            law = die_of(result).total if isinstance(result, tuple) else as_law(result)
            name = f"output {len(self.outputs) + 1}" if node.name is None else node.name
            self._check_size(law.ways)
            self.outputs.append((_with_variables(name, scope), law))
            limits.check(len(self.outputs), _MOST_OUTPUTS, "outputs")

        return run

    def _setting(self, node: tree.SetStatement) -> Execute:
        written = node.value
        evaluate = (lambda scope: written) if isinstance(written, str) else self.expression(written)

        def run(scope: Scope) -> None:
            self.case_results.clear()
            match node.name, evaluate(scope):
                case "position order", ("highest first" | "lowest first") as order:
                    self.state.highest_first = order == "highest first"
                case "explode depth", int(depth) if depth >= 0:
                    self.state.explode_depth = depth
                case "maximum function depth", int(depth) if depth >= 0:
                    self.state.function_depth = depth
                case _:
                    raise self.error(
                        node.at,
                        'set "position order" to "highest first" or "lowest first", '
                        'or "explode depth" or "maximum function depth" to a number',
                    )

        return run


def _with_variables(name: str, scope: Scope) -> str:
    """The name of an output, with the values of the variables that it mentions.

    >>> _with_variables("best [N] of [M]", {"N": 2})
    'best 2 of [M]'
    """

    def replacement(mention: re.Match[str]) -> str:
        variable = mention[1]
        return _shown(scope[variable]) if variable in scope else mention[0]

    return re.sub(r"\[([A-Z_]+)\]", replacement, name)


def _shown(value: Value) -> str:
    if isinstance(value, tuple):
        return f"{{{', '.join(map(str, value))}}}"
    if isinstance(value, int):
        return str(value)
    sides = len(value.one_die.ways)
    count = "" if value.count == 1 else value.count
    if value.one_die.ways == dict.fromkeys(range(1, sides + 1), 1):
        return f"{count}d{sides}"
    return f"{count}d{{?}}"
