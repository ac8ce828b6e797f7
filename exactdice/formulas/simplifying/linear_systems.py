"""Linear equations whose coefficients hold powers, sums and other functions of the parameters."""

from collections.abc import Sequence

import sympy
from sympy.polys.matrices import DomainMatrix

from exactdice import limits
from exactdice.errors import NoFormulaError
from exactdice.formulas.simplifying.functions import Expr
from exactdice.formulas.simplifying.quotients import with_stand_ins

_SECONDS_PER_ELIMINATION_STEP = 2e-4  # Solving takes the cube of the number of unknowns.


def solution_of(zeros: Sequence[Expr], unknowns: Sequence[Expr]) -> dict[Expr, Expr]:
    """The one solution at which all the expressions are 0.

    >>> from sympy.abc import N, c
    >>> from exactdice.formulas.simplifying.functions import Power
    >>> solution_of([c * (Power(2, N + 1) - 2) - 1], [c])
    {c: 1/(2*(Power(2, N) - 1))}
    """
    if not unknowns:
        return {}
    limits.spend(len(unknowns) ** 3 * _SECONDS_PER_ELIMINATION_STEP)
    system, back = with_stand_ins(sympy.Tuple(*zeros), lambda base: base != 0)
    nothing = dict.fromkeys(unknowns, sympy.S.Zero)
    rows = [[*map(zero.diff, unknowns), -zero.xreplace(nothing)] for zero in system]
    field = sympy.QQ.frac_field(*sympy.ordered(system.free_symbols))
    entries = [list(map(field.from_sympy, row)) for row in rows]
    reduced, pivots = DomainMatrix(entries, (len(rows), len(unknowns) + 1), field).rref()
    if pivots != tuple(range(len(unknowns))):
        raise NoFormulaError("the equations of its game do not have just one solution")
    return {unknown: sympy.factor(value).xreplace(back) for unknown, value in zip(unknowns, reduced.to_Matrix()[:, -1])}
