"""The part of the grammar that gives words their meanings: named rolls, names in brackets, definitions, parameters."""

import re
from collections.abc import Callable, Collection, Container, Mapping, Sequence

from exactdice.algebra.rationals import Number
from exactdice.language.syntax import nodes, outline
from exactdice.language.syntax.dice import DIE, WORD, DiceParser
from exactdice.language.syntax.nodes import Expression, Literal
from exactdice.language.syntax.outline import Written
from exactdice.language.words import KEYWORDS, Kind

_GLUED_DICE = re.compile(r"([^\W\d]\w*?)(?=d(?:[0-9({]|%(?![0-9(])|f\b|f[kdrc]))", re.IGNORECASE)
_GLUED_MODIFIER = re.compile(r"(?:[kd][hl]|k[0-9(]|r[or]|cs)", re.IGNORECASE)


def _unknown_kind(name: str, arguments: tuple[Kind, ...]) -> Kind:
    return Kind.ANY


class NameParser(DiceParser):
    def __init__(self, text: str, known: Container[str]) -> None:
        super().__init__(text)
        self.defaults: Mapping[str, Number] = {}  # The values of a rule file that nothing overrides.
        self.settled: dict[str, Number] = {}  # Those of them that are used.
        self.further_names: Collection[str] = ()  # All the definitions of a rule file.
        self.steady: Container[str] = ()  # The definitions that stand for values, and may hold no dice.
        self.known = known  # The parameters that have values.
        self.names: dict[str, Expression] = {}
        self.rolled_names: set[str] = set()
        self.parameters: dict[str, int] = {}
        self.locals: dict[str, Kind] = {}
        self.hidden_rolls: Container[str] = ()  # While a definition is read, the named rolls.
        self.rolling_definitions: Container[str] = ()
        self.called: dict[str, int] = {}  # The definitions used, each with the place where it first stands.
        self.counted_definitions: set[str] = set()  # Those that follow a count of dice.
        self.kind_of_call: Callable[[str, tuple[Kind, ...]], Kind] = _unknown_kind

    def expression(self) -> Expression:
        raise NotImplementedError

    def is_familiar(self, word: str) -> bool:
        is_given = word in self.known or word in self.defaults
        return is_given or word in self.names or word in self.locals or word in self.signatures

    def unglued(self, word: str, at: int) -> str:
        """The name at the start of a word such as `nd6` or `rkh3`."""
        pools = [name for name, value in self.names.items() if nodes.may_be_pool(value.kind)]
        pools += [name for name, kind in self.locals.items() if nodes.may_be_pool(kind)]
        if name := _before_modifier(word, [*pools, *self.signatures]):
            return name
        glued = _GLUED_DICE.match(self.text, at, at + len(word) + 2)
        if not glued:
            return word
        name = glued[1]
        # `knid(5d6)` is a misspelt function, and `nd(s)` is dice.
        looks_like_call = self.text.startswith("(", glued.end() + len("d"))
        if looks_like_call and len(name) > 1 and not self.is_familiar(name):
            return word
        return name

    def reference(self, word: str, at: int) -> Expression:
        if word in self.locals:
            return nodes.Local(word, self.locals[word], at)
        if word in self.signatures:
            return self.call(word, at)
        if word in self.hidden_rolls:
            hint = f"pass it as an argument, or write `def {word} = ...` to roll it afresh at each use"
            raise self.error(f"`{word}` names a roll, and a definition does not see named rolls", hint, at)
        if word in self.defaults and word not in self.names:
            self.settled[word] = self.defaults[word]
            return Literal(self.defaults[word], at)
        if word not in self.names:
            if at < self.parameters.setdefault(word, at):
                self.parameters[word] = at
            return nodes.Parameter(word, at)
        rolled = word in self.rolled_names
        if rolled:
            self.rolls_met += 1
        return nodes.Name(word, self.names[word].kind, rolled, at)

    def call(self, name: str, at: int) -> nodes.Call:
        """The use of a definition, whose name has been passed."""
        end = self.at
        arguments: tuple[Expression, ...] = ()
        if not self.accept("("):
            self.at = end
        elif not self.accept(")"):
            arguments = self.listed(self.expression, ")")
        wanted = self.signatures[name]
        if len(arguments) != len(wanted):
            takes = "1 argument" if len(wanted) == 1 else f"{len(wanted) or 'no'} arguments"
            usage = f"{name}({', '.join(wanted)})" if wanted else name
            raise self.error(f"`{name}` takes {takes}, and is given {len(arguments) or 'none'}", f"write `{usage}`", at)
        self.called.setdefault(name, at)
        if name in self.rolling_definitions:
            self.rolls_met += 1
        return nodes.Call(name, arguments, self.kind_of_call(name, tuple(argument.kind for argument in arguments)), at)

    def defined_die(self) -> nodes.Defined | None:
        start = self.at
        self.peek()
        at, found = self.at, WORD.match(self.text, self.at)
        word = found[0] if found else ""
        name = word if self.is_familiar(word) else _before_modifier(word, list(self.signatures))
        if name not in self.signatures or name in self.locals:
            self.at = start
            return None
        self.at += len(name)
        self.counted_definitions.add(name)
        return nodes.Defined(self.call(name, at), at)

    def check_name(self, name: str, at: int) -> None:
        if name.lower() in KEYWORDS or DIE.match(name):
            raise self.error(f"`{name}` cannot be a name, as it already has a meaning", "try a name such as `a`", at)

    def check_names(self, names: Sequence[Written]) -> None:
        """Names that are declared side by side."""
        seen = set()
        for name, at in names:
            self.check_name(name, at)
            if name in seen:
                raise self.error(f"`{name}` is named twice here", "give each its own name", at)
            seen.add(name)

    def binding_ahead(self) -> list[Written]:
        """Pass the `a =` or `a, b =` of a statement, if one starts here. With no `;` to end it, `=` compares."""
        found = outline.BINDING.match(self.text, self.at)
        if not found or outline.statement_end(self.text, found.end()) is None:
            return []
        self.at = found.end()
        return outline.names_in(found)

    def taken_apart(self, names: Sequence[Written], value: Expression, whole: Expression) -> list[nodes.Binding]:
        """A binding for each member of a tuple. `whole` is the name that holds `value`."""
        kinds = [Kind.VALUE] * len(names)
        problem = f"this is taken apart into {len(names)} names, so it must be a tuple of {len(names)}"
        if isinstance(value, Literal) or value.kind in (Kind.EVENT, Kind.PATTERN, Kind.LABEL):
            raise self.error(problem, at=value.at)
        while isinstance(value, nodes.Let):
            value = value.body
        if isinstance(value, nodes.TupleOf):
            if len(value.members) != len(names):
                raise self.error(f"{problem}, not of {len(value.members)}", at=value.at)
            kinds = [Kind.VALUE if nodes.may_be_pool(member.kind) else member.kind for member in value.members]
        return [
            nodes.Binding(name, nodes.Member(whole, index, len(names), kinds[index], whole.at), at)
            for index, (name, at) in enumerate(names)
        ]

    def local_bindings(self) -> tuple[nodes.Binding, ...]:
        """The statements at the start of a bracket. Their names join the locals."""
        bindings: list[nodes.Binding] = []
        declared: list[Written] = []
        while names := self.binding_ahead():
            declared += names
            name = joint_name(names)
            value = self.expression()
            self.expect(";", f"after the roll named `{name}`")
            new = [nodes.Binding(name, value, names[0].at)]
            if len(names) > 1:
                new += self.taken_apart(names, value, nodes.Local(name, value.kind, value.at))
            self.locals = self.locals | {binding.name: binding.value.kind for binding in new}
            bindings += new
        self.check_names(declared)
        return tuple(bindings)


def joint_name(names: Sequence[Written]) -> str:
    return ", ".join(written.name for written in names)


def _before_modifier(word: str, names: Sequence[str]) -> str:
    """The longest of these names that makes the word with a modifier after it; or nothing."""
    fitting = [name for name in names if word.startswith(name) and _GLUED_MODIFIER.match(word, len(name))]
    return max(fitting, key=len, default="")
