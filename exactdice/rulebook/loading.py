"""A rule file as an object that answers questions."""

import os
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any

from exactdice import limits
from exactdice.api import explaining, questions, sweeps
from exactdice.api.distributions import Distribution
from exactdice.design import plots, solving, strategies, tables
from exactdice.design.searching import search
from exactdice.errors import DiceError
from exactdice.language.rule_files import RuleFile
from exactdice.rulebook.reading import checked_rules
from exactdice.verification import functions


class Rules:
    """The functions of the package, with the definitions and values of a rule file. Keywords override the values."""

    def __init__(self, rules: RuleFile) -> None:
        self._rules = rules

    def _ruled(self, asked: Any) -> Any:
        if isinstance(asked, str):
            return self._rules.question(asked)
        if isinstance(asked, dict):
            return {label: self._ruled(item) for label, item in asked.items()}
        is_listing = isinstance(asked, Iterable) and not isinstance(asked, Mapping)
        return list(map(self._ruled, asked)) if is_listing else asked

    def probability(self, question: str, /, **options: Any) -> Fraction:
        return questions.probability(self._ruled(question), **options)

    def mean(self, question: str, /, **options: Any) -> Fraction:
        return questions.mean(self._ruled(question), **options)

    def variance(self, question: str, /, **options: Any) -> Fraction:
        return questions.variance(self._ruled(question), **options)

    def bounds(self, question: str, /, **options: Any) -> tuple[Fraction, Fraction]:
        return questions.bounds(self._ruled(question), **options)

    def distribution(self, question: str, /, **options: Any) -> Distribution:
        return questions.distribution(self._ruled(question), **options)

    def rolls(self, pool: str, /, **options: Any) -> Distribution:
        return questions.rolls(self._ruled(pool), **options)

    def table(self, asked: Any, /, **options: Any) -> Any:
        return tables.table(self._ruled(asked), **options)

    def plot(self, subject: Any, /, ax: Any = None, **options: Any) -> Any:
        return plots.plot(self._ruled(subject), ax, **options)

    def solve(self, question: str, parameter: str, /, **options: Any) -> Any:
        return solving.solve(self._ruled(question), parameter, **options)

    def find(self, condition: str | None = None, /, **options: Any) -> list[dict[str, Any]]:
        aims: dict[str, Any] = {word: self._ruled(options[word]) for word in ("least", "most") if word in options}
        return search.find(self._ruled(condition), **{**options, **aims})

    def formula(self, question: str, /, **options: Any) -> Any:
        from exactdice.api.formulas import formula  # It loads SymPy.

        return formula(self._ruled(question), **options)

    def explain(self, question: str, /, **options: Any) -> Any:
        return explaining.explain(self._ruled(question), **options)

    def strategy(self, question: str, /, **options: Any) -> Any:
        return strategies.strategy(self._ruled(question), **options)

    def relabel(self, dice: str, /, **options: Any) -> Any:
        from exactdice.design.relabelling import relabel

        return relabel(self._ruled(dice), **options)

    def sweep(self, step: Callable[..., Any], start: Any, /, *pools: str, **options: Any) -> Distribution:
        return sweeps.sweep(step, start, *self._ruled(pools), **options)

    def verify(self, function: Any, question: str, /, **options: Any) -> Any:
        return functions.verify(function, self._ruled(question), **options)

    def assert_matches(self, function: Any, question: str, /, **options: Any) -> Any:
        return functions.assert_matches(function, self._ruled(question), **options)

    def __repr__(self) -> str:
        return f"<Rules of {self._rules.path}: {', '.join([*self._rules.declared, *self._rules.definitions])}>"


def load(path: str | os.PathLike[str], /, *, limit: float | None = None) -> Rules:
    """Read a rule file. The result has `probability`, `distribution`, `mean`, `table` and the other functions."""
    if not isinstance(path, str | os.PathLike):
        raise DiceError(f"`load` takes the path of a rule file, not {type(path).__name__}")
    with limits.Meter(limit):
        return Rules(checked_rules(os.fspath(path)))
