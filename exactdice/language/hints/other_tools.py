"""Advice for a question that is written in the notation of another tool."""

import re

from exactdice.errors import DiceError

# What to give as --dialect, and the pattern that betrays it. The first match counts.
_SIGNS = {
    "anydice": r"(?m)^\s*(output\b|function\s*:|loop [A-Z_]+ over)|\[(highest|lowest|explode|count) ",
    "avrae": r"^\s*!r(r|oll)?\s|[0-9]d[0-9]+(e|ra|mi|ma|p[hl]?)[<>]?[0-9]",
    "roll20 or --dialect foundry": r"^\s*/[a-z]+\s|\[\[|@\{?[a-z]|[0-9] ?\[[A-Za-z][^\]]*\]|d[0-9]+r[<>=]?[0-9]",
    "foundry": r"d[0-9]+(xo?(?![a-z])|min[0-9]|max[0-9]|ms[<>=0-9])",
    "roll20": r"d[0-9]+(!p|[<>=][0-9]+f)",
}


def with_dialect(error: DiceError, text: str) -> DiceError:
    for dialect, sign in _SIGNS.items():
        if re.search(sign, text):
            return DiceError(
                f"{error}\nThis looks like another tool's notation; to read it so, add --dialect {dialect}"
            )
    return error
