"""Means over a game with a running total, without the distribution of that total.

For each winner, `w, n = duel; mean(n given w == 'me')` is a linear function of n. So the question needs only the chance
of each ending, and the sums of n and of its square over the plays that have it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import lcm
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.outcomes import Tuple, exported_ways
from exactdice.algebra.quantiles import listing
from exactdice.algebra.rationals import Number, fraction
from exactdice.engine.games.entrances import Games
from exactdice.engine.games.evaluation import rewriting
from exactdice.engine.games.evaluation.tallies import Use, use_of
from exactdice.engine.games.tallied import Tallied
from exactdice.engine.games.tallied_laws import Totals
from exactdice.engine.lowering.expressions import lowered
from exactdice.engine.planning.moments import moments
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms.terms import Term
from exactdice.language.core import building, forms
from exactdice.language.core.forms import Constant, Form, Let, Program, Variable
from exactdice.language.places import Place

_FIRST_TOTALS = 16
_RESULT_SECONDS = 1e-4

Weights = dict[tuple[int, int], Fraction]  # By an unknown of the game and a power of its total.


class Sums(NamedTuple):
    """Each is a weighted sum over the game's unknowns. The rolls that the `given` rules out count as 0."""

    game: Tallied
    chance_of_given: Weights
    mean: Weights
    mean_square: Weights

    def exact(self, weights: Weights) -> Fraction:
        return fraction(
            sum([weight * fraction(self.game.sums(power)[unknown]) for (unknown, power), weight in weights.items()])
        )


def _with_names_outside(program: Program) -> Program:
    """The brackets and the helpers around a game, as names of the question."""
    names: list[tuple[Variable, Form]] = []

    def inside(form: Form) -> Form:
        match form:
            case Let(variable, value, body) if form.plays:
                names.append((variable, inside(value)))
                return inside(body)
            case forms.Call(definition) if form.plays and not definition.calls_itself:
                return inside(rewriting.written_out(form))
            case forms.AsNumber():
                return form.with_parts(inside)
        return form

    for variable, value in program.names:
        names.append((variable, inside(value)))
    body = inside(program.body)
    return program._replace(names=tuple(names), body=body)


class _Named(NamedTuple):
    """A question about the result of one game. Its program has the other names that it needs."""

    game: Tallied
    result: Variable
    program: Program


def _named_game(games: Games, values: Mapping[str, Number]) -> _Named | None:
    program = _with_names_outside(games.program)
    if isinstance(program.body, forms.Call) and program.body.plays:
        whole = Variable("result", False)
        program = program._replace(
            names=(*program.names, (whole, program.body)), body=forms.Read(whole, program.body.at)
        )
    users = [program.body, *filter(None, [program.given])]
    playing = [(variable, value) for variable, value in program.names if value.plays]
    if len(playing) != 1 or any(user.plays for user in users):
        return None
    [(result, call)] = playing
    if not isinstance(call, forms.Call) or not games.keeps_a_total[call.definition]:
        return None
    before = building.needed(program.names, [call])
    after = building.needed([(name, value) for name, value in program.names if name is not result], users)
    if any(value.rolls and (name, value) in after for name, value in before):
        return None  # The game and the rest of the question share a roll.
    rests = [building.named(after, user) for user in users]
    game = games.tallied(
        games.state_with(before, call, values),
        lambda member: any(use_of(rest, member, {result: Use.TUPLE}) for rest in rests),
    )
    return _Named(game, result, program._replace(names=tuple(after))) if game else None


def known_laws(games: Games, values: Mapping[str, Number], depth: int | None) -> Iterator[Counts]:
    """The ways of the plays whose totals are below ever higher caps."""
    named = _named_game(games, values)
    if not named or named.program.given:
        return
    game, question = named.game, _AtResults(named.program, named.result, values, depth, False)
    totals = Totals(game, Place(games.program.source, games.program.body.at))
    chances: dict[Any, Fraction] = defaultdict(Fraction)
    done = 0
    while totals.order is not None:
        cap = done + done // 2 + _FIRST_TOTALS
        for ending, unknown in game.starts.items():
            for total, chance in totals.chances_below(unknown, cap).items():
                law = question.law(Tuple.of(game.with_total(ending, total))) if total >= done else Counts({}, 1)
                for outcome, ways in law.ways.items():
                    chances[outcome] += fraction(chance) * fraction(ways, law.total)
        done, in_all = cap, lcm(*[chance.denominator for chance in chances.values()])
        yield Counts(exported_ways({outcome: int(chance * in_all) for outcome, chance in chances.items()}), in_all)
        if sum(chances.values()) == 1:
            return


def sums_for(games: Games, values: Mapping[str, Number], depth: int | None, spread: bool) -> Sums | None:
    """None unless the question names one game with a running total, and is linear in that total."""
    named = _named_game(games, values)
    if not named:
        return None
    game, result, program = named
    users, after = [program.body, *filter(None, [program.given])], program.names
    body, given = [
        use_of(building.named(after, form), game.member, {result: Use.TUPLE}) for form in (users[0], users[-1])
    ]
    if body > Use.LINEAR or (program.given and given):
        return None
    question = _AtResults(program, result, values, depth, spread)
    sums = Sums(game, {}, {}, {})
    for ending, unknown in game.starts.items():
        results = [Tuple.of(game.with_total(ending, total)) for total in range(3 if body else 1)]
        sums.chance_of_given[unknown, 0] = question.chance_of_given(results[0])
        means, squares = zip(*map(question.mean_and_square, results))
        for weights, samples in ((sums.mean, means), (sums.mean_square, squares)):
            weights.update({(unknown, power): factor for power, factor in enumerate(_coefficients(*samples)) if factor})
    return sums


def _coefficients(at_0: Fraction, *later: Fraction) -> list[Fraction]:
    """Those of a polynomial of degree 2 or less, from its values at 0, 1 and 2."""
    if not later:
        return [at_0]
    at_1, at_2 = later
    curve = (at_2 - 2 * at_1 + at_0) / 2
    return [at_0, at_1 - at_0 - curve, curve]


class _AtResults:
    """The rest of the question, for a known result of its game."""

    def __init__(
        self, program: Program, name: Variable, values: Mapping[str, Number], depth: int | None, spread: bool
    ) -> None:
        self.program, self.name, self.values, self.depth, self.spread = program, name, values, depth, spread
        self.planner = Planner()

    def _term(self, form: Form, result: Any) -> Term:
        names = ((self.name, Constant(result, form.at)), *self.program.names)
        program = self.program._replace(names=names, body=form, given=None)
        return lowered(program, self.values, self.depth, self.planner.solve).body

    def law(self, result: Any) -> Counts:
        limits.spend(_RESULT_SECONDS)
        return listing(self.planner.solve(self._term(self.program.body, result)))

    def _moments(self, form: Form, result: Any, spread: bool) -> tuple[Fraction, Fraction]:
        of_form = moments(self.planner, self._term(form, result), spread)
        return of_form.mean, of_form.mean_square if spread else Fraction(0)

    def chance_of_given(self, result: Any) -> Fraction:
        return self._moments(self.program.given, result, False)[0] if self.program.given else Fraction(1)

    def mean_and_square(self, result: Any) -> tuple[Fraction, Fraction]:
        body, given = self.program.body, self.program.given
        return self._moments(
            forms.If(given, body, Constant(0, body.at), body.at) if given else body, result, self.spread
        )
