"""The states that `--at` asks for: reading their names and values, and finding them in the tables."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from exactdice.algebra.counts import Counts
from exactdice.algebra.outcomes import NUMBER, Tuple, imported, sorts_among
from exactdice.algebra.rationals import exact
from exactdice.algebra.symbols import Symbols
from exactdice.engine.games.choice_tables import ChoiceTable
from exactdice.engine.games.evaluation.rules import shown
from exactdice.engine.games.large.storage import Array
from exactdice.engine.planning.answer import answer_to
from exactdice.engine.terms.known_pools import KnownPool
from exactdice.errors import DiceError, LimitError, did_you_mean
from exactdice.language.syntax import quoting

_MOST_LISTED = 12  # Values in a message.
_EXAMPLE = '--at "mine=41, t=22"'

Wanted = dict[str, Any]  # By name, each value as the engine holds it.


def _pairs(text: str) -> list[tuple[str, str]]:
    """
    >>> _pairs("count(r, 6) = 2, cup={1, 2}, w='a, b'")
    [('count(r, 6)', '2'), ('cup', '{1, 2}'), ('w', "'a, b'")]
    """
    masked, _ = quoting.masked(text)
    pairs, depth, start, equals = [], 0, 0, -1
    for at, sign in enumerate(masked + ","):
        depth += (sign in "([{") - (sign in ")]}")
        if sign == "=" and not depth:
            equals = at
        elif sign == "," and (not depth or at == len(masked)):
            name, value = text[start:equals].strip(), text[equals + 1 : at].strip()
            if equals < start or not name or not value:
                raise DiceError(f"a state is names with their values, as in {_EXAMPLE}, not `{text[start:at].strip()}`")
            pairs.append((name, value))
            start = at + 1
    return pairs


def _evaluated(name: str, text: str, labels: Sequence[str]) -> Any:
    """A value in the notation, as Python has it. A label of one word needs no quotation marks."""
    masked, _ = quoting.masked(text)
    for word in reversed(list(re.finditer(r"[^\W\d]\w*", masked))):
        if word[0] in labels:
            text = f"{text[: word.start()]}'{word[0]}'{text[word.end() :]}"
    is_pool = text.startswith(("{", "pool("))
    advice = "give a number, a label in quotation marks, a tuple such as (1, 2) or a pool such as {1, 1, 5}"
    try:
        law = answer_to(text, "rolls" if is_pool else "", {}, None, None).law()
    except LimitError:
        raise
    except DiceError:
        raise DiceError(f"`{text}` is no value for `{name}`; {advice}") from None
    if not isinstance(law, Counts) or len(law.ways) > 1:
        raise DiceError(f"`{name}` needs one value, and `{text}` is a roll; {advice}")
    (value,) = law.ways
    return list(value) if is_pool else value


def _held(name: str, value: Any, labels: Sequence[str]) -> Any:
    """A list or a set is a pool."""
    if isinstance(value, list | set | frozenset):
        return KnownPool(sorted([_held(name, face, labels) for face in value]))
    if isinstance(value, tuple):
        return Tuple.of([_held(name, member, labels) for member in value])
    if not isinstance(value, str):
        return exact(int(value) if isinstance(value, bool) else value, f"`{name}`")
    for label in dict(value.counts) if isinstance(value, Symbols) else [value]:
        if label not in labels:
            known = f"its labels are {', '.join(map(repr, labels))}" if labels else "it has none"
            raise DiceError(f"the question has no label {label!r}; {did_you_mean(label, labels) or known}")
    return imported(value, labels)


def wanted_in(given: str | Mapping[str, Any], labels: Sequence[str]) -> Wanted:
    if isinstance(given, str):
        pairs = [(name, _evaluated(name, text, labels)) for name, text in _pairs(given)]
    elif isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        raise DiceError(f"a state is text such as 'mine=41, t=22', or a mapping, not {type(given).__name__}")
    wanted: Wanted = {}
    for name, value in pairs:
        if name in wanted:
            raise DiceError(f"`{name}` is given twice")
        wanted[name] = _held(name, value, labels)
    return wanted


def like(example: Any, value: Any) -> Any:
    """A value as states hold its name. Users get a pool and a pattern as a tuple, and some pools are only a total."""
    if type(value) is Tuple and isinstance(example, KnownPool):
        return KnownPool(sorted(value.members))
    if type(value) is Tuple and type(example) is tuple:
        return value.members
    if isinstance(value, KnownPool) and not isinstance(example, tuple) and sorts_among(value) in (0, NUMBER):
        return sum(value)
    return value


def _plain(value: Any) -> Any:
    return tuple(value) if isinstance(value, KnownPool) else value  # Without the die that a reroll would roll.


def as_text(wanted: Wanted) -> str:
    return ", ".join([f"{name}={shown(value)}" for name, value in wanted.items()])


class _Miss(NamedTuple):
    """So many of the names were found, and then one had only other values."""

    matched: int
    message: str


def _some_of(values: Sequence[Any], near: Any) -> str:
    if len(values) <= _MOST_LISTED:
        return f"it can be {', '.join(map(shown, values))}"
    if sorts_among([near, *values]) != NUMBER or any(isinstance(value, KnownPool) for value in (near, *values)):
        return f"it has {len(values):,} values, such as {shown(values[len(values) // 2])}"
    nearest = " and ".join(map(shown, sorted(sorted(values, key=lambda value: abs(value - near))[:2])))
    return f"it runs from {shown(values[0])} to {shown(values[-1])}, and the nearest are {nearest}"


def _rows_in(table: ChoiceTable, wanted: Wanted) -> Array | _Miss:
    rows, before = np.arange(len(table.reached)), Wanted()
    for name, value in wanted.items():
        values, ranks = table.values_of(table.names.index(name), rows)
        rows = rows[np.array([_plain(other) == _plain(like(other, value)) for other in values])[ranks]]
        if not len(rows):
            where = f"where {as_text(before)}, " if before else ""
            problem = f"{where}no play comes to the choice in {table.home} with {name}={shown(value)}"
            return _Miss(len(before), f"{problem}; {_some_of(values, value)}")
        before[name] = value
    return rows


def _wrong_names(tables: Sequence[ChoiceTable], wanted: Wanted) -> DiceError:
    choices = dict.fromkeys([f"in {table.home} on {', '.join(table.names) or 'no name'}" for table in tables])
    known = f"the choices depend, {'; '.join(choices)}"
    if len(choices) == 1:
        known = f"the choice in {tables[0].home} depends on {', '.join(tables[0].names) or 'no name'}"
    names = [name for table in tables for name in table.names]
    for name in wanted:
        if name not in names:
            return DiceError(f"no choice has the name `{name}`; {did_you_mean(str(name), names) or known}")
    return DiceError(f"no one choice has all of these names; {known}")


def rows_wanted(tables: Sequence[ChoiceTable], wanted: Wanted) -> dict[ChoiceTable, Array]:
    """The states with these values, in each table that has some."""
    matches = {table: _rows_in(table, wanted) for table in tables if wanted.keys() <= set(table.names)}
    if not matches:
        raise _wrong_names(tables, wanted)
    misses = [miss for miss in matches.values() if isinstance(miss, _Miss)]
    if len(misses) == len(matches):
        raise DiceError(max(misses, key=lambda miss: miss.matched).message)
    return {table: rows for table, rows in matches.items() if not isinstance(rows, _Miss)}
