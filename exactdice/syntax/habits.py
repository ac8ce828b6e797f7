"""Habits from other languages and tools. Where a question cannot be read, the hint says what works here."""

import re
from typing import NamedTuple

from exactdice.errors import DiceError


class Habit(NamedTuple):
    pattern: str
    hint: str  # With the groups of the pattern, as in `re.sub`.


HABITS = [
    Habit(r"^\s*for\s+(\w+)\s+in\s+([^:]+):\s*(.+)", r"a `for` follows its value: `{\3 for \1 in \2}`"),
    Habit(r"=\s*return\b", "a definition is one expression, with no `return`"),
    Habit(r"\*\*", "for a power, write `^`"),
    Habit(r"\blen\(", "for the number of dice, write `size(...)`"),
    Habit(r"\bzip\(", "to set two pools against each other, write `pairs(a, b)`"),
    Habit(r"\brange\(", "a range looks like `1..6`, and includes both ends"),
    Habit(r"\b(?!in\b|r[or]\b)([a-z_]+)\[\d+\]", r"for one die by its rank, write `highest(\1, 2)` or `lowest(\1, 2)`"),
    Habit(r"(\w+)\s+if\s+((?:(?!\bthen\b).)+?)\s+else\s+(\w+)", r"the condition comes first: `if \2 then \1 else \3`"),
    Habit(r"\b(draw\([^,]+,|without)\s*\[([^][]*)\]", r"a pool of known values stands in braces: `{\2}`"),
    Habit(r"\bdraw\(([^,{}]+),\s*(\w+\.\.\w+)\)", r"write `draw(\1, {\2})`"),
    Habit(r"\bdraw\((\{[^{}]*\}),\s*(\w+)\)", r"the number comes first: `draw(\2, \1)`"),
    Habit(r"\bdraw\([^,]+,\s*(\w+)\s*-\s*(\w+)\)", r"for what a hand has left, write `\1 without \2`"),
    Habit(r"\bwithout\s+(\d+\b(?!\s*d)|m(?:in|ax)\([^()]*\))", r"to cancel one value, write `without {\1}`"),
    Habit(
        r"(?<!for )(?<![\w,] )(\b\d+|'[^']*')\s+in\s+(\d*\s*(?:d\d+|[a-z]\w*))\s*(?:$|\))",
        r"write `count(\2, \1) >= 1`",
    ),
    Habit(r"(?<!def )\b(\w+)\s*=\s*d\{.*?\b\d+ \1\b", r"to roll `\1` several times, write `def \1 = ...`"),
    Habit(r"\bdef\s+(\w+)\b.*\b(\d+)d\s+\1\b", r"for \2 such dice, write `\2 \1`"),
    Habit(r"^\s*def\s[^;]*$", "a `;` ends a definition, and a question follows it: `def attack = d6; attack + 1`"),
]


def with_hint(error: DiceError, text: str) -> DiceError:
    """The same error, with the hint of a habit in place of its own."""
    problem, *rest = str(error).split("\n")
    for pattern, hint in HABITS:
        if found := re.search(pattern, text[:500], re.IGNORECASE | re.DOTALL):
            return DiceError("\n".join([problem, *rest[:2], found.expand(hint)]))
    return error
