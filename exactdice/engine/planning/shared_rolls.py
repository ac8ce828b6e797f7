"""The plans for a term whose parts share a roll, as in `a = 4d6kh3; r = 3d6; a * max(r) + a * min(r)`.

Such a plan has two stages. The first solves the independent parts, here `a`, and their plans give it its price. The
second follows the rule over their outcomes, and is planned and charged once it is known what those are.
"""

from collections.abc import Iterable

from exactdice.algebra.laws import Law
from exactdice.engine.planning import rewrites
from exactdice.engine.planning.conditioning import CASE_NODE_SECONDS, Conditioning
from exactdice.engine.planning.folding.single_faces import single_faces
from exactdice.engine.planning.folding.units import demand, units_of
from exactdice.engine.planning.folding.whole import folded_whole
from exactdice.engine.planning.joins import Join
from exactdice.engine.planning.methods import face_scores, pairs
from exactdice.engine.planning.methods.faces_shown import law_by_faces_shown
from exactdice.engine.planning.methods.sweep import Swept
from exactdice.engine.planning.plans import Cuts, Part, Plan, Solver
from exactdice.engine.terms.die_arithmetic import as_die
from exactdice.engine.terms.graph import substituted
from exactdice.engine.terms.pools import Dice, Repeat, Rolled, Value
from exactdice.engine.terms.terms import Fail, Linear, Term
from exactdice.errors import NoExactMethodError

_SWEEP_PRICED_FROM = 0.02  # Scores by face that take more seconds than this are weighed against the general sweep.


def plan_for(solver: Solver, root: Term, cuts: Cuts, rolls: int) -> Plan:
    """`rolls` are those that the parts of the root share."""
    if solver.method is None and type(root) is Linear and (compared := pairs.offer(root)):
        return compared
    conditioning = Conditioning(solver, root, cuts)
    if pools := list(_pools_of_values(conditioning)):
        return AsDice(conditioning, pools, rolls)
    return _over_dice(conditioning, rolls)


def _over_dice(conditioning: Conditioning, rolls: int) -> Plan:
    solver = conditioning.solver
    if solver.method in (None, "sweep"):
        # Where the number of dice is all that they take from a roll, its cases are fewer than the pairs.
        rolled = [node for node in conditioning.nodes if isinstance(node, Rolled)]
        followers = [node for node in rolled if not conditioning.paths.is_module(node.number)]
        if paired := rewrites.with_followers(conditioning.root, followers):
            return solver.plan(paired, conditioning.cuts)
    return Cases(conditioning, rolls)


def _pools_of_values(conditioning: Conditioning) -> Iterable[Repeat | Value]:
    """The pools whose members are values that are independent of all else."""
    parents, paths = conditioning.parents, conditioning.paths
    for node in conditioning.nodes:
        if isinstance(node, Repeat) and not node.outer:
            yield node
        if isinstance(node, Value) and len(parents[node.inner]) == 1 and paths.is_module(node.inner):
            yield node


def _member_of(pool: Repeat | Value) -> Term:
    return pool.body if isinstance(pool, Repeat) else pool.inner


class AsDice(Join):
    """Values in pools become dice with their distributions: `repeat(6, 4d6kh3)` is six dice with faces from 3 to 18."""

    has_cases = True

    def __init__(self, conditioning: Conditioning, pools: list[Repeat | Value], rolls: int) -> None:
        self.conditioning, self.pools, self.rolls = conditioning, pools, rolls
        self.parts: dict[Term, Part] = {}
        taken = 0
        for pool in pools:
            if not pool.rolls & taken:  # One that lies inside another is solved as a part of it.
                self.parts[pool] = conditioning.solver.plan(_member_of(pool), None)
                taken |= pool.rolls
        super().__init__(list(self.parts.values()), 1)

    def run(self, solver: Solver) -> Law:
        conditioning = self.conditioning
        changes: dict[Term, Term] = {}
        taken = 0
        for pool in self.pools:
            if pool.rolls & taken:
                continue
            try:
                law = conditioning.law_of(self.parts.get(pool) or solver.plan(_member_of(pool), None))
            except NoExactMethodError:
                if isinstance(pool, Repeat):
                    raise
                continue  # A comparison further out may still end its endless dice.
            first_roll, count = pool.rolls & -pool.rolls, pool.count if isinstance(pool, Repeat) else 1
            changes[pool] = law if isinstance(law, Fail) else Dice(first_roll, count, as_die(law))
            taken |= pool.rolls
        if changes:
            return solver.solve(substituted(conditioning.root, changes), conditioning.cuts)
        return _over_dice(conditioning, self.rolls).run(solver)


class Cases(Join):
    """The whole rule is folded into one sweep if it can be. Otherwise a roll is settled, and each case is solved."""

    has_cases = True

    def __init__(self, conditioning: Conditioning, rolls: int) -> None:
        self.conditioning, self.rolls = conditioning, rolls
        self.units = units_of(conditioning.root, conditioning.paths)
        self.swept: Swept | None = None  # Once it has run: the sweep that took the whole rule, if one did.
        # A part that stands only once may lie in a branch that is never taken, so it is not sure to cost anything.
        shared = [module for module in self.units.modules if conditioning.paths.to(module) > 1] if self.units else []
        finite = [module for module in shared if not module.endless or demand(module, conditioning.parents)]
        super().__init__([conditioning.parts[module] for module in finite], 1)
        self.seconds += len(conditioning.parents) * CASE_NODE_SECONDS

    def run(self, solver: Solver) -> Law:
        conditioning = self.conditioning
        if law := self._by_single_faces(solver):
            return law
        whole = None
        if self.units:
            root, cuts, paths = conditioning.root, conditioning.cuts, conditioning.paths
            whole = folded_whole(solver, root, cuts, paths, self.units, conditioning.parts)
        # A small table of cases teaches more than a folded rule does.
        if whole and (solver.steps is None or not conditioning.has_few_cases()):
            self.swept = whole
            return whole.run(solver)
        return conditioning.run(self.rolls)

    def _by_single_faces(self, solver: Solver) -> Law | None:
        """The law by a short cut, for a rule over the numbers of dice on single faces of one roll."""
        if solver.method or solver.steps is not None or not self.units or self.units.modules:
            return None
        looks = single_faces(self.units.probes)
        if not looks:
            return None
        root, cuts = self.conditioning.root, self.conditioning.cuts
        scores = face_scores.offer(root, looks)
        if scores and scores.seconds < _SWEEP_PRICED_FROM:
            return scores.run(solver)
        if law := law_by_faces_shown(solver, root, cuts, looks, self.conditioning.parents):
            return law
        if not scores:
            return None
        swept = Swept([root], [cuts])
        return (scores if scores.seconds < swept.expected else swept).run(solver)
