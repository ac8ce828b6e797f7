"""A part of a game that the planner works out, once for each distinct set of values that it depends on."""

from collections.abc import Callable, Sequence
from typing import Any

from exactdice import costs, limits
from exactdice.algebra.counts import Counts, certain
from exactdice.algebra.laws import Law
from exactdice.engine.games.compiling.runtime import Lying, Traced
from exactdice.engine.games.graph import Known, Memo, Roll
from exactdice.engine.games.joining import in_lowest_terms
from exactdice.engine.terms import pools
from exactdice.engine.terms.lowering import Lowering
from exactdice.engine.terms.recipes import WrittenDie
from exactdice.engine.terms.scopes import Bits, Meaning
from exactdice.engine.terms.statistics import SortedRoll
from exactdice.engine.terms.stats import stat
from exactdice.engine.terms.terms import Const, Fail, Term
from exactdice.errors import DiceError, LimitError, NoExactMethodError, UndefinedError
from exactdice.language.places import Place

Values = tuple[Any, ...]


def meaning_of(value: Any) -> Meaning:
    if isinstance(value, Lying):
        return Meaning(pools.rolled_as(value), value.die)
    return Meaning(value if isinstance(value, Fail) else Const(value))


def as_lying(faces: Sequence[Any], die: WrittenDie | None) -> Lying:
    if die is None:
        return Lying(faces)
    found = Traced(faces)
    found.die = die
    return found


class Leaf:
    """`lower` gives its meaning, in a scope that has the names. With `traces`, a pool keeps its die."""

    def __init__(
        self, top: Lowering, names: Sequence[str], lower: Callable[[Lowering], Meaning], place: Place, traces: bool
    ) -> None:
        self.top, self.names, self.lower, self.place, self.traces = top, names, lower, place, traces
        self.found: Memo[Values, Law | DiceError] = Memo(self._attempted)
        # The compiled code looks these up.
        self.values: Memo[Values, Any] = Memo(self._value)
        self.harmless: Memo[Values, Any] = Memo(self._value_or_failure)
        self.rolls: Memo[Values, Roll] = Memo(self._roll)
        self.nodes: Memo[Values, Known] = Memo(lambda values: Known(self._law(values)))

    def _attempted(self, values: Values) -> Law | DiceError:
        limits.spend(costs.GAME_LEAF)
        lowering = self.top.within(dict(zip(self.names, map(meaning_of, values))), Bits())
        try:
            term, die = self.lower(lowering)
            if not isinstance(term, pools.Pool):
                return self._solved(term)
            rolls = self._solved(stat(SortedRoll(), term))
        except LimitError:
            raise
        except NoExactMethodError:
            return self.place.endless_in_game()
        except DiceError as error:
            return error
        assert isinstance(rolls, Counts)
        return rolls.mapped(lambda faces: as_lying(faces, die if self.traces else None))

    def _solved(self, term: Term) -> Law:
        return certain(term.value) if type(term) is Const else in_lowest_terms(self.top.law_of(term))

    def _law(self, values: Values) -> Law:
        found = self.found[values]
        if isinstance(found, DiceError):
            raise found.with_traceback(None)
        return found

    def _roll(self, values: Values) -> Roll:
        law = self._law(values)
        if not isinstance(law, Counts):
            raise self.place.endless_in_game()
        return list(law.ways), list(map(int, law.ways.values())), int(law.total)

    def _value(self, values: Values) -> Any:
        (value,), _, _ = self._roll(values)
        return value

    def _value_or_failure(self, values: Values) -> Any:
        try:
            return self._value(values)
        except UndefinedError as error:
            return Fail(str(error))
