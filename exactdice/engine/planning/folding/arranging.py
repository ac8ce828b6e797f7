"""Choosing how to sweep: from which end, and what to keep out of the state."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Any

from exactdice import costs, limits
from exactdice.engine.counting.sweep.program import Output, Program, Schedule
from exactdice.engine.planning.folding.probes import Duel, Rivalry
from exactdice.engine.planning.folding.spelling import Arrangement, Speller
from exactdice.engine.planning.folding.survey import Listed, Survey
from exactdice.engine.planning.plans import Cuts
from exactdice.engine.terms.terms import Term

# Prices, in seconds unless the name or the comment says otherwise.
_SPELLING_GATE = 8e-6
_SPELLING_TURN = 4e-5
_SPELLINGS_WORTH = 5  # Another arrangement is tried while the sweep costs so many times all the spellings so far.
_MOST_CARRIED = 3


def schedule_for(outputs: Sequence[Term], cuts: Sequence[Cuts], listed: Sequence[Listed] = ()) -> Schedule:
    """The cheapest sweep for the joint law of some terms, each as far as its cuts tell values apart.

    The terms must be made of probes and of the listed terms alone.
    """
    survey = Survey(outputs, listed)
    totals = survey.widest_totals()
    chosen = Arrangement(survey.prefers_descending(), _first_carried(survey, totals))
    best = _cheapest(survey, cuts, chosen)
    tried = {chosen}
    for change in _changes(survey, totals):
        if best.seconds < _SPELLINGS_WORTH * len(tried) * _spelling_seconds(best.program):
            break
        other = chosen._replace(**change)
        if other not in tried:
            tried.add(other)
            schedule = _cheapest(survey, cuts, other)
            if _price(schedule) < _price(best):
                chosen, best = other, schedule
    return best


def _first_carried(survey: Survey, totals: list[Term]) -> tuple[Term, ...]:
    """Pack whichever is widest: the dice used, or a total."""
    dice = sum([kind.count for kind in survey.homes])
    if totals and (totals[0].high - totals[0].low > dice or len(survey.homes) > 2):
        return (totals[0],)
    return ()


def _changes(survey: Survey, totals: list[Term]) -> Iterator[dict[str, Any]]:
    if not survey.homes:
        return
    yield {"carried": ()}
    # The direction matters most where nothing is carried, so it is tried before anything more is.
    turned = [{"descending": not survey.prefers_descending()}] if survey.fixed_order is None else []
    yield from turned
    yield {"carried": tuple(totals[:1])}
    if len(survey.totals) <= _MOST_CARRIED:
        yield {"carried": tuple([total for total in survey.totals if total.high - total.low < inf])}
    yield from turned
    # A hand must take each turn right after the hands that were drawn before it.
    any_order = len(survey.homes) > 1 and survey.fixed_order is None and not any(items.args for items in survey.homes)
    if any_order and any(isinstance(probe, Duel | Rivalry) for probe in survey.probes.values()):
        yield {"backwards": True}
    elif any_order:
        yield {"one_by_one": True}
        yield {"one_by_one": True, "carried": tuple(totals[:1])}
    yield {"carried": ()}
    yield {"carried": tuple(totals[:1])}


def _price(schedule: Schedule) -> float:
    return schedule.seconds + schedule.memory * costs.SECONDS_PER_BYTE


def _spelling_seconds(program: Program) -> float:
    return len(program.gates) * _SPELLING_GATE + len(program.turns) * _SPELLING_TURN


def _cheapest(survey: Survey, cuts: Sequence[Cuts], arrangement: Arrangement) -> Schedule:
    speller = Speller(survey, arrangement)
    outputs = [
        Output(speller.gate(term), own[0] - 1, own[-1]) if own else Output(speller.gate(term))
        for term, own in zip(survey.outputs, cuts)
    ]
    program = Program(speller.circuit, speller.turns, outputs)
    limits.spend(_spelling_seconds(program))
    packable = program.packable()
    packed = Schedule(program, packable)
    if not packable or packed.seconds < _SPELLINGS_WORTH * _spelling_seconds(program):
        return packed
    return min(packed, Schedule(program, []), key=_price)
