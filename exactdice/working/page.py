"""The page on which working is set out. It shortens long listings and long numbers, and says where it did."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any, TypeVar

from exactdice import limits
from exactdice.algebra.rationals import Number, fraction, written
from exactdice.render.document import Block, Figure, Grid, Math, Paragraph, left_out
from exactdice.render.numbers import shortened

Item = TypeVar("Item")
Signs = tuple[str, str]  # A piece of mathematics as text and as LaTeX.
_ROWS = 40
_TERMS = 32


class Page:
    def __init__(self, full: bool) -> None:
        self.full, self.shortened = full, False
        self.blocks: list[Block] = []

    def number(self, value: Number) -> Figure:
        bits = value.numerator.bit_length() + value.denominator.bit_length()
        limits.spend(3e-6 + 8 * limits.multiplying(bits, bits))
        text = written(value)
        shown = text if self.full else shortened(text, 24)
        self.shortened |= shown != text
        return Figure(shown)

    def chance(self, ways: int, total: int) -> str:
        limits.spend(limits.reducing(total.bit_length()))
        exact = fraction(ways, total)
        lowest = f" = {self.number(exact)}" * (exact.denominator != total)
        return f"{self.number(ways)}/{self.number(total)}{lowest}"

    def say(self, text: str) -> None:
        self.blocks.append(Paragraph(text))

    def ends(self, items: Iterable[Item], most: int) -> tuple[list[Item], int, list[Item]]:
        """The first items, how many are left out, and the last items."""
        if isinstance(items, Sequence):
            if self.full or len(items) <= most:
                limits.foresee(len(items) * 2e-5, len(items) * 600)
                return list(items), 0, []
            return list(items[: most // 2]), len(items) - most, list(items[-(most // 2) :])
        rest = iter(items)
        head = list(islice(rest, None if self.full else most // 2))
        tail = deque(enumerate(rest, 1), maxlen=most // 2)
        return head, tail[0][0] - 1 if tail else 0, [item for _, item in tail]

    def table(self, header: Sequence[str], items: Iterable[Item], row: Callable[[Item], Sequence[Any]]) -> None:
        """Only the rows that are shown are worked out."""

        def cells(item: Item) -> list[str]:
            return [cell if isinstance(cell, str) else self.number(cell) for cell in row(item)]

        head, missing, tail = self.ends(items, _ROWS)
        gap = [left_out(missing)] * bool(missing)
        if len(head) > _ROWS:
            # The row in the middle foretells the work on all.
            start = limits.spent()
            cells(head[len(head) // 2])
            limits.foresee((limits.spent() - start) * len(head))
        if head:
            self.blocks.append(Grid(header, [*map(cells, head), *gap, *map(cells, tail)]))

    def signs(self, value: Number) -> Signs:
        text = self.number(value)
        return text, text if text.lstrip("-").isdigit() else f"\\text{{{text}}}"

    def polynomial(self, pairs: Iterable[tuple[Number, Number]]) -> list[Signs]:
        """The terms of a polynomial in x from (exponent, coefficient), each with the sign that joins it on."""

        def term(exponent: Number, coefficient: Number) -> Signs:
            sign, e = "- " if coefficient < 0 else "+ ", written(exponent)
            above, below = self.signs(abs(coefficient.numerator)), self.signs(coefficient.denominator)
            powers = (
                ("", "")
                if not exponent
                else ("x", "x")
                if exponent == 1
                else (f"x^{e if e.isdigit() else f'({e})'}", f"x^{{{e}}}")
            )
            text, latex = (("" if n == "1" and x else n) + x for n, x in zip(above, powers))
            if coefficient.denominator != 1:
                text, latex = f"{text}/{below[0]}", f"\\frac{{{latex}}}{{{below[1]}}}"
            return sign + text, sign + latex

        head, missing, tail = self.ends(pairs if isinstance(pairs, Sequence) else iter(pairs), _TERMS)
        gap = [(f"+ ... {missing:,} more terms ...", f"+ \\cdots\\ \\text{{{missing:,} more terms}}\\ \\cdots")]
        found = [*(term(*pair) for pair in head), *gap * bool(missing), *(term(*pair) for pair in tail)]
        self.shortened |= bool(missing)
        return [(found[0][0].removeprefix("+ "), found[0][1].removeprefix("+ ")), *found[1:]] if found else [("0", "0")]

    def math(self, *pieces: Signs) -> None:
        """A displayed formula, broken between its pieces."""
        sides: tuple[list[str], list[str]] = [], []
        for side, (lines, room, indent) in enumerate(zip(sides, (92, 72), ("  ", "\\quad {}"))):
            used = 0
            for piece in pieces:
                used += len(piece[0]) + 1
                if not lines or used > room:
                    lines.append(indent * bool(lines) + piece[side])
                    used = len(piece[0]) + 4
                else:
                    lines[-1] += " " + piece[side]
        self.blocks.append(Math(*sides))
