"""A formula with its cases, set out as plain text and as LaTeX."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import sympy

from exactdice.formulas.cases.pieces import Piece, place_of, relations_of
from exactdice.formulas.checking import Derived
from exactdice.formulas.inequalities import Region
from exactdice.formulas.simplifying.functions import Expr
from exactdice.formulas.simplifying.special import with_ceilings
from exactdice.output.document import Math
from exactdice.output.math_layout import PRODUCT, Box, TextWriter
from exactdice.output.math_order import is_subtracted
from exactdice.output.math_writers import LatexWriter
from exactdice.output.ranges import alternatives, on_remainder

_ROWS_IN_A_BRACE = 12  # A `cases` environment cannot break over pages, so more rows than these get another.
_SHORT_VALUE = 20  # A narrower value stands beside its condition.
_ONE_LINE = 70  # In plain text, both sides of a formula share a line if together they are shorter.
_LONGEST_FUNCTION = 200  # In operations. No recurrence is sought for a longer generating function.
_MOST_RECURRENCE_TERMS = 4


def _arranged(pieces: Sequence[Piece]) -> list[Piece]:
    """The main cases come first, and constants last. No two overlap, so any can be the one for `otherwise`."""

    def place(piece: Piece) -> tuple[object, ...]:
        is_special = any(relation.rel_op == "==" for region in piece.regions for relation in relations_of(region))
        is_constant = piece.value.is_Rational
        remainders = [least for _, least, _ in filter(None, map(on_remainder, piece.regions[0]))]
        if remainders and len(piece.regions) == 1:
            return False, False, [(0, [], max(remainders))]
        return is_constant, is_special and piece is not pieces[-1] and not is_constant, place_of(piece)

    arranged = sorted(pieces, key=place)
    is_list = all(piece.value.is_Rational for piece in pieces)
    last = max(reversed(arranged[1:]), key=lambda piece: (len(piece.regions), piece.value == 0 and not is_list))
    return [Piece(regions, with_ceilings(value)) for regions, value in sorted(arranged, key=lambda one: one is last)]


class _WrittenCase(NamedTuple):
    value: list[Box]  # Its lines.
    when: list[str]  # Its alternatives, each with its `if` or `or`.
    width: int  # Of those on one line.


def _written(writer: TextWriter, piece: Piece, known: Region, is_last: bool) -> _WrittenCase:
    if is_last:
        return _WrittenCase(writer.lines(piece.value), [writer.words("otherwise")], len("otherwise"))
    first, *others = alternatives(writer, piece.regions, known)
    when = [f"{writer.words('if')} {first}", *(f"{writer.words('or')} {other}" for other in others)]
    width = len("if " + " or ".join(alternatives(TextWriter([]), piece.regions, known)))
    return _WrittenCase(writer.lines(piece.value), when, width)


def _lines(writer: TextWriter, pieces: Sequence[Piece], known: Region) -> list[str]:
    if len(pieces) == 1:
        return [line.text for line in writer.lines(with_ceilings(pieces[0].value))]
    pieces = _arranged(pieces)
    writer.line -= 3 * isinstance(writer, LatexWriter)  # The brace.
    cases = [_written(writer, piece, known, piece is pieces[-1]) for piece in pieces]
    widest = max(line.width for case in cases for line in case.value) + max(case.width for case in cases)
    if isinstance(writer, LatexWriter):
        return list(_in_braces(cases, widest <= writer.line))
    if widest + 6 > writer.line or any(len(case.value) > 1 for case in cases):
        return [line for case in cases for line in _stacked(case)]
    width = max(len(case.value[0].text) for case in cases)
    return [f"{case.value[0].text.ljust(width)}   {', '.join(case.when)}" for case in cases]


def _in_braces(cases: Sequence[_WrittenCase], side_by_side: bool) -> Iterator[str]:
    """Each condition stands beside the last line of its value if all fit so, and otherwise below a long one."""
    braces: list[list[list[str]]] = [[]]
    for case in cases:
        rows = [f"\\displaystyle {line.text}" for line in case.value]
        if side_by_side:
            rows[-1] += " & " + r",\ ".join(case.when)
        elif len(rows) == 1 and case.value[0].width < _SHORT_VALUE and len(case.when) == 1:
            rows[-1] += f" \\qquad {case.when[0]}"
        else:
            rows += [f"\\qquad {when}" for when in case.when]
        if braces[-1] and sum(map(len, braces[-1])) + len(rows) > _ROWS_IN_A_BRACE:
            braces.append([])
        braces[-1].append(rows)
    for brace in braces:
        is_tall = any(row.count("\\frac") > 2 or "\\sum" in row for rows in brace for row in rows)
        body = f" \\\\[{3.5 if is_tall else 2}ex]\n".join(
            f" \\\\[{2.5 if is_tall else 1}ex]\n".join(rows) for rows in brace
        )
        yield f"\\begin{{cases}}\n{body}\n\\end{{cases}}"


def _stacked(case: _WrittenCase) -> list[str]:
    """The condition, and then the value: beside it if that is short, and otherwise below it."""
    *earlier, last = case.when
    match case.value:
        case [line] if line.width < _SHORT_VALUE:
            return [*earlier, f"{last}:  {line.text}"]
    return [*earlier, f"{last}:", *(f"  {line.text}" for line in case.value)]


def _set_out(lines_by: Callable[[TextWriter], list[str]], symbols: set[Expr], left: Math | None) -> Math:
    """In LaTeX the right side begins on the line of the left side, and is broken to fit beside it."""
    names = [symbol.name for symbol in symbols if not symbol.is_Dummy]
    plain, typeset = TextWriter(names), LatexWriter(names)
    typeset.line -= 0.9 * len(left.text[0]) + 2 if left else 0
    text, latex = ([*lines_by(writer), *(line.text for line in writer.definitions())] for writer in (plain, typeset))
    if not left:
        return Math(text, latex)
    (left_text,), (left_latex,) = left
    latex = [f"{left_latex} = {latex[0]}", *latex[1:]]
    if len(text) == 1 and len(left_text) + len(text[0]) < _ONE_LINE:
        return Math([f"{left_text} = {text[0]}"], latex)
    return Math([f"{left_text} =", *[f"  {line}" for line in text]], latex)


def displayed(derived: Derived, left: Math | None = None) -> Math:
    symbols = set(derived.domain.symbols).union(*[piece.value.atoms(sympy.Symbol) for piece in derived.pieces])
    return _set_out(lambda writer: _lines(writer, derived.pieces, derived.domain.region), symbols, left)


def expression(expr: Expr, left: Math | None = None) -> Math:
    """One expression, with a left side if it has one."""
    expr = with_ceilings(expr)
    return _set_out(lambda writer: [line.text for line in writer.lines(expr)], expr.atoms(sympy.Symbol), left)


def recurrence(function: Expr, x: Expr, index: str) -> tuple[int, Math] | None:
    """For a rational generating function with a short denominator: where its recurrence starts, and the recurrence.

    >>> x = sympy.Symbol("x")
    >>> start, equation = recurrence(x / (2 - x), x, "k")
    >>> start, equation.text
    (2, ['P(X = k) = 1/2 P(X = k - 1)'])
    """
    if function.is_rational_function(x) is not True or sympy.count_ops(function) > _LONGEST_FUNCTION:
        return None
    above, below = (sympy.Poly(side, x) for side in sympy.fraction(sympy.cancel(function)))
    if not 1 < len(below.terms()) <= _MOST_RECURRENCE_TERMS or not below.nth(0):
        return None
    sides = []
    for writer in (TextWriter([]), LatexWriter([])):
        line = f"P(X = {index}) ="
        for place, ((back,), coefficient) in enumerate(reversed(below.terms()[:-1])):
            share = sympy.factor(-coefficient / below.nth(0))
            sign, size = "+ " if place else "", share
            if is_subtracted(share):
                sign, size = "- ", -share
            factor = "" if size == 1 else writer.tight(writer.box(size), PRODUCT).text + " "
            line += f" {sign}{factor}P(X = {index} - {back})"
        sides.append([line])
    return above.degree() + 1, Math(*sides)
