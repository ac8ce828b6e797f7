"""The page on which working is set out. It shortens long listings and long numbers, and says where it did."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from exactdice import limits
from exactdice.algebra.rationals import Number, fraction, written
from exactdice.output.document import Block, Figure, Grid, Math, MathPiece, Paragraph, left_out, with_mathematics
from exactdice.output.numbers import shortened
from exactdice.output.prose import with_signs_set

_WORKING_NUMBER = 3e-6  # Seconds to write a short number.
_PRODUCTS_PER_WRITTEN_NUMBER = 8  # Writing a long number in decimal takes about so many products of its length.
_WORKING_ROW = 2e-5  # Seconds for a row of a listing.
_WORKING_ROW_BYTES = 600

Item = TypeVar("Item")
_MOST_ROWS = 40
_MOST_TERMS = 32
_MOST_DIGITS = 24
_TEXT_WIDTH = 92
_LATEX_WIDTH = 72


def literal(text: str) -> MathPiece:
    """Mathematics that is the same in plain text and in LaTeX."""
    return MathPiece(text, text)


def enclosed(opening: MathPiece, pieces: Sequence[MathPiece], closing: MathPiece) -> list[MathPiece]:
    """The pieces in brackets, which stay on the line of their neighbours."""
    inside = list(pieces)
    inside[0] = opening.then(inside[0])
    inside[-1] = inside[-1].then(closing)
    return inside


class Excerpt(NamedTuple):
    """A listing with its middle left out."""

    first: list[Any]
    missing: int
    last: list[Any]


class Page:
    def __init__(self, full: bool) -> None:
        self.full = full
        self.shortened = False
        self.blocks: list[Block] = []

    def number(self, value: Number) -> Figure:
        bits = value.numerator.bit_length() + value.denominator.bit_length()
        limits.spend(_WORKING_NUMBER + _PRODUCTS_PER_WRITTEN_NUMBER * limits.multiplying(bits, bits))
        text = written(value)
        shown = text if self.full else shortened(text, _MOST_DIGITS)
        self.shortened |= shown != text
        return Figure(shown)

    def chance(self, ways: int, total: int) -> str:
        limits.spend(limits.reducing(total.bit_length()))
        exact = fraction(ways, total)
        counted = f"{self.number(ways)}/{self.number(total)}"
        if exact.denominator == total:
            return counted
        return f"{counted} = {self.number(exact)}"

    def say(self, text: str) -> None:
        self.blocks.append(Paragraph(with_signs_set(text)))

    def say_with_math(self, text: str) -> None:
        """The package's own words, with mathematics between dollar signs."""
        self.say(with_mathematics(text))

    def excerpt(self, items: Iterable[Any], most: int) -> Excerpt:
        """All the items, or if there are more than `most`, the first and last. An iterator is not held whole.

        >>> Page(full=False).excerpt(iter(range(10)), 4)
        Excerpt(first=[0, 1], missing=6, last=[8, 9])
        """
        half = most // 2
        if isinstance(items, Sequence):
            if self.full or len(items) <= most:
                limits.foresee(len(items) * _WORKING_ROW, len(items) * _WORKING_ROW_BYTES)
                return Excerpt(list(items), 0, [])
            return Excerpt(list(items[:half]), len(items) - most, list(items[-half:]))
        if self.full:
            return Excerpt(list(items), 0, [])
        rest = iter(items)
        first = list(islice(rest, half))
        last: deque[Any] = deque(maxlen=half)
        later = 0
        for item in rest:
            last.append(item)
            later += 1
        return Excerpt(first, later - len(last), list(last))

    def table(self, header: Sequence[str], items: Iterable[Item], row: Callable[[Item], Sequence[Any]]) -> None:
        """Only the rows that are shown are worked out."""

        def cells(item: Item) -> list[str]:
            return [cell if isinstance(cell, str) else self.number(cell) for cell in row(item)]

        first, missing, last = self.excerpt(items, _MOST_ROWS)
        if not first:
            return
        if len(first) > _MOST_ROWS:
            # The row in the middle foretells the work on all.
            start = limits.spent()
            cells(first[len(first) // 2])
            limits.foresee((limits.spent() - start) * len(first))
        rows: list[Sequence[str]] = list(map(cells, first))
        if missing:
            rows.append(left_out(missing))
        rows += map(cells, last)
        self.blocks.append(Grid(header, rows))

    def numeral(self, value: Number) -> MathPiece:
        """A number within a formula."""
        if value.denominator != 1:
            above, below = self.numeral(abs(value.numerator)), self.numeral(value.denominator)
            sign = "-" if value < 0 else ""
            return MathPiece(f"{sign}{above.text}/{below.text}", f"{sign}\\frac{{{above.latex}}}{{{below.latex}}}")
        text = self.number(value)
        if text.lstrip("-").isdigit():
            return literal(text)
        return MathPiece(text, f"\\text{{{text}}}")

    def _term(self, exponent: Number, coefficient: Number) -> MathPiece:
        """One term of a polynomial, after the sign that joins it on."""
        term = self.numeral(abs(coefficient.numerator))
        if exponent:
            power = power_of_x(literal(written(exponent)))
            term = power if term.text == "1" else term.then(power)
        if coefficient.denominator != 1:
            denominator = self.numeral(coefficient.denominator)
            term = MathPiece(f"{term.text}/{denominator.text}", f"\\frac{{{term.latex}}}{{{denominator.latex}}}")
        return literal("- " if coefficient < 0 else "+ ").then(term)

    def polynomial(self, pairs: Iterable[tuple[Number, Number]]) -> list[MathPiece]:
        """The terms of a polynomial in x, from pairs of an exponent and a coefficient.

        >>> [term.text for term in Page(full=False).polynomial([(0, 1), (1, 2), (3, -1)])]
        ['1', '+ 2x', '- x^3']
        """
        first, missing, last = self.excerpt(pairs, _MOST_TERMS)
        if not first:
            return [literal("0")]
        terms = [self._term(*pair) for pair in first]
        if missing:
            self.shortened = True
            gap = f"{missing:,} more terms"
            terms.append(MathPiece(f"+ ... {gap} ...", f"+ \\cdots\\ \\text{{{gap}}}\\ \\cdots"))
        terms += [self._term(*pair) for pair in last]
        leading = terms[0]
        terms[0] = MathPiece(leading.text.removeprefix("+ "), leading.latex.removeprefix("+ "))
        return terms

    def math(self, *pieces: MathPiece) -> None:
        """A displayed formula, broken between its pieces."""
        text = ["  " + " ".join(piece.text for piece in line) for line in _lines(pieces, _TEXT_WIDTH)]
        latex = ["\\quad {}" + " ".join(piece.latex for piece in line) for line in _lines(pieces, _LATEX_WIDTH)]
        # Only the lines that carry on are indented.
        text[0] = text[0].removeprefix("  ")
        latex[0] = latex[0].removeprefix("\\quad {}")
        self.blocks.append(Math(text, latex))


def power_of_x(exponent: MathPiece) -> MathPiece:
    if exponent.text == "1":
        return literal("x")
    text = f"x^{exponent.text}" if exponent.text.isdigit() else f"x^({exponent.text})"
    return MathPiece(text, f"x^{{{exponent.latex}}}")


def _lines(pieces: Sequence[MathPiece], width: int) -> list[list[MathPiece]]:
    """The pieces in lines. Their text stands for the room that they take, in LaTeX too."""
    lines: list[list[MathPiece]] = []
    used = 0
    for piece in pieces:
        used += len(piece.text) + 1
        if not lines or used > width:
            lines.append([])
            used = len(piece.text) + 4
        lines[-1].append(piece)
    return lines
