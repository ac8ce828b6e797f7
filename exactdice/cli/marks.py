"""The marks of `fill` in a document, apart from those that stand in code. docs/rulebooks.md has the format."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from exactdice.errors import DiceError

_FORMATS = {
    **dict.fromkeys([".md", ".markdown", ".mdown", ".qmd", ".rmd"], "markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".tex", ".latex", ".ltx"], "latex"),
}
_COMMENTS = (
    r"(?P<close><!--\s*/exactdice\s*-->)|<!--\s*exactdice(?=\s|-->)(?P<command>.*?)(?:-->|(?P<open_ended>\Z))"
    r"|<!--.*?-->|<(?P<tag>pre|code|script|style|textarea)\b.*?</(?P=tag)\s*>"
)
_SPANS = r"\\[`<\\]|(?<!`)(?P<ticks>`+)(?!`)(?:(?!\n[ \t\r]*\n).)*?(?<!`)(?P=ticks)(?!`)"
_LATEX = (
    r"\\begin\{(?P<environment>verbatim\*?|Verbatim|lstlisting|minted|comment)\}.*?\\end\{(?P=environment)\}"
    r"|\\verb\*?(?P<bar>[^\sa-zA-Z])[^\r\n]*?(?P=bar)|\\."
    r"|(?P<close>%+[ \t]*/exactdice\b)|%[ \t]*exactdice(?![^ \t\r\n])(?P<command>[^\r\n]*)(?:\r\n?|\n|\Z)|%[^\r\n]*"
)
_TOKENS = {
    "markdown": re.compile(f"{_COMMENTS}|{_SPANS}", re.DOTALL | re.IGNORECASE),
    "html": re.compile(_COMMENTS, re.DOTALL | re.IGNORECASE),
    "latex": re.compile(_LATEX, re.DOTALL),
}
LINE_END = re.compile(r"\r\n?|\n")


class Mark(NamedTuple):
    """A pair of marks. What stands between them runs from `start` to `stop`."""

    command: str
    opening: int
    start: int
    stop: int
    end: int


def format_of(path: str) -> str:
    ending = os.path.splitext(path)[1].lower()
    if ending not in _FORMATS:
        raise DiceError(f"`fill` takes Markdown (.md), HTML (.html) and LaTeX (.tex), and `{path}` is none of them")
    return _FORMATS[ending]


def line_of(text: str, at: int) -> int:
    return len(LINE_END.findall(text, 0, at)) + 1


def _without_code_blocks(text: str) -> str:
    """At the same length. Only a Markdown parser can tell a code block from the text of a list."""
    from markdown_it import MarkdownIt

    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", text)
    for token in MarkdownIt().parse(text):
        if token.type in ("fence", "code_block") and token.map:
            for number in range(*token.map):
                lines[number] = re.sub(r"[^\r\n]", " ", lines[number])
    return "".join(lines)


def marks_in(path: str, text: str) -> Iterator[Mark]:
    kind = format_of(path)
    opened: re.Match[str] | None = None

    def not_closed(mark: re.Match[str]) -> DiceError:
        closing = "% /exactdice" if kind == "latex" else "<!-- /exactdice -->"
        return DiceError(f"{path}:{line_of(text, mark.start())}: this mark is not closed; put `{closing}` after it")

    for token in _TOKENS[kind].finditer(_without_code_blocks(text) if kind == "markdown" else text):
        if token["command"] is not None:
            if opened or token.groupdict().get("open_ended") is not None or "<!--" in token["command"]:
                raise not_closed(opened or token)
            opened = token
        elif token["close"]:
            if not opened:
                raise DiceError(f"{path}:{line_of(text, token.start())}: this closes a mark, but none is open")
            yield Mark(text[slice(*opened.span("command"))].strip(), opened.start(), opened.end(), *token.span())
            opened = None
        elif opened and token[0].startswith(("<!--", "%")):
            # No result holds a comment, so this may be a mark that is misspelt, with the author's text behind it.
            raise not_closed(opened)
    if opened:
        raise not_closed(opened)
