"""Exact linear systems, against the solutions that they were built from."""

import random
from fractions import Fraction

import pytest
import sympy

from exactdice.algebra.linear_systems import ZeroMinorError, solve


@pytest.mark.parametrize("seed", range(30))
def test_a_system_gives_back_the_solution_it_was_built_from(seed):
    chance = random.Random(seed)
    size, largest = chance.randint(1, 15), 10 ** chance.choice([1, 5, 60])
    matrix = [{chance.randrange(size): chance.randint(-9, 9) for _ in range(3)} for _ in range(size)]
    for i, row in enumerate(matrix):
        row[i] = chance.choice([-30, 31])  # A dominant diagonal leaves no minor 0.
    solution = [Fraction(chance.randint(-largest, largest), chance.randint(1, largest)) for _ in range(size)]
    right = [sum(c * solution[j] for j, c in row.items()) for row in matrix]
    assert solve(matrix, right) == solution
    assert solve(matrix, [0] * size) == [0] * size


@pytest.mark.parametrize("matrix", [[{}], [{0: 0}], [{0: 1, 1: -1}, {0: -1, 1: 1}], [{0: 10**99, 1: 1}] * 2])
def test_a_singular_system_is_an_error(matrix):
    with pytest.raises(ZeroMinorError):
        solve(matrix, [1] * len(matrix))


def test_a_minor_that_the_first_prime_divides_is_not_taken_for_0():
    prime = sympy.nextprime(2**255)
    assert solve([{0: prime}, {1: 1}], [-1, 2]) == [Fraction(-1, prime), 2]
