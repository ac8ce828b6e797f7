r"""LaTeX between dollar signs, spelt so that Markdown finds nothing in it to change.

GitHub reads mathematics as Markdown first, so that `\,` becomes a comma and `\\` one backslash. Jupyter, Pandoc and
editors do not, so doubling the backslashes would break those. A command that is spelt in letters is safe in all.
"""

import re
from collections.abc import Sequence

from exactdice.output.document import VERBATIM, aligned, one_line, with_verbatim, without_row_gaps

_COMMANDS = {
    "\\\\": r"\cr",
    "\\,": r"\thinspace",
    "\\ ": r"\text{ }",  # At the end of a line it would be a line break.
    r"\operatorname": r"\mathrm",  # GitHub forbids it.
    "[": r"\lbrack",
    "]": r"\rbrack",
    "<": r"\lt",
    ">": r"\gt",
    "*": r"\ast",
    "|": r"\vert",
}
_COMMAND = re.compile("|".join(map(re.escape, _COMMANDS)))
# MathJax and KaTeX disagree on commands inside \text, so these signs of a user's text stand outside it.
_OUTSIDE_TEXT = {sign: _COMMANDS[sign] for sign in "[]<>*|"} | {
    "\\": r"\backslash",
    "{": r"\lbrace",
    "}": r"\rbrace",
    "~": r"\sim",
    "^": r"\hat{\enspace}",
    "`": r"\grave{\enspace}",
    "_": r"\underline{\enspace}",
}
# No command in letters gives these in both, so their full-width forms stand for them.
_FULL_WIDTH = str.maketrans("#$%&", "＃＄％＆")
# Text is also cut at the signs from which GitHub makes links, mentions and emoji.
_CUTS = re.compile(f"([{re.escape(''.join(_OUTSIDE_TEXT))}.:@])")
_USERS_TEXT = re.compile(rf"(\\text(?:it)?)\{{({VERBATIM.pattern})\}}")


def _users_text(match: re.Match[str]) -> str:
    command, text = match[1], one_line(with_verbatim(match[2], str))
    pieces = []
    for run in filter(None, _CUTS.split(text.translate(_FULL_WIDTH))):
        if run in _OUTSIDE_TEXT:
            pieces.append(f"{{{_OUTSIDE_TEXT[run]}}}")
        else:
            pieces.append(f"{command}{{{run}}}")
    joined = "".join(pieces)
    return f"{{{joined}}}" if len(pieces) > 1 else joined


def _respelt(latex: str) -> str:
    def command(match: re.Match[str]) -> str:
        # A letter after a command would become part of its name.
        following = match.string[match.end() : match.end() + 1]
        return _COMMANDS[match[0]] + (" " if following.isalpha() else "")

    respelt = _COMMAND.sub(command, without_row_gaps(latex))
    # An underscore opens emphasis only after a sign or a space, and never before a space.
    respelt = re.sub(r"(?<![A-Za-z0-9])_", "_ ", respelt)
    return _USERS_TEXT.sub(_users_text, respelt).strip()


def inline_math(latex: str) -> str:
    r"""Mathematics within a line.

    >>> print(inline_math(r"n!\,[x^n]"))
    $n!\thinspace\lbrack x^n\rbrack$
    """
    return "$" + _respelt(latex).replace("\n", " ") + "$"


def displayed_math(lines: Sequence[str]) -> str:
    """A formula on lines of its own."""
    # A sign and a space at the start of a line would begin a list.
    body = re.sub(r"^([-+]) +", r"\1", _respelt(aligned(lines)))
    return f"$$\n{body}\n$$\n"
