"""One question at many values of its parameters, with the work that they have in common done once."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import accumulate
from math import gcd

from exactdice import limits
from exactdice.algebra.counts import Counts, gather
from exactdice.algebra.endless import Law
from exactdice.algebra.ranges import Ranges, representative
from exactdice.algebra.rationals import Number, fraction, written
from exactdice.errors import DiceError, LimitError
from exactdice.model.lowering import Lowering
from exactdice.model.pools import Dice
from exactdice.model.terms import Term, Test
from exactdice.solver.answer import Answer
from exactdice.solver.planner import Planner
from exactdice.syntax import settings
from exactdice.syntax.tree import Question

Point = Mapping[str, Number]


def point_text(point: Point) -> str:
    return ", ".join(f"{name} = {written(value)}" for name, value in point.items())


@contextmanager
def naming(point: Point) -> Iterator[None]:
    """An error says at which point it arose."""
    try:
        yield
    except DiceError as error:
        if isinstance(error, LimitError) or not point:
            raise
        raise DiceError(f"at {point_text(point)}: {error}") from None


def _scattered(count: int) -> Iterator[int]:
    """Every place once, in an order in which the first few are a fair sample."""
    stride = next(step for step in range(count * 618 // 1000 + 1, 2 * count + 2) if gcd(step, count) == 1)
    return ((i + 1) * stride % count for i in range(count))


def _paced(count: int) -> Iterator[int]:
    """The places of so many like jobs. The work on the first ones foretells that on the rest."""
    meter, start = limits.current(), limits.spent()
    for done, place in enumerate(_scattered(count)):
        meter.done, meter.steps = done, count
        if done > 2 and meter.spent - start > 0.3:
            limits.foresee((meter.spent - start) / done * (count - done) * 0.7)
        yield place
    meter.steps = 0


def _chances(law: Law, cuts: tuple[int, ...], events: Sequence[Ranges]) -> Iterator[Fraction]:
    """The chance of each event, from the ways to reach each cut."""
    assert isinstance(law, Counts)
    limits.spend(len(events) * limits.reducing(law.bits) + len(law.ways) * limits.adding(law.bits))
    classes = gather((representative(value, cuts), ways) for value, ways in law.ways.items())
    reached = dict(zip(cuts[::-1], accumulate(classes.get(cut, 0) for cut in cuts[::-1])))
    for event in events:
        ways = law.total * event.below
        for cut in event.cuts():
            ways += (event.holds(cut) - event.holds(cut - 1)) * reached[cut]
        yield fraction(ways, law.total)


def values_at(question: Question, points: Sequence[Point], method: str | None, depth: int | None) -> list[Fraction]:
    """The probability, mean or variance at each point. Thresholds on the same roll share one count of it."""
    planner, size = Planner(method), sum(1 for root in (question.body, *question.names.values()) for _ in root.walk())
    limits.spend(len(points) * (3e-5 + size * 8e-6))
    groups: dict[Term | int, list[tuple[int, Ranges | None]]] = {}
    foreseen = 0.0
    for done, place in enumerate(_scattered(len(points)), 1):
        with naming(points[place]):
            body, given = Answer(question, points[place], method, depth).terms()
            if isinstance(body, Test) and body.args[0].whole and body.ranges.edges and not (given or method):
                foreseen += 0 if body.args[0] in groups else planner.plan(body, None).seconds
                groups.setdefault(body.args[0], []).append((place, body.ranges))
            else:
                groups[place] = [(place, None)]
        limits.foresee(foreseen * (len(points) / done / 2 if len(groups) == done > 20 else 1))
    found, jobs, bits = [Fraction(0)] * len(points), list(groups.items()), 0
    for job in _paced(len(jobs)):
        term, members = jobs[job]
        with naming(points[members[0][0]]):
            if isinstance(term, Term):
                events = [event for _, event in members if event]
                cuts = tuple(sorted({cut for event in events for cut in event.cuts()}))
                values = list(_chances(planner.solve(term, cuts), cuts, events))
            else:
                answer = Answer(question, points[term], method, depth)
                answer.planner.known = planner.known if method is None else {}
                values = [answer.value()]
        for (place, _), value in zip(members, values):
            found[place], bits = value, bits + value.denominator.bit_length()
        limits.foresee(0, bits)
    return found


def laws_at(question: Question, points: Sequence[Point], method: str | None, depth: int | None) -> list[Law]:
    found: dict[int, Law] = {}
    memory = 0.0
    for place in _paced(len(points)):
        with naming(points[place]):
            limits.spend(1e-4)
            law = found[place] = Answer(question, points[place], method, depth).law()
        memory += limits.storing(len(law.ways), law.bits) if isinstance(law, Counts) else 0
        limits.foresee(0, memory * (len(points) / len(found) / 2 if len(found) > 2 else 1))
    return [found[place] for place in range(len(points))]


def ways_in_all(question: Question, point: Point, depth: int | None) -> int:
    """The number of equally likely ways for the written dice to fall; 1 where that is not a fixed number."""
    resolver, total = Lowering(question, point, depth), Fraction(1)
    waiting = [*question.names.values(), question.body, *filter(None, [question.given])]
    for node in waiting:
        if settings.modified_dice(node)[0].op == "dice" or node.op == "repeat":
            pool = resolver.pool(node)
            if not isinstance(pool, Dice) or not pool.plain:
                return 1
            limits.spend(limits.reducing(pool.count * pool.die.bits))  # type: ignore[union-attr]
            total *= pool.die.total**pool.count  # type: ignore[union-attr]
        else:
            waiting += dict.fromkeys(node.args)
    if question.given:
        total *= Answer(
            question._replace(body=question.given, given=None, ask="probability"), point, None, depth
        ).value()
    return total.numerator if total.denominator == 1 else 1
