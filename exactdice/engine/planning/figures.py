"""The values of figures. Each is the answer to a question of its own, and is worked out once for what it is handed."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Endless, Law
from exactdice.algebra.outcomes import NUMBER, as_written
from exactdice.algebra.quantiles import quantile
from exactdice.algebra.rationals import Number, int_if_whole
from exactdice.engine.lowering.context import Meaning
from exactdice.engine.planning.plans import GAME
from exactdice.engine.terms import pools
from exactdice.engine.terms.terms import Const, Fail
from exactdice.errors import DiceError, ImpossibleGivenError, UndefinedError, pointing_at
from exactdice.language.figures import Inquiry
from exactdice.language.places import Place
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.words import Kind

if TYPE_CHECKING:
    from exactdice.engine.games.entrances import Games

_FIGURE_SECONDS = 1.5e-4
_MOST_NESTED = 6  # On Python's stack. Any deeper figure is put first, and those that wait for it are begun again.
_MOST_NAMED_IN_CIRCLE = 6


class Answering(Protocol):
    @property
    def method(self) -> str: ...
    def value(self) -> Fraction: ...
    def law(self) -> Law: ...
    def as_games(self) -> "Games": ...


class Task(NamedTuple):
    """A figure with the values of its operands."""

    inquiry: Inquiry
    operands: Sequence[Meaning]

    @property
    def key(self) -> Hashable:
        return self.inquiry, *[(term, die and die.signature) for term, die in self.operands]

    @property
    def place(self) -> Place:
        return Place(self.inquiry.question.source, self.inquiry.at)

    @property
    def level(self) -> Number:
        """That of a quantile."""
        term = self.operands[-1].term
        if isinstance(term, Fail):
            raise UndefinedError(term.message)
        assert isinstance(term, Const)
        level: Number = term.value
        if not 0 <= level <= 1:
            raise self.place.bad_level(level)
        return level

    def asked(self) -> tuple[Question, dict[str, Any]]:
        """Its question, and the values of that question's parameters."""
        inquiry, values, others = self.inquiry, {}, {}
        for name, meaning in zip(inquiry.held, self.operands):
            term = meaning.term
            if isinstance(term, Const) and term.sort == NUMBER:
                values[inquiry.parameter_for(name)] = term.value
            else:
                others[name] = nodes.Held(
                    meaning, Kind.POOL if isinstance(term, pools.Pool) else Kind.VALUE, inquiry.at
                )
        for name, (term, _) in zip(inquiry.question.parameters, self.operands[len(inquiry.held) :]):
            assert isinstance(term, Const)
            values[name] = term.value
        return inquiry.holding(others), values

    def __str__(self) -> str:
        held = zip(self.inquiry.operand_names, self.operands[: len(self.inquiry.held)])
        values = ", ".join([f"{name} = {_shown(meaning)}" for name, meaning in held])
        text = " ".join(self.inquiry.question.text.split())
        return f"{text} with {values}" if values else text


def _shown(meaning: Meaning) -> str:
    term = meaning.term
    if isinstance(term, pools.Pool):
        return f"{{{', '.join(map(as_written, pools.shown(term)))}}}"
    return as_written(term.value) if isinstance(term, Const) else "no value"


class _TooDeep(Exception):
    """The latest figure on the path must be worked out from the top of the stack."""


class Figures:
    """For one question and all the figures inside it. `answer_to` takes a figure's question and values.

    What is `known` outlasts it, so that the points of a table share what they have in common. Work that is broken
    off may leave a game half made, which `forget` drops.
    """

    def __init__(
        self,
        known: dict[Any, Any],
        answer_to: Callable[[Inquiry, Question, Mapping[str, Any]], Answering],
        forget: Callable[[], None],
    ) -> None:
        self.known, self.answer_to, self.forget = known, answer_to, forget
        self.path: dict[Hashable, Task] = {}  # Each waits for the next.
        self.nested = 0
        self.record: list[tuple[Task, Answering, Any]] | None = None  # For `explain`, in the order worked out.

    def value(self, inquiry: Inquiry, operands: Sequence[Meaning]) -> Any:
        """A number; or for a long run, a law."""
        task = Task(inquiry, operands)
        key = task.key
        if key not in self.known:
            if key in self.path:
                raise self._circle(key)
            self.path[key] = task
            limits.check(len(self.path), limits.FIGURES_DEEP, "figures that each wait for the next")
            if self.nested >= _MOST_NESTED:
                raise _TooDeep
            if self.nested:
                self._work_out_last()
            else:
                self._work_out_path()
        value = self.known[key]
        if isinstance(value, Fail):
            raise UndefinedError(value.message)
        return value

    def is_within_itself(self) -> bool:
        """Whether the latest figure is needed by the same one, with other values."""
        latest, *waiting = islice(reversed(self.path.values()), self.nested)
        return any(task.inquiry == latest.inquiry for task in waiting)

    def _work_out_path(self) -> None:
        try:
            while self.path:
                try:
                    self._work_out_last()
                except _TooDeep:
                    continue
        finally:
            self.path.clear()

    def _work_out_last(self) -> None:
        key, task = next(reversed(self.path.items()))
        limits.spend(_FIGURE_SECONDS)
        self.nested += 1
        try:
            self.known[key] = self._result(task)
        except (UndefinedError, ImpossibleGivenError) as error:
            self.known[key] = Fail(str(error))  # Like any error, it counts only where it is reached.
        except _TooDeep:
            self.forget()
            raise
        except Exception:
            self.forget()
            del self.path[key]
            raise
        finally:
            self.nested -= 1
        del self.path[key]

    def _result(self, task: Task) -> Any:
        word, answer = task.inquiry.word, self.answer_to(task.inquiry, *task.asked())
        if word == "longrun":
            from exactdice.engine.games import long_runs  # Few questions need it at start-up.

            start = task.operands[0].term
            assert isinstance(start, Const)
            transitions = long_runs.transitions_from(answer.as_games(), start.value, task.place)
            result: Any = long_runs.shares_of_time(transitions, start.value)
        elif word == "quantile":
            level = task.level
            result = quantile_in(answer.law(), level, task.place)
        else:
            result = int_if_whole(answer.value())
        task.inquiry.question.memo.setdefault("methods", set()).add(GAME if word == "longrun" else answer.method)
        if self.record is not None:
            self.record.append((task, answer, result))
        return result

    def _circle(self, key: Hashable) -> DiceError:
        first, *others = list(self.path.values())[list(self.path).index(key) :]
        steps = [f"`{task}`" for task in [*others[:_MOST_NAMED_IN_CIRCLE], first]]
        if others[_MOST_NAMED_IN_CIRCLE:]:
            steps.insert(-1, f"{len(others) - _MOST_NAMED_IN_CIRCLE:,} more")
        problem = f"this figure depends on itself: `{first}` needs {', which needs '.join(steps)}"
        return pointing_at(
            *first.place, problem, "a game that calls itself needs no figure; ask for its mean from outside"
        )


def quantile_in(law: Law, level: Number, place: Place) -> Number:
    if isinstance(law, Counts):
        for outcome in law.ways:
            if not isinstance(outcome, int | Fraction):
                raise place.not_a_number(repr(outcome), "a quantile")
    elif level in (0, 1):
        assert isinstance(law, Endless)
        end = law.high if level else law.low
        if isinstance(end, float):
            raise place.undefined(f"these outcomes have no end, so there is no {100 * level}% quantile")
        return end
    least: Number = quantile(law, level)
    return int_if_whole(least)
