"""The marks of `fill` in a document, and those that stand in code. docs/rulebooks.md has the format."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from exactdice.cli.markdown_blocks import SourceBlock, blocks_of
from exactdice.errors import DiceError

_FORMATS = {
    **dict.fromkeys([".md", ".markdown", ".mdown", ".qmd", ".rmd"], "markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".tex", ".latex", ".ltx"], "latex"),
}
_HTML_OPENING = r"<!--\s*exactdice(?=\s|-->)"
_LATEX_OPENING = r"%[ \t]*exactdice(?![^ \t\r\n])"
_HTML = (
    rf"(?P<close><!--\s*/exactdice\s*-->)|{_HTML_OPENING}(?P<command>.*?)(?:-->|(?P<open_ended>\Z))"
    r"|<!--.*?-->|<(?P<tag>pre|code|script|style|textarea)(?:\s[^<>]*)?(?<!/)>"
)
_LATEX = (
    r"(?P<verbatim>\\begin\{(?P<environment>verbatim\*?|Verbatim|lstlisting|minted|comment)\}"
    r".*?\\end\{(?P=environment)\}|\\verb\*?(?P<bar>[^\sa-zA-Z])[^\r\n]*?(?P=bar))|\\."
    rf"|(?P<close>%+[ \t]*/exactdice\b)|{_LATEX_OPENING}(?P<command>[^\r\n]*)(?:\r\n?|\n|\Z)|%[^\r\n]*"
)
_TOKENS = {
    "markdown": re.compile(rf"{_HTML}|\\[`<\\]|(?P<ticks>`+)", re.DOTALL | re.IGNORECASE),
    "html": re.compile(_HTML, re.DOTALL | re.IGNORECASE),
    "latex": re.compile(_LATEX, re.DOTALL),
}
# What a code span cannot cross within a block. A bar in a mark's command is taken to be part of the mark.
_SPAN_BORDERS = {
    "row": re.compile(r"<!--.*?-->|\\.|(?P<border>\|)"),
    "html": re.compile(r"(?P<border>[\r\n]|</t[dh]>)"),
}
LINE_END = re.compile(r"\r\n?|\n")


class Mark(NamedTuple):
    """A pair of marks, from `opening` to `end`. What stands between them runs from `start` to `stop`."""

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


def closing_of(kind: str) -> str:
    return "% /exactdice" if kind == "latex" else "<!-- /exactdice -->"


def line_of(text: str, at: int) -> int:
    return len(LINE_END.findall(text, 0, at)) + 1


class Scan:
    """A document's `marks`, and its `prose`: the same text with blanks for code, comments and results."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text, self.kind = path, text, format_of(path)
        self._blocks = blocks_of(text) if self.kind == "markdown" else []
        self._code = [(block.start, block.stop) for block in self._blocks if block.kind == "code"]
        self._comments: list[re.Match[str]] = []
        self._read(self._without(self._code))
        self.marks = list(self._paired())
        results = [(mark.start, mark.stop) for mark in self.marks]
        self.prose = self._without([*self._code, *results, *(comment.span() for comment in self._comments)])

    def skipped_lines(self) -> list[int]:
        """The line of each opening mark that stands in code."""
        opening = re.compile(_LATEX_OPENING if self.kind == "latex" else _HTML_OPENING, re.IGNORECASE)
        places = [mark.start() for span in sorted(self._code) for mark in opening.finditer(self.text, *span)]
        return [line_of(self.text, place) for place in places]

    def _without(self, spans: list[tuple[int, int]]) -> str:
        signs = list(self.text)
        for start, stop in spans:
            signs[start:stop] = re.sub(r"[^\r\n]", " ", self.text[start:stop])
        return "".join(signs)

    def _read(self, text: str) -> None:
        """Find the comments and the code within lines. Whichever starts first hides the other."""
        at = 0
        while token := _TOKENS[self.kind].search(text, at):
            at = token.end()
            if token[0].startswith(("<!--", "%")):
                self._comments.append(token)
            elif end := self._end_of_code(text, token):
                self._code.append((token.start(), end))
                at = end

    def _end_of_code(self, text: str, token: re.Match[str]) -> int | None:
        """None if the token opens no code, as a backtick or a tag without its partner does not."""
        if token.lastgroup == "verbatim":
            return token.end()
        if token.lastgroup == "ticks":
            partner = re.compile(f"(?<!`){token[0]}(?!`)").search(text, token.end(), self._reach(token.start()))
            return partner.end() if partner else None
        if token.lastgroup != "tag":
            return None
        is_inline = self._block_at(token.start()).kind != "html" and token["tag"].lower() == "code"
        reach = self._reach(token.start()) if is_inline else len(text)
        next_tag = re.compile(rf"<(?P<slash>/?){token['tag']}(?:\s[^<>]*)?>", re.IGNORECASE)
        for tag in next_tag.finditer(text, token.end(), reach):
            if tag["slash"]:
                return tag.end()
            if token["tag"].lower() in ("code", "pre"):
                break  # The closing tag that follows belongs to this later one.
        return None

    def _block_at(self, at: int) -> SourceBlock:
        if not self._blocks:
            return SourceBlock("html", 0, len(self.text))
        before = bisect_right(self._blocks, at, key=lambda block: block.start)
        if before and at < self._blocks[before - 1].stop:
            return self._blocks[before - 1]
        # A line that only opens or closes a block, such as the fence of a directive.
        line_end = LINE_END.search(self.text, at)
        return SourceBlock("text", at, line_end.end() if line_end else len(self.text))

    def _reach(self, at: int) -> int:
        """The end of the paragraph, heading or table cell."""
        block = self._block_at(at)
        if block.kind in _SPAN_BORDERS:
            for sign in _SPAN_BORDERS[block.kind].finditer(self.text, at, block.stop):
                if sign["border"]:
                    return sign.start()
        return block.stop

    def _error(self, token: re.Match[str], problem: str) -> DiceError:
        return DiceError(f"{self.path}:{line_of(self.text, token.start())}: {problem}")

    def _paired(self) -> Iterator[Mark]:
        not_closed = f"this mark is not closed; put `{closing_of(self.kind)}` after it"
        opened: re.Match[str] | None = None
        for token in self._comments:
            if token["command"] is not None:
                if opened or token.groupdict().get("open_ended") is not None or "<!--" in token["command"]:
                    raise self._error(opened or token, not_closed)
                opened = token
            elif token["close"]:
                if not opened:
                    raise self._error(token, "this closes a mark, but none is open")
                command = self.text[opened.start("command") : opened.end("command")].strip()
                yield Mark(command, *opened.span(), *token.span())
                opened = None
            elif opened:
                # No result holds a comment, so this may be a mark that is misspelt, with the author's text behind it.
                raise self._error(opened, not_closed)
        if opened:
            raise self._error(opened, not_closed)
