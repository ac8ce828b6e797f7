"""Two simpler ways to see a pool: as copies of one value, and as a window of ranks in a larger pool."""

from typing import NamedTuple

from exactdice.algebra.die import Die
from exactdice.engine.terms.pools import Dice, Keep, Pool, Rolled, Several, Value
from exactdice.engine.terms.terms import ONE, Const, Term


class Copies(NamedTuple):
    count: Term  # type: ignore[assignment]
    value: Term


def copies_in(pool: Pool) -> Copies | None:
    """A pool as copies of one value, if it is that."""
    if isinstance(pool, Value):
        return Copies(ONE, pool.inner)
    if isinstance(pool, Several):
        return Copies(pool.count, pool.inner)
    if isinstance(pool, Dice | Rolled) and not pool.dice_rolls and isinstance(pool.die, Die):
        count = pool.number if isinstance(pool, Rolled) else Const(pool.count)
        return Copies(count, Const(pool.die.faces[0]))
    return None


class Window(NamedTuple):
    """The dice of a pool from rank `skip` to just before `stop`, counted from 0 at the top."""

    base: Pool
    skip: int
    stop: int


def window(pool: Pool) -> Window:
    """For a pool of known size: the pool under its keeps, and the ranks that they leave.

    >>> from exactdice.algebra.die import run
    >>> from exactdice.engine.terms.pools import keep
    >>> five = Dice(1, 5, run(1, 6))
    >>> window(keep(keep(five, "dh", 1), "kh", 2)) == Window(five, skip=1, stop=3)
    True
    """
    if not isinstance(pool, Keep):
        return Window(pool, 0, pool.fewest)
    base, skip, stop = window(pool.pool)
    if pool.leaves_highest:
        return Window(base, skip, skip + pool.fewest)
    return Window(base, stop - pool.fewest, stop)
