"""The `def` statements of a question. They are read before the rest, since they may stand in any order."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from exactdice.language.kinds import Kinds
from exactdice.language.supplies import Supply
from exactdice.language.syntax import nodes, outline
from exactdice.language.syntax.dice import DIE, WORD
from exactdice.language.syntax.operands import RESERVED_FUNCTIONS, OperandParser
from exactdice.language.syntax.outline import Written
from exactdice.language.words import KEYWORDS, Kind


class _Head(NamedTuple):
    name: str
    at: int
    statement: int  # Where its statement starts.
    body: int


class DefinitionReader:
    def __init__(self, parser: OperandParser, supplied: Mapping[str, Supply]) -> None:
        self.parser, self.supplied = parser, supplied
        self.definitions = {
            name: nodes.Definition(name, (), nodes.Supplied(supply.weights, supply.law, 0), 0)
            for name, supply in supplied.items()
        }
        self.ends: dict[int, int] = {}  # Where each `def` statement ends, by where it starts.
        self.rolling = set(supplied)
        self.choosing: set[str] = set()
        self.first_calls: dict[str, int] = {}
        self.callers: dict[str, set[str]] = {}

    def read(self) -> None:
        """Read every definition, and leave the parser ready for the other statements."""
        parser = self.parser
        parser.signatures = dict.fromkeys(self.definitions, ())
        heads, rolls = [], set()
        for start in outline.statement_starts(parser.text):
            parser.at = start
            if head := self.head():
                heads.append(head)
            else:
                rolls |= {written.name for written in parser.binding_ahead()}
        parser.hidden_rolls = rolls
        for head in heads:
            self.definitions[head.name] = self.definition(head)
        parser.kind_of_call = Kinds(dict(self.definitions)).of_call
        # Now that the kinds of calls are known, the definitions that hold calls are read again.
        calling = set().union(*self.callers.values())
        for head in heads:
            if head.name in calling:
                self.definitions[head.name] = self.definition(head)
        parser.rolling_definitions = self.rolling_through_calls()
        for head in heads:
            if head.name in parser.steady and head.name in self.games():
                raise parser.error(
                    f"the value `{head.name}` depends on itself, or on a game", "for a rule, write `def`", head.at
                )
            if head.name in parser.steady and head.name in parser.rolling_definitions:
                hint = f"to roll it at each use, write `def {head.name} = ...`; or indent its question after a `;`"
                raise parser.error("on its own, `name = ...` gives a value, so it cannot hold dice", hint, head.at)
        parser.at, parser.locals, parser.hidden_rolls, parser.called = 0, {}, (), {}
        parser.choices_met = 0

    def used(self) -> dict[str, nodes.Definition]:
        """Once the whole question is read: the written definitions, and the supplied ones that it names."""
        found = {name: definition for name, definition in self.definitions.items() if name not in self.supplied}
        labels = {label.text for label in self.parser.quoted.values()}
        for name, supply in self.supplied.items():
            at = self.parser.called.get(name, self.first_calls.get(name))
            if at is not None:
                found[name] = nodes.Definition(
                    name, (), nodes.Supplied(supply.checked(name, labels), supply.law, at), at
                )
        return found

    def head(self) -> _Head | None:
        """The `def name(a, b) =` of the statement that starts here, if it is a definition."""
        parser, start = self.parser, self.parser.at
        found = outline.DEFINITION.match(parser.text, start)
        if not found:
            return None
        name, at = found[1], found.start(1)
        is_taken = name.lower() in KEYWORDS or DIE.match(parser.text, at)
        if is_taken and outline.statement_end(parser.text, at) is None:
            return None  # As in `def d6 > 7`, where `def` is a parameter.
        self.check_name(name, at)
        parser.at = found.end()
        arguments: tuple[Written, ...] = ()
        if parser.accept("(") and not parser.accept(")"):
            arguments = parser.listed(self.argument, ")")
        parser.check_names(arguments)
        parser.expect("=", f"and then what `{name}` means")
        parser.signatures[name] = tuple(argument.name for argument in arguments)
        return _Head(name, at, start, parser.at)

    def check_name(self, name: str, at: int) -> None:
        parser = self.parser
        parser.check_name(name, at)
        if name.lower() in RESERVED_FUNCTIONS or name.lower() in ("d", "for", "without"):
            raise parser.error(f"`{name}` cannot be defined, as it already has a meaning", "try another name", at)
        if name in self.definitions:
            raise parser.error(f"`{name}` is defined here, and is also given as a distribution", at=at)
        if name in parser.signatures:
            raise parser.error(f"`{name}` is defined twice", "give each definition its own name", at)

    def argument(self) -> Written:
        self.parser.peek()
        found = self.parser.take(WORD)
        if not found:
            raise self.parser.unexpected("the name of an argument")
        return Written(found[0], found.start())

    def definition(self, head: _Head) -> nodes.Definition:
        parser, arguments = self.parser, self.parser.signatures[head.name]
        parser.at, parser.locals, parser.called = head.body, dict.fromkeys(arguments, Kind.ANY), {}
        rolls_before, choices_before = parser.rolls_met, parser.choices_met
        body = parser.expression()
        parser.expect(";", f"after the definition of `{head.name}`, and then a question")
        self.ends[head.statement] = parser.at
        if parser.rolls_met > rolls_before:
            self.rolling.add(head.name)
        if parser.choices_met > choices_before:
            self.choosing.add(head.name)
        for name, at in parser.called.items():
            self.first_calls.setdefault(name, at)
            self.callers.setdefault(name, set()).add(head.name)
        return nodes.Definition(head.name, arguments, body, head.at)

    def games(self) -> frozenset[str]:
        """The definitions that lead to a choice, or round in a circle. The others are peeled off from the inside."""
        waiting = Counter([caller for callers in self.callers.values() for caller in callers])
        waiting.update(self.choosing)
        ordinary = [name for name in self.definitions if not waiting[name]]
        for name in ordinary:
            for caller in self.callers.get(name, ()):
                waiting[caller] -= 1
                if not waiting[caller]:
                    ordinary.append(caller)
        return frozenset(self.definitions).difference(ordinary)

    def rolling_through_calls(self) -> set[str]:
        """The definitions that have dice behind them."""
        found, waiting = set(self.rolling), list(self.rolling)
        while waiting:
            callers = self.callers.get(waiting.pop(), set()) - found
            found |= callers
            waiting += callers
        return found
