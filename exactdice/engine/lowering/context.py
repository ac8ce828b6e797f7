"""What a form is lowered in: the values of its names and parameters, and the bits for its rolls."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol, Self

from exactdice import limits
from exactdice.algebra.die import Die
from exactdice.algebra.laws import Endless, Law
from exactdice.algebra.rationals import Number
from exactdice.engine.terms.die_arithmetic import as_die
from exactdice.engine.terms.recipes import DiceRecipe, WrittenDie
from exactdice.engine.terms.settings import Setting
from exactdice.engine.terms.terms import Fresh, Term
from exactdice.language.core.forms import Call, Choice, Form, Program, Variable
from exactdice.language.places import Place


class Meaning(NamedTuple):
    """A term. If it is a pool of written dice of one kind, `die` is what a reroll would roll."""

    term: Term
    die: WrittenDie | None = None


Scope = Mapping[Variable, Meaning]


class Bits:
    """The bits for new rolls. What is lowered late, once some rolls are known, has bits set aside for it."""

    def __init__(self, first: int = 1, count: int | None = None) -> None:
        self.next, self.left = first, count

    def take(self, count: int) -> int:
        """The first of so many new bits."""
        if self.left is not None:
            self.left -= count
            if self.left < 0:
                raise limits.too_many("dice inside a `for` whose pool must be listed roll by roll")
        first = self.next
        self.next <<= count
        return first


class Entrance(Protocol):
    def entered(self, lowering: "Context", game: Call | Choice) -> Term:
        """The term for a choice, or for a call of a game."""


class Context:
    """A parameter with no value stays a parameter. `law_of` finds the law of a term, for the die of a definition."""

    def __init__(
        self,
        program: Program,
        values: Mapping[str, Number],
        depth: int | None,
        law_of: Callable[[Term], Law],
        games: Entrance | None = None,
        bits: Bits | None = None,
    ) -> None:
        self.program, self.values, self.depth, self.law_of, self.games = program, values, depth, law_of, games
        self.has_free_parameters = len(values) < len(program.parameters)
        self.bits = bits or Bits()
        self.scope: Scope = {}
        self.rounds = 1  # How often the enclosing `for`s will lower this form.
        self.written: dict[int, DiceRecipe] = {}  # The recipe of all written dice, by the first bit of their roll.
        self.bodies: dict[tuple[Any, ...], Meaning] = {}  # By a definition and its arguments.
        self.dice: dict[Term, Die | Endless] = {}

    def meaning(self, form: Form) -> Meaning:
        raise NotImplementedError

    def term(self, form: Form) -> Term:
        return self.meaning(form).term

    def within(self, scope: Scope, bits: Bits | None = None) -> Self:
        """The same context with other names, and perhaps with bits of its own."""
        inner = object.__new__(type(self))
        inner.__dict__.update(self.__dict__, scope=scope)
        if bits:
            inner.bits, inner.written, inner.rounds = bits, {}, 1
        return inner

    def place(self, form: Form) -> Place:
        return Place(self.program.source, form.at)

    def setting(self, form: Form) -> Setting:
        return Setting(self.term(form), self.place(form))

    def die_of(self, body: Term) -> Die | Endless:
        """The die whose faces are the outcomes of a term that shares no roll with another."""
        if isinstance(body, Fresh):
            body = body.body
        if body not in self.dice:
            self.dice[body] = as_die(self.law_of(body))
        return self.dice[body]
