"""Choosing how to sweep: from which end, and what to keep out of the state."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Any

from exactdice import costs, limits
from exactdice.engine.counting.sweep.program import OutputGate, Schedule, SweepProgram
from exactdice.engine.planning.folding.compiling import RuleCompiler
from exactdice.engine.planning.folding.probe_gates import Arrangement
from exactdice.engine.planning.folding.probes import Duel, Rivalry
from exactdice.engine.planning.folding.survey import ListedTerms, Survey
from exactdice.engine.planning.plans import Cuts
from exactdice.engine.terms.terms import Term

_GATE_SECONDS = 8e-6  # To compile one gate.
_TURN_SECONDS = 4e-5  # To compile one turn.
_COMPILINGS_WORTH = 5  # Another arrangement is tried while the sweep costs so many times all the compiling so far.
_MOST_CARRIED = 3  # With more sums than this, carrying them all is not tried.


def schedule_for(outputs: Sequence[Term], cuts: Sequence[Cuts], listed: Sequence[ListedTerms] = ()) -> Schedule:
    """The cheapest sweep for the joint law of some terms, each as far as its cuts tell values apart.

    The terms must be made of probes and of the listed terms alone. The search is greedy: it changes one choice at a
    time, keeps the change if the sweep gets cheaper, and stops when searching would cost more than it can save.
    """
    survey = Survey(outputs, listed)
    totals = survey.widest_totals()
    chosen = Arrangement(survey.prefers_descending(), _first_carried(survey, totals))
    best = _cheapest(survey, cuts, chosen)
    tried = {chosen}
    for change in _changes(survey, totals):
        if best.seconds < _COMPILINGS_WORTH * len(tried) * _compiling_seconds(best.program):
            break
        other = chosen._replace(**change)
        if other not in tried:
            tried.add(other)
            schedule = _cheapest(survey, cuts, other)
            if _price(schedule) < _price(best):
                chosen, best = other, schedule
    return best


def _first_carried(survey: Survey, totals: list[Term]) -> tuple[Term, ...]:
    """The polynomial should hold whichever has more values: the number of dice used, or the widest total."""
    if not totals:
        return ()
    widest = totals[0]
    dice = sum([kind.count for kind in survey.containers])
    if widest.high - widest.low > dice or len(survey.containers) > 2:
        return (widest,)
    return ()


def _changes(survey: Survey, totals: list[Term]) -> Iterator[dict[str, Any]]:
    """The changes to try, the most promising first. One may recur, since those between can make it pay."""
    if not survey.containers:
        return
    order_is_free = survey.fixed_order is None
    widest = tuple(totals[:1])
    yield {"carried": ()}
    # The direction matters most where nothing is carried, so it is tried before anything more is.
    if order_is_free:
        yield {"descending": not survey.prefers_descending()}
    yield {"carried": widest}
    if len(survey.totals) <= _MOST_CARRIED:
        yield {"carried": tuple([total for total in survey.totals if total.high - total.low < inf])}
    if order_is_free:
        yield {"descending": not survey.prefers_descending()}
    # A hand must take each turn right after the hands that were drawn before it.
    has_later_hands = any(items.args for items in survey.containers)
    if order_is_free and len(survey.containers) > 1 and not has_later_hands:
        if any(isinstance(probe, Duel | Rivalry) for probe in survey.probes.values()):
            yield {"backwards": True}
        else:
            yield {"one_by_one": True}
            yield {"one_by_one": True, "carried": widest}
    yield {"carried": ()}
    yield {"carried": widest}


def _price(schedule: Schedule) -> float:
    return schedule.seconds + schedule.memory * costs.SECONDS_PER_BYTE


def _compiling_seconds(program: SweepProgram) -> float:
    return len(program.gates) * _GATE_SECONDS + len(program.turns) * _TURN_SECONDS


def _cheapest(survey: Survey, cuts: Sequence[Cuts], arrangement: Arrangement) -> Schedule:
    """The sweep in one arrangement, with or without its dice packed."""
    compiler = RuleCompiler(survey, arrangement)
    outputs = []
    for term, term_cuts in zip(survey.outputs, cuts):
        gate = compiler.gate(term)
        if term_cuts:
            # All values below the first cut are alike, and so are all from the last cut up.
            outputs.append(OutputGate(gate, term_cuts[0] - 1, term_cuts[-1]))
        else:
            outputs.append(OutputGate(gate))
    program = SweepProgram(compiler.circuit, compiler.turns, outputs)
    limits.spend(_compiling_seconds(program))
    packable = program.packable()
    packed = Schedule(program, packable)
    if not packable or packed.seconds < _COMPILINGS_WORTH * _compiling_seconds(program):
        return packed
    return min(packed, Schedule(program, []), key=_price)
