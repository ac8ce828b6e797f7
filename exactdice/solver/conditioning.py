"""Terms whose parts share a roll: settle that roll, as coarsely as the question allows, and solve each case."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress, repeat
from operator import add, itemgetter
from typing import Any

from exactdice import limits
from exactdice.algebra import endless
from exactdice.algebra.counts import Counts, certain, gather, pairs_cost
from exactdice.algebra.endless import Endless, Law
from exactdice.algebra.rationals import plain
from exactdice.counting import explosions
from exactdice.errors import NoExactMethodError, UndefinedError
from exactdice.model import pools
from exactdice.model.deferred import Deferred
from exactdice.model.die_arithmetic import as_die
from exactdice.model.functions import Apply
from exactdice.model.graph import parents_in, substituted
from exactdice.model.pools import Dice, Exploding, Pool, Repeat, Tally, Value
from exactdice.model.stats import Stat
from exactdice.model.terms import Const, Extreme, Fail, If, Linear, Named, Term, Test
from exactdice.solver import horizon
from exactdice.solver.joint import Joint, duellists, joint
from exactdice.solver.plans import GENERATING, Cuts, Solver, finite
from exactdice.statistics import SortedRoll

Row = tuple[Any, ...]
_HELD = 1.5e8  # Bytes of solved cases that may wait before they are mixed.


def _bits(rolls: int) -> Iterator[int]:
    while rolls:
        yield rolls & -rolls
        rolls &= rolls - 1


def _deciders(pool: Pool) -> int:
    """The rolls that must be settled before this pool's dice are known."""
    if isinstance(pool, Repeat):
        return pool.outer
    rolls = 0
    for arg in pool.deciding if isinstance(pool, Deferred) else pool.args:
        rolls |= arg.rolls
    return rolls


def demand(probe: Term, parents: dict[Term, list[Term]]) -> Cuts:
    """The cuts that matter, if the probe is only ever compared with constants."""
    users = parents[probe]
    tests = [user for user in users if isinstance(user, Test)]
    if not probe.whole or len(tests) < len(users):
        return None
    return tuple(sorted({cut for user in tests for cut in user.ranges.cuts()})) or None


class Conditioning:
    def __init__(self, solver: Solver, root: Term, cuts: Cuts) -> None:
        self.solver, self.root, self.cuts = solver, root, cuts
        self.parents = parents_in(root)
        # Nodes with a repeat's private rolls differ from one repeat to the next, and cannot be settled.
        self.nodes = [node for node in self.parents if node.rolls and not node.rolls & ~root.rolls]

    def run(self, rolls: int) -> Law:
        """The law of the root, by settling one of these rolls; finite ones come first."""
        if (changed := self.as_dice()) is not None:
            return self.solver.solve(changed, self.cuts)
        for bit in [*_bits(rolls & ~self.root.endless), *_bits(rolls & self.root.endless)]:
            if (found := self.settle(bit, 0)) is not None:
                return found
        if changed := horizon.with_one_difference(self.solver, self.root, self.nodes):
            return self.solver.solve(changed, self.cuts)
        raise NoExactMethodError("this use of endless dice")

    def is_module(self, candidate: Term) -> bool:
        """Whether the root sees the candidate's rolls only through the candidate's value."""
        limits.spend(len(self.nodes) * 3e-7)
        seen, waiting = {candidate}, [self.root]
        for term in waiting:
            if term not in seen and term.rolls & candidate.rolls:
                seen.add(term)
                if (term.own if isinstance(term, Pool) else 0 if term.args else term.rolls) & candidate.rolls:
                    return False
                waiting += term.args
        return True

    def law_of(self, term: Term, cuts: Cuts = None) -> Law | Fail:
        """An independent part that can fail makes the root fail wherever the root reaches it."""
        try:
            return self.solver.solve(term, cuts)
        except UndefinedError as error:
            return Fail(str(error))

    def as_dice(self) -> Term | None:
        """The root with the independent values in its pools turned into dice with those values' distributions."""
        changes: dict[Term, Term] = {}
        taken = 0
        for node in self.nodes:
            if node.rolls & taken:
                continue
            if isinstance(node, Repeat) and not node.outer:
                count = node.count
            elif isinstance(node, Value) and len(self.parents[node.args[0]]) == 1 and self.is_module(node.args[0]):
                count = 1
            else:
                continue
            try:
                law = self.law_of(node.args[0])
            except NoExactMethodError:
                if isinstance(node, Repeat):
                    raise
                continue
            changes[node] = law if isinstance(law, Fail) else Dice(node.rolls & -node.rolls, count, as_die(law))
            taken |= node.rolls
        return substituted(self.root, changes) if changes else None

    def settle(self, bit: int, tried: int) -> Law | None:
        """Condition on a roll, or first on what stands in its way. None if it is endless and has no horizon."""
        holders = [node for node in self.nodes if node.rolls & bit]
        for node in holders:
            if node is not self.root and not isinstance(node, Pool) and self.is_module(node):
                found = self.on_value(node)
                if found is not None:
                    return found
                if len(self.parents[node]) > 1 or isinstance(node, Tally):
                    return None
        if tallies := [node for node in holders if isinstance(node, Tally)]:
            return self.on_tallies(tallies)
        owners = [node for node in holders if isinstance(node, Pool) and node.own & bit]
        owner = next(pool for pool in owners if not any(arg in owners for arg in pool.args))
        if not owner.plain:
            return self.clear(owner, tried | bit)
        probes, obstacle = self.statistics_of(bit)
        if obstacle is None:
            return self.on_statistics(probes)
        if isinstance(obstacle, Pool) and not obstacle.rolls & ~self.root.rolls:
            found = self.clear(obstacle, tried | bit)
            if found is not None or not _deciders(obstacle) & (tried | bit):
                return found
        # The roll decides something about itself, as in `count(r, max(r))`, so all of it must be known.
        rolls = finite(self.solver.solve(Stat(SortedRoll(), owner)))
        return self.cases([({owner: pools.rolled_as(roll)}, ways) for roll, ways in rolls.ways.items()])

    def clear(self, pool: Pool, tried: int) -> Law | None:
        """Settle what keeps a pool from being plain dice."""
        if isinstance(pool, Exploding):
            return self.solver.solve(substituted(self.root, {pool: pool.expanded()}), self.cuts)
        for bit in _bits(_deciders(pool) & ~tried):
            if (found := self.settle(bit, tried)) is not None:
                return found
            tried |= bit
        return None

    def statistics_of(self, rolls: int) -> tuple[list[Term], Term | None]:
        """The statistics and duels that must be swept together with a roll, or what prevents that."""
        while True:
            probes: list[Term] = []
            seen, waiting = set(), [self.root]
            for term in waiting:
                if term in seen or not term.rolls & rolls:
                    continue
                seen.add(term)
                if isinstance(term, Stat) and term.pool.own & rolls:
                    if term.rolls & ~self.root.rolls:
                        return [], term
                    if not term.pool.plain:
                        return [], next(part for part, _ in pools.parts_of(term.pool) if not part.plain)
                    probes.append(term)
                elif isinstance(term, Deferred) and term.own & rolls:
                    return [], term
                elif duellists(term) and not term.rolls & ~self.root.rolls:
                    probes.append(term)
                else:
                    waiting += term.args
            grown = rolls
            for probe in probes:
                grown |= probe.rolls
            if grown == rolls:
                return probes, None
            rolls = grown

    def on_statistics(self, probes: list[Term]) -> Law:
        demands = [demand(probe, self.parents) if isinstance(probe, Stat) else None for probe in probes]
        key = (*probes, *demands)
        self.solver.use("sweep")
        if key not in self.solver.known:
            self.solver.known[key] = joint(probes, demands)
        found: Joint = self.solver.known[key]
        return self.on_strands(probes, found) or self.on_rows(probes, found.rows())

    def on_strands(self, probes: list[Term], found: Joint) -> Counts | None:
        """Where the other statistics leave the root linear in the carried total, whole lists of ways move at once."""
        every = found.strands[0].totals
        if not isinstance(every, range) or len(every) < 40 or self.solver.steps is not None:
            return None
        carried, moves = probes[found.places.index(-1)], []
        for strand in found.strands:
            changes: dict[Term, Term] = {
                probe: Const(strand.values[i]) for probe, i in zip(probes, found.places) if i >= 0
            }
            rest = substituted(self.root, changes)
            factor, offset = (rest.factors[0], rest.offset) if isinstance(rest, Linear) else (1, 0)
            if (rest.args if isinstance(rest, Linear) else (rest,)) != (carried,) or not (factor and rest.whole):
                return None
            moves.append((int(factor), int(offset)))
        ways: dict[Any, int] = {}
        for (factor, offset), strand in zip(moves, found.strands):
            first, step = factor * every.start + offset, factor * every.step
            outcomes = range(first, first + len(strand.ways) * step, step)
            ways.update(zip(outcomes, map(add, map(ways.get, outcomes, repeat(0)), strand.ways)))
        return Counts(dict(compress(ways.items(), ways.values())), found.total)

    def on_value(self, module: Term) -> Law | None:
        try:
            law = self.law_of(module, demand(module, self.parents))
        except NoExactMethodError:
            return None
        if isinstance(law, Fail):
            return self.solver.solve(substituted(self.root, {module: law}), self.cuts)
        if isinstance(law, Endless):
            cases = horizon.split(horizon.clamped(self.root, self.cuts), module, law)
            return cases and self.cases([({module: case}, ways) for ways, case in cases], clamp=True)  # type: ignore[return-value]
        return self.on_rows([module], Counts({(value,): ways for value, ways in law.ways.items()}, law.total))

    def on_tallies(self, tallies: list[Tally]) -> Law | None:
        source = tallies[0].source
        chance, _, exploding, depth = source.explosion
        self.solver.use(GENERATING)
        if depth is not None:
            sizes = explosions.chain_sizes(source.count, chance, depth)
        else:
            root = horizon.clamped(self.root, self.cuts)
            caps = [horizon.horizon(root, tally, 1, 0, vanishing=True) for tally in tallies]
            if None in caps:
                return None
            sizes = explosions.capped_extras(source.count, chance, exploding, max(filter(None, caps), default=0))
        return self.on_rows(tallies, sizes.mapped(lambda row: tuple(row[tally.index] for tally in tallies)))

    def on_rows(self, probes: Sequence[Term], rows: Counts) -> Law:
        evaluate = _compiled(self.root, {probe: place for place, probe in enumerate(probes)}, [300])
        if not evaluate:
            return self.cases([(dict(zip(probes, map(Const, row))), ways) for row, ways in rows.ways.items()])
        if self.solver.steps is not None:
            self.solver.cases = [(dict(zip(probes, row)), w, certain(evaluate(row))) for row, w in rows.ways.items()]
        return rows.mapped(evaluate, len(self.parents) * 1.5e-7)

    def cases(self, cases: list[tuple[dict[Term, Term], int]], clamp: bool = False) -> Law:
        """Put each case into the root, and solve each different term that is left once."""
        solver, root = self.solver, horizon.clamped(self.root, self.cuts) if clamp else self.root
        limits.foresee(len(cases) * len(self.parents) * 4e-6)
        left = [substituted(root, changes) for changes, _ in cases]
        rests = gather(zip(left, (ways for _, ways in cases)))
        steps, solver.steps = solver.steps, None
        try:
            limits.spend(len(rests) * 3e-5)
            plans = {rest: solver.plan(rest, self.cuts) for rest in rests}
            mixing = sum(pairs_cost(plan.size, plan.bits, plan.bits / 2) for plan in plans.values())
            limits.foresee(sum(plan.seconds for plan in plans.values()) / 2 + mixing)
            laws, start, held = {}, limits.spent(), 0.0
            mixed: list[tuple[int, Law]] = []
            for done, (rest, plan) in enumerate(plans.items(), 1):
                mixed.append((rests[rest], law := plan.run(solver)))
                held += limits.storing(len(law.ways), law.bits) if isinstance(law, Counts) else 0
                if steps is not None:
                    laws[rest] = law
                    limits.foresee(0, held)
                elif held > _HELD:
                    mixed, held = [(sum(ways for ways, _ in mixed), endless.mixture(mixed))], 0
                if limits.spent() - start > 0.3:
                    limits.foresee((limits.spent() - start) / done * (len(plans) - done) / 2)
        finally:
            solver.steps = steps
        if steps is not None:
            solver.cases = [(dict(changes), ways, laws[rest]) for (changes, ways), rest in zip(cases, left)]
        return endless.mixture(mixed)


def _compiled(term: Term, places: dict[Term, int], budget: list[int]) -> Callable[[Row], Any] | None:
    """The term as a function of a row of its probes' values; None if other rolls are left in it."""
    budget[0] -= 1
    if term in places:
        return itemgetter(places[term])
    if isinstance(term, Const):
        return lambda _: term.value
    if budget[0] < 0 or not isinstance(term, Linear | Named | Test | If | Extreme | Apply):
        return None
    parts = []
    for arg in term.args:
        part = _compiled(arg, places, budget)
        if not part:
            return None
        parts.append(part)
    first = parts[0]
    if isinstance(term, Linear):
        pairs, offset = list(zip(term.factors, parts)), term.offset
        if term.whole and len(pairs) == 2:
            (a, _), (b, second) = pairs
            return lambda row: a * first(row) + b * second(row) + offset
        return lambda row: plain(sum([factor * part(row) for factor, part in pairs], offset))
    if isinstance(term, Test):
        holds = term.ranges.holds
        return lambda row: 1 if holds(first(row)) else 0
    if isinstance(term, If):
        return lambda row: parts[1 if first(row) else 2](row)
    if isinstance(term, Extreme):
        best = max if term.highest else min
        return lambda row: best([part(row) for part in parts])
    if isinstance(term, Apply):
        function = term.of
        return lambda row: function(*[part(row) for part in parts])
    return first
