"""The search for the point at which a function is furthest out: draw, climb, shrink, and find how far failure reaches.

For 1 - (1 - p)**n the draws find a tiny p at which the result is 0, and shrinking makes that n = 1 and p = 1e-17.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice
from random import Random
from typing import Any

from exactdice import limits
from exactdice.verification.axes import Axis, axis_of
from exactdice.verification.points import Read, Values, depends, in_order, range_at

# The shares of the points after which drawing, climbing and shrinking end.
_DRAWING, _CLIMBING, _SHRINKING = 0.45, 0.7, 0.92
_FIRST_CLIMB = 0.55  # While nothing has failed.
_MOST_REPEATS = 1000  # So many points in a row that were tried before, or have an empty range, end a stage.
_LEADERS = 12  # The worst points, from which the climb goes on.
_KEPT_EXCESS = 0.95  # A simpler point must keep this share of the bits that are lost, or all but one.


@dataclass(frozen=True, order=True)
class Verdict:
    """On one point. Worse ones sort higher."""

    is_wrong: bool
    excess: float  # The error over that which is allowed, in bits.
    # The sign of the exact value, or for a quantile that value itself. Errors gather where this changes.
    step: Hashable = field(default=None, compare=False)


class Space:
    """All the points of some ranges. `as_sent` gives a point in the form in which it is tried."""

    def __init__(self, ranges: Mapping[str, Any], read: Read, as_sent: Callable[[Values], Values]) -> None:
        self.ranges, self.read, self.as_sent, self.names = ranges, read, as_sent, in_order(ranges)
        self.fixed = {name: axis_of(name, span, read) for name, span in ranges.items() if not depends(span, ranges)}
        self.varying = [name for name in self.names if name not in self.fixed or self.fixed[name].size > 1]

    def axis(self, name: str, point: Values) -> Axis | None:
        if name in self.fixed:
            return self.fixed[name]
        span = range_at(name, self.ranges, point)
        return None if span is None else axis_of(name, span, self.read)

    def axes(self, point: Values) -> dict[str, Axis]:
        return {name: axis for name in self.names if (axis := self.axis(name, point))}

    def built(self, choose: Callable[[str, Axis, Values], Any]) -> Values | None:
        """Each value is chosen after those that its range depends on. None if a range is then empty."""
        point: Values = {}
        for name in self.names:
            if not (axis := self.axis(name, point)):
                return None
            point[name] = choose(name, axis, point)
        return self.as_sent({name: point[name] for name in self.ranges})

    def changed(self, point: Values, name: str, value: Any, keeps_shares: bool) -> Values | None:
        """The values that depend on it stay where they are, or else as far along their ranges."""
        before = self.axes(point)

        def choose(other: str, axis: Axis, _: Values) -> Any:
            if other == name:
                return value
            if other in self.fixed:
                return point[other]
            if keeps_shares and (axis[0], axis.size) != (before[other][0], before[other].size):
                return axis.at_share(before[other].share_of(point[other]))
            return axis.nearest(point[other])

        return self.built(choose)

    def cost(self, point: Values) -> float:
        return sum(axis.cost(point[name]) for name, axis in self.axes(point).items())

    def every_point(self, start: Values) -> Iterator[Values | None]:
        """With None for each empty range."""
        if len(start) == len(self.names):
            yield self.as_sent({name: start[name] for name in self.ranges})
        elif axis := self.axis(name := self.names[len(start)], start):
            for place in range(axis.size):
                yield from self.every_point(start | {name: axis[place]})
        else:
            yield None


class Hunt:
    """It tries at most `budget` points. `judge` gives None for one that has no exact answer within reach."""

    def __init__(self, space: Space, judge: Callable[[Values], Verdict | None], budget: int, seed: int) -> None:
        self.space, self.judge, self.budget, self.random = space, judge, budget, Random(seed)
        self.verdicts: dict[tuple[Any, ...], Verdict | None] = {}
        self.leaders: list[tuple[Verdict, Values]] = []
        self.failures: list[Values] = []
        self.simplest: Values | None = None
        points = list(islice(space.every_point({}), budget + 1))
        self.is_complete = len(points) <= budget
        if self.is_complete:
            self._try_until(1, iter(points))
            return
        self._try_until(_DRAWING, self._draws())
        self._try_until(_CLIMBING if self.failures else _FIRST_CLIMB, self._climbs())
        # While nothing fails, there is nothing to shrink.
        self._try_until(1, self._until_failure())
        if self.failures:
            self.simplest = self._shrunk(*self.leaders[0])
            self._try_until(1, self._outward_steps())
        self._try_until(1, self._draws())

    def _verdict(self, point: Values) -> Verdict | None:
        key = tuple(point.values())
        if key not in self.verdicts:
            meter = limits.current()
            verdict = self.verdicts[key] = self.judge(point)
            meter.done, meter.steps = len(self.verdicts), self.budget
            if verdict:
                self.leaders = sorted([*self.leaders, (verdict, point)], key=lambda pair: pair[0], reverse=True)
                del self.leaders[_LEADERS:]
                self.failures += [point] * verdict.is_wrong
        return self.verdicts[key]

    def _try_until(self, share: float, points: Iterator[Values | None]) -> None:
        repeats = 0
        for point in points:
            if len(self.verdicts) >= share * self.budget or (repeats > _MOST_REPEATS and not self.is_complete):
                return
            if point is None or tuple(point.values()) in self.verdicts:
                repeats += 1
            else:
                repeats = 0
                self._verdict(point)

    def _draws(self) -> Iterator[Values | None]:
        shares: list[Fraction] = []

        def choose(name: str, axis: Axis, _: Values) -> Any:
            value = axis.drawn(self.random, shares)
            shares.extend([axis.share_of(value)] * (axis.size > 1))
            return value

        while True:
            shares.clear()
            yield self.space.built(choose)

    def _stepped(self, point: Values, name: str, sign: int) -> Values | None:
        value = self.space.axes(point)[name].stepped(self.random, point[name], sign)
        return self.space.changed(point, name, value, keeps_shares=self.random.random() < 0.5)

    def _climbs(self) -> Iterator[Values | None]:
        """A step from one of the worst points, mostly the very worst."""
        while self.leaders:
            _, point = self.leaders[int(len(self.leaders) * self.random.random() ** 3)]
            yield self._stepped(point, self.random.choice(self.space.varying), self.random.choice([-1, 1]))

    def _until_failure(self) -> Iterator[Values | None]:
        steps = {verdict.step for verdict in self.verdicts.values() if verdict and verdict.step is not None}
        sources = [self._edges()] if len(steps) > 1 else [self._climbs(), self._draws()]
        for points in zip(*sources):
            if self.failures:
                return
            yield from points

    def _step_at(self, point: Values | None) -> Hashable:
        verdict = point and self.verdicts.get(tuple(point.values()))
        return verdict.step if verdict else None

    def _edges(self) -> Iterator[Values | None]:
        """Bisection along one parameter, to the two neighbouring values between which the step changes."""
        for start in self._draws():
            yield start
            if not start or self._step_at(start) is None:
                continue
            name = self.random.choice(self.space.varying)
            axis = self.space.axes(start)[name]
            near, far = axis.place_of(start[name]), self.random.choice([0, axis.size - 1])
            yield (end := self.space.changed(start, name, axis.at(far), keeps_shares=False))
            while self._step_at(end) != self._step_at(start) and abs(far - near) > 1:
                middle = (near + far) // 2
                yield (point := self.space.changed(start, name, axis.at(middle), keeps_shares=False))
                if self._step_at(point) == self._step_at(start):
                    near = middle
                else:
                    far = middle

    def _simpler(self, point: Values) -> Iterator[Values]:
        cost = self.space.cost(point)
        for name, axis in self.space.axes(point).items():
            for value in axis.simpler(point[name]):
                rivals = [self.space.changed(point, name, value, keeps_shares) for keeps_shares in (False, True)]
                yield from (rival for rival in rivals if rival and self.space.cost(rival) < cost)

    def _shrunk(self, worst: Verdict, point: Values) -> Values:
        """A point that fails nearly as badly, and has no simpler neighbour that does."""
        enough = Verdict(True, min(worst.excess * _KEPT_EXCESS, worst.excess - 1))
        end = self.budget if len(self.verdicts) > _CLIMBING * self.budget + 1 else _SHRINKING * self.budget
        point = min([other for other in self.failures if self._is_as_bad(other, enough)], key=self.space.cost)
        rivals = self._simpler(point)
        while len(self.verdicts) < end and (rival := next(rivals, None)):
            if self._is_as_bad(rival, enough):
                point, rivals = rival, self._simpler(rival)
        return point

    def _is_as_bad(self, point: Values, enough: Verdict) -> bool:
        verdict = self._verdict(point)
        return verdict is not None and verdict >= enough

    def _outward_steps(self) -> Iterator[Values | None]:
        """From the failures that lie furthest along each parameter."""
        while True:
            name, sign = self.random.choice(self.space.varying), self.random.choice([-1, 1])
            furthest = max if sign > 0 else min
            yield self._stepped(furthest(self.failures, key=lambda point: point[name]), name, sign)
