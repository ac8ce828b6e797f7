"""A formula with its cases and the range in which it holds."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import sympy

from exactdice.formulas.cases.domain import Domain
from exactdice.formulas.cases.pieces import Piece, place_of
from exactdice.formulas.checking import Derived
from exactdice.formulas.inequalities import EVERYWHERE, Inequality, Region, ordered
from exactdice.formulas.simplifying.functions import Expr
from exactdice.formulas.simplifying.special import with_ceilings
from exactdice.language.reading import in_series
from exactdice.output.document import Math, MathPiece, Typeset
from exactdice.output.math_layout import ATOM, PRODUCT, Box, TextWriter, is_subtracted
from exactdice.output.math_writers import HELPERS, LatexWriter, PythonWriter

_LATEX_CASES = 11  # More than these go line by line, since a `cases` environment cannot break over pages.
_SHORT_VALUE = 20  # A narrower value stands beside its condition.
_ONE_LINE = 70  # Both sides of a formula share a line if together they are shorter.
_LONGEST_FUNCTION = 200  # In operations. No recurrence is sought for a longer generating function.
_MOST_RECURRENCE_TERMS = 4


def _clauses(writer: TextWriter, region: Region, known: Region = EVERYWHERE) -> list[str]:
    """The inequalities, with two bounds on one thing as a chain or an equation."""
    clauses, done = [], set()
    for item in sorted(ordered(region), key=lambda inequality: len(inequality.terms)):
        if item in done:
            continue
        mirror = next((other for other in (*region, *known) if other.terms == item.opposite().terms), None)
        relation = item.relation()
        parts = [relation.lhs, relation.rel_op, relation.rhs]
        if mirror == item.reflected():
            parts[1] = "="
            done.add(mirror)
        elif mirror in region and len(item.terms) == 1:
            assert mirror
            parts = [relation.rhs, "<=", relation.lhs, "<=", mirror.relation().rhs]
            done.add(mirror)
        elif (upper := _upper_end(relation, region - done - {item})) is not None:
            parts = [relation.rhs, "<=", relation.lhs, "<=", sympy.expand(upper.expr + relation.lhs)]
            done.add(upper)
        clauses.append(
            " ".join(writer.sign(part) if isinstance(part, str) else writer.box(part).text for part in parts)
        )
    return clauses


def _upper_end(lower: Expr, others: Region) -> Inequality | None:
    """For `k >= 1`, the one inequality that bounds k from above, as `k <= s` does."""
    if not (lower.lhs.is_Symbol and lower.rel_op == ">=" and lower.rhs.is_Integer):
        return None
    uppers = [item for item in others if dict(item.terms).get(lower.lhs) == -1 and len(item.terms) > 1]
    return uppers[0] if len(uppers) == 1 else None


def _condition(writer: TextWriter, regions: Sequence[Region], known: Region) -> list[str]:
    """The alternatives, each as text."""
    joint = r"\text{ and }" if isinstance(writer, LatexWriter) else " and "
    return [joint.join(_clauses(writer, region, known)) for region in regions]


def _arranged(derived: Derived) -> list[Piece]:
    """No two pieces overlap, so the one with the most alternatives can go last, as `otherwise`."""
    pieces = [Piece(regions, with_ceilings(value)) for regions, value in derived.pieces]
    pieces.sort(key=place_of)
    last = max(reversed(range(len(pieces))), key=lambda i: len(pieces[i].regions))
    return [*pieces[:last], *pieces[last + 1 :], pieces[last]]


def _names(derived: Derived) -> list[str]:
    inside = (symbol for _, value in derived.pieces for symbol in value.atoms(sympy.Symbol))
    return [symbol.name for symbol in (*derived.domain.symbols, *inside) if not symbol.is_Dummy]


class _WrittenCase(NamedTuple):
    value: list[Box]  # Its lines.
    when: list[str]  # Its alternatives, each with its `if` or `or`.


def _lines(writer: TextWriter, derived: Derived) -> list[str]:
    pieces, known = _arranged(derived), derived.domain.region
    values = [writer.lines(piece.value) for piece in pieces]
    conditions = [_alternatives(writer, piece.regions, known) for piece in pieces[:-1]]
    cases = list(map(_WrittenCase, values, [*conditions, [writer.words("otherwise")]]))
    if len(cases) == 1:
        lines = [line.text for line in values[0]]
    elif _fit_side_by_side(writer, pieces, values, known):
        lines = _side_by_side(writer, cases)
    else:
        lines = [line for case in cases for line in _stacked(writer, case)]
    return [*lines, *(line.text for line in writer.definitions())]


def _alternatives(writer: TextWriter, regions: Sequence[Region], known: Region) -> list[str]:
    first, *others = _condition(writer, regions, known)
    return [f"{writer.words('if')} {first}", *(f"{writer.words('or')} {other}" for other in others)]


def _fit_side_by_side(writer: TextWriter, pieces: list[Piece], values: list[list[Box]], known: Region) -> bool:
    """Whether each value and its condition fit on one line."""
    if any(len(lines) > 1 for lines in values) or (isinstance(writer, LatexWriter) and len(pieces) > _LATEX_CASES):
        return False
    conditions = ["if " + " or ".join(_condition(TextWriter([]), piece.regions, known)) for piece in pieces]
    return max(line.width for (line,) in values) + max(map(len, [*conditions, "otherwise"])) + 6 <= writer.line


def _side_by_side(writer: TextWriter, cases: list[_WrittenCase]) -> list[str]:
    texts = [line.text for (line,), _ in cases]
    if isinstance(writer, LatexWriter):
        rows = [f"\\displaystyle {text} & " + r",\ ".join(case.when) for text, case in zip(texts, cases)]
        return ["\\begin{cases}\n" + " \\\\[2ex]\n".join(rows) + "\n\\end{cases}"]
    width = max(map(len, texts))
    return [f"{text.ljust(width)}   {', '.join(case.when)}" for text, case in zip(texts, cases)]


def _stacked(writer: TextWriter, case: _WrittenCase) -> list[str]:
    """The condition, and then the value: beside it if that is short, and otherwise below it."""
    colon, indent = (r"\text{:}", "\\quad ") if isinstance(writer, LatexWriter) else (":", "  ")
    *earlier, last = case.when
    last = last.removesuffix("\\ ") + colon
    match case.value:
        case [line] if line.width < _SHORT_VALUE:
            return [*earlier, last + indent + line.text]
    return [*earlier, last, *(indent + line.text for line in case.value)]


def displayed(derived: Derived) -> Math:
    return Math(_lines(TextWriter(_names(derived)), derived), _lines(LatexWriter(_names(derived)), derived))


def expression(expr: Expr, left: Math | None = None) -> Math:
    """One expression, with a left side if it has one."""

    def lines(writer: TextWriter) -> list[str]:
        return [line.text for line in (*writer.lines(with_ceilings(expr)), *writer.definitions())]

    names = [symbol.name for symbol in expr.free_symbols]
    right = Math(lines(TextWriter(names)), lines(LatexWriter(names)))
    return with_left_side(left, right) if left else right


def with_left_side(left: Math, right: Math) -> Math:
    """On the same line if both are short, and otherwise on a line of its own."""
    (text,), (latex,) = left
    if len(right.text) == 1 and len(text) + len(right.text[0]) < _ONE_LINE:
        return Math([f"{text} = {right.text[0]}"], [f"{latex} = {right.latex[0]}", *right.latex[1:]])
    return Math([f"{text} =", *[f"  {line}" for line in right.text]], [f"{latex} = {{}}", *right.latex])


def _bounds(writer: TextWriter, domain: Domain) -> list[str]:
    """What the parameters must meet: the region's inequalities, no negative weight, and no divisor that is 0."""
    bounds = _clauses(writer, domain.region)
    weights, divisors = list(domain.weights), list(domain.divisors)
    for symbol in domain.symbols:
        ends = (symbol, 1 - symbol)
        if all(end in weights for end in ends):
            # It is a chance.
            low, high = ("<" if end in divisors else "<=" for end in ends)
            bounds.append(f"0 {low} {writer.box(symbol).text} {high} 1")
            weights = [weight for weight in weights if weight not in ends]
            divisors = [divisor for divisor in divisors if divisor not in ends]
    for weight in weights:
        relation = ">" if weight in divisors else ">="
        bounds.append(f"{writer.box(weight).text} {relation} 0")
    for divisor in divisors:
        if divisor not in weights:
            constant, rest = divisor.as_coeff_Add()
            bounds.append(f"{writer.box(rest).text} != {writer.box(-constant).text}")
    return bounds


def range_of(domain: Domain) -> str:
    """Where the formula holds, in words."""
    if not domain.symbols:
        return "as it stands: the question has no free parameter"
    writer = TextWriter([])
    kinds = {
        "every whole": [symbol.name for symbol in domain.symbols if symbol in domain.whole],
        "every": [symbol.name for symbol in domain.symbols if symbol not in domain.whole],
    }
    words = "for " + ", and ".join(f"{kind} {in_series(names, 'and')}" for kind, names in kinds.items() if names)
    bounds = _bounds(writer, domain) + [f"{writer.box(expr).text} whole" for expr in domain.integers]
    if bounds:
        words += f" with {in_series(bounds, 'and')}"
    if domain.holes:
        words += ", except where " + ", or where ".join(_condition(writer, domain.holes, domain.region))
    if domain.failure is not None:
        words += ", where every roll that can happen gives the question a value"
    if domain.given is not None:
        words += ", where the `given` can happen"
    return words


def with_relations(words: str) -> Typeset:
    """The signs of a range, set as mathematics."""
    signs = {">=": r"\ge", "<=": r"\le", "!=": r"\ne"}
    return Typeset(
        [MathPiece(piece, signs[piece]) if piece in signs else piece for piece in re.split("([<>!]=)", words)]
    )


def _python_conditions(writer: TextWriter, domain: Domain) -> list[str]:
    conditions = _bounds(writer, domain)
    conditions += [f"{writer.tight(writer.box(expr), ATOM).text} % 1 == 0" for expr in domain.integers]
    conditions += [f"not ({hole})" for hole in _condition(writer, domain.holes, domain.region)]
    for region, chance in (domain.failure or {}).items():
        failing = [*_clauses(writer, region), f"{writer.box(chance).text} != 0"]
        conditions.append(f"not ({' and '.join(failing)})")
    return conditions


def _return_statement(lines: Sequence[Box], indent: str) -> list[str]:
    if len(lines) > 1:
        return [f"{indent}return Fraction(", *(f"{indent}    {line.text}" for line in lines), f"{indent})"]
    (line,) = lines
    if line.level == ATOM and line.text.startswith("Fraction("):
        return [f"{indent}return {line.text}"]
    return [f"{indent}return Fraction({line.text})"]


def python_source(derived: Derived, title: str) -> str:
    """A module with one function, `formula`, that needs only the standard library."""
    writer, domain = PythonWriter(_names(derived)), derived.domain
    parameters = ", ".join(writer.box(symbol).text for symbol in domain.symbols)
    statements = []
    if bounds := " and ".join(_python_conditions(writer, domain)):
        statements += [f"    if not ({bounds}):", f"        raise ValueError({'the formula needs ' + bounds!r})"]
    *special, general = _arranged(derived)
    for regions, value in special:
        statements.append(f"    if {' or '.join(_condition(writer, regions, domain.region))}:")
        statements += _return_statement(writer.lines(value), " " * 8)
    statements += _return_statement(writer.lines(general.value), " " * 4)
    body = "\n".join(statements)
    helpers = [helper for call, helper in HELPERS.items() if call in body]
    code = "".join([body, *helpers])
    needed = [name for name in ("ceil", "comb", "factorial", "floor") if f"{name}(" in code]
    imports = "from fractions import Fraction\n"
    if needed:
        imports += f"from math import {', '.join(needed)}\n"
    return "\n\n".join([imports, *helpers, f"def formula({parameters}):\n    {title!r}\n{body}\n"])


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
