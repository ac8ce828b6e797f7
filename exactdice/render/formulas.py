"""A formula with its cases and the range in which it holds."""

from collections.abc import Iterator, Sequence

import sympy

from exactdice.formulas.checking import Derived
from exactdice.formulas.domain import Domain
from exactdice.formulas.functions import Expr
from exactdice.formulas.inequalities import EVERYWHERE, Region, ordered
from exactdice.formulas.pieces import Piece, place_of
from exactdice.render.algebra import ATOM, Box, Writer
from exactdice.render.dialects import HELPERS, LatexWriter, PythonWriter
from exactdice.render.document import Math
from exactdice.syntax.reading import in_series

_HELPERS = HELPERS | {"IsZero(": "def IsZero(value):\n    return int(value == 0)\n"}


def _clauses(writer: Writer, region: Region, known: Region = EVERYWHERE) -> list[str]:
    """The inequalities, with two bounds on one thing as a chain or an equation."""
    found, done = [], set()
    for item in ordered(region):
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
        found.append(" ".join(writer.sign(p) if isinstance(p, str) else writer.box(p).text for p in parts))
    return found


def _condition(writer: Writer, regions: Sequence[Region], known: Region) -> list[str]:
    """The alternatives, each as text."""
    joint = r"\text{ and }" if isinstance(writer, LatexWriter) else " and "
    return [joint.join(_clauses(writer, region, known)) for region in regions]


def _arranged(derived: Derived) -> list[Piece]:
    """No two pieces overlap, so the one with the most alternatives can go last, as `otherwise`."""
    pieces = [Piece(regions, _with_ceilings(value)) for regions, value in derived.pieces]
    if len(derived.domain.symbols) == 1:
        pieces.sort(key=place_of)
    last = max(reversed(range(len(pieces))), key=lambda i: len(pieces[i].regions))
    return [*pieces[:last], *pieces[last + 1 :], pieces[last]]


def _with_ceilings(expr: Expr) -> Expr:
    floors = [part for part in expr.atoms(sympy.floor) if part.args[0].could_extract_minus_sign()]
    negative = [
        part for part in floors if all(term.as_coeff_Mul()[0] < 0 for term in sympy.Add.make_args(part.args[0]))
    ]
    return expr.xreplace({part: -sympy.ceiling(-part.args[0]) for part in negative})


def _names(derived: Derived) -> list[str]:
    inside = (symbol for _, value in derived.pieces for symbol in value.atoms(sympy.Symbol))
    return [symbol.name for symbol in (*derived.domain.symbols, *inside)]


def _lines(writer: Writer, derived: Derived) -> list[str]:
    pieces, known = _arranged(derived), derived.domain.region
    values = [writer.lines(value) for _, value in pieces]
    latex = isinstance(writer, LatexWriter)
    conditions = [
        [f"{writer.words('or' if i else 'if')} {text}" for i, text in enumerate(_condition(writer, regions, known))]
        for regions, _ in pieces[:-1]
    ]
    conditions.append([writer.words("otherwise")])
    gap = r",\ " if latex else ", "
    joined = [gap.join(own) for own in conditions]
    widest = max(line.width for own in values for line in own)
    room = writer.line - widest - 6
    plain_width = max(len(" or ".join(_condition(Writer([]), regions, known))) + 3 for regions, _ in pieces)
    lines: list[str] = []
    if len(pieces) == 1:
        lines = [line.text for line in values[0]]
    elif all(len(own) == 1 for own in values) and max(plain_width, 9) <= room and (len(pieces) < 12 or not latex):
        if latex:
            rows = (f"\\displaystyle {own[0].text} & {when}" for own, when in zip(values, joined))
            lines = ["\\begin{cases}\n" + " \\\\[2ex]\n".join(rows) + "\n\\end{cases}"]
        else:
            size = max(len(own[0].text) for own in values)
            lines = [f"{own[0].text.ljust(size)}   {when}" for own, when in zip(values, joined)]
    else:
        for own, when in zip(values, conditions):
            lines += [*when[:-1], when[-1].removesuffix("\\ ") + (r"\text{:}" if latex else ":")]
            indented = [("\\quad " if latex else "  ") + line.text for line in own]
            if len(own) == 1 and own[0].width < 20:
                lines[-1] += indented.pop()
            lines += indented
    return [*lines, *(line.text for line in writer.definitions())]


def displayed(derived: Derived) -> Math:
    return Math(_lines(Writer(_names(derived)), derived), _lines(LatexWriter(_names(derived)), derived))


def _bounds(writer: Writer, domain: Domain) -> list[str]:
    found = _clauses(writer, domain.region)
    found += [f"{writer.box(weight).text} >= 0" for weight in domain.weights]
    for divisor in domain.divisors:
        constant, rest = divisor.as_coeff_Add()
        found.append(f"{writer.box(rest).text} != {writer.box(-constant).text}")
    return found


def range_of(domain: Domain) -> str:
    """Where the formula holds, in words."""
    if not domain.symbols:
        return "as it stands: the question has no free parameter"
    writer = Writer([])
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


def _python_conditions(writer: Writer, domain: Domain) -> list[str]:
    found = _bounds(writer, domain)
    found += [f"{writer.tight(writer.box(expr), ATOM).text} % 1 == 0" for expr in domain.integers]
    found += [f"not ({hole})" for hole in _condition(writer, domain.holes, domain.region)]
    for region, chance in (domain.failure or {}).items():
        failing = [*_clauses(writer, region), f"{writer.box(chance).text} != 0"]
        found.append(f"not ({' and '.join(failing)})")
    return found


def python_source(derived: Derived, title: str) -> str:
    """A module with one function, `formula`, that needs only the standard library."""
    writer = PythonWriter(_names(derived))

    def returning(lines: Sequence[Box], indent: str) -> Iterator[str]:
        if len(lines) == 1:
            whole = lines[0].level == ATOM and lines[0].text.startswith("Fraction(")
            yield f"{indent}return {lines[0].text if whole else f'Fraction({lines[0].text})'}"
        else:
            yield from (f"{indent}return Fraction(", *(f"{indent}    {line.text}" for line in lines), f"{indent})")

    body = [
        f"def formula({', '.join(writer.box(symbol).text for symbol in derived.domain.symbols)}):",
        f"    {title!r}",
    ]
    if bounds := " and ".join(_python_conditions(writer, derived.domain)):
        body += [f"    if not ({bounds}):", f"        raise ValueError({'the formula needs ' + bounds!r})"]
    *special, (_, general) = _arranged(derived)
    for regions, value in special:
        body.append(f"    if {' or '.join(_condition(writer, regions, derived.domain.region))}:")
        body += returning(writer.lines(value), " " * 8)
    body += returning(writer.lines(general), " " * 4)
    code = "\n".join(body[2:])
    parts = [*(helper for call, helper in _HELPERS.items() if call in code), "\n".join(body) + "\n"]
    needed = [name for name in ("ceil", "comb", "factorial", "floor") if f"{name}(" in "".join([code, *parts[:-1]])]
    imports = "from fractions import Fraction\n" + (f"from math import {', '.join(needed)}\n" if needed else "")
    return "\n\n".join([imports, *parts])
