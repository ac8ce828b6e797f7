"""`lookup`, `streak` and `longrun`, by definition."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from itertools import groupby
from typing import Any

from exactdice import costs, limits
from exactdice.errors import UndefinedError
from exactdice.language.syntax import nodes
from exactdice.language.words import Kind
from exactdice.reference.arithmetic import members_of
from exactdice.reference.chances import Chances, FailedRoll, mapped, sure, then
from exactdice.reference.conditions import face_test
from exactdice.reference.pools import orders_of
from exactdice.reference.scopes import NameValue, Scopes, Traced
from exactdice.reference.settings import Known
from exactdice.reference.values import Roll, SetSizes, shown


def looked_up(scopes: Scopes, node: nodes.Lookup, known: Known) -> Chances:
    evaluate = scopes.value if scopes.is_pool(node, known) else scopes.single

    def meets(condition: nodes.Condition, value: Any, now: Known) -> Chances:
        if isinstance(value, SetSizes):
            return sure(
                isinstance(condition, nodes.Spans) and value == tuple(now[span.low] for span in condition.spans)
            )
        return sure(face_test(scopes.question, condition, now).holds(value))

    def from_case(cases: Sequence[nodes.Case], value: Any) -> Chances:
        if not cases and node.otherwise:
            return evaluate(node.otherwise, known)
        if not cases:
            text = f"[{','.join(map(str, value))}]" if isinstance(value, SetSizes) else shown(value)
            raise scopes.question.place(node).unmet(text)
        case, *later = cases
        met = scopes.knowing(case.condition.numbers, known, partial(meets, case.condition, value))
        return then(met, lambda holds: evaluate(case.result, known) if holds else from_case(later, value))

    return then(scopes.single(node.item, known), partial(from_case, node.cases))


def streak(scopes: Scopes, node: nodes.Streak, known: Known) -> Chances:
    rolls = scopes.pool(node.pool, known, "streak")
    if isinstance(node.pool, nodes.Name | nodes.Local):
        order = known[node.pool.name].order
        orders = mapped(rolls, lambda _: order)
    else:
        orders = then(rolls, orders_of)

    def longest(now: Known, order: Roll) -> int:
        test = face_test(scopes.question, node.condition, now)
        series = groupby(order, lambda face: test.times(face) > 0)
        return max((len(list(faces)) for hits, faces in series if hits), default=0)

    return scopes.knowing(node.condition.numbers, known, lambda now: mapped(orders, partial(longest, now)))


def long_run(scopes: Scopes, node: nodes.LongRun, known: Known) -> Chances:
    names, place = scopes.question.definitions[node.name].parameters, scopes.question.place(node.start)
    call = nodes.Call(node.name, tuple(nodes.Local(name, Kind.VALUE, node.at) for name in names), Kind.ANY, node.at)

    def moved(state: Any) -> Chances:
        members = members_of(place, state, len(names)) if names[1:] else [state]
        chances = scopes.single(call, {name: NameValue(Traced(member), False) for name, member in zip(names, members)})
        for failure in chances:
            if isinstance(failure, FailedRoll):
                raise UndefinedError(failure.message)
        return chances

    def from_state(start: Any) -> Chances:
        states, moves = [start], {}
        for state in states:
            moves[state] = moved(state)
            states += [end for end in moves[state] if end not in states]
            limits.foresee(len(states) ** 3 * costs.ENUMERATED_OUTCOME_SECONDS)
        return _limit_of_averages(states, moves)

    return then(scopes.single(node.start, known), from_state)


def _limit_of_averages(states: Sequence[Any], moves: dict[Any, Chances]) -> Chances:
    """For moves P and a start s, it is the only x with x (1 - P) = 0 and x + y (1 - P) = s for some y."""
    count = len(states)
    changes = [[Fraction(state == end) - moves[state].get(end, 0) for state in states] for end in states]
    # The unknowns are y and then x, so that elimination leaves the last rows with x alone.
    rows = [
        [*change, *[Fraction(state == end) for state in states], Fraction(end == states[0])]
        for end, change in zip(states, changes)
    ]
    rows += [[*[Fraction(0)] * count, *change, Fraction(0)] for change in changes]
    pivots: dict[int, int] = {}
    for column in range(2 * count):
        place = next((place for place, row in enumerate(rows) if row[column] and place not in pivots.values()), None)
        if place is not None:
            pivots[column] = place
            pivot = [entry / rows[place][column] for entry in rows[place]]
            rows = [[entry - row[column] * step for entry, step in zip(row, pivot)] for row in rows]
            rows[place] = pivot
    shares = {state: rows[pivots[count + place]][-1] for place, state in enumerate(states)}
    return {state: share for state, share in shares.items() if share}
