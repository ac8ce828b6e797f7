"""Rules and labels as the values of parameters: `weapon=2d6`, `stance='bold'`, and lists such as `weapon=axe,sword`."""

import re
from collections.abc import Container, Iterable, Mapping
from typing import Any

from exactdice.algebra.rationals import HEX_FLOAT, exact, written
from exactdice.algebra.symbols import Symbols
from exactdice.errors import DiceError
from exactdice.language.syntax import quoting

# What is meant as a number, even if it is a bad one.
_LIKE_A_NUMBER = r"\s*[-+−]?[\d.]*(?:(?<=[\d.])[eE][-+]?\d*)?\s*(?:%|(?<=[\d.\s])(?:/|in\b)\s*[-+\d.eE]*)?\s*"


class Rule(str):
    """The text of a rule or a label."""

    @property
    def heading(self) -> str:
        """A label goes without its quotation marks."""
        _, labels = quoting.masked(self)
        return labels[0].text if 0 in labels and labels[0].end == len(self) else str(self)


class Faces(tuple[Any, ...]):
    """A die that `find` has found. As the value of a parameter it is that die, and no list of values."""

    __slots__ = ()


def _face_text(face: Any) -> str:
    if isinstance(face, tuple):
        return f"({', '.join(map(_face_text, face))})"
    if isinstance(face, Symbols):
        return " + ".join([f"{count}*{quoting.quoted(label)}" for label, count in face.counts])
    return quoting.quoted(face) if isinstance(face, str) else written(exact(face, "a face"))


def die_with(faces: Iterable[Any]) -> Rule:
    """
    >>> die_with([0, 0, "hit"])
    "d{0, 0, 'hit'}"
    """
    return Rule(f"d{{{', '.join(map(_face_text, faces))}}}")


def _outside_brackets(text: str) -> str:
    """The text at the same length, with all that is in brackets or quotation marks blotted out."""
    signs, depth = [], 0
    for sign in quoting.masked(text)[0]:
        depth += (sign in "([{") - (sign in ")]}")
        signs.append("_" if depth > 0 else sign)
    return "".join(signs)


def parts_of(text: str) -> list[str]:
    """
    >>> parts_of("axe, max(d6, d8), 'hit, or miss'")
    ['axe', 'max(d6, d8)', "'hit, or miss'"]
    """
    commas = [comma.start() for comma in re.finditer(",", _outside_brackets(text))]
    return [text[start + 1 : stop].strip() for start, stop in zip([-1, *commas], [*commas, len(text)])]


def is_range(text: str) -> bool:
    return ".." in text and ".." in _outside_brackets(text) and not re.search(r"(?i)\bin\b.*\.\.", text)


def _is_rule(part: object) -> bool:
    if not isinstance(part, str) or part.isdecimal():
        return False
    return not re.fullmatch(f"{_LIKE_A_NUMBER}|{HEX_FLOAT}", part) and not is_range(part)


def _refuse_dashed_range(name: str, text: str) -> None:
    if ends := re.fullmatch(r"([0-9]+) ?[-–—−] ?([0-9]+)", text):
        raise DiceError(f"`{text}` is no value for `{name}`; for the range, write {ends[1]}..{ends[2]}")


def rules_of(name: str, given: object) -> list[Rule]:
    """The values that are given for a name, if any is a rule. Numbers beside a rule are rules too."""
    if type(given) is Rule:
        return [given]
    if type(given) is Faces:
        return [die_with(given)]
    if isinstance(given, str) and not given.isdecimal():
        given = parts_of(given)
        for part in given:
            _refuse_dashed_range(name, part)
    if not isinstance(given, list | tuple | set | frozenset) or not any(map(_is_rule, given)):
        return []
    texts = [part.strip() if _is_rule(part) else written(exact(part, f"`{name}`")) for part in given]
    return list(map(Rule, dict.fromkeys(texts)))


def rules_in(parameters: Container[str]) -> dict[str, list[Rule]]:
    if not parameters or not isinstance(parameters, Mapping):
        return {}
    return {
        name: rules for name, given in parameters.items() if type(given) is not int and (rules := rules_of(name, given))
    }
