"""A look ahead through masked text, for what is used before it is declared: definitions, and the names of a `for`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from exactdice.language.words import KEYWORDS

NAME = r"[^\W\d]\w*"
_NAMES = rf"{NAME}(?:\s*,\s*{NAME})*"
BINDING = re.compile(rf"\s*({_NAMES}|\(\s*{NAME}\s*,\s*{_NAMES}\s*\))\s*=(?!=)")
LOOP = re.compile(rf"(?<![^\W\d])(?ai:for)\b\s*({_NAMES}\b|\(\s*{_NAMES}\s*\))\s*(?ai:in)(?![^\W\d])")
DEFINITION = re.compile(rf"\s*(?ai:def)\s+({NAME})\s*")
WORD = re.compile(NAME)
DIE = re.compile(r"\s*d\s*(?=[0-9%({]|f\b|f[kdrc])", re.IGNORECASE)
_STATEMENT_SIGN = re.compile(r"[][(){};]")
_MEMBER_SIGN = re.compile(r"[][(){},;]|(?ai:for)")
_OPERAND_END = re.compile(r"(?:[^\W\d]+|[dD]%|[\d)\]}!\0])\Z")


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
    binding = BINDING.match(text, at)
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


def loops(text: str) -> dict[int, int]:
    """For each body of a `for`, by the place of its first character, the place of its first clause."""
    clauses: dict[int, int] = {}
    starts = [0]  # Of the present member, in each bracket that is open.
    at = 0
    while sign := _MEMBER_SIGN.search(text, at):
        at = sign.end()
        if sign[0].isalpha():
            if loop := LOOP.match(text, sign.start()):
                at, body = loop.end(), text[starts[-1] : sign.start()]
                if _is_complete(body):
                    clauses.setdefault(sign.start() - len(body.lstrip()), sign.start())
        elif sign[0] in "([{":
            starts.append(sign.end())
        elif sign[0] in ",;":
            starts[-1] = sign.end()
        elif len(starts) > 1:
            starts.pop()
    return clauses


def _is_complete(body: str) -> bool:
    """Whether an operand ends this text. If not, a `for` after it is a name, as in `1 + for d6 in 2..4`."""
    last = _OPERAND_END.search(body.rstrip()[-20:])
    return last is not None and last[0].lower() not in KEYWORDS
