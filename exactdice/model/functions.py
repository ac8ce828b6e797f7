"""The terms that are functions of their arguments' values, and have no structure that the solver takes apart."""

from collections.abc import Sequence
from fractions import Fraction
from math import floor
from typing import Any

from exactdice.algebra.ranges import product_bounds
from exactdice.algebra.rationals import Number, plain
from exactdice.errors import UndefinedError
from exactdice.model.terms import Const, Fail, Term, failed, linear, sized
from exactdice.syntax.problems import Place
from exactdice.syntax.words import COMPARISONS, Relation

_DIVISION_BY_ZERO = "division by zero: the divisor can be 0"


class Apply(Term):
    def of(self, *values: Any) -> Any:
        """The function. Where it has no value it raises UndefinedError, and then the term must not be `safe`."""
        raise NotImplementedError

    def folded(self) -> Term:
        """Its value, if its arguments are known."""
        if failure := failed(self.args):
            return failure
        known = [arg.value for arg in self.args if type(arg) is Const]
        if len(known) < len(self.args):
            return self
        try:
            return Const(self.of(*known))
        except UndefinedError as error:
            return Fail(str(error))


class Product(Apply):
    def __init__(self, left: Term, right: Term) -> None:
        self.depend_on(left, right)
        self.left, self.right, self.whole = left, right, left.whole and right.whole
        ends = product_bounds((left.low, left.high), (right.low, right.high))
        self.low, self.high = (end if isinstance(end, float) else sized(end) for end in ends)

    def of(self, *values: Any) -> Number:
        left, right = values
        return sized(left * right)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return product(args)


def product(factors: Sequence[Term]) -> Term:
    if len(factors) == 1:
        return factors[0]
    half = len(factors) // 2
    left, right = product(factors[:half]), product(factors[half:])
    if type(left) is Const:
        return linear([(left.value, right)])
    if type(right) is Const:
        return linear([(right.value, left)])
    return Product(left, right).folded()


class Reciprocal(Apply):
    def __init__(self, divisor: Term, place: Place | None) -> None:
        self.depend_on(divisor)
        self.divisor, self.place = divisor, place
        if divisor.low <= 0 <= divisor.high:
            self.safe = False
        else:
            ends = [0 if isinstance(end, float) else 1 / Fraction(end) for end in (divisor.low, divisor.high)]
            self.low, self.high = min(ends), max(ends)

    def of(self, *values: Any) -> Number:
        (divisor,) = values
        if not divisor:
            raise self.place.division_by_zero() if self.place else UndefinedError(_DIVISION_BY_ZERO)
        return plain(1 / Fraction(divisor))

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return reciprocal(args[0], self.place)


def reciprocal(divisor: Term, place: Place | None) -> Term:
    if type(divisor) is Const and divisor.value:
        return Const(1 / Fraction(divisor.value))
    return Reciprocal(divisor, place).folded()


class Floor(Apply):
    whole = True

    def __init__(self, inner: Term) -> None:
        self.depend_on(inner)
        self.inner = inner
        self.low, self.high = (end if isinstance(end, float) else floor(end) for end in (inner.low, inner.high))

    def of(self, *values: Any) -> Any:
        (value,) = values
        return floor(value)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return floored(*args)


def floored(inner: Term) -> Term:
    if inner.whole:
        return inner
    term = Floor(inner)
    return Const(term.low) if term.low == term.high and term.safe else term


class Absolute(Apply):
    low = 0

    def __init__(self, inner: Term) -> None:
        self.depend_on(inner)
        self.inner, self.high, self.whole = inner, max(inner.high, -inner.low), inner.whole

    def of(self, *values: Any) -> Any:
        (value,) = values
        return abs(value)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return absolute(*args)


def absolute(inner: Term) -> Term:
    if inner.low >= 0:
        return inner
    if inner.high <= 0:
        return linear([(-1, inner)])
    return Absolute(inner)


class Pair(Apply):
    """Two values as one outcome, for their joint law."""

    def __init__(self, first: Term, second: Term) -> None:
        self.depend_on(first, second)

    def of(self, *values: Any) -> tuple[Any, ...]:
        return values

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return pair(*args)


def pair(first: Term, second: Term) -> Term:
    return Pair(first, second).folded()


class Ordered(Apply):
    """1 if two values that are not numbers, such as patterns, compare in some way."""

    low, high, whole = 0, 1, True

    def __init__(self, left: Term, sign: Relation, right: Term) -> None:
        self.depend_on(left, right)
        self.left, self.sign, self.right = left, sign, right

    def of(self, *values: Any) -> int:
        return int(COMPARISONS[self.sign](*values))

    def rebuilt(self, args: Sequence[Term]) -> Term:
        left, right = args
        return ordered(left, self.sign, right)


def ordered(left: Term, sign: Relation, right: Term) -> Term:
    return Ordered(left, sign, right).folded()


class Among(Apply):
    """1 if a value that is not a number is one of some choices."""

    low, high, whole = 0, 1, True

    def __init__(self, item: Term, choices: frozenset[Any]) -> None:
        self.depend_on(item)
        self.item, self.choices = item, choices

    def of(self, *values: Any) -> int:
        (item,) = values
        return int(item in self.choices)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return among(args[0], self.choices)


def among(item: Term, choices: frozenset[Any]) -> Term:
    return Among(item, choices).folded()
