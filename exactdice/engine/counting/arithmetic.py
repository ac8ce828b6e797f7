"""Which kind of integer a kernel counts in."""

from collections.abc import Callable

from exactdice import costs
from exactdice.algebra.integers import big


def integer_for(bits: float) -> Callable[[int], int]:
    """The faster kind for results of this length: Python's own while they are short."""
    return int if bits < costs.SHORT_INTEGER_BITS else big
