"""Polynomials with integer coefficients, as lists from the constant term up."""

from collections.abc import Sequence
from itertools import zip_longest

from exactdice import costs, limits
from exactdice.algebra.integers import big, pack, power, unpack

_SPARSE_POLYNOMIAL_TERMS = 3  # Up to here, shifted copies beat packing.

Polynomial = Sequence[int]


def bits_of(coefficients: Polynomial) -> int:
    """The length of the largest coefficient."""
    return max(max(coefficients, default=0), -min(coefficients, default=0)).bit_length()


def trimmed(coefficients: Polynomial) -> list[int]:
    """Without zeros at the high end."""
    end = len(coefficients)
    while end and not coefficients[end - 1]:
        end -= 1
    return list(coefficients[:end])


def add(left: Polynomial, right: Polynomial) -> list[int]:
    return [a + b for a, b in zip_longest(left, right, fillvalue=0)]


def stretched(coefficients: Polynomial, step: int) -> list[int]:
    """The polynomial in x**step.

    >>> stretched([1, 2], 3)
    [1, 0, 0, 2]
    """
    length = (len(coefficients) - 1) * step + 1
    limits.spend(*_price_of_empty_list(length))
    spread = [0] * length
    spread[::step] = coefficients
    return spread


def at_power_of_two(coefficients: Polynomial, width: int) -> int:
    """The polynomial's value at 2**width.

    >>> int(at_power_of_two([3, -1, 2], 4))  # 3 - 16 + 2 * 256
    499
    """
    if min(coefficients, default=0) >= 0:
        return pack(list(coefficients), width)
    positive = pack([max(c, 0) for c in coefficients], width)
    negative = pack([max(-c, 0) for c in coefficients], width)
    return positive - negative


def multiply(left: Polynomial, right: Polynomial) -> list[int]:
    """The product, by packing each polynomial into one integer.

    >>> [int(c) for c in multiply([1, 1], [1, -1, 2])]
    [1, 0, 1, 2]
    """
    if not left or not right:
        return []
    if len(left) < len(right):
        left, right = right, left
    length = len(left) + len(right) - 1
    left_bits, right_bits = bits_of(left), bits_of(right)
    sparse = [(i, c) for i, c in enumerate(right) if c]
    if len(sparse) <= _SPARSE_POLYNOMIAL_TERMS:
        limits.spend(*_price_of_sparse_product(len(sparse), length, left_bits, right_bits))
        product = [0] * length
        for i, c in sparse:
            product[i : i + len(left)] = [p + c * a for p, a in zip(product[i:], left)]
        return product
    # A slot has room for any coefficient of the product, and for its sign.
    width = left_bits + right_bits + len(right).bit_length() + 1
    limits.spend(*costs.packed_product(len(left), len(right), width))
    packed = at_power_of_two(left, width) * at_power_of_two(right, width)
    if min(left) >= 0 and min(right) >= 0:
        product = unpack(packed, width)
        return product + [0] * (length - len(product))
    # Adding half the range to every slot keeps negative coefficients from borrowing.
    half = big(1) << (width - 1)
    return [c - half for c in unpack(packed + pack([half] * length, width), width)]


def power_series(base: Polynomial, exponent: int, count: int, first: int) -> list[int]:
    """The first coefficients of base**exponent, scaled to start with `first`, which must keep them whole.

    Q = P**n satisfies P Q' = n P' Q, which gives each coefficient from the few before it.

    >>> [int(c) for c in power_series([1, -1], -2, 4, 1)]
    [1, 2, 3, 4]
    """
    terms = [(i, c * i * (exponent + 1), c) for i, c in enumerate(base) if i and c]
    bits = first.bit_length() + max(exponent, 0) * sum(map(abs, base)).bit_length()
    limits.spend(*costs.power_by_recurrence(len(terms), count, bits))
    coefficients = [big(first)]
    for k in range(1, count):
        total = 0
        for i, rise, c in terms:
            if i > k:
                break
            total += (rise - c * k) * coefficients[k - i]
        coefficients.append(total // (k * base[0]))
    return coefficients


def raised(base: Polynomial, exponent: int) -> list[int]:
    """base**exponent, for a base whose constant term is not 0.

    >>> [int(c) for c in raised([1, 2], 3)]
    [1, 6, 12, 8]
    """
    if exponent == 0:
        return [1]
    if exponent == 1:
        return list(base)
    count = (len(base) - 1) * exponent + 1
    bits = exponent * sum(map(abs, base)).bit_length()
    terms = sum(1 for c in base if c)
    recurrence_seconds, recurrence_memory = costs.power_by_recurrence(terms, count, bits)
    square_seconds, square_memory = costs.packed_product(count / 2, count / 2, bits)
    squaring_seconds = 2 * square_seconds  # The earlier squares together cost as much as the last.
    if recurrence_seconds < squaring_seconds or square_memory > limits.MEMORY:
        limits.foresee(recurrence_seconds, recurrence_memory)
        return power_series(base, exponent, count, power(big(base[0]), exponent))
    limits.foresee(squaring_seconds, square_memory)
    half = raised(base, exponent // 2)
    square = multiply(half, half)
    return multiply(square, base) if exponent % 2 else square


def exact_quotient(dividend: Polynomial, divisor: Polynomial) -> list[int] | None:
    """dividend / divisor if that has whole coefficients and no remainder.

    >>> exact_quotient([1, 0, -1], [1, 1]), exact_quotient([1, 0, 1], [1, 1])
    ([1, -1], None)
    """
    rest, length = list(dividend), len(dividend) - len(divisor) + 1
    terms = [(i, c) for i, c in enumerate(divisor) if c]
    limits.spend(2 * max(length, 0) * len(terms) * limits.multiplying(bits_of(dividend), bits_of(divisor)))
    quotient = []
    for k in range(length):
        share, left_over = divmod(rest[k], divisor[0])
        if left_over:
            return None
        quotient.append(share)
        if share:
            for i, c in terms:
                rest[k + i] -= share * c
    return None if any(rest) else quotient


def _price_of_empty_list(length: float) -> costs.Price:
    return length * costs.EMPTY_SLOT, length * costs.SLOT_BYTES


def _price_of_sparse_product(terms: int, length: int, bits: float, other_bits: float) -> costs.Price:
    """Seconds and bytes to add up so many scaled copies of a polynomial."""
    return 2 * terms * length * limits.multiplying(bits, other_bits), limits.storing(2 * length, bits + other_bits)
