"""The terms of a question with free parameters. A game or a `for` that one of them sets up stays in one piece."""

from collections import Counter
from collections.abc import Mapping, Sequence

from exactdice.algebra.outcomes import NUMBER, sort_of
from exactdice.algebra.rationals import Number
from exactdice.engine.lowering.calls import as_settled
from exactdice.engine.lowering.context import Bits, Meaning
from exactdice.engine.lowering.expressions import Lowered, Lowering
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms.played import explored
from exactdice.engine.terms.pools import as_pool
from exactdice.engine.terms.terms import Parameter, Term
from exactdice.errors import NoFormulaError
from exactdice.language.core import building, forms
from exactdice.language.core.forms import Definition, Form, Program

_NUMBERS = (forms.Sum, forms.Product, forms.Compare, forms.Within, forms.AsNumber, forms.AsEvent, forms.Count)


class GameCall(Term):
    """The result of a game. A pool among its arguments stands there as its sorted roll."""

    free = True

    def __init__(self, bit: int, call: forms.Call, sort: int, *arguments: Term) -> None:
        self.depend_on(*arguments)
        self.call, self.sort = call, sort
        self.rolls |= bit
        if call.is_event:
            self.low, self.high, self.whole = 0, 1, True


class LoopTotal(Term):
    """The total of a `for` over a range. It has two copies of the body, each with its own index, for its square."""

    free = True
    safe = False

    def __init__(self, first: Term, last: Term, indices: tuple[str, ...], *bodies: Term) -> None:
        self.depend_on(first, last, *bodies)
        self.first, self.last, self.indices, self.bodies = first, last, indices, bodies


def takes_pools(definition: Definition) -> list[bool]:
    """For each argument, whether it is a pool of which more than the total matters."""
    variables, body = definition.body
    reads = Counter(form.variable for form in body.walk() if isinstance(form, forms.Read))
    totals = [form.operands[0] for form in body.walk() if isinstance(form, forms.Total)]
    reads.subtract(form.variable for form in totals if isinstance(form, forms.Read))
    return [variable.is_pool and reads[variable] > 0 for variable in variables]


def _sorts_of_results(form: Form, otherwise: int, seen: set[Definition]) -> int:
    match form:
        case forms.If(_, yes, no):
            return _sorts_of_results(yes, otherwise, seen) | _sorts_of_results(no, otherwise, seen)
        case forms.Let(_, _, body) | forms.Total([forms.Call() as body]):
            return _sorts_of_results(body, otherwise, seen)
        case forms.Call(definition):
            return 0 if definition in seen else _sorts_of_results(definition.body.form, otherwise, seen | {definition})
        case forms.Constant(value):
            return sort_of(value)
    return NUMBER if isinstance(form, _NUMBERS) else otherwise


class SymbolicLowering(Lowering):
    circle = 0  # The bit of the game whose body is being lowered.

    def __init__(self, program: Program, values: Mapping[str, Number], depth: int | None) -> None:
        super().__init__(program, values, depth, Planner().solve)
        self.index_names = (f"index {place}" for place in range(1, 10**9))

    def of_question(self) -> Lowered:
        lowering = self.with_named_rolls()
        given = self.program.given
        return Lowered(lowering.term(self.program.body), lowering.term(given) if given else None, lowering.written)

    def of_game(self, definition: Definition, arguments: Sequence[Term]) -> Lowered:
        """One turn of a game."""
        variables, body = definition.body
        terms = [as_pool(term) if variable.is_pool else term for variable, term in zip(variables, arguments)]
        lowering = self.within(dict(zip(variables, map(Meaning, terms))), Bits())
        lowering.circle = definition.traits.circle
        return Lowered(lowering.term(body), None, lowering.written)

    def meaning(self, form: Form) -> Meaning:
        match form:
            case forms.Choice() | forms.Call(Definition(is_game=True)):
                return Meaning(self._played(form))
            case forms.For(variable, _, forms.Items([_, _] as ends, forms.Condition(singles=[False])), body) if (
                variable not in body.reads and not body.is_pool and self._is_free(*ends)
            ):
                first, last = ends
                count = building.signed_sum([(last, 1), (first, -1), (forms.Constant(1, form.at), 1)], form.at)
                return self.meaning(forms.Repeat(count, body, form.at))
            case forms.Total([forms.For() as loop] | [forms.PoolFunction([forms.For() as loop], "pool")]):
                if total := self._loop_total(loop):
                    return Meaning(total)
        return super().meaning(form)

    def _is_free(self, *parts: Form) -> bool:
        if any(not part.parameters <= self.values.keys() for part in parts):
            return True
        return any(self.scope[variable].term.free for part in parts for variable in part.reads)

    def _played(self, game: forms.Call | forms.Choice) -> Term:
        """A game that no free parameter touches is left to the engine."""
        if not game.circles & self.circle and not self._is_free(game):
            from exactdice.engine.games.entrances import Games  # Most formulas have no game.

            return explored(Games(self.program, self.values, self.depth, self.law_of).entrance.entered(self, game))
        if isinstance(game, forms.Choice):
            raise NoFormulaError("a parameter has a part in a choice, so the best option may change with it")
        if game.is_pool:
            raise NoFormulaError("the result of its game is a pool of dice")
        handed = zip(game.arguments, takes_pools(game.definition))
        arguments = [as_settled(self.term(form if is_pool else building.total(form))) for form, is_pool in handed]
        sort = _sorts_of_results(game, self.program.sorts, set()) or NUMBER
        return GameCall(self.bits.take(1), game, sort, *arguments)

    def _loop_total(self, loop: forms.For) -> Term | None:
        source = loop.source
        is_range = isinstance(source, forms.Items) and source.setting == forms.Condition(None, (False,))
        if not is_range or loop.variable not in loop.body.reads or not self._is_free(source):
            return None
        names = next(self.index_names), next(self.index_names)
        scopes = [{**self.scope, loop.variable: Meaning(Parameter(name))} for name in names]
        bodies = [self.within(scope).term(building.total(loop.body)) for scope in scopes]
        first, last = map(self.term, source.parts)
        return LoopTotal(first, last, names, *bodies)
