"""A figure with free parameters: its own formula stands in for it, and brings the range in which that holds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.branches import Branches
from exactdice.formulas.cases.domain import Domain
from exactdice.formulas.cases.pieces import Piece, without_overlaps
from exactdice.formulas.families.variables import RandomVariable
from exactdice.formulas.inequalities import Region, ordered, put
from exactdice.formulas.simplifying.functions import Expr
from exactdice.formulas.simplifying.summation import Terms


class FigureFormula(NamedTuple):
    text: str
    domain: Domain
    pieces: Sequence[Piece]
    values: Mapping[Expr, Expr]  # Of its symbols, in the parameters of the question around it.


class FreeFigure(RandomVariable):
    symbols = ()

    def __init__(self, formula: FigureFormula) -> None:
        text, domain, pieces, values = formula
        if not pieces or domain.holes or domain.failure or domain.given:
            raise NoFormulaError(f"`{text}` does not have an answer throughout a plain range of its parameters")

        def put_in(exprs: Sequence[Expr]) -> list[Expr]:
            return [expr.xreplace(values) for expr in exprs]

        self.sizes = put_in([bound.expr for bound in ordered(domain.region)])
        self.weights, self.divisors = put_in(domain.weights), put_in(domain.divisors)
        self.integers = put_in([*domain.whole, *domain.integers])
        cases = [
            (put(region, values), value.xreplace(values)) for region, value in without_overlaps(pieces, domain.region)
        ]
        self.branches: Branches = [(region, value) for region, value in cases if region is not None]
        self.subject = text
        self.ideas = [
            "It is a question of its own, whose formula stands in its place. `explain` on it has that working."
        ]

    def averaged(self, terms: Terms, known: Region) -> Terms:
        return terms
