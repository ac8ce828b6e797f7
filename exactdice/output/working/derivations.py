"""How a formula was derived: each roll, the reason that was used for it, and the law that this gave."""

from collections.abc import Iterator

import sympy

from exactdice.engine.terms.statistics import Count
from exactdice.formulas.checking import Derived
from exactdice.formulas.families.faces import SymbolicDice
from exactdice.formulas.families.measures import RollStatistic
from exactdice.formulas.games.results import SolvedGame
from exactdice.formulas.simplifying.polishing import polished
from exactdice.output.document import Block, Grid, Heading, Math, MathPiece, Paragraph, Typeset, with_mathematics
from exactdice.output.formulas import expression
from exactdice.output.ranges import math_piece
from exactdice.output.working.parts import described
from exactdice.output.working.recurrences import working_of

_MOST_CLASSES = 12
_NO_PARAMETER = "No parameter sets up this roll, so its exact distribution is worked out in numbers."


def _subject(measure: RollStatistic) -> str:
    if measure.extreme:
        return f"the {measure.extreme.name.lower()} die"
    if measure.needs:
        return "the die of that rank"
    return f"the {measure.statistic.name}" + (" of the kept dice" if measure.selections else "")


def _classes(source: SymbolicDice, derived: Derived) -> Iterator[Block]:
    """The faces that its counts treat alike, with their chances."""
    if source.faces or source.is_rolled or not any(measure.statistic is Count for measure in source.measures.values()):
        return
    *_, (_, classes) = source.classes(False, derived.domain.region)
    rows = []
    for faces in classes[:_MOST_CLASSES]:
        ends: list[str | MathPiece] = [math_piece(faces.first)]
        if faces.last != faces.first:
            ends += [" to ", math_piece(faces.last)]
        rows.append([Typeset(ends), Typeset([math_piece(sympy.factor(faces.moment(0)))])])
    if len(classes) <= _MOST_CLASSES:
        yield Grid(["faces", "chance"], rows)


def _law(source: SymbolicDice, derived: Derived) -> Iterator[Block]:
    law, taken = source.law, {symbol.name for symbol in derived.domain.symbols}
    if law is None or not law.whole or source.is_rolled or len(source.measures) > 1:
        return
    value = sympy.Symbol(next(name for name in ("v", "u", "y", "v_1") if name not in taken))
    chance = law.at(value)
    if len(chance.atoms(sympy.Sum)) > 1:
        return  # So long a law would hide the argument.
    if indices := sorted(chance.atoms(sympy.Dummy), key=str):
        chance = chance.xreplace({index: sympy.Symbol(f"j_{place}") for place, index in enumerate(indices, 1)})
    _, measure = source.only
    reach = [" up"] if law.high is None else [" to ", math_piece(law.high)]
    pieces = [
        "Let ",
        MathPiece("Y", "Y"),
        f" be {_subject(measure)}. For ",
        math_piece(value),
        " from ",
        math_piece(law.low),
    ]
    yield Paragraph(Typeset([*pieces, *reach, ":"]))  # type: ignore[list-item]
    left = f"P(Y = {value})"
    yield expression(polished(chance, derived.domain.region), Math([left], [left]))


def _heading(source: SymbolicDice) -> str:
    count = "a rolled number of" if source.is_rolled else math_piece(source.count).text
    return f"{count} {'die' if source.count == 1 else 'dice'} with {math_piece(source.sides).text} faces"


def steps_to(derived: Derived) -> list[Block]:
    splitter = derived.splitter
    assert splitter
    steps: list[tuple[str, list[Block]]] = []
    for term in splitter.fixed:
        ideas = splitter.generated[term].ideas if term in splitter.generated else []
        reason = " ".join(ideas) or _NO_PARAMETER
        steps.append((described(term), [Paragraph(with_mathematics(reason))]))
    for source in splitter.sources.values():
        ideas = source.ideas or ["The dice are independent, so their generating functions multiply."]
        if source.count == 1 and source.fair:
            ideas = ["Its faces are equally likely, so average over them."]
        reasons = [Paragraph(with_mathematics(idea)) for idea in dict.fromkeys(ideas)]
        steps.append((_heading(source), [*reasons, *_classes(source, derived), *_law(source, derived)]))
    for variable in splitter.variables.values():
        reasons = [Paragraph(with_mathematics(idea)) for idea in variable.ideas]
        steps.append((variable.subject, [*working_of(variable)] if isinstance(variable, SolvedGame) else reasons))
    blocks: list[Block] = []
    for number, (title, body) in enumerate(steps, 1):
        blocks += [Heading(f"Step {number}: {title}"), *body]
    return blocks
