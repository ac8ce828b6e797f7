"""Pieces of Python source. It holds no text of the user's: names are numbered, and values are passed in."""

from collections.abc import Mapping
from enum import Enum
from math import ceil, floor
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.engine.games.compiling import runtime
from exactdice.engine.games.graph import Sequel
from exactdice.engine.terms.terms import sized

_HELPERS = {**vars(runtime), "ceil": ceil, "floor": floor, "sized": sized, "Sequel": Sequel}
_SHORT = 10**9


class Style(Enum):
    """How much the code does itself. Where one style fails at a state, the next is tried."""

    PROBING = 1  # Of a named pool, only the values that are used are rolled.
    DIRECT = 2  # Dice depend only on the values of their settings, and arithmetic is Python's.
    CAREFUL = 3  # All is left to the planner, which knows every meaning and every message.


class Variable(NamedTuple):
    text: str
    may_be_pool: bool


Scope = Mapping[str, Variable]


class Draw(NamedTuple):
    """A variable that takes each value of a roll; or just one value, if it is not `rolled`."""

    variable: str
    source: str
    rolled: bool = True


class Code(NamedTuple):
    """An expression, which may use variables that are drawn before it."""

    text: str
    draws: tuple[Draw, ...] = ()

    def changed(self, template: str) -> "Code":
        """The {} of the template stands for this."""
        return Code(template.replace("{}", self.text), self.draws)

    def after(self, *draws: Draw) -> "Code":
        """Names that need no roll are folded into an expression that needs none."""
        found = self
        for draw in reversed(draws):
            if draw.rolled or found.draws:
                found = Code(found.text, (draw, *found.draws))
            else:
                found = Code(f"(lambda {draw.variable}: {found.text})({draw.source})")
        return found

    @property
    def roll(self) -> str:
        """An expression for all its values with their ways."""
        if not self.draws:
            return f"(({self.text},), ONE_WAY, 1)"
        *earlier, last = self.draws
        found = (
            last.source if self.text == last.variable else f"each({last.source}, lambda {last.variable}: {self.text})"
        )
        for variable, source, rolled in reversed(earlier):
            found = (
                f"mix({source}, lambda {variable}: {found})" if rolled else f"(lambda {variable}: {found})({source})"
            )
        return found


def joined(template: str, *parts: Code) -> Code:
    """A template of `str.format`, filled with parts that are drawn one after another."""
    return Code(template.format(*[part.text for part in parts]), tuple([draw for part in parts for draw in part.draws]))


class Namespace:
    def __init__(self) -> None:
        self.names: dict[str, Any] = dict(_HELPERS)
        self.variables = 0

    def variable(self) -> str:
        self.variables += 1
        return f"v{self.variables}"

    def constant(self, value: Any) -> str:
        if type(value) is int and 0 <= value < _SHORT:
            return str(value)
        name = f"k{len(self.names)}"
        self.names[name] = value
        return name

    def drawn(self, roll: str) -> Code:
        variable = self.variable()
        return Code(variable, (Draw(variable, roll),))

    def function(self, parameters: list[str], body: str) -> Any:
        try:
            return eval(f"lambda {', '.join(parameters)}: {body}", self.names)
        except (SyntaxError, MemoryError) as error:
            if isinstance(error, SyntaxError) and "too many nested" not in str(error):
                raise
            raise limits.too_many("levels of nesting in one definition of a game") from None
