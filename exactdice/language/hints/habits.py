"""Habits from speech, other languages and other tools, for a question that cannot be read as it stands.

Where the meaning is sure, the question is respelled. Where it is not, a hint says what works here.
"""

import re
from typing import NamedTuple

from exactdice.errors import DiceError
from exactdice.language.syntax import quoting

_LONGEST = 500  # Characters. The patterns backtrack, so no more text than this is searched.
_DICE = r"(\d*d(?:\d+|%|f\b))"
_INNER = r"((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)"  # What stands in a bracket, with up to two more inside it.
_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_HIGH, _LOW = "highest|best|top|high|higher|largest", "lowest|worst|bottom|low|lower|smallest"
_BONUS = r"((?:\s*[-+]\s*\d+)*)"


class Habit(NamedTuple):
    pattern: str
    text: str  # With the groups of the pattern, as in `re.sub`.


def _selections() -> list[Habit]:
    """Keeps and drops in words: `4d6 drop lowest`, `best 3 of 4d6`."""
    habits = []
    for words, end in ((_HIGH, "h"), (_LOW, "l")):
        for verb, short in (("drop(?:ping)?|discard(?:ing)?", "d"), ("keep(?:ing)?|tak(?:e|ing)", "k")):
            start = rf"{_DICE}[\s,]*(?:and\s+)?(?:{verb})\s*(?:the\s+)?"
            habits.append(Habit(rf"{start}(?:(?:{words})\s*(\d+)|(\d+)\s+(?:{words}))\b", rf"\1{short}{end}\2\3"))
            habits.append(Habit(rf"{start}(?:{words})\b(?:\s+(?:die|roll))?", rf"\1{short}{end}1"))
        habits.append(Habit(rf"\b(?:the\s+)?(?:{words})\s+(\d+)\s+of\s+{_DICE}", rf"\2k{end}\1"))
        habits.append(Habit(rf"\b(?:the\s+)?(?:{words})\s+of\s+{_DICE}", rf"\1k{end}1"))
    return habits


def _advantages() -> list[Habit]:
    """`d20 + 5 with advantage`, `dis(d20)`."""
    habits = []
    for word, end in (("dis(?:adv(?:antage)?)?", "l"), ("adv(?:antage)?", "h")):
        habits.append(Habit(rf"\b1?d(\d+){_BONUS}\s*(?:with|at|w/)?\s*\b{word}\b", rf"2d\1k{end}1\2"))
        habits.append(Habit(rf"\b{word}\s*(?:\(\s*1?d(\d+)\s*\)|1?d(\d+))", rf"2d\1\2k{end}1"))
    return habits


# Every one is applied, in this order, to what those before it have left.
SPELLINGS = [
    Habit(r"\s*[?.;]+\s*$", ""),
    Habit(r"^\s*what(?:\s+is|\s+are)\s+(?:the\s+)?", ""),
    *[Habit(rf"\b{word}\b", str(number)) for number, word in enumerate(_NUMBER_WORDS, 1)],
    Habit(rf"^\s*(?:p|pr|prob|probability|chance|odds)\s*(?:\({_INNER}\)|\[(.*)\])\s*$", r"\1\2"),
    Habit(r"^\s*(?:probability|chances?|odds)\s+(?:of|that)\s+", ""),
    Habit(r"\b(?:avg|average|ev|expected|expectation)\s*\(|^\s*e\s*\(", "mean("),
    Habit(r"^\s*median\s+(?:of\s+)?(?![(\s])(.*)$", r"median(\1)"),
    Habit(r"^\s*e\s*\[(.*)\]\s*$", r"mean(\1)"),
    Habit(r"^\s*(?:avg|average|mean|expected value)\s+(?:of\s+)?(?![(\s])(.*)$", r"mean(\1)"),
    Habit(r"\bvar\s*\(", "variance("),
    Habit(r"^\s*(max|min|sum|variance)\s+(?:of\s+)?(?![(\s])([^<>=]*?)\s*(?=[<>=]|$)", r"\1(\2) "),
    Habit(r"^\s*roll(?:ing)?\s+(?:an?\s+)?", ""),
    Habit(r"\b(\d*)[wт](\d+)\b", r"\1d\2"),
    Habit(r"\b(\d+)\s+d\s+(\d+)\b", r"\1d\2"),
    Habit(r"(d\d+)s\b", r"\1"),
    *_selections(),
    *_advantages(),
    Habit(rf"\bexploding\s+{_DICE}|{_DICE}\s+explod(?:e|es|ing)\b(?!\s+on)", r"\1\2!"),
    Habit(r"=>", ">="),
    Habit(r"=<", "<="),
    Habit(r"<>", "!="),
    Habit(r"===", "=="),
    Habit(r"\s*&&\s*", " and "),
    Habit(r"\s*\|\|\s*", " or "),
    Habit(r"\s(?:is\s+)?at\s+least\s", " >= "),
    Habit(r"\s(?:is\s+)?at\s+most\s", " <= "),
    Habit(r"\s(?:is\s+)?(?:(?:greater|more|higher)\s+than|over|above)\s(?!or)", " > "),
    Habit(r"\s(?:is\s+)?(?:(?:less|lower)\s+than|under|below)\s(?!or)", " < "),
    Habit(r"(?:\s(?:is|equals)\s|==?)\s*(\d+)\s+or\s+(?:more|higher|better)\b", r" >= \1"),
    Habit(r"(?:\s(?:is|equals)\s|==?)\s*(\d+)\s+or\s+(?:less|lower|fewer)\b", r" <= \1"),
    Habit(r"\s(?:equals|is\s+exactly)\s", " == "),
    Habit(r"\bplus\b", "+"),
    Habit(r"\bminus\b", "-"),
    Habit(r"\btimes\b(?=\s*\d)", "*"),
]

# The first that matches gives the hint.
HINTS = [
    Habit(r"^\s*(\S+\.dice)\s*$", r"to answer a rule file, ask `exactdice run \1`"),
    Habit(r"^\s*(\S+\.(?:md|html|tex))\s*$", r"to bring a document up to date, ask `exactdice fill \1`"),
    Habit(r"^\s*(\w+\([\w, ]*\)\s*=[^=].*);$", r"a definition starts with `def`: `def \1`"),
    Habit(r"^\s*(\w+\s*=\s*\d+),(\d+);$", r"write decimals with a point: `\1.\2`"),
    Habit(r"^\s*([a-z][\w ]*):\s+(.*);$", r"a title stands in quotation marks: `'\1': \2`"),
    Habit(rf"{_DICE}\s*==?\s*(\d+)\s+or\s+(\d+)\s*$", r"write `\1 in [\2, \3]`"),
    Habit(rf"^\s*(\d+)\s+(?:on|with)\s+{_DICE}\s*$", r"for that total, write `\2 == \1`"),
    Habit(rf"{_DICE}\s*-\s*L\b", r"to drop the lowest die, write `\1dl1`"),
    Habit(rf"{_DICE}\s*-\s*H\b", r"to drop the highest die, write `\1dh1`"),
    Habit(rf"{_DICE}(?:h|b)(\d*)\b", r"to keep the highest, write `\1kh\2`"),
    Habit(rf"{_DICE}(?:l|w)(\d*)\b", r"to keep the lowest, write `\1kl\2`"),
    Habit(rf"{_DICE}\s*(?:keep|take)\s*(\d+)", r"to keep the highest, write `\1kh\2`; for the lowest, `\1kl\2`"),
    Habit(rf"{_DICE}\s*drop\s*(\d+)", r"to drop the lowest, write `\1dl\2`; for the highest, `\1dh\2`"),
    Habit(
        r"^\s*(?!def\b)(\S.*?)\s+(?:(?:vs\.?|versus|against|beats?)\s*(?:(?:dc|ac|tn)\b\s*)?|(?:dc|ac|tn)\s*)(\S.*?)\s*$",
        r"write `\1 >= \2` if a tie succeeds, or `\1 > \2` if it fails",
    ),
    Habit(r"^\s*(?:dis|disadv|disadvantage)\s*$", "write `2d20kl1`"),
    Habit(r"^\s*(?:adv|advantage)\s*$", "write `2d20kh1`"),
    Habit(rf"\bmode\s*\({_INNER}\)", r'ask `\1` and look for the longest bar, or in Python `distribution("\1").mode`'),
    Habit(
        rf"\b(?:sd|std|stdev|stddev|sigma)\s*\({_INNER}\)",
        r"ask `\1`, which lists the standard deviation; its exact square is `variance(\1)`",
    ),
    Habit(
        rf"{_DICE}[\s,]*re-?roll(?:ing)?\s*(\d+)",
        r"write `\1ro\2` to reroll once, or `\1rr\2` to reroll until it is gone",
    ),
    Habit(rf"{_DICE}\s+explod(?:e|es|ing)\s+on\s+(\d+)s?\s*(?:\+|or)", r"write `\1!>=\2`"),
    Habit(rf"{_DICE}\s+explod(?:e|es|ing)\s+on\s+(\d+)", r"write `\1!\2`"),
    Habit(
        rf"{_DICE}[\s,]+(?:(?:count|needing|hitting on|hits on|on)\s+)?(\d+)\s*\+\s*$",
        r"for the dice that reach \2, write `count(\1, >=\2)`; for their total, `\1 >= \2`",
    ),
    Habit(rf"{_DICE}[\s,]+(?:count|successes|hits)\s*([<>]?=?\s*\d+)", r"write `count(\1, \2)`"),
    Habit(rf"{_DICE}\s*([<>]=?\s*\d+)\s*(?:successes|hits)", r"write `count(\1, \2)`"),
    Habit(rf"\b(?:successes|hits)\s*\(\s*{_DICE}\s*,\s*(\d+)\s*\)", r"write `count(\1, >=\2)`"),
    Habit(rf"\bcount\(\s*{_DICE}\s*([<>=]=?\s*\d+)\s*\)", r"the condition follows a comma: `count(\1, \2)`"),
    Habit(rf"at least (?:one|1) (\d+)s? (?:in|on|with) {_DICE}", r"write `count(\2, \1) >= 1`"),
    Habit(rf"\b(\d+) of a kind (?:in|on|with) {_DICE}", r"write `kind(\2) >= \1`"),
    Habit(rf"\b(?:doubles|a pair) (?:in|on|with) {_DICE}", r"write `kind(\1) >= 2`"),
    Habit(r"^\s*(.+?)\s+(?:is\s+)?between\s+(\d+)\s+and\s+(\d+)", r"with both ends, write `\1 in \2..\3`"),
    Habit(
        r"^\s*(\d+)\s*[x#]\s*(\d*d\d+\S*)\s*$", r"for separate rolls, write `repeat(\1, \2)`; to multiply, `\1 * \2`"
    ),
    *[Habit(rf"\b{word}\s+(d\d+)", rf"write `{number}\1`") for number, word in enumerate(_NUMBER_WORDS, 1)],
    Habit(r"^\s*(\d+)\s+dice\b", r"say how many sides they have, as in `\1d6`"),
    Habit(r"^\s*(\d+)\s+coins\b", r"for the heads among \1 coins, write `\1d{0,1}`"),
    Habit(r"^\s*coin\b", "write `d{'heads', 'tails'}`"),
    Habit(r"(?<![\w(])(\d+)-sided\b", r"a die with \1 sides is `d\1`"),
    Habit(r"([<>=]=?)\s*(\d+)\+\s*$", r"for \2 or more, write `>= \2`"),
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


def respelled(text: str) -> str:
    """The text with each sure habit in the notation. A text with labels stays as it is.

    >>> respelled("What is the chance of 4d6 drop lowest at least 15?")
    '4d6dl1 >= 15'
    """
    if len(text) > _LONGEST or not quoting.OPENERS.isdisjoint(text):
        return text
    for pattern, spelling in SPELLINGS:
        text = re.sub(pattern, spelling, text, flags=re.IGNORECASE)
    return " ".join(text.split())


def hint_for(text: str) -> str:
    """Advice for a text that shows a known habit, or else nothing.

    >>> hint_for("4d6-L")
    'to drop the lowest die, write `4d6dl1`'
    """
    for pattern, hint in HINTS:
        if match := re.search(pattern, text[:_LONGEST], re.IGNORECASE | re.DOTALL):
            return match.expand(hint)
    return ""


def with_hint(error: DiceError, text: str) -> DiceError:
    """The same error, with the hint of a habit in place of its own."""
    hint = hint_for(text)
    if not hint:
        return error
    # An error's first three lines are the problem, the question and the caret.
    lines = str(error).split("\n")
    return DiceError("\n".join([*lines[:3], hint]))
