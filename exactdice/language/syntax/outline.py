"""A look ahead through masked text, for the statements that declare names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from exactdice.language.words import KEYWORDS

NAME = r"[^\W\d]\w*"
NAMES = rf"{NAME}(?:\s*,\s*{NAME})*"
BLANKS = re.compile(r"\s*")
DEFINITION = re.compile(rf"\s*(?ai:def)\s+({NAME})\s*")
WORD = re.compile(NAME)
DIE = re.compile(r"\s*d\s*(?=[0-9%({]|f\b|f[kdrc])", re.IGNORECASE)
_STATEMENT_SIGN = re.compile(r"[][(){};]")


class Written(NamedTuple):
    name: str
    at: int


class BindingHead(NamedTuple):
    names: list[Written]
    end: int  # Just after the `=`.


def names_in(match: re.Match[str]) -> list[Written]:
    """The names in a match of LOOP."""
    return [Written(name[0], name.start()) for name in WORD.finditer(match.string, *match.span(1))]


def statement_end(text: str, at: int) -> int | None:
    """The place of the `;` that ends a statement which starts here, if there is one before its bracket closes."""
    depth = 0
    for sign in _STATEMENT_SIGN.finditer(text, at):
        if sign[0] in "([{":
            depth += 1
        elif sign[0] != ";":
            depth -= 1
        elif depth == 0:
            return sign.start()
        if depth < 0:
            break
    return None


def _past_blanks(text: str, at: int) -> int:
    blanks = BLANKS.match(text, at)
    return blanks.end() if blanks else at


def binding_at(text: str, at: int) -> BindingHead | None:
    """The `a =`, `a, b =` or `(a, b) =` of a statement, if one starts here. With no `;` to end it, `=` compares.

    A pattern for this would take longer to compile than most questions take to answer.

    >>> binding_at("(a, b) = 2d6; a", 0)
    BindingHead(names=[Written(name='a', at=1), Written(name='b', at=4)], end=8)
    """
    at = _past_blanks(text, at)
    bracketed = text.startswith("(", at)
    if bracketed:
        at += 1
    names = []
    while True:
        name = WORD.match(text, _past_blanks(text, at))
        if not name:
            return None
        names.append(Written(name[0], name.start()))
        at = _past_blanks(text, name.end())
        if not text.startswith(",", at):
            break
        at += 1
    if bracketed:
        if len(names) == 1 or not text.startswith(")", at):
            return None
        at = _past_blanks(text, at + 1)
    if not text.startswith("=", at) or text.startswith("==", at) or statement_end(text, at) is None:
        return None
    return BindingHead(names, at + 1)


def definition_at(text: str, at: int) -> re.Match[str] | None:
    """The `def name` of a statement, if one starts here. In `def d6 > 7`, `def` is a parameter."""
    head = DEFINITION.match(text, at)
    if head and (head[1].lower() in KEYWORDS or DIE.match(text, head.start(1))):
        return head if statement_end(text, head.start(1)) is not None else None
    return head


def statement_starts(text: str) -> Iterator[int]:
    at = 0
    yield at
    while (end := statement_end(text, at)) is not None:
        at = end + 1
        yield at
