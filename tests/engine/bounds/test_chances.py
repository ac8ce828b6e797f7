"""Logarithms and exponentials with bounds on their errors, against mpmath at far more digits."""

import random

import mpmath
import pytest

from exactdice.engine.bounds.chances import Logarithm, Precision


@pytest.mark.parametrize("places", [3, 10, 40, 150])
def test_logarithms_are_within_their_errors(places):
    rng, precision = random.Random(places), Precision(places, places)
    numbers = [1, 2, 3, 4 * places, 4 * places + 1, *[rng.randint(1, 10 ** rng.randint(1, 30)) for _ in range(60)]]
    with mpmath.workdps(places + 60):
        for number in numbers:
            value, error = map(int, precision.log(number))
            assert abs(mpmath.log(number) * 10**places - value) <= error
            value, error = map(int, precision.log_factorial(number))
            assert abs(mpmath.loggamma(number + 1) * 10**places - value) <= error


@pytest.mark.parametrize("places", [3, 10, 40])
def test_exponentials_hold_every_value_within_the_error(places):
    rng, precision = random.Random(places), Precision(places, places)
    with mpmath.workdps(places + 60):
        for _ in range(200):
            value, error = -rng.randint(0, 10 ** rng.randint(0, places + 25)), rng.choice([0, 1, 5000])
            low, high, _ = precision.exp(Logarithm(value, error))
            assert mpmath.mpf(str(low)) <= mpmath.exp(mpmath.mpf(value - error) / 10**places)
            assert mpmath.exp(mpmath.mpf(value + error) / 10**places) <= mpmath.mpf(str(high))
