"""A formula under `lambdify`, held to an exact value."""

from fractions import Fraction
from itertools import cycle, product

import sympy

MODULES = ("math", "mpmath", None)
WAYS = list(product(MODULES, (lambda value: value, float)))


class Lambdified:
    """Each point takes the next way, of a module and a kind of argument."""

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
