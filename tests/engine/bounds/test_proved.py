"""Figures and comparisons from bounds, against those of the value that the bounds were made around."""

from fractions import Fraction
from functools import partial
from math import ceil, floor
from random import Random

import pytest

from exactdice import limits
from exactdice.algebra.intervals import Interval
from exactdice.engine.bounds.proved import Proved, UnsettledError, compared, exactly, figure, to_digits
from exactdice.errors import LimitError
from exactdice.output import numbers
from exactdice.output.tables import styled

TINY = Fraction(1, 10**30)
PRINTERS = [
    *[
        partial(styled, style=style, digits=digits, chance=True)
        for style in ("percent", "decimal", "one-in", "odds")
        for digits in (0, 2, 9)
    ],
    partial(numbers.significant, digits=6),
    numbers.percent,
    numbers.square_root,
]


def refused():
    raise LimitError("too long")


def around(value, has_fraction=True):
    """A chance whose bounds gain three digits a round, and never meet."""

    def narrowing():
        for scale in (3 * 1000**power + 1 for power in range(1, 30)):
            low, high = Fraction(ceil(value * scale) - 1, scale), Fraction(floor(value * scale) + 1, scale)
            yield Interval(max(low, Fraction(0)), min(high, Fraction(1)))

    return Proved(next(narrowing()), narrowing, (lambda: value) if has_fraction else refused)


def test_a_figure_is_that_of_the_exact_value_or_is_unsettled():
    lot = Random(0)
    marks = [Fraction(above, below) for below in (2, 4, 7, 8, 800, 1000, 10**6) for above in (1, below - 1)]
    awkward = [0, 1, TINY, 1 - TINY, *[mark + shift for mark in marks for shift in (0, TINY, -TINY)]]
    ordinary = [Fraction(lot.randrange(10**20), 10**20 + 39) for _ in range(30)]
    unsettled = set()
    for value in map(Fraction, awkward + ordinary):
        for printed in PRINTERS:
            assert figure(around(value), printed) == printed(value)
            try:
                assert figure(around(value, has_fraction=False), printed) == printed(value)
            except UnsettledError as error:
                assert error.bounds.low <= value <= error.bounds.high
                unsettled.add(value)
    assert {0, 1, Fraction(1, 8), Fraction(1, 4)} <= unsettled <= {0, 1, TINY, 1 - TINY, *marks}


def test_values_on_both_sides_of_a_power_of_ten_print_alike():
    assert [numbers.significant(10 + shift, 4) for shift in (-TINY, 0, TINY)] == ["10.00"] * 3


def test_comparisons():
    third = Fraction(1, 3)
    for shift, side in ((TINY, 1), (0, 0), (-TINY, -1)):
        assert compared(around(third + shift), third) == side
        assert compared(around(third + shift), around(third)) == side
        assert compared(third + shift, around(third)) == side
    assert compared(around(third + TINY, False), around(third, False)) == 1
    with pytest.raises(UnsettledError, match=r"unsettled: the value lies between 0.3+ and 0.3+4"):
        compared(around(third, False), third)


def test_digits_are_relative_to_the_value():
    low, high = to_digits(around(TINY / 7, False), 12)
    assert low <= TINY / 7 <= high and (high - low) * 10**12 <= TINY / 7
    assert to_digits(around(Fraction(0)), 12) == (0, 0)


def test_a_fraction_is_refused_and_never_guessed():
    with pytest.raises(LimitError, match="too long"):
        exactly(around(Fraction(1, 3), False))


def test_bounds_have_their_own_allowance():
    with limits.Meter():
        limits.spend(49)
        with limits.for_bounds():
            limits.spend(49)
        limits.spend(0.5)
        with pytest.raises(LimitError), limits.for_bounds():
            limits.spend(2)
