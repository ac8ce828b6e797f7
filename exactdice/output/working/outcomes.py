"""The results of steps, and the cases of shared rolls."""

from typing import Any, NamedTuple

from exactdice.algebra.counts import Counts, gather
from exactdice.algebra.laws import Endless, Law
from exactdice.algebra.outcomes import exported
from exactdice.algebra.quantiles import listing
from exactdice.algebra.ranges import representative
from exactdice.algebra.rationals import fraction
from exactdice.algebra.series import Series
from exactdice.engine.planning.folding.units import demand
from exactdice.engine.planning.plans import Cuts, Record
from exactdice.engine.terms.functions import Among, Ordered
from exactdice.engine.terms.graph import parents_in
from exactdice.engine.terms.pools import Tally
from exactdice.engine.terms.terms import Const, If, Term, Test
from exactdice.output.answers import is_numeric
from exactdice.output.document import MathPiece
from exactdice.output.numbers import outcome_text
from exactdice.output.working.page import Page, enclosed, literal
from exactdice.output.working.parts import described


def _is_event(term: Term) -> bool:
    if isinstance(term, If):
        return all(_is_event(arg) or (isinstance(arg, Const) and arg.value in (0, 1)) for arg in (term.yes, term.no))
    return isinstance(term, Test | Among | Ordered)


def _class_of(value: Any, cuts: Cuts) -> str:
    """With cuts, a value stands for all those between the same two cuts.

    >>> [_class_of(value, (3, 6)) for value in (1, 4, 9)]
    ['2 or less', '3 to 5', '6 or more']
    """
    if not cuts:
        return outcome_text(exported(value))
    first = representative(value, cuts)
    if first < cuts[0]:
        return f"{first} or less"
    if first == cuts[-1]:
        return f"{first} or more"
    last = cuts[cuts.index(first) + 1] - 1
    return str(first) if first == last else f"{first} to {last}"


class _CaseRow(NamedTuple):
    values: tuple[object, ...]
    ways: int
    law: Law


def list_cases(page: Page, record: Record) -> None:
    """A table of the cases, if each is a plain value of finite rolls."""
    rows = []
    probes: list[Term] = []
    for shown, ways, law in record.cases:
        probes = list(shown)
        values = tuple(value.value if isinstance(value, Const) else value for value in shown.values())
        if any(isinstance(value, Term) for value in values):
            return
        rows.append(_CaseRow(values, ways, law))
    if not probes or any(probe.endless or isinstance(probe, Tally) for probe in probes):
        return
    parents = parents_in(record.term)
    cuts = [demand(probe, parents) for probe in probes]
    is_event = _is_event(record.term)

    def cells(row: _CaseRow) -> list[object]:
        result = _chance_in_brief(page, row.law) if is_event else _law_in_brief(page, row.law, record.cuts)
        return [*map(_class_of, row.values, cuts), row.ways, result]

    rows.sort(key=lambda row: row.values)
    page.table([*map(described, probes), "ways", "result"], rows, cells)


def _chance_in_brief(page: Page, law: Law) -> str:
    assert isinstance(law, Counts)
    if 1 not in law.ways:
        return "no"
    if len(law.ways) == 1:
        return "yes"
    return f"chance {page.number(fraction(law.ways[1], law.total))}"


def _law_in_brief(page: Page, law: Law, cuts: Cuts) -> str:
    if isinstance(law, Counts) and len(law.ways) == 1:
        return _class_of(next(iter(law.ways)), cuts)
    if cuts or not is_numeric(law):
        return "varies"
    mean, _ = law.moments()
    return f"mean {page.number(mean)}"


def state_result(page: Page, record: Record) -> None:
    law, cuts = record.law, record.cuts
    if isinstance(law, Endless):
        _endless_result(page, law)
    elif _is_event(record.term):
        page.say(f"So the chance is {page.chance(law.ways.get(1, 0), law.total)}.")
    else:
        ways = law.ways
        if cuts:
            ways = gather((representative(value, cuts), count) for value, count in ways.items())
        header = ["outcome", f"ways of {page.number(law.total)}"]
        page.table(header, sorted(ways), lambda value: [_class_of(value, cuts), ways[value]])


def _endless_result(page: Page, law: Endless) -> None:
    for series, variable in ((law.up, "x"), (law.down, "1/x")):
        if law.unit != 1:
            variable += f", for each step of {law.unit}"
        if series.top:
            _series(page, series, variable)
    listed = listing(law)
    page.table(
        ["outcome", "probability"],
        list(listed.ways),
        lambda outcome: [outcome, fraction(listed.ways[outcome], listed.total)],
    )
    rest = fraction(listed.total - sum(listed.ways.values()), listed.total)
    page.say(f"The endless outcomes that are not listed have the chance {page.number(rest)}.")


def _series(page: Page, series: Series, variable: str) -> None:
    meaning = "" if variable == "x" else f", with x standing for {variable}"
    page.say_with_math(f"The chances are the coefficients of $A(x)/B(x)${meaning}:")
    numerator = [(exponent, c) for exponent, c in enumerate(series.top, series.low) if c]
    page.math(literal("A(x) ="), *page.polynomial(numerator))
    pieces = []
    if series.scale != 1 or not series.factors:
        pieces.append(page.numeral(series.scale))
    for factor, times in series.factors.items():
        terms = page.polynomial([(exponent, c) for exponent, c in enumerate(factor) if c])
        closing = MathPiece(f")^{times}", f")^{{{times}}}") if times > 1 else literal(")")
        pieces += enclosed(literal("("), terms, closing)
    page.math(literal("B(x) ="), *pieces)
