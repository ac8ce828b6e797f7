"""The terms that are functions of their arguments' values, and have no structure that the solver takes apart."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import comb, floor, inf
from typing import Any

from exactdice import limits
from exactdice.algebra.outcomes import NUMBER, PATTERN, sort_of, sorts_among
from exactdice.algebra.ranges import product_bounds, spans
from exactdice.algebra.rationals import Number, int_if_whole
from exactdice.engine.terms.terms import Const, Fail, If, Term, choice, comparison, failed, linear, sized, test
from exactdice.errors import UndefinedError
from exactdice.language.places import Place
from exactdice.language.words import COMPARISONS, Relation

_DIVISION_BY_ZERO = "division by zero: the divisor can be 0"


class Apply(Term):
    """A function of its arguments' values."""

    can_fail = False  # `of` may raise UndefinedError, at least for values that its arguments cannot have.

    def of(self, *values: Any) -> Any:
        """The function. Where it has no value it raises UndefinedError, and then the term must not be `safe`."""
        raise NotImplementedError

    def folded(self) -> Term:
        """Its value, if its arguments are known."""
        if failure := failed(self.args):
            return failure
        known = [arg.value for arg in self.args if type(arg) is Const]
        if len(known) < len(self.args):
            return self._by_branches() or self
        try:
            return Const(self.of(*known))
        except UndefinedError as error:
            return Fail(str(error))

    def _by_branches(self) -> Term | None:
        """A function of a choice between labels or tuples is a choice between its values, which may well be numbers."""
        first, *others = self.args
        if type(first) is not If or first.sort == NUMBER or others:
            return None
        return choice(first.event, self.rebuilt([first.yes]), self.rebuilt([first.no]))


class Simple(Apply):
    """A function with a setting: a constant that it needs beside its arguments. One `rebuilt` serves them all."""

    def __init__(self, setting: Any, *args: Term) -> None:
        self.depend_on(*args)
        self.setting = setting
        if self.can_fail:
            self.safe = False

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return type(self)(self.setting, *args).folded()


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
    """The product, as a balanced tree so that a long one stays shallow."""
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
    can_fail = True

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
        return int_if_whole(1 / Fraction(divisor))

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

    sort = PATTERN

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
    if left.sort == right.sort == NUMBER:
        return comparison(left, sign, right)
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
    if item.sort == NUMBER:
        return test(item, spans([(value, value) for value in choices if sort_of(value) == NUMBER]))
    return Among(item, choices).folded()


def rounded(inner: Term) -> Term:
    """To the nearest whole number, and halves away from zero.

    >>> rounded(Const(Fraction(5, 2))).value, rounded(Const(Fraction(-5, 2))).value
    (3, -3)
    """
    if inner.whole:
        return inner
    up = floored(linear([(1, inner)], Fraction(1, 2)))
    down = linear([(-1, floored(linear([(-1, inner)], Fraction(1, 2))))])
    return choice(comparison(inner, ">=", Const(0)), up, down)


class Remainder(Simple):
    """As Python's `%`. The setting is the place of the divisor."""

    def __init__(self, place: Place, dividend: Term, divisor: Term) -> None:
        self.can_fail = type(divisor) is not Const or not divisor.value
        super().__init__(place, dividend, divisor)
        self.dividend, self.divisor, self.whole = dividend, divisor, dividend.whole and divisor.whole
        self.safe = dividend.safe and divisor.safe and (divisor.low > 0 or divisor.high < 0)
        gap = 1 if self.whole else 0  # A remainder stays at least this far short of the divisor.
        self.low, self.high = min(divisor.low + gap, 0), max(divisor.high - gap, 0)

    def of(self, *values: Any) -> Number:
        dividend, divisor = values
        if not divisor:
            raise self.setting.division_by_zero()
        return int_if_whole(dividend % divisor)


def remainder(dividend: Term, divisor: Term, place: Place) -> Term:
    return Remainder(place, dividend, divisor).folded()


class Power(Simple):
    """The setting is the places of the base and the exponent."""

    can_fail = True

    def __init__(self, places: tuple[Place, Place], base: Term, exponent: Term) -> None:
        super().__init__(places, base, exponent)
        natural = exponent.whole and exponent.low >= 0
        self.whole = natural and base.whole
        self.safe = natural and base.safe and exponent.safe
        if base.low >= 0:
            self.low = 0

    def of(self, *values: Any) -> Number:
        base, exponent = values
        base_place, exponent_place = self.setting
        if exponent.denominator != 1:
            raise exponent_place.bad_power(exponent)
        if not base and exponent < 0:
            raise base_place.division_by_zero()
        bits = max(base.numerator.bit_length(), base.denominator.bit_length()) - 1
        limits.check(int(abs(exponent)) * bits * 3 // 10, limits.NUMBER_DIGITS, "digits in a number")
        return sized(Fraction(base) ** int(exponent))

    def folded(self) -> Term:
        base, exponent = self.args
        if type(base) is not Const and type(exponent) is Const and exponent.value in (1, 2):
            return product([base] * exponent.value)
        return super().folded()


def power(base: Term, exponent: Term, base_place: Place, exponent_place: Place) -> Term:
    return Power((base_place, exponent_place), base, exponent).folded()


class LookedUp(Simple):
    """The setting is a table, as pairs of a key and its value, and the value for any other key."""

    def __init__(self, setting: tuple[tuple[tuple[Any, Any], ...], Any], key: Term) -> None:
        super().__init__(setting, key)
        pairs, self.otherwise = setting
        self.table = dict(pairs)
        results = [self.otherwise, *self.table.values()]
        self.sort = sorts_among(results)
        if self.sort == NUMBER:
            self.low, self.high = min(results), max(results)
            self.whole = all(type(result) is int for result in results)

    def of(self, *values: Any) -> Any:
        (key,) = values
        return self.table.get(key, self.otherwise)


def looked_up(key: Term, table: Mapping[Any, Any], otherwise: Any) -> Term:
    if key.safe and all(value == otherwise for value in table.values()):
        return Const(otherwise)
    return LookedUp((tuple(table.items()), otherwise), key).folded()


class Chosen(Simple):
    """The binomial coefficient: the ways to choose `taken` of `count` things."""

    low, whole = 0, True

    def __init__(self, taken: int, count: Term) -> None:
        super().__init__(taken, count)
        self.high = inf if count.high == inf else self.of(count.high)

    def of(self, *values: Any) -> int:
        (count,) = values
        return comb(max(int(count), 0), self.setting)


def chosen(count: Term, taken: int) -> Term:
    return count if taken == 1 else Chosen(taken, count).folded()
