"""What each move adds to the equation for a game's mean, for a higher moment, or for its generating function."""

from collections.abc import Sequence

import sympy

from exactdice.errors import NoFormulaError
from exactdice.formulas.games.equations import Equations
from exactdice.formulas.games.moves import CALL
from exactdice.formulas.simplifying.functions import Expr, Power
from exactdice.formulas.simplifying.special import SeriesTerm
from exactdice.formulas.simplifying.summation import coefficients_in


def with_states(result: Expr) -> Expr:
    return result.replace(CALL, lambda _, state: state)


def mean(state: Expr, result: Expr, order: int) -> Expr:
    return with_states(result) if order == 0 else sympy.Integer(order == 1)


def is_centred(means: Equations) -> bool:
    """Whether higher moments are taken about the mean. Harmonic numbers then cancel, but powers would be squared."""
    if means.general.kind == "history":
        return False
    return not sympy.Tuple(*means.general.values.values()).has(Power, SeriesTerm, sympy.fibonacci)


def higher_moment(lower: Sequence[Equations], state: Expr, result: Expr, order: int) -> Expr:
    """Each call is its centre and a miss. The misses are independent, and the lower moments of each are known."""
    means, wanted, centred = lower[0], len(lower) + 1, is_centred(lower[0])

    def centre(of: Expr) -> Expr:
        return means.at(of) if centred else sympy.S.Zero

    def moment_of_miss(target: Expr, power: int) -> Expr:
        if power in (0, wanted):
            return target if power else sympy.S.One
        return sympy.S.Zero if power == 1 and centred else lower[power - 1].at(target)

    misses = {call: sympy.Dummy() for call in sympy.ordered(result.atoms(CALL))}
    around = result.xreplace({call: centre(call.args[1]) + miss for call, miss in misses.items()}) - centre(state)
    moment = sympy.S.Zero
    for powers, share in (coefficients_in(around ** (wanted - order), list(misses.values())) or {}).items():
        moment += share * sympy.Mul(*[moment_of_miss(call.args[1], power) for call, power in zip(misses, powers)])
    return sympy.binomial(wanted, order) * moment


def series(x: Expr, state: Expr, result: Expr, order: int) -> Expr:
    gain, call = result.as_independent(CALL, as_Add=True)
    if (call != 0 and call.func != CALL) or not (gain.is_Integer and gain >= 0):
        raise NoFormulaError("it needs the distribution of a game that does more than add up fixed whole numbers")
    return x**gain * (with_states(call) if call != 0 else 1)
