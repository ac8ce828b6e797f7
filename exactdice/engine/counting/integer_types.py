"""Which kind of integer a kernel counts in."""

from collections.abc import Callable

from exactdice.algebra.integers import big

_SHORT_INTEGER_BITS = 800  # Below this, Python's own integers are faster than GMP's.


def integer_for(bits: float) -> Callable[[int], int]:
    """The faster kind for results of this length: Python's own while they are short."""
    return int if bits < _SHORT_INTEGER_BITS else big
