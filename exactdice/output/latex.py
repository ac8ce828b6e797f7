"""A document as LaTeX that needs only amsmath, amssymb, booktabs and longtable, and stays on the page."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, assert_never

from exactdice.output.document import (
    Block,
    Fields,
    Figure,
    Grid,
    Heading,
    Image,
    Math,
    Paragraph,
    Title,
    Typeset,
    one_line,
    with_verbatim,
    without_bars,
)
from exactdice.output.numbers import shortened

_LINE = 62  # Digits that fit across an article's page.
_GAPS = 2.5  # The space on both sides of a column, in digits.
# How each character is written that pdflatex does not take as it stands: in math mode, and then in text.
_MATH = {"\\": r"\backslash", "{": r"\{", "}": r"\}", "$": r"\$", "<": "<", ">": ">", "|": "|", "*": "*", "−": "-"}
_MATH |= {"≥": r"\geq", "≤": r"\leq", "≠": r"\neq", "×": r"\times", "÷": r"\div", "·": r"\cdot", "±": r"\pm"}
_MATH |= {"→": r"\to", "≈": r"\approx", "°": r"{}^\circ", "½": r"\frac12", "²": "{}^2", "³": "{}^3"}
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho"
_GREEK += " varsigma sigma tau upsilon phi chi psi omega"
_MATH |= {chr(0x3B1 + i): name if name == "o" else "\\" + name for i, name in enumerate(_GREEK.split())}
_TEXT = {sign: f"${math}$" for sign, math in _MATH.items()} | {sign: "\\" + sign for sign in "&%#_"}
_TEXT |= {"~": r"\~{}", "^": r"\^{}", "`": r"\`{}", '"': r'\texttt{"}', "[": "{[}", "]": "{]}", "-": "-{}"}
_TEXT |= {"–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''", "…": r"\dots{}", "ß": r"\ss{}"}
_TEXT |= {c: f"\\{name}{{}}" for c, name in zip("æÆœŒøØłŁ", ("ae", "AE", "oe", "OE", "o", "O", "l", "L"))}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc"))
_STAND_IN = re.compile(r"\{\[U\+([0-9A-F]+)\]\}")  # No text is escaped to this, since its brackets get braces.
_MOST_NAMED = 8  # Characters in the note on stand-ins.


def _character(sign: str) -> str:
    if sign in _TEXT or sign.isascii():
        return _TEXT.get(sign, sign)
    letter, *marks = list(unicodedata.normalize("NFD", sign))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    # pdflatex has no glyph for it, so its code point stands in its place.
    return f"{{[U+{ord(sign):04X}]}}"


def escaped(text: str) -> str:
    """Text that stays text. A very long word, such as a number, may break anywhere.

    >>> print(escaped("50% ≥ x"))
    50\\% $\\geq$ x
    """
    if isinstance(text, Typeset):
        return text.written(escaped, lambda source: f"${mathematics(source)}$")
    words = []
    for word in unicodedata.normalize("NFC", one_line(text)).split(" "):
        pieces = [word[i : i + 5] for i in range(0, len(word), 5)] if len(word) > 24 else [word]
        words.append(r"\allowbreak{}".join("".join(map(_character, piece)) for piece in pieces))
    return " ".join(words).replace("$$", "${}$")


def mathematics(source: str) -> str:
    """For math mode, with a user's text escaped."""
    return with_verbatim(source, escaped)


def length_of(text: str) -> int:
    """In letters as pdflatex sets it, where a code point takes eight."""
    return len(text) + 7 * len(_STAND_IN.findall(escaped(text)))


def _stand_ins_note(code_points: Iterable[str]) -> str:
    """Which characters are written as code points; nothing if none is."""
    names = [f"U+{point} {unicodedata.name(chr(int(point, 16)), '')}".strip() for point in dict.fromkeys(code_points)]
    if not names:
        return ""
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED:] = [f"and {len(names) - _MOST_NAMED:,} more"]
    return f"Note: a character that pdflatex cannot set is written as its code point: {', '.join(names)}."


def inline_formula(source: str) -> str:
    """A formula within a line of text."""
    formula = f"${mathematics(source)}$"
    note = _stand_ins_note(_STAND_IN.findall(formula))
    return f"{formula} ({escaped(note)})" if note else formula


def cell(text: str) -> str:
    if type(text) is not Figure:
        return escaped(text)
    return text if text == "--" else re.sub(r"^-", "$-$", escaped(text).replace("-{}", "-"))


def _smaller_type(rows: Sequence[Sequence[str]]) -> str:
    """Smaller type and gaps that keep a wide table in one piece, if any do. It may take half an inch of each margin."""

    def in_digits(text: str) -> float:
        return len(text) + 0.25 * text.count("%") if type(text) is Figure else 1.15 * len(text)

    digits = sum(max(map(in_digits, column)) for column in zip(*rows))
    # In points: the width of a digit, and the room on the page. The gaps of a column take 5.
    for size, digit, room in (("small", 4.63, 340), ("footnotesize", 4.25, 340 + 72)):
        if digits * digit + 5 * len(rows[0]) <= room:
            sides = "".join(f"\\setlength{{\\LT{side}}}{{0pt plus 1fill minus 38pt}}" for side in ("left", "right"))
            return f"\\begingroup\\{size}\\setlength{{\\tabcolsep}}{{2.5pt}}{sides}\n"
    return ""


class _Column(NamedTuple):
    place: int
    width: float  # In digits, with its gaps.
    wraps: bool
    flush_left: bool

    @property
    def specifier(self) -> str:
        if self.wraps:
            return f"p{{{(self.width - _GAPS) / _LINE * 0.9:.2f}\\linewidth}}"
        return "l" if self.flush_left else "r"

    def cell_of(self, row: Sequence[str]) -> str:
        text = cell(row[self.place])
        ragged = "right" if self.flush_left else "left"
        return f"\\ragged{ragged} {text}" if self.wraps else text


def _columns(rows: Sequence[Sequence[str]], flush_left: Sequence[int]) -> list[_Column]:
    """Each is as wide as its longest cell, unless it would then not fit beside the first."""
    columns: list[_Column] = []
    for place, cells in enumerate(zip(*rows)):
        # Letters are a little wider than digits.
        natural = max(len(cell) * (1 if type(cell) is Figure else 1.1) for cell in cells) + _GAPS
        room = min(_LINE - columns[0].width, _LINE * 0.5) if columns else _LINE * 0.42
        columns.append(_Column(place, min(natural, room), natural > room, place in flush_left))
    return columns


def _split(columns: Sequence[_Column]) -> list[list[_Column]]:
    """Parts that fit across the page, each with the first column."""
    first, *others = columns
    parts = [[first]]
    for column in others:
        if len(parts[-1]) > 1 and sum(earlier.width for earlier in parts[-1]) + column.width > _LINE:
            parts.append([first])
        parts[-1].append(column)
    return parts


def _longtable(grid: Grid, columns: Sequence[_Column], continued: bool) -> Iterator[str]:
    # After \raggedleft, two backslashes no longer end a row.
    ending = " \\tabularnewline\n" if any(column.wraps for column in columns) else " \\\\\n"

    def line(row: Sequence[str]) -> str:
        if len(row) < len(grid.header):
            return f"\\multicolumn{{{len(columns)}}}{{c}}{{{escaped(row[0])}}} \\\\\n"
        cells = " & ".join(column.cell_of(row) for column in columns)
        # Binomial coefficients and fractions are taller than a row.
        return cells + ending + "\\addlinespace[0.6ex]\n" * ("\\binom" in cells or "\\frac{" in cells)

    # Every longtable takes a number, which one that is continued or has no caption gives back.
    yield f"\\begin{{longtable}}{{{''.join(column.specifier for column in columns)}}}\n"
    if grid.caption and continued:
        yield "\\noalign{\\global\\advance\\value{table}-1}\n"
        yield f"\\caption[]{{{escaped(grid.caption)} (continued)}} \\\\\n"
    elif grid.caption:
        yield f"\\caption{{{escaped(grid.caption)}}} \\\\\n"
    header = line(grid.header)
    if header.lstrip().startswith("("):
        header = "{}" + header  # In a longtable, a rule would take the bracket for an argument of its own.
    head = f"\\toprule\n{header}\\midrule\n"
    yield f"{head}\\endfirsthead\n{head}\\endhead\n\\bottomrule\n\\endfoot\n"
    yield from map(line, grid.rows)
    yield "\\end{longtable}\n"
    if not grid.caption:
        yield "\\addtocounter{table}{-1}\n"


def _table(grid: Grid, full: bool) -> Iterator[str]:
    """A table that is far too wide is split into several; a long cell wraps."""

    def fitted(text: str) -> str:
        return text if full or type(text) is not Figure else Figure(shortened(text, 30))

    rows = [list(map(fitted, row)) for row in grid.rows]
    grid = grid._replace(rows=rows)
    whole_rows = [row for row in (grid.header, *rows) if len(row) == len(grid.header)]
    columns = _columns(whole_rows, grid.flush_left)
    too_wide = sum(column.width for column in columns) > _LINE
    if too_wide and not any(column.wraps for column in columns) and (smaller_type := _smaller_type(whole_rows)):
        yield smaller_type
        yield from _longtable(grid, columns, continued=False)
        yield "\\endgroup\n"
        return
    for number, part in enumerate(_split(columns)):
        yield from _longtable(grid, part, continued=number > 0)


_PREAMBLE = "\\documentclass{article}\n\\usepackage{amsmath,amssymb,booktabs,longtable}\n\\begin{document}"
# Inside a document, LaTeX has switched off its check for text in the preamble.
_UNLESS_INSIDE = (
    "% This compiles alone, and also with \\input in a document that loads amsmath, amssymb, booktabs and longtable.\n"
    "\\expandafter\\ifx\\csname @nodocument\\endcsname\\relax\\def\\exactdiceend{}\\else\n"
    f"\\def\\exactdiceend{{\\end{{document}}}}\n{_PREAMBLE}\n\\fi\n\n"
)


def _block(block: Block, full: bool) -> Iterator[str]:
    match block:
        case Title(words):
            yield f"\\subsection*{{{escaped(words)}}}\n"
        case Image(path):
            yield f"\\begin{{center}}\\includegraphics[width=\\linewidth]{{{path}}}\\end{{center}}\n"
        case Heading(words):
            bold = f"\\textbf{{{escaped(words)}}}"
            yield f"\\medskip{{\\noindent\\raggedright {bold}\\par}}\\nopagebreak\\smallskip\n"
        case Paragraph(words):
            yield f"{{\\noindent\\raggedright {escaped(words)}\\par}}\\smallskip\n"
        case Fields(pairs):
            yield "\\begin{description}\\raggedright\\setlength{\\itemsep}{0pt}\n"
            yield from (f"\\item[{escaped(name)}] {escaped(value)}\n" for name, value in pairs)
            yield "\\end{description}\n"
        case Math() if len(block.latex) == 1:
            yield f"\\[\n{mathematics(block.latex[0])}\n\\]\n"
        case Math():
            lines = " \\\\\n".join(f"&{mathematics(line)}" for line in block.latex)
            yield f"{{\\allowdisplaybreaks\n\\begin{{align*}}\n{lines}\n\\end{{align*}}}}\n"
        case Grid():
            yield from _table(without_bars(block), full)
        case _:
            assert_never(block)
    yield "\n"


def latex(blocks: Sequence[Block], standalone: bool, full: bool, either_way: bool = False) -> Iterator[str]:
    if standalone:
        yield f"{_PREAMBLE}\n\n"
    elif either_way:
        yield _UNLESS_INSIDE
    code_points: dict[str, None] = {}
    for block in blocks:
        for piece in _block(block, full):
            code_points |= dict.fromkeys(_STAND_IN.findall(piece))
            yield piece
    if note := _stand_ins_note(code_points):
        yield from _block(Paragraph(note), full)
    if standalone:
        yield "\\end{document}\n"
    elif either_way:
        yield "\\exactdiceend\n"
