"""The left side of a formula: the question, set as mathematics where that is short enough."""

import re
from collections.abc import Iterable
from itertools import pairwise

from exactdice.language.question import Question
from exactdice.language.syntax import quoting
from exactdice.language.syntax.outline import statement_starts
from exactdice.output.document import Math, verbatim

_LONGEST, _SHORT = 44, 12  # Characters of a question that is written out.
_OPERATORS = {"probability": "P", "distribution": "P", "mean": "E", "variance": "Var"}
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
_LABEL = re.compile(f"{quoting.MARK}\0*")  # As it stands in masked text.
_TOKEN = re.compile(_LABEL.pattern + r"|\d*d(?:\d+|%)[\w!]*|[^\W\d]\w*|\d+|[<>=!]=|\.\.|\S")


def _token(text: str) -> str:
    if text in _SIGNS:
        return _SIGNS[text]
    if re.fullmatch(r"[-+/<>=(),:\[\]]|\d+|[a-ce-zA-Z]", text) or _LABEL.fullmatch(text):
        return text
    if text in ("and", "or", "not", "in", "if", "then", "else", "for", "without"):
        return f"\\text{{ {text} }}"
    return verbatim(text)


def left_side(question: Question, outcome: str, is_short: bool = False) -> Math:
    """`outcome` is the name of the value that a distribution takes.

    >>> from exactdice.language.parsing import parse
    >>> left_side(parse("mean(n d6)"), "k").text, left_side(parse("n d6"), "k").text
    (['E(n d6)'], ['P(X = k)'])
    """
    # Labels stay masked until the end, so that nothing in one is taken for notation.
    masked, quoted = quoting.masked(question.text)
    start = list(statement_starts(masked))[-1]
    labels = [question.text[at : label.end] for at, label in quoted.items() if at >= start]
    text = " ".join(masked[start:].split())
    if question.figure == "value":
        return Math(["value"], [r"\text{value}"])
    text = re.sub(r"(?i)^(?:chance|mean|variance)\s*\((.*)\)$", r"\1", text).replace(" given ", " | ")
    longest = _SHORT if is_short else _LONGEST
    if question.ask == "distribution":
        text = f"X == {outcome}"
    elif len(text) > longest and question.ask == "probability":
        return Math(["P(the event)"], [r"P(\text{the event})"])
    elif len(text) > longest:
        text = "X"
    operator = _OPERATORS[question.ask]
    name = r"\operatorname{Var}" if operator == "Var" else operator
    as_text = _unmasked(text.replace("==", "="), labels)
    tokens = _TOKEN.findall(text)
    gaps = ["", *[" \\," if before[-1].isalnum() and after[0].isalnum() else " " for before, after in pairwise(tokens)]]
    latex = _unmasked("".join(gap + _token(token) for gap, token in zip(gaps, tokens)), map(verbatim, labels))
    return Math([f"{operator}({as_text})"], [f"{name}({latex})"])


def _unmasked(text: str, labels: Iterable[str]) -> str:
    remaining = iter(labels)
    return _LABEL.sub(lambda _: next(remaining), text)
