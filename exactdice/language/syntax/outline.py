"""A look ahead through masked text, for the statements that declare names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from exactdice.language.words import KEYWORDS

NAME = r"[^\W\d]\w*"
NAMES = rf"{NAME}(?:\s*,\s*{NAME})*"
# It takes long to compile, and few questions need it. `re` keeps it once it is used.
_BINDING = rf"\s*({NAMES}|\(\s*{NAME}\s*,\s*{NAMES}\s*\))\s*=(?!=)"
DEFINITION = re.compile(rf"\s*(?ai:def)\s+({NAME})\s*")
WORD = re.compile(NAME)
DIE = re.compile(r"\s*d\s*(?=[0-9%({]|f\b|f[kdrc])", re.IGNORECASE)
_STATEMENT_SIGN = re.compile(r"[][(){};]")


class Written(NamedTuple):
    name: str
    at: int


def names_in(match: re.Match[str]) -> list[Written]:
    """The names in a match of BINDING or LOOP."""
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


def binding_at(text: str, at: int) -> re.Match[str] | None:
    """The `a =` or `a, b =` of a statement, if one starts here. With no `;` to end it, `=` compares."""
    binding = re.compile(_BINDING).match(text, at)
    return binding if binding and statement_end(text, binding.end()) is not None else None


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
