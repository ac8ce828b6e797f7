"""The sweep: go face by face, branch on how many dice show it, and merge equal states.

It gives the joint distribution of any statistics of any pools made from the same dice. Faces that no statistic
tells apart are taken together, one total rides along as a packed polynomial, dice whose remaining faces agree are
merged, and a branch stops once no kept die is left.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import accumulate
from math import comb, inf, log, prod
from operator import sub
from typing import Any, NamedTuple, Protocol

from exactdice import limits
from exactdice.algebra.counts import spacing
from exactdice.algebra.die import Die
from exactdice.algebra.integers import big, power, unit, unpack
from exactdice.algebra.rationals import Number, plain

Left = tuple[int, ...]  # For each kind of die, how many have not yet shown a face.
States = dict[int, int]  # The ways of each state of the watches, by its number.


class Tracker(Protocol):
    """A statistic as the sweep sees it."""

    @property
    def start(self) -> Any: ...

    @property
    def blind(self) -> bool: ...

    def step(self, state: Any, face: Number, *counts: int) -> Any: ...
    def finish(self, state: Any) -> Any: ...
    def sees(self, face: Number) -> Hashable: ...


class View(NamedTuple):
    """A pool: kinds of dice (by index) and other pools, of which the ranks `skip` to `stop` from the top are kept."""

    members: tuple["int | View", ...]
    size: int
    skip: int
    stop: int

    def shown(self, used: Sequence[int]) -> int:
        """How many kept dice have shown a face, when so many of each kind have."""
        seen = 0
        for member in self.members:
            seen += used[member] if isinstance(member, int) else member.shown(used)
        return 0 if seen < self.skip else min(seen, self.stop) - self.skip

    def mirrored(self) -> "View":
        members = tuple(m if isinstance(m, int) else m.mirrored() for m in self.members)
        return View(members, self.size, self.size - self.stop, self.size - self.skip)

    def nested(self) -> Iterator["View"]:
        yield self
        for member in self.members:
            if isinstance(member, View):
                yield from member.nested()

    def keeps_all(self) -> bool:
        return all(view.skip == 0 and view.stop == view.size for view in self.nested())


class Carried(NamedTuple):
    """A total of scores over one view, to be carried as a polynomial."""

    score: Callable[[Number], Number]
    view: int


class _Stage(NamedTuple):
    """Faces that are taken together."""

    face: Number
    weights: list[int]  # For each kind of die; a packed polynomial where the faces differ in the carried score.
    rests: list[int]  # The weight of the faces still to come.
    shift: int  # Bits to move the carried polynomial for each kept die that shows these faces,
    fall: int = 0  # and afterwards for each kept die that has shown any face so far.


class _Positions(dict[Left, tuple[int, ...]]):
    """For the dice that are left, how many kept dice of each view have shown a face."""

    def __init__(self, views: list[View], sizes: Left) -> None:
        self.views, self.sizes = views, sizes

    def __missing__(self, left: Left) -> tuple[int, ...]:
        used = list(map(sub, self.sizes, left))
        found = self[left] = tuple([view.shown(used) for view in self.views])
        return found


class Strand(NamedTuple):
    """The rolls in which the watches have these values: the ways of each carried total."""

    values: tuple[Any, ...]
    totals: Sequence[Number]
    ways: Sequence[int]


class Sweep:
    def __init__(
        self,
        dice: list[tuple[int, Die]],
        views: list[View],
        watches: list[tuple[Tracker, tuple[int, ...]]],
        carried: Carried | None,
        descending: bool,
    ) -> None:
        self.sizes = tuple(count for count, _ in dice)
        self.views = views if descending else [view.mirrored() for view in views]
        self.watches, self.carried = watches, carried
        self.ends = tuple(view.stop - view.skip for view in self.views)
        bits = sum(count * die.bits for count, die in dice)
        limits.spend(sum(die.sides for _, die in dice) * (2e-6 + 3e-7 * len(dice)) + limits.reducing(bits), bits)
        self.total = prod(power(big(die.total), count) for count, die in dice)
        self.width = self.total.bit_length()
        self.tables = [die.table() for _, die in dice]
        faces = sorted({face for table in self.tables for face in table}, reverse=descending)
        # Exponents count from the end of the scale that the sweep meets last.
        scores = [carried.score(face) for face in faces] if carried else [0] * len(faces)
        self.origin = min(scores) if descending else max(scores)
        self.unit = (spacing(score - self.origin for score in scores) or 1) * (1 if descending else -1)
        self.exponents = {face: (score - self.origin) // self.unit for face, score in zip(faces, scores)}
        self.bits = self.width * (max(self.exponents.values()) * self.ends[carried.view] + 1 if carried else 1)
        limits.foresee(0, self.bits)
        self.stages = self._stages(faces)
        self.positions = _Positions(self.views, self.sizes)
        self.one = unit(self.bits / 4)
        self.states = [tuple([tracker.start for tracker, _ in watches])]
        self.numbers = {self.states[0]: 0}
        self.blind = all(tracker.blind for tracker, _ in watches)
        self.steps: dict[tuple[int, ...], dict[int, int]] = defaultdict(dict)

    def _stages(self, faces: list[Number]) -> list[_Stage]:
        ordered = not all(view.keeps_all() for view in self.views)
        carrier = self.views[self.carried.view] if self.carried else None
        # With nothing dropped, a die adds its score whatever its rank, so unlike scores can share a stage.
        blended = carrier is not None and carrier.keeps_all()
        groups: dict[Hashable, list[Number]] = {}
        run, previous = 0, None
        for face in faces:
            look = (*(tracker.sees(face) for tracker, _ in self.watches), 0 if blended else self.exponents[face])
            run += ordered and look != previous
            groups.setdefault((run, look), []).append(face)
            previous = look
        copies = [
            sum(view.members.count(i) for view in carrier.nested()) if carrier else 0 for i in range(len(self.tables))
        ]
        rests = [sum(table.values()) for table in self.tables]
        stages = []
        for group in groups.values():
            least = min(self.exponents[face] for face in group)
            if blended:
                limits.spend(
                    len(group) * limits.adding(self.width * (max(map(self.exponents.__getitem__, group)) - least))
                )
            weights = [
                sum(table.get(face, 0) << (self.exponents[face] - least) * self.width * times for face in group)
                for table, times in zip(self.tables, copies)
            ]
            rests = [rest - sum(table.get(face, 0) for face in group) for rest, table in zip(rests, self.tables)]
            stages.append(_Stage(group[0], weights, rests, least * self.width))
        # Each die first counts as the lowest score so far, and rises as that falls. So early polynomials are short,
        # and a state moves once a stage and not once a branch.
        floors = list(accumulate([stage.shift for stage in stages], min))
        return [
            _Stage(*stage[:3], stage.shift - floor, floor - lower)
            for stage, floor, lower in zip(stages, floors, [*floors[1:], 0])
        ]

    def _merges(self) -> dict[int, list[tuple[int, int]]]:
        """For a stage, the pairs of kinds that are alike from there on and lie in the same pools."""
        pools = [view for outer in self.views for view in outer.nested()]
        homes = [tuple(view.members.count(i) for view in pools) for i in range(len(self.sizes))]
        limits.spend(len(homes) ** 2 * 3e-7)
        merges: dict[int, list[tuple[int, int]]] = {}
        for later in range(1, len(homes)):
            best = len(self.stages), later
            for earlier in range(later):
                if homes[earlier] == homes[later]:
                    start = len(self.stages)
                    while start and self.stages[start - 1].weights[earlier] == self.stages[start - 1].weights[later]:
                        start -= 1
                    best = min(best, (start, earlier))
            # Later kinds move first, so that a chain of merges ends in the earliest.
            merges.setdefault(best[0], []).insert(0, (later, best[1]))
        return merges

    def _moves(self, left: Left, stage: _Stage) -> list[tuple[Left | None, tuple[int, ...], int]]:
        """Each way for dice to show this stage's face: what is left (None if nothing matters), position, ways."""
        positions, ends, one = self.positions, self.ends, self.one
        moves: list[Any] = [(left, positions[left], one)]
        closed = 0
        for i, weight in enumerate(stage.weights):
            count, rest = left[i], stage.rests[i]
            if not weight or not count:
                continue
            branched: list[Any] = []
            for partial, position, ways in moves:
                head, tail, after = partial[:i], partial[i + 1 :], partial
                first = 0 if rest else count
                term, opened = ways * (one * weight) ** first if first else ways, 0
                for k in range(first, count + 1):
                    if k:
                        position = positions[after := (*head, count - k, *tail)]
                    if position == ends:
                        # Every larger k ends alike: together they are all the ways but those already opened.
                        if k < count:
                            for _, _, earlier in branched[len(branched) - k :]:
                                opened = opened * rest + earlier
                            term = ways * (one * (weight + rest)) ** count - opened * (one * rest) ** (count - k + 1)
                        for j, others in enumerate(partial):
                            if others and j != i:
                                term *= (one * (stage.rests[j] + (stage.weights[j] if j > i else 0))) ** others
                        closed += term
                        break
                    branched.append((after, position, term))
                    term = term * (weight * (count - k)) // (k + 1)
            moves = branched
        if closed:
            moves.append((None, ends, closed))
        return moves

    def _cost(self, layer: dict[Left, States], stage: _Stage, progress: float) -> tuple[float, float]:
        flat = all(isinstance(member, int) for view in self.views for member in view.members)
        reach = max(view.stop for view in self.views) if flat else sum(self.sizes)
        bits = self.bits * progress / 2 + self.width / 2
        wide = max(stage.weights).bit_length() > self.width
        step = (
            2e-7 + limits.adding(2 * bits) + limits.multiplying(bits, bits / 8 if wide else min(reach, self.width) / 2)
        )
        branch = 1.5e-6 + 3 * limits.adding(bits if wide else self.width)
        free = [kind for kind, (weight, rest) in enumerate(zip(stage.weights, stage.rests)) if weight and rest]
        most = comb(reach + len(free), len(free)) if len(self.views) == 1 else inf
        seconds = entries = widest = 0.0
        for left, states in layer.items():
            moves: float = 1
            for kind in free:
                moves *= 1 + (left[kind] if left[kind] < reach else reach)
            moves = moves if moves < most else most
            seconds += moves * (branch + len(states) * step)
            entries += len(states)
            widest = moves * len(states) if moves * len(states) > widest else widest
        # Each state takes each step once; after that the step is looked up.
        fresh = len({state for states in layer.values() for state in states}) * min(reach + 1, most)
        seconds += fresh * (0.3 if self.blind else 1) * len(self.watches) * 1.2e-6
        return seconds, limits.storing(2 * entries + 2 * widest, bits + 500 + 64 * len(self.watches))

    def _pace(self, costs: list[float]) -> None:
        """Refuse early: the stages so far show how fast the cost grows. The last stage has no branches."""
        done, remaining = len(costs), len(self.stages) - 1 - len(costs)
        if remaining > 0:
            growth = 0.0
            if done >= 3 and sum(costs) > 0.5 and costs[-1] and costs[-2]:
                growth = max(0.0, log(costs[-1] / costs[-2]) / log((done - 1) / (done - 2)))
            later = ((done + remaining) / done) ** min(growth + 1, 20) - 1
            limits.foresee(costs[-1] * done * later / (growth + 1) / 2)

    def run(self) -> list[Strand]:
        """The joint distribution, out of `total` ways."""
        layer: dict[Left, States] = {self.sizes: {0: self.one}}
        finished: States = {}
        if not any(self.ends):
            finished, layer = dict.fromkeys(layer[self.sizes], self.total), {}
        merges = self._merges() if len(self.sizes) > 1 else {}
        costs: list[float] = []
        reach = max(view.stop for outer in self.views for view in outer.nested())
        branches = min(prod([min(size, reach) + 1 for size in self.sizes]), 10**9)
        for number, stage in enumerate(self.stages):
            if not layer:
                fall = sum(later.fall for later in self.stages[number:])
                self._lift([(self.ends, finished)], fall)
                break
            if number in merges:
                layer = _merged(layer, merges[number])
            # While even a crude bound is slight, a closer estimate would cost more than it could save.
            crude = sum(map(len, layer.values())) * branches * (2e-6 + self.bits * self.width * 1e-13)
            seconds, memory = (
                (crude / 4, 0) if crude < 2e-3 else self._cost(layer, stage, (number + 1) / len(self.stages))
            )
            costs.append(seconds)
            self._pace(costs)
            limits.spend(seconds, memory)
            layer = self._advance(layer, stage, finished)
        return self._strands(finished)

    def _following(self, state: int, face: Number, counts: tuple[int, ...]) -> int:
        """The state after so many dice of each view have shown a face."""
        values = []
        for (tracker, seen), own in zip(self.watches, self.states[state]):
            values.append(tracker.step(own, face, *map(counts.__getitem__, seen)))
        found = self.numbers.setdefault(new := tuple(values), len(self.states))
        if found == len(self.states):
            self.states.append(new)
        return found

    def _advance(self, layer: dict[Left, States], stage: _Stage, finished: States) -> dict[Left, States]:
        following: dict[Any, States] = defaultdict(dict, {None: finished})
        steps = self.steps if self.blind else defaultdict(dict)
        positions, carried = self.positions, self.carried.view if self.carried else -1
        for left, states in layer.items():
            before, pairs = positions[left], list(states.items())
            for after, position, ways in self._moves(left, stage):
                target = following[after]
                arrivals: Iterable[tuple[int, int]] = pairs
                if self.watches:
                    # States that fall together are added first, and multiplied once.
                    step, merged = steps[counts := tuple(map(sub, position, before))], States()
                    for state, weight in pairs:
                        if (new := step.get(state)) is None:
                            new = step[state] = self._following(state, stage.face, counts)
                        merged[new] = merged[new] + weight if new in merged else weight
                    arrivals = merged.items()
                if stage.shift:
                    shift = stage.shift * (position[carried] - before[carried])
                    arrivals, ways = [(new, weight * ways << shift) for new, weight in arrivals], 1
                for new, weight in arrivals:
                    target[new] = target[new] + weight * ways if new in target else weight * ways
        del following[None]
        self._lift([(self.ends, finished), *((positions[left], own) for left, own in following.items())], stage.fall)
        return following

    def _lift(self, groups: list[tuple[tuple[int, ...], States]], fall: int) -> None:
        if not fall or not self.carried:
            return
        for position, states in groups:
            shift = fall * position[self.carried.view]
            for state, weight in states.items():
                states[state] = weight << shift

    def _strands(self, finished: States) -> list[Strand]:
        ends: dict[tuple[Any, ...], int] = {}
        for state, weight in finished.items():
            values = tuple([tracker.finish(own) for (tracker, _), own in zip(self.watches, self.states[state])])
            ends[values] = ends[values] + weight if values in ends else weight
        if not self.carried:
            return [Strand(values, (0,), (ways,)) for values, ways in ends.items()]
        slots = sum(packed.bit_length() for packed in ends.values()) / self.width
        limits.spend(slots * (3e-7 + limits.adding(self.width)), limits.storing(slots, self.width + 500))
        base, step, count = self.origin * self.ends[self.carried.view], self.unit, self.bits // self.width
        whole = type(base) is int and type(step) is int
        totals = range(base, base + count * step, step) if whole else [plain(base + i * step) for i in range(count)]  # type: ignore[arg-type]
        return [Strand(values, totals, unpack(big(packed), self.width)) for values, packed in ends.items()]


def _merged(layer: dict[Left, States], pairs: list[tuple[int, int]]) -> dict[Left, States]:
    merged: dict[Left, States] = {}
    for left, states in layer.items():
        moved = list(left)
        for source, target in pairs:
            moved[target] += moved[source]
            moved[source] = 0
        into = merged.setdefault(tuple(moved), {})
        for state, weight in states.items():
            into[state] = into.get(state, 0) + weight
    return merged
