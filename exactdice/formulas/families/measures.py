"""The statistics that a question takes of one roll, in a form that holds for any number of dice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple, assert_never

from exactdice.engine.terms.statistics import Additive, Pattern, Statistic, Total
from exactdice.engine.terms.terms import Term
from exactdice.formulas.simplifying.functions import Expr


class FaceSpan(NamedTuple):
    """Consecutive whole faces; None is no bound."""

    low: Expr | None
    high: Expr | None


FaceCondition = tuple[FaceSpan, ...]


def edges_of(conditions: Sequence[FaceCondition]) -> list[Expr]:
    """The faces at which a span begins, and those just past the end of one."""
    edges = []
    for condition in conditions:
        for low, high in condition:
            if low is not None:
                edges.append(low)
            if high is not None:
                edges.append(high + 1)
    return list(dict.fromkeys(edges))


class PoolEnd(Enum):
    HIGHEST = "highest"
    LOWEST = "lowest"

    @property
    def opposite(self) -> "PoolEnd":
        return PoolEnd.LOWEST if self is PoolEnd.HIGHEST else PoolEnd.HIGHEST


@dataclass(frozen=True)
class KeepDice:
    end: PoolEnd
    count: Any  # A whole number, or an expression in the parameters.


@dataclass(frozen=True)
class DropDice:
    end: PoolEnd
    count: Any


def selection_for(mode: str, count: Any) -> KeepDice | DropDice:
    """The selection that `kh`, `kl`, `dh` or `dl` makes."""
    end = PoolEnd.HIGHEST if mode in ("kh", "dh") else PoolEnd.LOWEST
    return DropDice(end, count) if mode in ("dh", "dl") else KeepDice(end, count)


class RollStatistic(NamedTuple):
    """One statistic of a roll."""

    statistic: type[Statistic]
    setting: Any = None  # A size, a Condition, or for a pattern the function that judges it.
    selections: tuple[KeepDice | DropDice, ...] = ()  # In the order in which they act.
    needs: int = 0  # The fewest dice for which it has a value.
    met_by: Callable[[Term], Term] | None = None  # For a count, its condition on a value that need not be whole.

    @property
    def additive(self) -> bool:
        return issubclass(self.statistic, Additive)

    @property
    def is_free(self) -> bool:
        """Whether a parameter says how many dice it keeps or drops."""
        return any(not isinstance(selection.count, int) for selection in self.selections)

    @property
    def extreme(self) -> PoolEnd | None:
        """Its end, if it is the highest or the lowest die."""
        match self.selections:
            case [KeepDice(end, 1)] if self.statistic is Total:
                return end
        return None

    def of(self, roll: Sequence[Any], scores: Sequence[Any]) -> Any:
        """Its value on a roll from low to high, in which each die's score is given. Equal faces are equal objects.

        >>> RollStatistic(Total, selections=(selection_for("dl", 1),)).of([2, 3, 6], [2, 3, 6])
        9
        """
        kept = range(len(roll))
        for selection in self.selections:
            kept = _selected(kept, selection)
        if len(roll) < self.needs or (self.needs and not kept):
            return None
        if self.additive:
            return sum(scores[place] for place in kept)
        value = self.statistic(self.setting).of([roll[place] for place in kept])
        return self.setting(value) if self.statistic is Pattern else value


def _selected(places: range, selection: KeepDice | DropDice) -> range:
    count = min(selection.count, len(places))
    if selection.end is PoolEnd.LOWEST:
        at_end, rest = places[:count], places[count:]
    else:
        at_end, rest = places[len(places) - count :], places[: len(places) - count]
    match selection:
        case KeepDice():
            return at_end
        case DropDice():
            return rest
        case _:
            assert_never(selection)
