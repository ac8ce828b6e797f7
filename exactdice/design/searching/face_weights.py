"""A figure for many candidate dice at once.

The dice are taken out of the figure, which leaves a table: `chance(3 die + d4 >= 7)` has a chance for each total of
`3 die`, whatever the die is. The ways to roll each total are a column with a row for each candidate, and the figure is
the table weighted by those columns.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import comb, lcm, prod
from typing import Any, NamedTuple

import numpy as np

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.outcomes import NUMBER, sorts_among
from exactdice.algebra.rationals import fraction
from exactdice.engine.games.evaluation import rewriting
from exactdice.engine.games.evaluation.columns import tidy
from exactdice.engine.games.evaluation.lists import rows_of
from exactdice.engine.games.evaluation.rolls import fails
from exactdice.engine.games.evaluation.rules import ExactRules
from exactdice.engine.games.large.storage import Array
from exactdice.engine.terms.known_pools import KnownPool, pool_of
from exactdice.language.core import building, forms
from exactdice.language.core.forms import Constant, Form, Let, Program, Read, Variable

_PRODUCT_SECONDS = 2e-9
_LONG_PRODUCT_SECONDS = 6e-8  # Of numbers that need more than 62 bits.
_COLUMN_SECONDS = 2e-6
_ENTRY_SECONDS = 2e-5  # Of the table.
_MOST_CELLS_AT_ONCE = 2_000_000
_MOST_DICE = 1000
_ONCE = (forms.Operation, forms.If, Let, forms.Call, forms.Draw)


class Dice(NamedTuple):
    """The candidates for one die."""

    faces: Sequence[Any]  # As the engine holds them.
    counts: Array  # How often each face stands on each candidate, with a row for each face.
    sides: int


class _Source(NamedTuple):
    """Some dice of one candidate, which are rolled once. With `scores`, only the sum of those matters."""

    name: str
    number: int
    scores: Sequence[int] | None


class NotByColumns(Exception):
    """The figure does more with a candidate than to roll it a known number of times."""


class _Extraction:
    def __init__(self, rules: ExactRules, dice: Mapping[str, Dice]) -> None:
        self.rules, self.dice = rules, dice
        self.sources: dict[Variable, _Source] = {}

    def _value(self, form: Form, known: Sequence[tuple[Variable, Form]]) -> Any:
        closed = building.named(building.needed(known, [form]), form)
        if closed.rolls or closed.reads:
            raise NotByColumns
        (value,) = self.rules.values.of(closed)({}, 1)
        return tidy(value)

    def _rolled(self, form: Form, known: Sequence[tuple[Variable, Form]]) -> tuple[str, int] | None:
        """The candidate and the number of its dice, if the form is just those."""
        match form:
            case forms.Call(definition) if definition.name in self.dice:
                return definition.name, 1
            case forms.Dice(count, forms.Defined(definition)) if definition.name in self.dice:
                number = self._value(count, known)
                if type(number) is not int or not 0 <= number <= _MOST_DICE:
                    raise NotByColumns
                return definition.name, number
        return None

    def _scores(self, form: Form, name: str, known: Sequence[tuple[Variable, Form]]) -> list[Any] | None:
        """What each face adds to a total or a count."""
        faces = self.dice[name].faces
        if isinstance(form, forms.Count) and not any(bound.rolls for bound in form.operands[1:]):
            alone = [forms.PoolFunction((Constant(face, form.at),), "pool", form.at) for face in faces]
            faces = [self._value(building.replaced(form, {form.operands[0]: die}), known) for die in alone]
        elif isinstance(form, forms.Count):
            return None
        return list(faces) if {int, Fraction}.issuperset(map(type, faces)) else None

    def _read(self, source: _Source, at: int) -> Form:
        variable = Variable("dice", source.scores is None)
        self.sources[variable] = source
        return Read(variable, at)

    def rewritten(self, form: Form, known: Sequence[tuple[Variable, Form]]) -> Form:
        if form.parameters.isdisjoint(self.dice):
            return form
        if rolled := self._rolled(form, known):
            scores = None if form.is_pool else self._scores(form, rolled[0], known)
            read = self._read(_Source(*rolled, scores), form.at)
            return read if form.is_pool else building.total(read)
        is_added = isinstance(form, forms.Total | forms.Count) and (rolled := self._rolled(form.parts[0], known))
        if is_added and rolled and (scores := self._scores(form, rolled[0], known)):
            return self._read(_Source(*rolled, scores), form.at)
        if isinstance(form, Let):
            if simpler := rewriting.without_name(form):
                return self.rewritten(simpler, known)
            value = self.rewritten(form.value, known)
            return Let(form.variable, value, self.rewritten(form.body, [*known, (form.variable, value)]), form.at)
        if isinstance(form, forms.Call) and not form.definition.traits.parameters.isdisjoint(self.dice):
            if form.definition.is_game:
                raise NotByColumns
            return self.rewritten(rewriting.written_out(form), known)
        is_loop_over_them = isinstance(form, forms.For) and form.body.parameters.isdisjoint(self.dice)
        is_count = isinstance(form, forms.Dice) and form.die.parameters.isdisjoint(self.dice)
        if isinstance(form, forms.Figure) or not (isinstance(form, _ONCE) or is_loop_over_them or is_count):
            raise NotByColumns
        return form.with_parts(lambda part: self.rewritten(part, known))


def _whole_type(most: int) -> type:
    return np.int64 if most < 2**62 else object


def _adding(source: _Source, dice: Dice) -> tuple[Any, Callable[[Any, int], Any]]:
    """The outcome of no dice, and what one more on some face makes of an outcome."""
    scores = source.scores
    if scores is None:
        return KnownPool(), lambda pool, face: pool_of([*pool, dice.faces[face]])
    return 0, lambda total, face: total + scores[face]


def _most_outcomes(source: _Source, dice: Dice) -> int:
    kinds = len(dice.faces) if source.scores is None else len(set(source.scores))
    rolls = comb(kinds + source.number - 1, source.number)
    if source.scores is None or {*map(type, source.scores)} != {int}:
        return rolls
    return min(rolls, source.number * (max(source.scores) - min(source.scores)) + 1)


def _ways(source: _Source, dice: Dice, counts: Array) -> dict[Any, Array]:
    """The ways of each outcome, for some candidates: the dice are added one by one."""
    nothing, added = _adding(source, dice)
    kind = _whole_type(dice.sides**source.number)
    ways: dict[Any, Array] = {nothing: np.ones(counts.shape[1], kind)}
    for _ in range(source.number):
        each = _PRODUCT_SECONDS if kind is np.int64 else _LONG_PRODUCT_SECONDS
        limits.spend(len(ways) * len(counts) * (_COLUMN_SECONDS + counts.shape[1] * each))
        longer: dict[Any, Array] = {}
        for outcome, column in ways.items():
            for face, copies in enumerate(counts):
                result = added(outcome, face)
                longer[result] = longer[result] + column * copies if result in longer else column * copies
        ways = longer
    return ways


class Weighing:
    """The mean of a form, and the chance that it fails, for any choice among the candidates."""

    def __init__(self, rules: ExactRules, program: Program, form: Form, dice: Mapping[str, Dice]) -> None:
        extraction = _Extraction(rules, dice)
        self.rest = extraction.rewritten(building.named(program.names, form), ())
        self.rules, self.dice, self.sources = rules, dice, extraction.sources
        self.tables: list[tuple[Array, int]] = []

    def seconds(self, rows: int) -> float:
        sizes = [_most_outcomes(source, self.dice[source.name]) for source in self.sources.values()]
        steps = sum(
            [
                size * source.number * len(self.dice[source.name].faces)
                for size, source in zip(sizes, self.sources.values())
            ]
        )
        entries = min(prod(sizes), 10**30)
        if entries > _MOST_CELLS_AT_ONCE:
            return float("inf")
        return (
            (0 if self.tables else entries * _ENTRY_SECONDS)
            + steps * _COLUMN_SECONDS
            + rows * (entries + steps) * _PRODUCT_SECONDS
        )

    def _fill_tables(self) -> None:
        """Of the mean, of the mean square, and of failures. Each is in whole numbers, over its denominator."""
        outcomes = [
            _ways(source, self.dice[source.name], self.dice[source.name].counts[:, :0])
            for source in self.sources.values()
        ]
        keys = list(product(*outcomes))
        limits.spend(len(keys) * _ENTRY_SECONDS)
        laws = self.rules.moves[0].laws_of(self.rest)(rows_of(list(self.sources), keys), len(keys))
        entries = {id(law): _entries_for(law) for law in laws}
        for column in zip(*[entries[id(law)] for law in laws]):
            below = lcm(*{entry.denominator for entry in column})
            above = [entry.numerator * (below // entry.denominator) for entry in column]
            self.tables.append((np.array(above, _whole_type(max(1, *map(abs, above)) * self.total)), below))

    @property
    def total(self) -> int:
        return prod([self.dice[source.name].sides ** source.number for source in self.sources.values()])

    def sums(self, chosen: Mapping[str, Array], size: int, powers: int) -> tuple[list[tuple[Array, int]], Array]:
        """The means of the first powers, each over its denominator; and the rows in which the form can fail."""
        if not self.tables:
            self._fill_tables()
        wanted = [*self.tables[:powers], *[table for table in self.tables[2:] if table[0].any()]]
        at_once = max(_MOST_CELLS_AT_ONCE // len(self.tables[0][0]), 1)
        parts: list[list[Array]] = [[] for _ in wanted]
        for start in range(0, size, at_once):
            rows = min(at_once, size - start)
            ways = [
                self._ways_in(source, chosen[source.name][start : start + rows]) for source in self.sources.values()
            ]
            for part, (table, _) in zip(parts, wanted):
                part.append(_weighted(table, ways, rows))
        sums = [(np.concatenate(part), below * self.total) for part, (_, below) in zip(parts, wanted)]
        return sums[:powers], sums[powers][0] != 0 if sums[powers:] else np.zeros(size, bool)

    def _ways_in(self, source: _Source, candidates: Array) -> Array:
        """With a row for each outcome."""
        dice = self.dice[source.name]
        distinct, places = np.unique(candidates, return_inverse=True)
        return np.stack(list(_ways(source, dice, dice.counts[:, distinct]).values()))[:, places]


def _entries_for(law: Any) -> tuple[Fraction, Fraction, Fraction]:
    if fails(law):
        return Fraction(0), Fraction(0), Fraction(1)
    if isinstance(law, Counts):
        assert sorts_among(law.ways) == NUMBER
        law = law.mapped(tidy)
    mean, variance = map(fraction, law.moments())
    return mean, variance + mean**2, Fraction(0)


def _weighted(table: Array, ways: Sequence[Array], rows: int) -> Array:
    """The sum of each entry times the ways of its outcomes, in each row."""
    limits.spend(len(table) * rows * (_LONG_PRODUCT_SECONDS if table.dtype == object else _PRODUCT_SECONDS))
    if not ways:
        return np.repeat(table, rows)
    first, *others = ways
    sums: Array = table.reshape(len(first), -1).T @ first.astype(table.dtype)
    for column in others:
        sums = (sums.reshape(len(column), -1, rows) * column[:, None, :]).sum(axis=0)
    return sums.reshape(rows)
