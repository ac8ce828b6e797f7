"""`fill`: bring the figures of some documents up to date. All are worked out before any file is touched."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import chdir
from difflib import unified_diff
from html import unescape
from itertools import takewhile
from typing import NamedTuple

from exactdice import limits
from exactdice.cli import commands, output, streams
from exactdice.cli.arguments import parsed
from exactdice.cli.marks import LINE_END, Mark, format_of, line_of, marks_in
from exactdice.decoding import bytes_of, decoded
from exactdice.errors import DiceError
from exactdice.render.figures import BareFigure
from exactdice.render.shown import Layout

_NOT_IN_MARKS = {
    "output": "a mark writes only between its two ends",
    "function": "a mark runs no code",
    "format": "the format follows the document",
    "standalone": "the format follows the document",
}
_CODECS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252")


class Stale(NamedTuple):
    place: str
    command: str
    old: str
    new: str

    def __str__(self) -> str:
        old, new = self.old.strip().splitlines(), self.new.strip().splitlines()
        if len(old) <= 1 and len(new) <= 1:
            lines = [f"old: {''.join(old) or '(nothing)'}", f"new: {''.join(new)}"]
        else:
            changes = [line for line in list(unified_diff(old, new, n=0, lineterm=""))[2:] if line[0] != "@"]
            lines = [f"{'old' if line[0] == '-' else 'new'}: {line[1:]}" for line in changes]
        return "\n  ".join([f"{self.place}: {self.command}", *(lines or ["only its blank lines differ"])]) + "\n"


def _arguments(command: str, kind: str) -> list[str]:
    if kind != "latex":
        command = re.sub("&(?:lt|gt|amp|quot);", lambda entity: unescape(entity[0]), command)
    if '"' not in command:
        command = re.sub("[“”„]", '"', command)  # An editor has curled them.
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        words = list(takewhile(lambda word: kind != "latex" or not word.startswith("%"), lexer))
    except ValueError:
        raise DiceError("a quotation mark in this command is not closed") from None
    if not words or {"-h", "--help", "--version"}.intersection(words) or words[0] in ("help", "fill", "serve"):
        raise DiceError('a mark holds a question or a command that gives figures, such as `"3d6 >= 10" --as percent`')
    if "-" in words or (words[0] == "verify" and len(parsed(words)[1]) < 2 and "--function" not in command):
        raise DiceError("a mark cannot read standard input; name a file")
    return words


def _in_place(mark: Mark, text: str, kind: str, result: str) -> str:
    """The result as it stands between the marks, with the line ends and indentation of the document."""
    old = text[mark.start : mark.stop]
    ends = LINE_END.search(text, mark.opening) or LINE_END.search(text)
    end = ends[0] if ends else "\n"
    before = re.split(r"[\r\n]", text[max(mark.opening - 200, 0) : mark.opening])[-1]
    is_margin = re.fullmatch(r"(?:[ \t>]|[-*+] |[0-9]+[.)] )*" if kind == "markdown" else r"[ \t]*", before)
    indent = re.sub(r"[^ \t>]", " ", before) if is_margin else ""
    if kind == "latex":
        # A closing mark that touches its figure keeps a blank from following it.
        touches = "\n" not in result and old.strip() and not re.search(r"[\r\n][ \t]*\Z", old)
        return indent + result.rstrip("\n").replace("\n", end) + ("" if touches else end + indent)
    if kind == "markdown":
        result = result.replace("\\<!--", "&lt;!--").replace("<!--", "&lt;!--")
    if "\n" not in result:
        return f"{end}{indent}{result}{end}{indent}" if LINE_END.search(old) else result
    lines = result.rstrip("\n").split("\n")
    if kind == "markdown":
        lines = ["", *lines, ""]  # A table must not touch the marks.
    return "".join([end + (indent + line if line else indent.rstrip()) for line in lines]) + end + indent


class Filling:
    def __init__(self, paths: Sequence[str]) -> None:
        self.files: dict[str, bytes] = {}  # The new contents of those that change.
        self.plots: dict[str, bytes] = {}
        self.stale: list[Stale] = []
        self.marks = 0
        for path in {os.path.realpath(path): path for path in paths}.values():
            self._document(path)

    def _document(self, path: str) -> None:
        kind, data = format_of(path), bytes_of(path)
        text = decoded(data, f"`{path}`")
        spellings = [(mark, codec) for codec in _CODECS for mark in ("", "\ufeff")]
        mark_of_order, codec = next(own for own in spellings if (own[0] + text).encode(own[1], "replace") == data)
        marks = list(marks_in(path, text))
        if not marks:
            streams.tell(f"note: `{path}` has no mark\n")
        pieces, done = [mark_of_order], 0
        for mark in marks:
            place = f"{path}:{line_of(text, mark.opening)}"
            new = _in_place(mark, text, kind, self._result(path, place, mark, text))
            new = new.encode(codec, "xmlcharrefreplace").decode(codec)
            if new != text[mark.start : mark.stop]:
                self.stale.append(Stale(place, mark.command, text[mark.start : mark.stop], new))
            pieces += [text[done : mark.start], new]
            done = mark.stop
        self.marks += len(marks)
        filled = "".join([*pieces, text[done:]])
        if [mark.command for mark in marks_in(path, filled[len(mark_of_order) :])] != [mark.command for mark in marks]:
            raise DiceError(f"{path}: the results would hide a mark; give each table lines of its own")
        if filled.encode(codec) != data:
            self.files[path] = filled.encode(codec)

    def _result(self, path: str, place: str, mark: Mark, text: str) -> str:
        folder, kind = os.path.dirname(os.path.abspath(path)), format_of(path)
        try:
            name, operands, options = parsed(_arguments(mark.command, kind))
            for option, reason in _NOT_IN_MARKS.items():
                if getattr(options, option, None) not in (None, False):
                    raise DiceError(f"--{option} cannot stand in a mark: {reason}")
            options.format = kind
            with chdir(folder), limits.Meter(commands.limit_of(options) or limits.factor()):
                plot = self._plot_path(getattr(options, "plot", None))
                result = commands.carried_out(name, operands, options)
                for error in result.errors:
                    raise error
                layout = Layout(kind, getattr(options, "full", False))
                is_inline = _is_inline(mark, text, kind) or isinstance(result.shown, BareFigure)
                inline = result.shown._inline(layout) if is_inline else None
                written = inline or "".join(result.shown._pieces(layout))
        except DiceError as error:
            placed = DiceError(f"{place}: {error}")
            placed.exit_status = error.exit_status
            raise placed from None
        if plot and result.picture is not None:
            self._plotted(place, mark, plot, result.picture)
        return written

    def _plot_path(self, path: str | None) -> str | None:
        if path is None:
            return None
        target, folder = os.path.realpath(path), os.path.realpath(".")
        if os.path.commonpath([target, folder]) != folder:
            raise DiceError(f"a mark writes a plot only below the document's folder, and `{path}` is not")
        output.check_folder(path)
        return target

    def _plotted(self, place: str, mark: Mark, path: str, picture: bytes) -> None:
        if self.plots.setdefault(path, picture) != picture:
            raise DiceError(f"{place}: another mark draws a different plot into `{os.path.relpath(path)}`")
        exists = os.path.exists(path)
        if not exists or bytes_of(path) != picture:
            self.files[path] = picture
            name = os.path.relpath(path)
            self.stale.append(
                Stale(place, mark.command, f"another plot in {name}" if exists else "", f"the plot {name}")
            )

    def report(self, checking: bool) -> Iterator[str]:
        if checking:
            yield from map(str, self.stale)
        marks = "1 mark" if self.marks == 1 else f"{self.marks} marks"
        if not self.stale:
            yield f"Up to date: {marks}.\n"
        elif checking:
            count = len({(own.place, own.command) for own in self.stale})
            yield f"Stale: {count} of {marks}. Run without --check to fill them.\n"
        else:
            yield f"Filled {marks}; changed {', '.join(map(os.path.relpath, self.files))}.\n"


def _is_inline(mark: Mark, text: str, kind: str) -> bool:
    """Whether it stands within a line of text."""
    before = re.split(r"[\r\n]", text[max(mark.opening - 200, 0) : mark.opening])[-1]
    after = re.split(r"[\r\n]", text[mark.end : mark.end + 200])[0]
    if kind == "latex":
        return bool(before.strip())
    return bool(before.strip(" \t>") or after.strip()) and not LINE_END.search(text, mark.start, mark.stop)


def fill(paths: Sequence[str], checking: bool) -> int:
    filling = Filling(paths)
    if not checking:
        output.replace_all(filling.files)
    print("".join(filling.report(checking)), end="")
    return int(checking and bool(filling.stale))
