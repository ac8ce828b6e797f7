"""A rule that the notation cannot say, written in Python as a step for each face."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from exactdice.algebra.counts import Counts
from exactdice.api.distributions import Distribution, from_law
from exactdice.api.questions import Value
from exactdice.engine.lowering.context import Bits
from exactdice.engine.lowering.expressions import Lowering
from exactdice.engine.planning.answer import checked_depth, parameter_values, program_of
from exactdice.engine.planning.planner import Planner
from exactdice.engine.planning.plans import finite
from exactdice.engine.terms.pools import Pool
from exactdice.engine.terms.statistic_terms import stat
from exactdice.engine.terms.statistics import SortedRoll
from exactdice.engine.terms.stepping import Stepping, side_by_side
from exactdice.engine.terms.terms import Fail, Term
from exactdice.engine.terms.totals import possible_faces
from exactdice.errors import DiceError, NoExactMethodError, UndefinedError
from exactdice.language.parsing import parse
from exactdice.limits import Meter


def _pools(texts: Sequence[str], given: Mapping[str, object], depth: int | None, planner: Planner) -> list[Term]:
    questions = [parse(text, given) for text in texts]
    labels = tuple(dict.fromkeys([label for question in questions for label in question.labels]))
    used = {name for question in questions for name in (*question.parameters, *question.supplies, *question.rules)}
    for name in given.keys() - used:
        raise DiceError(f"no pool has a parameter `{name}`")
    bits, pools = Bits(), []
    for question in questions:
        if question.given or question.measure not in ("distribution", "value"):
            raise DiceError(f"`sweep` needs plain pools of dice, such as `5d6`, and not `{question.text.strip()[:60]}`")
        values = parameter_values(question, {name: given[name] for name in question.parameters if name in given})
        program = program_of(question._replace(labels=labels, ask="sweep"))
        lowering = Lowering(program, values, depth, planner.solve, bits=bits).with_named_rolls()
        pools.append(lowering.term(program.body))
    return pools


def _faces(pool: Term, planner: Planner) -> list[Any]:
    if isinstance(pool, Fail):
        raise UndefinedError(pool.message)
    assert isinstance(pool, Pool)
    if pool.endless and pool.most == float("inf"):
        raise NoExactMethodError("a sweep of endlessly many dice")
    listed = possible_faces(pool) if pool.sweepable or pool.dice_rolls == pool.rolls else None
    if listed is not None:
        return listed
    return [face for roll in finite(planner.solve(stat(SortedRoll(), pool))).ways for face in roll]


def _check_step(step: Callable[..., Hashable], pools: int, error: TypeError) -> None:
    """Say what is wrong, if the step cannot take its arguments or gives a state that cannot be a key."""
    import inspect  # Only a mistake is worth the time that this takes to load.

    innermost = inspect.getinnerframes(error.__traceback__, context=0)[-1] if error.__traceback__ else None
    if innermost and not innermost.frame.f_globals.get("__name__", "").startswith("exactdice."):
        return  # The step's own code failed.
    try:
        inspect.signature(step).bind("state", "face", *["count"] * pools)
    except TypeError:
        raise DiceError(f"`step` is called with a state, a face and a count for each pool, but {error}") from error
    raise DiceError(f"a state must be hashable ({error}); try a tuple") from error


def sweep(
    step: Callable[..., Hashable],
    start: Hashable,
    /,
    *pools: str,
    order: str = "descending",
    depth: int | None = None,
    limit: float | None = None,
    **values: Value,
) -> Distribution:
    """The distribution of the last state, where `step(state, face, *counts)` gives the state after each face.

    The counts are each pool's dice on that face, which may be 0. The pools are rolled independently.

    >>> sweep(lambda best, face, count: max(best, face * count), 0, "2d3")[4]
    Fraction(1, 9)
    """
    if not callable(step):
        raise DiceError("`step` must be a function of a state, a face and each pool's number of dice on that face")
    if not pools:
        raise DiceError("`sweep` needs at least one pool, such as '5d6'")
    if order not in ("descending", "ascending"):
        raise DiceError(f"the order is 'descending' or 'ascending', not {order!r}")
    with Meter(limit):
        planner = Planner()
        terms = _pools(pools, values, checked_depth(depth), planner)
        faces = sorted({face for pool in terms for face in _faces(pool, planner)})
        stepping = Stepping(step, start, faces, len(terms), order == "descending")
        try:
            law = finite(planner.solve(stat(stepping, side_by_side(terms))))
        except TypeError as error:
            _check_step(step, len(pools), error)
            raise
        states = list(stepping.numbers)
        return from_law(Counts({states[number]: ways for number, ways in sorted(law.ways.items())}, law.total))
