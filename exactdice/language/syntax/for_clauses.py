"""A look ahead for the clauses of a `for`, which stand after the body that uses their names."""

import re

from exactdice.language.syntax.outline import NAMES
from exactdice.language.words import KEYWORDS

LOOP = re.compile(rf"(?<![^\W\d])(?ai:for)\b\s*({NAMES}\b|\(\s*{NAMES}\s*\))\s*(?ai:in)(?![^\W\d])")
_MEMBER_SIGN = re.compile(r"[][(){},;]|(?ai:for)")
_OPERAND_END = re.compile(r"(?:[^\W\d]+|[dD\d]%|[\d)\]}!\0])\Z")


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
