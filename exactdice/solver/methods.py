"""The methods that apply to one statistic of like dice, each with its cost."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import inf
from typing import Any

from exactdice import limits
from exactdice.algebra.counts import Counts, from_coefficients, from_tails, gather
from exactdice.algebra.die import Die
from exactdice.algebra.integers import big, power
from exactdice.algebra.ranges import compared
from exactdice.counting import binomial, matching, order, partitions, recursion, sums, surjections
from exactdice.model.stats import scored
from exactdice.solver.plans import Cuts, Plan
from exactdice.statistics import Additive, Count, Distinct, Kind, Pattern, Sets, Statistic, Straight, Total

GENERATING = "generating-function"


def plans_for(
    statistic: Statistic, count: int, die: Die, skip: int, stop: int, cuts: Cuts, asked: str | None
) -> Iterator[Plan]:
    """Plans for a statistic of the ranks `skip` to `stop` among `count` dice. Slow methods come only when asked for."""
    if stop - skip < count:
        if isinstance(statistic, Total):
            yield from _kept(count, die, skip, stop, cuts)
    elif isinstance(statistic, Additive):
        yield from _additive(statistic, count, die, cuts, asked)
    elif isinstance(statistic, Straight) and die.is_run:
        lengths = cuts or tuple(range(2, min(count, die.total, 10**6) + 1)) or (2,)
        tails = partial(surjections.straight_at_least, count, die.total, lengths)
        seconds, memory = surjections.straight_cost(count, die.total)
        yield _by_tails(GENERATING, count, die, lengths, tails, (seconds * min(1, 3 * len(lengths) / count), memory))
    elif isinstance(statistic, Kind | Sets | Pattern):
        yield from _matching(statistic, count, die, cuts, asked)


def _rolls(count: int, die: Die) -> int:
    return power(big(die.total), count)


def _by_tails(
    method: str, count: int, die: Die, cuts: Sequence[int], tails: Callable[[], list[int]], cost: tuple[float, float]
) -> Plan:
    bits = count * die.bits
    return Plan(lambda: from_tails(tuple(cuts), tails(), _rolls(count, die)), method, *cost, len(cuts) + 1, bits)


def _each_tail(
    method: str,
    count: int,
    die: Die,
    cuts: Sequence[int],
    tail: Callable[[int], int],
    cost: Callable[[int], tuple[float, float]],
) -> Plan:
    """A plan that finds the ways to reach each cut, one cut at a time. A sample of the cuts gives the cost."""
    sample = cuts[:: len(cuts) // 8 + 1]
    seconds, memory = zip(*map(cost, sample))
    total = (sum(seconds) / len(sample) + 2e-6) * len(cuts), max(memory) + limits.storing(len(cuts), count * die.bits)

    def run() -> Counts:
        return from_tails(tuple(cuts), [tail(cut) for cut in cuts], _rolls(count, die))

    return Plan(run, method, *total, len(cuts) + 1, count * die.bits)


def _last(rows: Iterator[Counts]) -> Counts:
    return deque(rows, maxlen=1)[0]


def _additive(statistic: Additive, count: int, die: Die, cuts: Cuts, asked: str | None) -> Iterator[Plan]:
    scores = scored(statistic, die)
    assert isinstance(scores, Die)
    bits, size = count * scores.bits, count * (scores.sides - 1) + 1
    if isinstance(statistic, Count) or scores.faces == (0, 1):
        hit = scores.weight_in(compared("==", 1))
        miss = scores.total - hit

        def every_count() -> Counts:
            limits.spend(*binomial.terms_cost(count, scores.total))
            return from_coefficients(list(binomial.terms(count, hit, miss)), 0, 1, _rolls(count, scores))

        if hit and miss:
            yield Plan(every_count, "binomial", *binomial.terms_cost(count, scores.total), size, bits)
        if cuts or not (hit and miss):
            tail, cost = partial(binomial.at_least, count, hit, miss), partial(binomial.tail_cost, count, scores.total)
            yield _each_tail("binomial", count, scores, cuts or (count if hit else 1,), tail, cost)
        if asked in (None, "binomial"):
            return
    yield Plan(partial(sums.total, count, scores), GENERATING, *sums.total_cost(count, scores), size, bits)
    if cuts and scores.is_run:
        top = count * int(scores.faces[-1])
        yield _each_tail(
            GENERATING,
            count,
            scores,
            cuts,
            lambda cut: sums.fair_ways_within(count, scores.total, top - cut),
            lambda cut: sums.tail_cost(count, scores.total, top - cut),
        )
    if asked == "recursion":
        seconds = recursion.totals_cost(count, scores, size)
        yield Plan(lambda: _last(recursion.total_rows(count, scores)), asked, seconds, 0, size, bits)
    if asked == "partitions" and scores.whole:
        yield _partitioned(count, scores, cuts)


def partitioned_totals(count: int, die: Die, cuts: Cuts) -> tuple[range, int | None]:
    """The totals to count by partitions, and a total in the one class that is left to subtraction."""
    low, high = count * int(die.faces[0]), count * int(die.faces[-1])
    if not cuts:
        return range(low, high + 1), None
    first, last = max(cuts[0], low), min(cuts[-1], high + 1)
    return (range(low, last), last) if last - low <= high - first else (range(first, high + 1), first - 1)


def _partitioned(count: int, die: Die, cuts: Cuts) -> Plan:
    totals, rest = partitioned_totals(count, die, cuts)
    low = count * int(die.faces[0])

    def run() -> Counts:
        ways = {total: sum(w for _, w in partitions.rolls_with_total(count, die, total)) for total in totals}
        if rest is not None:
            ways[rest] = _rolls(count, die) - sum(ways.values())
        return Counts({total: w for total, w in ways.items() if w}, _rolls(count, die))

    if cuts and len(totals) < 1000:
        ends = [partitions.total_cost(count, die, total - low) for total in (*totals[:1], *totals[-1:])]
        seconds = sum(ends) * (1 + len(totals) / 20)
    else:
        seconds = partitions.total_cost(count, die)
    return Plan(run, "partitions", seconds, 0, len(totals), count * die.bits)


def _kept(count: int, die: Die, skip: int, stop: int, cuts: Cuts) -> Iterator[Plan]:
    kept, bits = stop - skip, count * die.bits
    if kept == 1:
        # The i-th highest reaches a face when at least i dice do.
        def tail(face: int) -> int:
            hit = die.weight_in(compared(">=", face))
            return binomial.at_least(count, hit, die.total - hit, stop)

        seconds, memory = binomial.tail_cost(count, die.total, stop)
        if die.sides < 10**12 or cuts:
            faces: Sequence[int] = cuts or die.faces  # type: ignore[assignment]
            yield _each_tail("binomial", count, die, faces, tail, lambda _: (seconds + 1e-5, memory))
        else:
            yield Plan(partial(die.counts), "binomial", die.sides * seconds)
    size = kept * (die.sides - 1) + 1
    if skip and stop < count:
        return
    kernels: list[tuple[Any, Any, int]] = [(order.keep_highest, order.cost, kept)]
    if count - kept < kept // 4:
        kernels.append((order.drop_lowest, order.dropping_cost, count - kept))

    def run(kernel: Callable[[int, Die, int], Counts], number: int) -> Counts:
        return kernel(count, die.negated(), number).scaled(-1) if skip else kernel(count, die, number)

    for kernel, cost, number in kernels:
        seconds, memory = cost(count, die, number)
        yield Plan(partial(run, kernel, number), GENERATING, seconds, memory, size, bits)


def of_pattern(statistic: Statistic, pattern: partitions.Pattern) -> object:
    return statistic.of([face for face, size in enumerate(pattern) for _ in range(size)])


def _matching(statistic: Statistic, count: int, die: Die, cuts: Cuts, asked: str | None) -> Iterator[Plan]:
    bits, most = count * die.bits, min(count, die.sides)

    def through_patterns(method: str, patterns: Callable[[], Counts], seconds: float, memory: float = 0) -> Plan:
        def run() -> Counts:
            found = patterns()
            if isinstance(statistic, Pattern):
                return found
            return Counts(gather((of_pattern(statistic, p), w) for p, w in found.ways.items()), found.total)

        return Plan(run, method, seconds, memory, 1, bits)

    if isinstance(statistic, Kind):
        sizes: Sequence[int] = cuts or range(2, count + 2)

        def reaching(size: int) -> int:
            return _rolls(count, die) - matching.ways_below(count, die, size)

        def mixed(size: int) -> int:
            return binomial.majority(count, die, size) if 2 * size > count else reaching(size)

        if not cuts and die.weights is None and count > 1:

            def every_size() -> list[int]:
                total = _rolls(count, die)
                return [total - ways for ways in matching.every_size(count, die.total)]

            whole = matching.every_size_cost(count, die.total)
            yield _by_tails(GENERATING, count, die, range(2, count + 1), every_size, whole)
            if whole[0] < 0.01 and asked in (None, GENERATING):
                return
        if 2 * sizes[0] > count:
            cost = partial(binomial.tail_cost, count, die.total)
            yield _each_tail("binomial", count, die, sizes, partial(binomial.majority, count, die), cost)
        if asked or 2 * sizes[0] <= count:
            tail = mixed if count > 200 and not asked else reaching
            yield _each_tail(GENERATING, count, die, sizes, tail, partial(matching.below_cost, count, die))
    elif isinstance(statistic, Sets):
        if isinstance(statistic, Distinct) and die.weights is None:
            every = partial(surjections.distinct, count, die.total)
            cost_of_all = surjections.cost(count, die.total)
            yield Plan(
                lambda: from_coefficients(every(), 0, 1, _rolls(count, die)), GENERATING, *cost_of_all, most, bits
            )
            if cuts:
                tail = partial(surjections.distinct_at_least, count, die.total)
                yield _each_tail(
                    GENERATING, count, die, cuts, tail, partial(surjections.distinct_tail_cost, count, die.total)
                )
        else:
            size = statistic.enough()
            yield Plan(
                partial(matching.sets, count, die, size), GENERATING, *matching.sets_cost(count, die, size), 2, bits
            )
    elif asked == GENERATING:
        yield through_patterns(asked, partial(matching.patterns, count, die), matching.patterns_cost(count, die))
    if asked == "partitions" or (isinstance(statistic, Pattern) and die.weights is None):
        yield through_patterns(
            "partitions", partial(partitions.patterns, count, die), *partitions.patterns_cost(count, die)
        )
    if asked == "recursion":
        yield through_patterns(
            asked, lambda: _last(recursion.pattern_rows(count, die)), recursion.patterns_cost(count, die)
        )


def sweep_seconds(statistic: Sets, count: int, die: Die, kept: int, cuts: Cuts) -> float:
    """A rough cost of the sweep on like dice, where it can beat the other methods."""
    bits = count * die.bits
    if kept == count:
        states = min(die.sides, count // statistic.enough(), cuts[-1] if cuts else inf) + 1
        return 1e-4 + die.sides * count * count / 2 * (2e-6 + states * (2e-7 + limits.multiplying(bits / 2, bits / 4)))
    return inf


def among(count: int, die: Die, patterns: frozenset[partitions.Pattern]) -> Plan:
    """Whether the pattern is one of these: each is one partition, and no other needs listing."""

    def run() -> Counts:
        limits.spend(len(patterns) * limits.reducing(count * die.bits))
        ways = sum(partitions.pattern_ways(pattern, die) for pattern in patterns if sum(pattern) == count)
        return from_tails((1,), [ways], _rolls(count, die))

    return Plan(run, "partitions", limits.reducing(count * die.bits), 0, 2, count * die.bits)
