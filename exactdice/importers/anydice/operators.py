"""What each operator does with numbers, sequences and dice."""

import operator
from collections.abc import Callable
from itertools import repeat

from exactdice import limits
from exactdice.algebra import counts
from exactdice.importers.anydice.state import RunState
from exactdice.importers.anydice.values import EMPTY_DIE, DicePool, ProgramError, Value, as_law, as_number, die_of

_COMPARED_MEMBER = 1e-7  # Seconds to add or compare one member of a sequence.
_SHORT_SEQUENCE = 20  # A sequence of up to so many members costs no more than any step.
_LONG_BITS = 2000  # Arithmetic on shorter numbers costs no more than any step.


def _divided(a: int, b: int) -> int:
    """Toward zero, and 0 for a divisor of 0."""
    if not b:
        return 0
    quotient = abs(a) // abs(b)
    return quotient if (a < 0) == (b < 0) else -quotient


def _multiplied(a: int, b: int) -> int:
    if a.bit_length() > _LONG_BITS:
        limits.check(a.bit_length() + b.bit_length(), 3 * limits.NUMBER_DIGITS, "bits in a number")
    return a * b


def _raised(a: int, b: int) -> int:
    if b >= 0:
        limits.check((abs(a).bit_length() - 1) * b, 3 * limits.NUMBER_DIGITS, "bits in a number")
        return int(a**b)
    if not a:
        raise ProgramError("0 has no negative power; in a die, AnyDice would give about -2^63 for it")
    return int(a ** (b % 2)) if abs(a) == 1 else 0


RELATIONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}


def _as_digit(relation: Callable[[int, int], bool]) -> Callable[[int, int], int]:
    return lambda a, b: 1 if relation(a, b) else 0


ON_NUMBERS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": _multiplied,
    "/": _divided,
    "^": _raised,
    "&": lambda a, b: 1 if a and b else 0,
    "|": lambda a, b: 1 if a or b else 0,
    **{sign: _as_digit(relation) for sign, relation in RELATIONS.items()},
}
_ON_ONE_NUMBER: dict[str, Callable[[int], int]] = {"-": operator.neg, "!": lambda number: int(not number)}


def _on_dice(sign: str, left: counts.Counts, right: counts.Counts) -> counts.Counts:
    if not left.ways or not right.ways:
        # Beside + - and |, one empty die counts as 0.
        if sign not in "+-|" or not (left.ways or right.ways):
            return EMPTY_DIE
        if left.ways:
            right = counts.certain(0)
        else:
            left = counts.certain(0)
    if sign in "+-":
        return counts.convolve(left, right.scaled(-1) if sign == "-" else right)
    if sign in RELATIONS and min(len(left.ways), len(right.ways)) > 1:
        # One convolution is cheaper than comparing every pair.
        return _on_dice(sign, _on_dice("-", left, right), counts.certain(0))
    return counts.combine(left, right, ON_NUMBERS[sign])


def applied(sign: str, left: Value, right: Value) -> Value:
    """Any operator but `d` and `@`.

    >>> applied("+", (1, 5, 6), 1), applied(">", (1, 5, 6), 4)
    (13, 2)
    """
    if isinstance(left, DicePool) or isinstance(right, DicePool):
        return DicePool(_on_dice(sign, as_law(left), as_law(right)))
    rule = ON_NUMBERS[sign]
    for side in (left, right):
        if isinstance(side, tuple) and len(side) > _SHORT_SEQUENCE:
            limits.spend(len(side) * _COMPARED_MEMBER)
    if sign not in RELATIONS:
        return rule(as_number(left), as_number(right))
    # A sequence against a number counts the members that pass.
    if isinstance(left, tuple) and isinstance(right, int):
        return sum(map(RELATIONS[sign], left, repeat(right)))
    if isinstance(left, int) and isinstance(right, tuple):
        return sum(map(RELATIONS[sign], repeat(left), right))
    return int(RELATIONS[sign](left, right))


def selected(positions: Value, value: Value, state: RunState) -> Value:
    """`@`: the sum of the members, dice or digits at some positions. A position that does not exist is 0.

    >>> selected((1, 3, 9), 357, RunState())
    10
    """
    if type(positions) is int and type(value) is tuple:
        return value[positions - 1] if 1 <= positions <= len(value) else 0
    if isinstance(positions, DicePool):
        raise ProgramError("a position is a number or a sequence, and not a die")
    places = (positions,) if isinstance(positions, int) else positions
    if isinstance(value, DicePool):
        ranks = places if state.highest_first else [value.count + 1 - place for place in places]
        return DicePool(state.rank_totals.of(value, ranks))
    if isinstance(value, int):
        sign = -1 if value < 0 else 1
        digits = [sign * int(digit) for digit in str(abs(value))]
        value = tuple(digits if state.highest_first else reversed(digits))
    return sum([value[place - 1] for place in places if 1 <= place <= len(value)])


def unary(sign: str, value: Value) -> Value:
    if sign == "d":
        return die_of(value)
    if sign == "#":
        if isinstance(value, DicePool):
            return 0 if value.is_empty else value.count
        return len(value) if isinstance(value, tuple) else len(str(abs(value)))
    if sign == "+":
        return value
    if sign == "-" and isinstance(value, DicePool):
        return value.negated()
    rule = _ON_ONE_NUMBER[sign]
    if isinstance(value, DicePool):
        return DicePool(value.total.mapped(rule))
    return rule(as_number(value))
