"""The left side of a formula: the question, set as mathematics where that is short enough."""

import re

from exactdice.render.document import Math
from exactdice.render.latex import escaped
from exactdice.syntax import quoting
from exactdice.syntax.outline import statement_starts
from exactdice.syntax.tree import Question

_LONGEST = 44
_LETTERS = {"probability": "P", "distribution": "P", "mean": "E", "variance": "Var"}
_SIGNS = {
    ">=": r"\ge",
    "<=": r"\le",
    "==": "=",
    "!=": r"\ne",
    "*": r"\cdot",
    "%": r"\bmod",
    "|": r"\mid",
    "..": r"\mathbin{..}",
}
_TOKEN = re.compile(r"'[^']*'|\d*d\d+[\w!]*|[^\W\d]\w*|\d+|[<>=!]=|\.\.|\S")


def _token(text: str) -> str:
    if text in _SIGNS:
        return _SIGNS[text]
    if re.fullmatch(r"[-+/<>=(),:\[\]]|\d+|[a-ce-zA-Z]", text):
        return text
    if text in ("and", "or", "not", "in", "if", "then", "else", "for", "without"):
        return f"\\text{{ {text} }}"
    return ("\\," if text[0] == "d" else "") + f"\\text{{{escaped(text)}}}"


def left_side(question: Question, outcome: str) -> Math:
    """`outcome` is the name of the value that a distribution takes."""
    text = quoting.without_comments(question.text)
    text = " ".join(text[list(statement_starts(quoting.masked(text)[0]))[-1] :].split())
    text = re.sub(r"(?i)^(?:mean|variance)\s*\((.*)\)$", r"\1", text).replace(" given ", " | ")
    if question.ask == "distribution":
        text = f"X == {outcome}"
    elif len(text) > _LONGEST:
        text = "the event" if question.ask == "probability" else "X"
    letter, latex = (
        _LETTERS[question.ask],
        " ".join(map(_token, _TOKEN.findall(text))).replace("} \\text{event", "\\ event"),
    )
    name = r"\operatorname{Var}" if letter == "Var" else letter
    return Math([f"{letter}({text.replace('==', '=')})"], [f"{name}({latex})"])
