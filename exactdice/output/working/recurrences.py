"""The working of a game with free parameters: its equations, their boundary values, and the steps that solve them."""

from collections.abc import Iterator

import sympy

from exactdice.algebra.outcomes import as_written
from exactdice.formulas.cases.domain import Chain
from exactdice.formulas.games.equations import Equations
from exactdice.formulas.games.moves import STATE
from exactdice.formulas.games.results import WORTH, Solved, SolvedGame
from exactdice.formulas.nesting import OUTCOME
from exactdice.formulas.simplifying.cancelling import cancelled
from exactdice.formulas.simplifying.functions import Expr, with_index_names
from exactdice.formulas.simplifying.polishing import polished
from exactdice.formulas.simplifying.quotients import with_powers_above
from exactdice.formulas.simplifying.tidying import tidied
from exactdice.output.document import Block, Math, Paragraph, Typeset
from exactdice.output.formulas import expression
from exactdice.output.ranges import Words, in_series, math_piece

_MOST_EQUATIONS = 10
_QUANTITIES = {
    "mean": ("E", "the mean of the result"),
    "chance": ("P", "what the question counts of the result, on average"),
    "series": ("G", "the generating function of the result"),
    "central moment 2": ("V", "the variance of the result"),
    "moment 2": ("M", "the mean of the square of the result"),
}


class _Writing:
    """It gives the states, the unknowns and the indices of one system of equations their letters."""

    def __init__(self, game: SolvedGame, solved: Solved) -> None:
        self.game, self.equations = game, solved.equations
        self.letter, self.meaning = _QUANTITIES.get(
            solved.quantity, (f"M_{solved.quantity.split()[-1]}", f"the result's {solved.quantity}")
        )
        self.states = states = solved.equations.states
        self.taken = {*game.lowering.program.parameters, states.size.name}
        self.names: dict[Expr, Expr] = {self.equations.y: self.equations.distance(states.size)}
        for unknown, state in [(unknown, state) for state, unknown in self.equations.unknowns.items()]:
            self.names[unknown] = state
        for place, constant in enumerate(self.equations.general.constants):
            self.names[constant] = self._unused("C" if len(self.equations.general.constants) == 1 else f"C_{place + 1}")
        self.x = self._unused("z" if "x" in self.taken else "x")

    def _unused(self, name: str) -> Expr:
        while name in self.taken:
            name += "'"
        self.taken.add(name)
        return sympy.Symbol(name)

    def _call(self, number: int, *arguments: Expr) -> Expr:
        definitions = self.states.turns.definitions
        name = self.letter if len(definitions) == 1 else f"{self.letter}_{number + 1}"
        return sympy.Function(name)(*arguments) if arguments else sympy.Symbol(name)

    def lettered(self, expr: Expr) -> Expr:
        expr = sympy.S(expr).xreplace(self.names).replace(STATE, self._call).replace(WORTH, sympy.Function("W"))
        expr = expr.replace(
            OUTCOME, lambda place: sympy.Symbol(as_written(self.game.nesting.outcome_of(OUTCOME(place))))
        )
        expr = expr.xreplace({symbol: self.x for symbol in expr.free_symbols if symbol.is_Dummy and symbol.name == "x"})
        return with_index_names(expr, frozenset(self.taken))

    def equation(self, left: Expr, right: Expr) -> Math:
        states = self.states
        known = states.on_stretch if states.inside else states.known
        right = tidied(with_powers_above(sympy.S(right).xreplace({self.equations.y: self.names[self.equations.y]})))
        side = math_piece(self.lettered(left))
        return expression(
            self.lettered(polished(cancelled(right, known), known, as_sum=right.has(STATE))),
            Math([side.text], [side.latex]),
        )

    def words(self, *pieces: str | Expr | Chain) -> Paragraph:
        return Paragraph(
            Typeset(
                [
                    one if isinstance(one, str) else math_piece(one if isinstance(one, Chain) else self.lettered(one))
                    for one in pieces
                ]
            )
        )


def _system(writing: _Writing) -> Iterator[Block]:
    equations, states = writing.equations, writing.states
    if equations.inside:
        yield writing.words(
            "Take the first turn. For ", Chain([states.low, states.size, states.high], ["<=", "<="]), ":"
        )
        yield from (writing.equation(phase, side) for phase, side in equations.inside.items())
        for phase, side in equations.beyond.items():
            first, _ = states.beyond[phase]
            past = Chain([states.size, first], [">=" if equations.way < 0 else "<="])
            yield writing.words("The game is over for ", past, ":")
            yield writing.equation(phase, side)
        yield from [Paragraph("At the boundary:")] if equations.apart else []
    apart = list(equations.apart.items())
    yield from (writing.equation(state, side) for state, side in apart[:_MOST_EQUATIONS])
    if len(apart) > _MOST_EQUATIONS:
        yield Paragraph(f"The other {len(apart) - _MOST_EQUATIONS} states have equations of the same kind.")


def _solving(writing: _Writing, equations: Equations) -> Iterator[Block]:
    states, general, way = writing.states, equations.general, equations.way
    size, phase = states.size, next(iter(equations.inside))
    before = states.at_size(phase, size - way)
    if general.kind == "first order" and general.helper:
        ratio, forcing, _ = general.helper
        if sympy.expand(equations.inside[phase] - (ratio * before + forcing).xreplace(writing.names)) != 0:
            yield writing.words("Gather the terms in ", phase, " on the left, and divide:")
            yield writing.equation(phase, ratio * before + forcing)
        yield Paragraph("Each value follows from the one before, so add up the steps from the boundary:")
    elif general.helper:
        ratio, forcing, value = general.helper
        helper = sympy.Function("D" if general.kind == "birth and death" else "S")
        if general.kind == "birth and death":
            yield writing.words(
                "Let ", helper(size), " be the difference ", states.at_size(phase, size + 1) - phase, ". Then:"
            )
        else:
            first, last = (states.low, size - 1) if way > 0 else (size + 1, states.high)
            yield writing.words("Let ", helper(size), " be that sum from ", first, " to ", last, ". Then:")
        yield writing.equation(helper(size), ratio * helper(size - way) + forcing)
        yield Paragraph("That is of the first order, and has the solution:")
        yield writing.equation(helper(size), value)
        yield Paragraph(
            "Add up the differences:" if general.kind == "birth and death" else "Put that into the equation:"
        )
    elif general.functions:
        distance = equations.distance(size)
        yield writing.words(
            "The coefficients are constant. Multiply by ",
            writing.x**distance,
            " and add up, to get the generating function:",
        )
        for place, function in enumerate(general.functions.values(), 1):
            name = "A" if len(general.functions) == 1 else f"A_{place}"
            yield writing.equation(sympy.Function(name)(writing.x), sympy.factor(function(writing.x)))
        yield Paragraph("Its coefficients, by partial fractions where it has them, are:")
    yield from (writing.equation(phase, value) for phase, value in general.values.items())


def _fitting(writing: _Writing, equations: Equations) -> Iterator[Block]:
    used = sympy.Tuple(*equations.general.values.values()).free_symbols
    constants = [unknown for unknown in equations.constants if unknown in used]
    constants = [unknown for unknown in constants if unknown != equations.unknowns.get(writing.states.start)]
    if constants:
        yield Paragraph("It must also meet the remaining boundary values and equations, which gives:")
        yield from (writing.equation(unknown, equations.constants[unknown]) for unknown in constants)


def working_of(game: SolvedGame) -> Iterator[Block]:
    for solved in game.solved.values():
        writing, equations = _Writing(game, solved), solved.equations
        states = equations.states
        if equations.fixing:
            cases: list[Words] = [
                [math_piece(Chain([symbol, value], ["=="]))] for symbol, value in equations.fixing.items()
            ]
            yield Paragraph(
                Typeset(["For ", *in_series(cases), " that solution divides by zero, so this case is solved anew."])
            )
        else:
            typical = states.phase_of(states.start) if equations.inside else states.start
            meaning = (
                "the chance of the event" if solved.quantity == "chance" and game.is_asked_a_chance else writing.meaning
            )
            yield writing.words("Let ", typical, f" be {meaning}, when the game goes on from that state.")
            if solved.quantity == "central moment 2":
                yield Paragraph(
                    "By the law of total variance, it is the mean of the variances that are left after one turn, "
                    "plus the variance of the means that this turn leads to."
                )
            if len(definitions := states.turns.definitions) > 1:
                names = ", ".join(f"{number} for {one.name}" for number, one in enumerate(definitions, 1))
                yield Paragraph(f"Its index is {names}.")
            if any(side.has(WORTH) for side in [*equations.inside.values(), *equations.apart.values()]):
                yield writing.words(
                    WORTH(sympy.Symbol("v")), " is what the question counts for the result ", sympy.Symbol("v"), "."
                )
        yield from _system(writing)
        if equations.inside:
            yield from _solving(writing, equations)
            yield from _fitting(writing, equations)
        yield Paragraph(
            "So at the start:" if equations.inside else "These equations are linear. Solved together, they give:"
        )
        yield writing.equation(states.start, next(iter(equations.at_start.values()), sympy.S.Zero))
