"""Checks of a formula against exact values: under `lambdify`, and in all its other forms."""

from fractions import Fraction
from itertools import cycle, product

import sympy

import exactdice as xd

MODULES = ("math", "mpmath", None)
WAYS = list(product(MODULES, (lambda value: value, float)))


class Lambdified:
    """Each point is tried with the next pair of a module and a kind of argument, exact or float."""

    def __init__(self, formula, names):
        self.formula, self.names, self.ways = formula, list(names), cycle(WAYS)
        symbols = [sympy.Symbol(name) for name in names]
        self.functions = {module: sympy.lambdify(symbols, formula.expr, module) for module in MODULES}

    def hold(self, point, expected):
        module, kind = next(self.ways)
        value = self.functions[module](*(kind(point[name]) for name in self.names))
        assert abs(Fraction(float(value)) - expected) <= abs(expected) / 2**52, (self.formula, point, module, value)

    def hold_in_every_way(self, point, expected):
        for _ in WAYS:
            self.hold(point, expected)


def _substituted(formula, point):
    return formula.expr.subs({sympy.Symbol(name): value for name, value in point.items()}, simultaneous=True).doit()


def check_against_engine(question, **ranges):
    """The SymPy expression, lambdified too, the call and the Python source all give the engine's value, if any."""
    formula, module, compared = xd.formula(question, limit=0.2), {}, 0
    exec(formula.render("python"), module)
    lambdified = Lambdified(formula, ranges)
    for point in (dict(zip(ranges, values)) for values in product(*ranges.values())):
        try:
            expected = next(iter(xd.table(question, **point).values()))
        except xd.DiceError:
            continue
        assert _substituted(formula, point) == expected, (question, point)
        assert formula(**point) == module["formula"](**point) == expected, (question, point)
        lambdified.hold(point, expected)
        compared += 1
    assert compared, question
    return formula
