"""A whole rule in one sweep: its pools face by face, and then its independent parts value by value."""

from collections.abc import Mapping
from math import prod

from exactdice.algebra.counts import Counts, certain
from exactdice.engine.counting.sweep.gates import UndefinedValue
from exactdice.engine.planning.folding.survey import ListedTerms
from exactdice.engine.planning.folding.units import Paths, Units, demand, widest_parts
from exactdice.engine.planning.methods.sweep import Swept
from exactdice.engine.planning.plans import Cuts, Part, Solver
from exactdice.engine.terms.graph import independent_groups
from exactdice.engine.terms.terms import Term
from exactdice.errors import NoExactMethodError, UndefinedError

_SEPARATE_FROM = 0.03  # Past so many seconds, one sweep of several pools is weighed against a sweep for each.
_JOINED_ROW_SECONDS = 5e-7  # For each combination of the results of those sweeps.
_LONGEST_SWEEP_SECONDS = 0.25  # Past this, a rule with few shared values is solved case by case.
_MOST_FOLDED_OUTCOMES = 2000  # Of the parts that a rule uses once, taken together, for them to be folded in too.
_CHEAP_PART_SECONDS = 0.02  # Such parts may lie in a branch that is never taken, so they must cost less than this.


def folded_whole(
    solver: Solver, root: Term, cuts: Cuts, paths: Paths, units: Units, parts: Mapping[Term, Part]
) -> Swept | None:
    """The plan that sweeps the whole rule. `parts` gives the plan of each of its independent parts.

    None where that cannot be done, or where settling one roll and solving each case promises to be quicker.
    """
    if units.probes and solver.method not in (None, "sweep"):
        return None
    used_once = [module for module in units.modules if paths.to(module) == 1]
    if any(module.endless and not demand(module, paths.parents) for module in units.modules):
        return None
    if used_once and not _are_small([parts[module] for module in used_once]):
        return None
    try:
        listed = [ListedTerms([module], _law_of(solver, parts[module])) for module in units.modules]
    except NoExactMethodError:
        return None
    plan = Swept([root], [cuts], listed)
    if plan.expected > _SEPARATE_FROM:
        plan = _pool_by_pool(solver, root, cuts, units.probes, listed, paths, plan.expected) or plan
    # With many shared values the cases multiply, and only the sweep merges them again.
    shared_values = len(units.modules) - len(used_once)
    if units.modules and shared_values < 3 and plan.expected > _LONGEST_SWEEP_SECONDS:
        return None
    return plan


def _are_small(parts: list[Part]) -> bool:
    outcomes, seconds = [], 0.0
    for plan in parts:
        module, cuts = plan.term, plan.cuts
        seconds += plan.seconds
        if cuts:
            outcomes.append(len(cuts) + 1.0)
        elif module.whole:
            outcomes.append(float(min(module.high - module.low + 1, 10**9)))
        else:
            outcomes.append(float(min(plan.size * 4, 10**9)))
    return seconds < _CHEAP_PART_SECONDS and prod(outcomes) <= _MOST_FOLDED_OUTCOMES


def _law_of(solver: Solver, part: Part) -> Counts:
    """A part that can fail does so with some chance wherever the rule reaches it, as it is independent of the rest."""
    try:
        law = solver.carry_out(part)
    except UndefinedError as error:
        return certain(UndefinedValue(str(error)))
    assert isinstance(law, Counts)
    return law


def _pool_by_pool(
    solver: Solver, root: Term, cuts: Cuts, probes: list[Term], listed: list[ListedTerms], paths: Paths, to_beat: float
) -> Swept | None:
    """Sweep each pool alone and join the results, if that is cheaper than sweeping them side by side."""
    groups = independent_groups(probes)
    if len(groups) < 2:
        return None
    outputs = [widest_parts(root, [probes[place] for place in group]) for group in groups]
    plans = [Swept(terms, [demand(term, paths.parents) for term in terms]) for terms in outputs]
    rows = [plan.schedule.stages[-1].states for plan in plans] + [len(module.law.ways) for module in listed]
    if sum([plan.expected for plan in plans]) + prod(rows) * _JOINED_ROW_SECONDS > to_beat:
        return None
    swept = [ListedTerms(terms, plan.run(solver)) for terms, plan in zip(outputs, plans)]
    return Swept([root], [cuts], swept + listed)
