"""Outcomes that are labels or tuples, as cells and as data.

A pattern and a roll are tuples too, but they are *lists*: each is written whole, in square brackets.
"""

from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import Any

from exactdice.algebra.quantiles import has_label
from exactdice.algebra.rationals import written
from exactdice.algebra.symbols import Symbols
from exactdice.language.question import Question
from exactdice.language.syntax import nodes, quoting
from exactdice.language.words import Kind
from exactdice.output.document import Figure, LabelCell
from exactdice.output.numbers import label_text, outcome_text

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_LONGEST_NAME = 40


def gives_lists(question: Question) -> bool:
    return question.ask == "rolls" or question.body.kind is Kind.PATTERN


def _member_text(member: Any) -> str:
    if type(member) is tuple:
        return f"({', '.join(map(_member_text, member))})"
    return label_text(member, inside=True) if isinstance(member, str) else outcome_text(member)


def outcome_cell(outcome: Any, lists: bool = False) -> str:
    """An outcome for people to read.

    >>> outcome_cell((1, "hit", "3")), outcome_cell((3, 2), lists=True)
    ("(1, hit, '3')", '[3,2]')
    """
    if isinstance(outcome, int | Fraction):
        return Figure(outcome_text(outcome))
    if isinstance(outcome, str):
        return LabelCell(label_text(outcome))
    if type(outcome) is not tuple:
        return outcome_text(outcome)
    return f"[{','.join(map(_member_text, outcome))}]" if lists else _member_text(outcome)


def structured(outcome: Any) -> object:
    """An outcome for programs to read. A number is a string, as it is everywhere in JSON.

    >>> structured((3, "3"))
    ['3', {'label': '3'}]
    """
    if isinstance(outcome, Symbols):
        return {"symbols": {label: written(count) for label, count in outcome.counts}}
    if isinstance(outcome, tuple):
        return list(map(structured, outcome))
    return outcome_text(outcome) if isinstance(outcome, int | Fraction | float) else {"label": str(outcome)}


def need_structure(outcomes: Iterable[Any], lists: bool) -> bool:
    """Whether any is more than a number or a list of numbers."""
    if lists:
        return any(has_label(outcome) or tuple in map(type, outcome) for outcome in outcomes if type(outcome) is tuple)
    return any(isinstance(outcome, str | tuple) for outcome in outcomes)


def structure_of(outcome: Any, lists: bool) -> dict[str, object]:
    """The key that a JSON record gains if its outcome is a label or a tuple."""
    return {"structured": structured(outcome)} if need_structure([outcome], lists) else {}


def common_length(outcomes: Collection[Any]) -> int:
    """The number of members, if all are tuples with the same number of two or more; else 0."""
    lengths = {len(outcome) if type(outcome) is tuple else 0 for outcome in outcomes}
    length = lengths.pop()
    if lengths or length < 2:
        return 0
    return length


def written_tuple(question: Question) -> nodes.TupleOf | None:
    """The tuple in the text that is the question's result, if there is just one."""
    node: nodes.Node = question.body
    called: set[str] = set()
    while not isinstance(node, nodes.TupleOf):
        if isinstance(node, nodes.Let):
            node = node.body
        elif isinstance(node, nodes.Name):
            node = question.names[node.name]
        elif isinstance(node, nodes.Call) and node.name not in called:
            called.add(node.name)
            node = question.definitions[node.name].body
        else:
            return None
    return node


def members_in(text: str, masked: str) -> list[str]:
    """What stands between the commas of the bracket that opens the text; nothing if it is not closed.

    `masked` is the text with its labels blotted out.

    >>> members_in("(max(a, b), 'x, y') + 1", "(max(a, b), ______) + 1")
    ['max(a, b)', "'x, y'"]
    """
    members: list[str] = []
    start, depth = 1, 0
    for at, sign in enumerate(masked):
        if sign in "([{":
            depth += 1
        elif sign in ")]}":
            depth -= 1
        if depth == 0:
            return [*members, text[start:at].strip()]
        if depth == 1 and sign == ",":
            members.append(text[start:at].strip())
            start = at + 1
        elif depth == 1 and sign == ";":
            members, start = [], at + 1  # What came before gave names to rolls, and was no member.
    return []


def member_names(question: Question | None, length: int) -> list[str]:
    """A heading for each member of a tuple: its own text where that is short, or else its place."""
    names: list[str] = []
    if question and (node := written_tuple(question)):
        text = quoting.without_comments(question.source)[node.at :]
        masked, _ = quoting.masked(text)
        names = [" ".join(member.split()) for member in members_in(text, masked)]
    if len(set(names)) == len(names) == length and max(map(len, names)) <= _LONGEST_NAME:
        return names
    if length <= len(_ORDINALS):
        return list(_ORDINALS[:length])
    return [f"member {place}" for place in range(1, length + 1)]
