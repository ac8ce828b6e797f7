"""Conditioning on a shared roll: it is settled as coarsely as the question allows, and each case is solved.

In `r = d20; if r == 20 then 4d6 else (r >= 11) * 2d6`, the d20 has three cases: below 11, from 11 to 19, and 20. In
each of them what is left shares no roll, and the answer is the mixture of the three.
"""

from collections.abc import Sequence
from functools import partial
from operator import itemgetter

from exactdice import costs, limits
from exactdice.algebra import endless
from exactdice.algebra.counts import Counts, gather
from exactdice.algebra.die import Die
from exactdice.algebra.laws import Endless, Law
from exactdice.algebra.outcomes import TUPLE
from exactdice.engine.counting import explosions
from exactdice.engine.counting.sorted_rolls import number_of_rolls
from exactdice.engine.planning import horizon
from exactdice.engine.planning.folding.survey import ListedTerms
from exactdice.engine.planning.folding.units import Blocked, Foldable, Paths, demand, probes_around, widest_parts
from exactdice.engine.planning.methods.sweep import Swept
from exactdice.engine.planning.plans import GENERATING, Cuts, Part, Solver, finite
from exactdice.engine.terms import pools
from exactdice.engine.terms.deferred import Deferred
from exactdice.engine.terms.graph import each_roll, parents_in, rolls_of, substituted
from exactdice.engine.terms.hands import Hand
from exactdice.engine.terms.played import Played, rolls_of_start
from exactdice.engine.terms.pools import Exploding, Pool, Repeat, Tally
from exactdice.engine.terms.statistic_terms import Stat
from exactdice.engine.terms.statistics import SortedRoll
from exactdice.engine.terms.terms import Const, Fail, Fresh, Term, Test
from exactdice.errors import NoExactMethodError, UndefinedError
from exactdice.memo import Memo

CASE_NODE_SECONDS = 4e-6  # To put one case into one node of a term.
_WAITING_CASE_SECONDS = 1e-4  # At least, to lower a part that has waited for its case.
_CASE_PLAN_SECONDS = 3e-5
_MOST_CASES_SHOWN = 2500
_CASES_HELD_BYTES = 1.5e8  # Of solved cases that may wait before they are mixed.
_CASES_FORESIGHT_FROM = 0.3  # After so many seconds, the cases so far foretell the rest.

ENDLESS_GAME = (
    "this use of a game whose result has endlessly many values",
    "bound that result where the question stops telling its values apart, as in `min(game, 20)`; "
    "take a tuple apart first, as in `w, n = game`",
)


def _deciders(pool: Pool) -> int:
    """The rolls that must be settled before this pool's dice are known."""
    if isinstance(pool, Repeat):
        return pool.outer
    return rolls_of(pool.deciding if isinstance(pool, Deferred) else pool.args)


def _is_endless_game(node: Term) -> bool:
    if isinstance(node, Deferred):
        return node.recipe.is_endless_game
    return isinstance(node, Fresh) and isinstance(node.body, Played) and bool(node.endless)


def _plan_of_part(solver: Solver, parents: dict[Term, list[Term]], module: Term) -> Part:
    return solver.plan(module, demand(module, parents))


def _foresee_listing(terms: Sequence[Term]) -> None:
    """Refuse before the sorted rolls of some dice are listed, if there are too many to make a case of each."""
    for term in terms:
        dice = term.pool if isinstance(term, Stat) and isinstance(term.statistic, SortedRoll) else None
        if isinstance(dice, pools.Dice) and isinstance(dice.die, Die):
            limits.foresee(number_of_rolls(dice.count, dice.die.sides) * _WAITING_CASE_SECONDS)


def _extrapolate(start: float, done: int, cases: int) -> None:
    """The cases so far foretell the rest."""
    work = limits.spent() - start
    rest = work / done * (cases - done)
    limits.expect(rest)
    if work > _CASES_FORESIGHT_FROM:
        limits.foresee(rest / 2)


class Conditioning:
    def __init__(self, solver: Solver, root: Term, cuts: Cuts) -> None:
        self.solver, self.root, self.cuts = solver, root, cuts
        self.parents = parents_in(root)
        self.paths = Paths(root, self.parents)
        # Nodes with a repeat's private rolls differ from one repeat to the next, and cannot be settled.
        self.nodes = [node for node in self.parents if node.rolls and not node.rolls & ~root.rolls]
        # The plan of each independent part, for the classes of its values that the root tells apart.
        self.parts: Memo[Term, Part] = Memo(partial(_plan_of_part, solver, self.parents))

    def has_few_cases(self) -> bool:
        """Whether the values of all statistics and all dice taken alone make only a small table."""
        rows = 1.0
        for node in self.nodes:
            if isinstance(node, Stat):
                cuts = demand(node, self.parents)
                rows *= len(cuts) + 1 if cuts else float(min(node.high - node.low + 1, _MOST_CASES_SHOWN**0.5))
        return rows <= _MOST_CASES_SHOWN

    def run(self, rolls: int) -> Law:
        """The law of the root, by settling one of these rolls; finite ones come first."""
        for bit in [*each_roll(rolls & ~self.root.endless), *each_roll(rolls & self.root.endless)]:
            if law := self.settle(bit, 0):
                return law
        if changed := horizon.with_one_difference(self.solver, self.root, self.nodes):
            return self.solver.solve(changed, self.cuts)
        if any(map(_is_endless_game, self.nodes)):
            raise NoExactMethodError(*ENDLESS_GAME)
        raise NoExactMethodError("this use of endless dice")

    def law_of(self, part: Part) -> Law | Fail:
        """An independent part that can fail makes the root fail wherever the root reaches it."""
        try:
            return self.solver.carry_out(part)
        except UndefinedError as error:
            return Fail(str(error))

    def settle(self, bit: int, tried: int) -> Law | None:
        """Condition on a roll, or first on what stands in its way. None if it is endless and has no horizon."""
        holders = [node for node in self.nodes if node.rolls & bit]
        for node in holders:
            if isinstance(self.root, Test) and bit & rolls_of_start(node):
                continue  # Its whole law may be out of reach, and the threshold does not need it.
            if node is not self.root and not isinstance(node, Pool) and self.paths.is_module(node):
                if law := self.on_value(node):
                    return law
                # A tuple with an endless member has no law, and its members may have one once this roll is known.
                if (len(self.parents[node]) > 1 and not node.sort & TUPLE) or isinstance(node, Tally):
                    return None
        if tallies := [node for node in holders if isinstance(node, Tally)]:
            return self.on_tallies(tallies)
        owners = [node for node in holders if isinstance(node, Pool) and node.dice_rolls & bit]
        if not owners:
            return None  # It is the endless result of a definition or a game.
        owner = next(pool for pool in owners if not any(arg in owners for arg in pool.args))
        if not owner.sweepable:
            return self.clear(owner, tried | bit)
        probes = probes_around(self.root, bit)
        if not isinstance(probes, Blocked):
            return self.on_probes(probes)
        obstacle = probes.obstacle
        if isinstance(obstacle, Pool) and not obstacle.rolls & ~self.root.rolls:
            law = self.clear(obstacle, tried | bit)
            if law or not _deciders(obstacle) & (tried | bit):
                return law
        # The roll decides something about itself, as in `r kh(min(r))`, so all of it must be known.
        if isinstance(owner, Hand) and owner.earlier:
            owner = owner.earlier[0]
        sorted_roll = Stat(SortedRoll(), owner)
        _foresee_listing([sorted_roll])
        rolls = finite(self.solver.solve(sorted_roll))
        return self.cases([({owner: pools.rolled_as(roll)}, ways) for roll, ways in rolls.ways.items()])

    def clear(self, pool: Pool, tried: int) -> Law | None:
        """Settle what keeps a pool from being plain dice."""
        if isinstance(pool, Exploding):
            return self.solver.solve(substituted(self.root, {pool: pool.expanded()}), self.cuts)
        for bit in each_roll(_deciders(pool) & ~tried):
            if law := self.settle(bit, tried):
                return law
            tried |= bit
        return None

    def on_probes(self, probes: list[Term]) -> Law:
        parts = probes if self.solver.steps is not None else widest_parts(self.root, probes)
        cuts = [self.cuts if part is self.root else demand(part, self.parents) for part in parts]
        self.solver.use("sweep")
        _foresee_listing(probes)
        key = (*parts, *cuts)
        if key not in self.solver.known:
            self.solver.known[key] = Swept(parts, cuts).run(self.solver)
        return self.on_rows(ListedTerms(parts, self.solver.known[key]))

    def on_value(self, module: Term) -> Law | None:
        try:
            _foresee_listing([module])
            law = self.law_of(self.parts[module])
        except NoExactMethodError:
            return None
        if isinstance(law, Fail):
            return self.solver.solve(substituted(self.root, {module: law}), self.cuts)
        if not isinstance(law, Endless):
            return self.on_rows(ListedTerms([module], law))
        cases = horizon.split(horizon.clamped(self.root, self.cuts), module, law)
        return self.cases([({module: case}, ways) for ways, case in cases], clamp=True) if cases else None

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
        return self.on_rows(ListedTerms(tallies, sizes.mapped(itemgetter(*[tally.index for tally in tallies]))))

    def on_rows(self, listed: ListedTerms) -> Law:
        if self.solver.steps is None and Foldable(listed.terms)[self.root]:
            return Swept([self.root], [self.cuts], [listed]).run(self.solver)
        cases = []
        for outcome, ways in listed.law.ways.items():
            values = outcome if len(listed.terms) > 1 else [outcome]
            cases.append((dict[Term, Term](zip(listed.terms, map(Const, values))), ways))
        return self.cases(cases)

    def cases(self, cases: Sequence[tuple[dict[Term, Term], int]], clamp: bool = False) -> Law:
        """Put each case into the root, and solve each different term that is left once."""
        solver = self.solver
        root = horizon.clamped(self.root, self.cuts) if clamp else self.root
        limits.foresee(len(cases) * len(self.parents) * CASE_NODE_SECONDS)
        left, start = [], limits.spent()
        for done, (changes, _) in enumerate(cases, 1):
            left.append(substituted(root, changes))
            _extrapolate(start, done, len(cases))  # A part that has waited for its case is lowered only now.
        rests = gather(zip(left, (ways for _, ways in cases)))
        steps, solver.steps = solver.steps, None
        laws: dict[Term, Law] | None = None if steps is None else {}
        try:
            law = self._mixed(rests, laws)
        finally:
            solver.steps = steps
        if laws is not None:
            solver.cases = [(dict(changes), ways, laws[rest]) for (changes, ways), rest in zip(cases, left)]
        return law

    def _mixed(self, rests: dict[Term, int], laws: dict[Term, Law] | None) -> Law:
        """The mixture of some terms by their ways. Their own laws are left in `laws`, if that is given."""
        limits.spend(len(rests) * _CASE_PLAN_SECONDS)
        plans = {rest: self.solver.plan(rest, self.cuts) for rest in rests}
        mixing = sum(costs.outcome_pairs(plan.size, plan.bits, plan.bits / 2) for plan in plans.values())
        limits.foresee(sum(plan.seconds for plan in plans.values()) / 2 + mixing)
        start, held = limits.spent(), 0.0
        mixed: list[tuple[int, Law]] = []
        for done, (rest, plan) in enumerate(plans.items(), 1):
            law = plan.run(self.solver)
            mixed.append((rests[rest], law))
            if isinstance(law, Counts):
                held += limits.storing(len(law.ways), law.bits)
            if laws is not None:
                laws[rest] = law
                limits.foresee(0, held)
            elif held > _CASES_HELD_BYTES:
                mixed, held = [(sum(ways for ways, _ in mixed), endless.mixture(mixed))], 0
            _extrapolate(start, done, len(plans))
        return endless.mixture(mixed)
