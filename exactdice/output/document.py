"""A small document model. Every string in it is plain text, which each format escapes in its own way."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

Item = TypeVar("Item")


class Figure(str):
    """A number that the package wrote, such as -1/2 or 21.30%. It needs no escaping for a spreadsheet."""


class LabelCell(str):
    """A label among outcomes. A spreadsheet must not take it for a number or a date."""


class Bar(str):
    """A bar of a chart, as one `#` an eighth of a character. Only plain text draws it."""


class MathPiece(NamedTuple):
    """A piece of mathematics. A user's text in its LaTeX is `verbatim`."""

    text: str
    latex: str

    def then(self, other: "MathPiece") -> "MathPiece":
        return MathPiece(self.text + other.text, self.latex + other.latex)


VERBATIM = re.compile("\ue000([0-9a-f]*)\ue001")


def verbatim(text: str, command: str = "text") -> str:
    """A user's text as a piece of LaTeX mathematics.

    Each format escapes text in its own way, so it stays in hexadecimal, between two private-use characters, until
    `with_verbatim` writes it out. Nothing that is done to the LaTeX before then can take it for a command.
    """
    return f"\\{command}{{\ue000{text.encode(errors='surrogatepass').hex()}\ue001}}"


def with_verbatim(source: str, escape: Callable[[str], str]) -> str:
    return VERBATIM.sub(lambda match: escape(bytes.fromhex(match[1]).decode(errors="surrogatepass")), source)


def without_row_gaps(latex: str) -> str:
    r"""Only TeX itself takes the gap in `\\[2ex]`."""
    return re.sub(r"(?<=\\\\)\[[0-9.]+ex\]", "", latex)


def aligned(lines: Sequence[str]) -> str:
    """The lines of a formula as one piece of LaTeX."""
    if len(lines) == 1:
        return lines[0]
    rows = " \\\\\n".join(f"&{line}" for line in lines)
    return f"\\begin{{aligned}}\n{rows}\n\\end{{aligned}}"


class Typeset(str):
    """Words with mathematics among them. As a string it is the plain text."""

    pieces: Sequence[str | MathPiece]

    def __new__(cls, pieces: Sequence[str | MathPiece]) -> "Typeset":
        typeset = super().__new__(
            cls, "".join(piece.text if isinstance(piece, MathPiece) else piece for piece in pieces)
        )
        typeset.pieces = pieces
        return typeset

    def written(self, words: Callable[[str], str], mathematics: Callable[[str], str]) -> str:
        return "".join(
            mathematics(piece.latex) if isinstance(piece, MathPiece) else words(piece) for piece in self.pieces
        )


# Patterns of plain-text mathematics, with their LaTeX. The first is a shortened number.
_LATEX_FOR = {
    r"[0-9]+\.\.\.[0-9]+ \([0-9,]+ digits\)": r"\\text{\g<0>}",
    r"C\(([^,()]+), ([^,()]+)\)": r"\\binom{\1}{\2}",
    r"\^(?:\(([^()]*)\)|(\w+))": r"^{\1\2}",
    r"\bexp\b": r"\\exp",
    r"\*": r"\\cdot ",
    r"! ": r"!\\,",
}


def with_mathematics(text: str) -> Typeset:
    r"""The package's own words, never a user's, with plain-text mathematics between dollar signs.

    >>> with_mathematics("in $C(5, 2)$ ways").pieces
    ['in ', MathPiece(text='C(5, 2)', latex='\\binom{5}{2}'), ' ways']
    """
    pieces: list[str | MathPiece] = []
    for place, part in enumerate(text.split("$")):
        if place % 2 == 0:
            pieces.append(part)
            continue
        latex = part
        for pattern, replacement in _LATEX_FOR.items():
            latex = re.sub(pattern, replacement, latex)
        pieces.append(MathPiece(part, latex))
    return Typeset(pieces)


IMPOSSIBLE = Figure("--")


class Title(NamedTuple):
    """The title of a section."""

    text: str


class Image(NamedTuple):
    path: str  # Of letters, digits and `_-./` only.
    text: str


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str


class Fields(NamedTuple):
    pairs: Sequence[tuple[str, str]]


class Math(NamedTuple):
    """A displayed formula, line by line. A user's text in its LaTeX is `verbatim`."""

    text: Sequence[str]
    latex: Sequence[str]


class Grid(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[str]]  # May be read more than once. A row of one cell spans the table.
    caption: str = ""
    widest: Iterable[Sequence[str]] | None = None  # Rows that settle the widths, to spare a pass over all.
    flush_left: tuple[int, ...] = ()  # The columns of words.


Block = Title | Image | Heading | Paragraph | Fields | Math | Grid


class Lazy(Generic[Item]):
    """Items that are made afresh for each pass, so that a huge table is never in memory at once."""

    def __init__(self, make: Callable[[], Iterator[Item]]) -> None:
        self.make = make

    def __iter__(self) -> Iterator[Item]:
        return self.make()


def without_bars(grid: Grid) -> Grid:
    """The grid without its last column, if that is the untitled one of bars."""
    if grid.header[-1] != "" or len(grid.header) < 3:
        return grid
    rows = Lazy(lambda: ([cell for cell in row if type(cell) is not Bar] for row in grid.rows))
    return grid._replace(header=grid.header[:-1], rows=rows, widest=None)


def one_line(text: str) -> str:
    """Text without line breaks or control characters."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " for c in text)


def abridged(rows: Sequence[Sequence[str]], most: int) -> list[Sequence[str]]:
    """The first and last rows of a long listing, with a line that says how many are left out."""
    if len(rows) <= most:
        return list(rows)
    return [*rows[: most // 2], left_out(len(rows) - most), *rows[-(most // 2) :]]


def left_out(rows: int) -> list[str]:
    noun = "rows" if rows > 1 else "row"
    return [f"... {rows:,} more {noun} (--full shows all) ..."]
