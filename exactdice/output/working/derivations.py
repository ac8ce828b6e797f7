"""How a formula was derived: each roll, the reason that was used for it, and the law that this gave."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, count

import sympy

from exactdice.engine.terms.statistics import Count
from exactdice.formulas.cases.domain import Chain, Domain
from exactdice.formulas.checking import Derived
from exactdice.formulas.derivation import Trace, pieces_in
from exactdice.formulas.families.faces import SymbolicDice, chance_of
from exactdice.formulas.families.known_distributions import binomial
from exactdice.formulas.families.mass_functions import MassFunction
from exactdice.formulas.families.measures import edges_of
from exactdice.formulas.families.rational_series import SeriesVariable, as_series
from exactdice.formulas.families.variables import RandomVariable
from exactdice.formulas.games.results import SolvedGame
from exactdice.formulas.inequalities import essential, put
from exactdice.formulas.simplifying.functions import Expr, with_index_names
from exactdice.formulas.simplifying.polishing import polished
from exactdice.formulas.simplifying.summation import Terms, compared_in
from exactdice.formulas.simplifying.tidying import tidied
from exactdice.output.document import Block, Grid, Heading, Math, MathPiece, Paragraph, Typeset, with_mathematics
from exactdice.output.formulas import displayed, expression
from exactdice.output.ranges import Words, chains_of, in_series, math_piece
from exactdice.output.working.page import literal
from exactdice.output.working.parts import described
from exactdice.output.working.recurrences import working_of

_MOST_CLASSES, _MOST_ALTERNATIVES = 12, 3
_LINEARITY = (
    "The mean of a total is the total of the means, so add that of one item over its index $i$. "
    "The square of the total has each item squared, and each pair of items twice."
)
_NO_PARAMETER = "No parameter sets up this roll, so its exact distribution is worked out in numbers."


def _subject(source: SymbolicDice) -> str:
    _, measure = source.only
    noun = "value" if source.method else "card"
    if source.is_dice:
        noun = "die"
    if measure.extreme:
        return f"the {measure.extreme.name.lower()} {noun}"
    if measure.needs:
        return f"the {noun} of that rank"
    return f"the {measure.statistic.name}" + (" of the kept dice" if measure.selections else "")


def _classes(source: SymbolicDice, domain: Domain) -> Iterator[Block]:
    """The faces that its counts treat alike, with their chances."""
    if source.faces or source.is_rolled or not any(measure.statistic is Count for measure in source.measures.values()):
        return
    *_, (_, classes) = source.classes(False, domain.region)
    rows = []
    for faces in classes[:_MOST_CLASSES]:
        ends: list[str | MathPiece] = [math_piece(faces.first)]
        if faces.last != faces.first:
            ends += [" to ", math_piece(faces.last)]
        rows.append([Typeset(ends), Typeset([math_piece(sympy.factor(faces.moment(0)))])])
    if len(classes) <= _MOST_CLASSES:
        yield Grid(["faces", "chance"], rows)


def _shown(expr: Expr, left: MathPiece, domain: Domain) -> Math:
    """With letters for the indices of its sums."""
    taken = frozenset(symbol.name for symbol in expr.free_symbols | set(domain.symbols))
    plain = with_index_names(polished(tidied(expr), domain.region), taken)
    return expression(plain, Math([left.text], [left.latex]))


def _letter(names: str, domain: Domain) -> Expr:
    taken = {symbol.name for symbol in domain.symbols}
    return sympy.Symbol(next(name for name in (*names, f"{names[0]}_1") if name not in taken))


def _law(law: MassFunction | None, subject: str, name: Expr, domain: Domain) -> Iterator[Block]:
    if law is None or not law.whole:
        return
    value = _letter("vuy", domain)
    match law.at, law.at_least and law.at_least(value):
        case None, [*_, (_, chance)]:
            relation = ">="
        case None, _:
            return
        case _:
            chance, relation = law.at(value), "=="
    if len(chance.atoms(sympy.Sum)) > 1 or any(symbol.is_Dummy for symbol in chance.free_symbols):
        return  # So long a law would hide the argument.
    reach: Words = [" up"] if law.high is None else [" to ", math_piece(law.high)]
    opening: Words = [
        "Let ",
        math_piece(name),
        f" be {subject}. For ",
        math_piece(value),
        " from ",
        math_piece(law.low),
    ]
    yield Paragraph(Typeset([*opening, *reach, ":"]))
    yield _shown(chance, _applied("P", math_piece(Chain([name, value], [relation]))), domain)


def _applied(operator: str, argument: MathPiece) -> MathPiece:
    return literal(f"{operator}(").then(argument).then(literal(")"))


def _series(series: SeriesVariable | None, domain: Domain) -> Iterator[Block]:
    if series is None or any(symbol.is_Dummy for symbol in series.function.free_symbols - {series.x}):
        return
    x = _letter("xz", domain)
    yield Paragraph(
        with_mathematics(f"Its generating function, the sum of each chance times ${x}$ to that outcome, is:")
    )
    yield expression(as_series(series.function.xreplace({series.x: x}), x), Math([f"G({x})"], [f"G({x})"]))
    yield from map(Paragraph, series.ideas)


def _heading(source: SymbolicDice) -> str:
    count: str | MathPiece = "a rolled number of" if source.has_rolled_count else math_piece(_lettered(source.count))
    if source.method:
        return Typeset([count, " independent values"])
    faces = math_piece(_lettered(source.sides))
    if source.copies is not None:
        return Typeset(["a hand of ", count, " from ", math_piece(source.copies * source.sides), " cards"])
    sides = str(len(source.weights)) if source.weights else faces
    return Typeset([count, f" {'die' if source.count == 1 else 'dice'} with ", sides, " faces"])


def _lettered(expr: Expr) -> Expr:
    """The indices of `for`s have no names of their own."""
    return expr.xreplace({symbol: sympy.Symbol("i") for symbol in expr.free_symbols if " " in symbol.name})


def _law_of_count(source: SymbolicDice, domain: Domain) -> MassFunction | None:
    """One count of dice is binomial, whichever method has added it up."""
    (measure, *others) = source.measures.values()
    if others or measure.statistic is not Count or measure.selections or source.explosion or not source.is_dice:
        return None
    *_, (region, classes) = source.classes(False, domain.region)
    return binomial(region, source.count, sympy.factor(chance_of(measure.setting, classes)))


def _of_source(source: SymbolicDice, name: Expr, domain: Domain) -> Iterator[Block]:
    settings = sympy.Tuple(source.count, source.low, source.high, *edges_of(source.counted))
    is_plain = settings.free_symbols <= set(domain.symbols) and bool(source.measures)
    law = _law_of_count(source, domain) if is_plain else None
    ideas = [law.idea] if law and law.idea else source.ideas
    if source.count == 1 and source.fair:
        ideas = ["Its faces are equally likely, so average over them."]
    yield from (Paragraph(with_mathematics(idea)) for idea in dict.fromkeys(ideas))
    if is_plain:
        yield from _classes(source, domain) if source.is_dice and len(source.measures) > 1 else ()
        if len(source.measures) == 1:
            yield from _law(law or source.law, _subject(source), name, domain)
        yield from _series(source.series, domain)


def _of_variable(variable: RandomVariable, name: Expr, domain: Domain) -> Iterator[Block]:
    if isinstance(variable, SolvedGame):
        yield from working_of(variable)
        yield from map(Paragraph, variable.series.ideas if variable.series else [])
        return
    yield from (Paragraph(with_mathematics(idea)) for idea in variable.ideas)
    yield from _law(variable.law, "the number of cards that count", name, domain)


def _event(trace: Trace, names: Mapping[Expr, Expr], domain: Domain) -> Iterator[Block]:
    """The values of the rolls at which the event holds, if they are quickly said."""
    regions = [essential(region, domain.region) for region in trace.asked]
    used = compared_in(dict.fromkeys(regions, 1)) - set(domain.symbols)
    if not used or not used <= names.keys() or len(regions) > _MOST_ALTERNATIVES:
        return
    lettered = [put(region, names) or region for region in regions]
    alternatives = [in_series([[math_piece(one)] for one in chains_of(region)]) for region in lettered]
    words = [
        "The event holds where ",
        *in_series(alternatives, ", or where ", ", or where "),
        ". Add the chances of those values.",
    ]
    yield Paragraph(Typeset(words))


def _cases(terms: Terms, left: MathPiece, domain: Domain) -> Math:
    taken = frozenset(symbol.name for symbol in domain.symbols)
    pieces = [piece._replace(value=with_index_names(piece.value, taken)) for piece in pieces_in(domain, [terms], sum)]
    return displayed(Derived(pieces, domain, [], 0), Math([left.text], [left.latex]))


def _combining(trace: Trace, measure: str, domain: Domain) -> Iterator[Block]:
    """What is put together at the end: a chance and that of its condition, or a mean and a mean square."""
    lefts = [literal("E(X)"), literal("E(X^2)")]
    if trace.given is not None:
        yield Paragraph(with_mathematics("Let $B$ be the condition, and count a roll that fails it as 0:"))
        both = MathPiece("P(A and B)", r"P(A \cap B)")
        lefts = [both] if measure in ("probability", "distribution") else [literal("E(X; B)"), literal("E(X^2; B)")]
    variables = list(trace.splitter.variables.values())
    if len(variables) == 1 and variables[0].is_game and trace.given is None and not trace.splitter.sources:
        return
    if measure == "mean" and trace.given is None and not trace.splitter.loops:
        yield Paragraph("Add each value times its chance, and gather like terms.")
    if trace.given is not None or measure == "variance":
        yield from (_cases(terms, left, domain) for terms, left in zip(trace.moments, lefts))
    if trace.given is not None:
        yield _cases(trace.given, literal("P(B)"), domain)
        yield Paragraph(with_mathematics(f"Divide {'each' if measure == 'variance' else 'the first'} by $P(B)$."))
    if measure == "variance":
        yield Paragraph(with_mathematics("The variance is $E(X^2) - E(X)^2$."))
    elif measure == "value":
        yield Paragraph("Put each formula in its place, and gather like terms.")


def steps_to(derived: Derived, measure: str) -> list[Block]:
    trace, domain = derived.trace, derived.domain
    assert trace
    splitter, steps = trace.splitter, list[tuple[str, list[Block]]]()
    letters = (
        sympy.Symbol(name)
        for name in chain("YZWU", (f"Y_{i}" for i in count(1)))
        if sympy.Symbol(name) not in domain.symbols
    )
    names: dict[Expr, Expr] = {}
    for term in splitter.fixed:
        series = splitter.generated.get(term)
        body: list[Block] = (
            [*_series(series, domain)] if isinstance(series, SeriesVariable) else [Paragraph(_NO_PARAMETER)]
        )
        steps.append((described(term), body))
    rolls = [(_heading(source), source.measures, partial(_of_source, source)) for source in splitter.sources.values()]
    others = [
        (variable.subject, variable.symbols, partial(_of_variable, variable))
        for variable in splitter.variables.values()
    ]
    for (title, symbols, write), name in zip([*rolls, *others], letters):
        body = list(write(name, domain))
        if any(isinstance(block, Paragraph) and block.text.startswith(f"Let {name} be") for block in body):
            names |= dict.fromkeys(symbols, name)
        steps += [(title, body)] if body and (title, body) not in steps else []
    if splitter.loops:
        steps.append(("the total", [Paragraph(with_mathematics(_LINEARITY))]))
    blocks: list[Block] = []
    for number, (title, body) in enumerate(steps, 1):
        blocks += [Heading(Typeset([f"Step {number}: ", *getattr(title, "pieces", [title])])), *body]
    is_chance = measure in ("probability", "distribution") and trace.given is None
    return [*blocks, *(_event(trace, names, domain) if is_chance else _combining(trace, measure, domain))]
