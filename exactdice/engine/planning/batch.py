"""One question at many values of its parameters, with the work that they have in common done once."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import accumulate
from math import gcd
from typing import NamedTuple

from exactdice import costs, limits
from exactdice.algebra.counts import Counts, gather
from exactdice.algebra.die import Die
from exactdice.algebra.integers import choose
from exactdice.algebra.laws import Law
from exactdice.algebra.ranges import Ranges, representative
from exactdice.algebra.rationals import Number, fraction, written
from exactdice.engine.lowering.expressions import Lowering
from exactdice.engine.planning.answer import Answer, SharedGames, program_of
from exactdice.engine.planning.planner import Planner
from exactdice.engine.planning.plans import finite
from exactdice.engine.terms.hands import Deck, Hand
from exactdice.engine.terms.pools import Dice
from exactdice.engine.terms.terms import Term, Test
from exactdice.errors import AtPointError, DiceError, LimitError
from exactdice.language.core import forms
from exactdice.language.question import Question

# Prices, in seconds unless the name or the comment says otherwise.
_LOWERED_POINT = 3e-5
_LAW_AT_POINT = 1e-4
_JOBS_BEFORE_FORECAST = 2  # Only more jobs than this,
_WORK_BEFORE_FORECAST = 0.3  # and more work than this, foretell the rest,
_FORECAST_TRUSTED = 0.7  # and a refusal needs so much of that forecast to pass the limit.
_EARLY_FORECAST_TRUSTED = 0.5  # The same for a forecast from plans, or of memory.
_PLANS_BEFORE_FORECAST = 20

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
        named = AtPointError(f"at {point_text(point)}: {error}")
        named.point, named.error, named.exit_status = point, error.with_traceback(None), error.exit_status
        raise named from None


def _scattered(count: int) -> Iterator[int]:
    """Every place once, in an order in which the first few are a fair sample: by strides of the golden ratio.

    >>> list(_scattered(10))
    [7, 4, 1, 8, 5, 2, 9, 6, 3, 0]
    """
    stride = count * 618 // 1000 + 1
    while count and gcd(stride, count) != 1:
        stride += 1
    return (step * stride % count for step in range(1, count + 1))


def _forecast(seconds: float, memory: float, trusted: float) -> None:
    """Only a share of a forecast is trusted to refuse. The refusal then names a limit that is enough for all of it."""
    try:
        limits.foresee(seconds * trusted, memory * trusted)
    except LimitError:
        limits.foresee(seconds, memory)


def paced(count: int) -> Iterator[int]:
    """The places of so many like jobs. The work on the first ones foretells that on the rest."""
    meter = limits.current()
    start = meter.spent
    for done, place in enumerate(_scattered(count)):
        meter.done, meter.steps = done, count
        work = meter.spent - start
        if done > _JOBS_BEFORE_FORECAST and work > _WORK_BEFORE_FORECAST:
            _forecast(work / done * (count - done), 0, _FORECAST_TRUSTED)
        yield place
    meter.steps = 0


class _Job(NamedTuple):
    """The points at which the question compares one term with constants; or, with no term, one point of any kind."""

    term: Term | None
    places: list[int]
    events: list[Ranges]


def _chances(planner: Planner, term: Term, events: Sequence[Ranges]) -> list[Fraction]:
    """The chance of each event, from the ways for the term to reach each cut."""
    cuts = tuple(sorted({cut for event in events for cut in event.cuts()}))
    law = finite(planner.solve(term, cuts))
    limits.spend(len(events) * limits.reducing(law.bits) + len(law.ways) * limits.adding(law.bits))
    classes = gather((representative(value, cuts), ways) for value, ways in law.ways.items())
    falling = cuts[::-1]
    reaching = dict(zip(falling, accumulate(classes.get(cut, 0) for cut in falling)))
    chances = []
    for event in events:
        ways = law.total if event.below else 0
        for cut in event.cuts():
            # The event begins here (1), ends here (-1), or has two edges between the same whole numbers (0).
            change = int(event.holds(cut)) - int(event.holds(cut - 1))
            ways += change * reaching[cut]
        chances.append(fraction(ways, law.total))
    return chances


def _jobs(planner: Planner, question: Question, points: Sequence[Point], depth: int | None) -> list[_Job]:
    size = sum(1 for root in question.roots for _ in root.walk())
    limits.spend(len(points) * (_LOWERED_POINT + size * costs.LOWERED_NODE))
    jobs: list[_Job] = []
    by_term: dict[Term, _Job] = {}
    seconds = 0.0
    for done, place in enumerate(_scattered(len(points)), 1):
        with naming(points[place]):
            body, given = Answer(question, points[place], planner.method, depth).terms()
            if given or planner.method or not isinstance(body, Test) or not (body.item.whole and body.ranges.edges):
                jobs.append(_Job(None, [place], []))
            elif body.item in by_term:
                by_term[body.item].places.append(place)
                by_term[body.item].events.append(body.ranges)
            else:
                seconds += planner.plan(body, None).seconds
                by_term[body.item] = _Job(body.item, [place], [body.ranges])
                jobs.append(by_term[body.item])
        # While no two points have shared a job, the later ones are likely to cost as much again.
        if len(jobs) == done > _PLANS_BEFORE_FORECAST:
            _forecast(seconds * len(points) / done, 0, _EARLY_FORECAST_TRUSTED)
        if done > _PLANS_BEFORE_FORECAST or done == len(points):
            limits.foresee(seconds)
    return jobs


def _in_order(question: Question, points: Sequence[Point], method: str | None, depth: int | None) -> list[Fraction]:
    """For games and figures, since a later point often leads to the states of the earlier ones."""
    games = SharedGames()
    meter, values = limits.current(), []
    for done, point in enumerate(points):
        meter.done, meter.steps = done, len(points)
        with naming(point):
            limits.spend(_LAW_AT_POINT)
            values.append(Answer(question, point, method, depth, games=games).value())
    meter.steps = 0
    return values


def values_at(question: Question, points: Sequence[Point], method: str | None, depth: int | None) -> list[Fraction]:
    """The probability, mean or variance at each point. Thresholds on the same roll share one count of it."""
    planner = Planner(method)
    if question.plays or not question.rolls:
        return _in_order(question, points, method, depth)
    jobs = _jobs(planner, question, points, depth)
    values = [Fraction(0)] * len(points)
    bits = 0
    for number in paced(len(jobs)):
        job = jobs[number]
        point = points[job.places[0]]
        with naming(point):
            if job.term:
                of_job = _chances(planner, job.term, job.events)
            else:
                answer = Answer(question, point, method, depth)
                if method is None:
                    answer.planner.known = planner.known
                of_job = [answer.value()]
        for place, value in zip(job.places, of_job):
            values[place] = value
            bits += value.denominator.bit_length()
        limits.foresee(0, bits)
    return values


def laws_at(question: Question, points: Sequence[Point], method: str | None, depth: int | None) -> list[Law]:
    laws: dict[int, Law] = {}
    games = SharedGames()
    memory = 0.0
    for place in paced(len(points)):
        with naming(points[place]):
            limits.spend(_LAW_AT_POINT)
            law = Answer(question, points[place], method, depth, games=games).law()
        laws[place] = law
        if isinstance(law, Counts):
            memory += limits.storing(len(law.ways), law.bits)
        if len(laws) > _JOBS_BEFORE_FORECAST:
            _forecast(0, memory * len(points) / len(laws), _EARLY_FORECAST_TRUSTED)
        else:
            limits.foresee(0, memory)
    return [laws[place] for place in range(len(points))]


def _is_rolled_whole(form: forms.Form) -> bool:
    """Whether it is a `repeat`, a draw, or written dice with their rerolls and explosions."""
    base = form
    while isinstance(base, forms.RollAgain):
        base = base.pool
    return isinstance(form, forms.Repeat | forms.Draw) or isinstance(base, forms.Dice)


def ways_in_all(question: Question, point: Point, depth: int | None) -> int:
    """The number of equally likely ways for the written dice to fall; 1 where that is not a fixed number."""
    question, point = question.at(point)
    if question.plays:
        return 1
    program, total = program_of(question, depth), Fraction(1)
    lowering = Lowering(program, point, depth, Planner().solve).with_named_rolls()
    waiting = program.roots
    for form in waiting:
        if isinstance(form, forms.Call | forms.For | forms.Let):
            return 1  # Their dice may be rolled any number of times.
        if not _is_rolled_whole(form):
            waiting += form.parts
            continue
        pool = lowering.term(form)
        if isinstance(pool, Hand):
            total *= choose(Deck(pool.cards, pool.earlier).size, pool.count)
            continue
        if not isinstance(pool, Dice) or not isinstance(pool.die, Die):
            return 1
        limits.spend(limits.reducing(pool.count * pool.die.bits))
        total *= pool.die.total**pool.count
    if question.given:
        condition = question._replace(body=question.given, given=None, ask="probability")
        total *= Answer(condition, point, None, depth).value()
    return total.numerator if total.denominator == 1 else 1
