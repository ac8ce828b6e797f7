"""Bounds on a question that is one game: it only passes on, adds or scales the results of its calls."""

from collections.abc import Iterator
from itertools import repeat

from exactdice.algebra.counts import Counts
from exactdice.algebra.intervals import Interval
from exactdice.algebra.outcomes import exported_ways
from exactdice.engine.planning.answer import Answer
from exactdice.language.core import forms
from exactdice.language.core.forms import Form
from exactdice.language.words import Scaling

_LAW_BITS = (36, 72, 144, 288)


def _is_linear(form: Form) -> bool:
    playing = [part for part in form.parts if part.plays]
    match form:
        case forms.Call() | forms.If() | forms.Let() | forms.Guard():
            is_linear = not any(setting.plays for setting in form.settings)
        case forms.Product():
            divisors = [part for part, scaling in zip(form.parts[1:], form.setting) if scaling is not Scaling.TIMES]
            is_linear = len(playing) < 2 and not any(divisor.plays for divisor in divisors)
        case forms.Operation() if playing:
            is_linear = isinstance(form, forms.Sum | forms.Total | forms.AsNumber) or form.setting == "pool"
        case _:
            is_linear = True
    return is_linear and all(map(_is_linear, playing))


def _is_one_game(answer: Answer) -> bool:
    if not answer.games:
        return False
    program = answer.games.program
    conditions = [value for _, value in program.names] + [program.given] * bool(program.given)
    return not any(form and form.plays for form in conditions) and _is_linear(program.body)


def _lasting(bounds: Iterator[Interval]) -> Iterator[Interval]:
    """An exact value stands for all later bounds too."""
    for interval in bounds:
        yield from repeat(interval) if interval.is_exact else [interval]


def narrowing(answer: Answer) -> Iterator[Interval]:
    if not answer.games or not _is_one_game(answer):
        return
    bounding, state = answer.games.bounding, answer.games.state_of_body(answer.values)
    # The rolls that a `given` rules out count as 0, and so add nothing to the result or to its square.
    chance = Interval.of(answer.chance_of_given())
    if answer.question.ask != "variance":
        yield from (mean.over(chance) for mean in bounding.means(state))
    elif chance.low == 1:
        yield from bounding.variances(state)
    else:
        for variance, mean in zip(bounding.variances(state), _lasting(bounding.means(state))):
            yield variance.plus(mean.squared()).over(chance).minus(mean.over(chance).squared())


def known_laws(answer: Answer) -> Iterator[Counts]:
    if not answer.games or not _is_one_game(answer) or answer.question.given:
        return
    state, unknown = answer.games.state_of_body(answer.values), 1.0
    for bits in _LAW_BITS:
        law = answer.games.bounding.known_law(state, bits)
        left = (law.total - sum(law.ways.values())) / law.total
        if 2 * left > unknown:
            return  # Floats can do no more.
        yield type(law)(exported_ways(law.ways), law.total)
        unknown = left
