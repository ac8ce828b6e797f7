"""The values that a `for` gives."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from exactdice import limits
from exactdice.language.syntax import nodes
from exactdice.reference import pools
from exactdice.reference.arithmetic import members_of, total
from exactdice.reference.chances import Chances, mapped, then
from exactdice.reference.scopes import NameValue, Scopes, Traced, handed
from exactdice.reference.settings import Known, charge_for_listing, values_of, whole
from exactdice.reference.values import is_roll

Join = Callable[[Iterator[Chances]], Chances]  # Makes one pool of independent parts, or of none.
Items = Mapping[Any, int]  # The values that a loop runs over, and how often each occurs.


def looped(scopes: Scopes, node: nodes.For, known: Known, body: Callable[[Known], Chances], join: Join) -> Chances:
    """The pool that `join` makes of the body's chances, with the body rolled afresh for each value."""

    def from_clause(clauses: Sequence[nodes.Loop | nodes.Guard], known: Known) -> Chances:
        if not clauses:
            return body(known)
        clause, *later = clauses
        if isinstance(clause, nodes.Guard):
            passes = scopes.event(clause.event, known, "if")
            return then(passes, lambda holds: from_clause(later, known) if holds else join(iter(())))

        def turn(item: Any) -> Chances:
            return from_clause(later, handed(known, _named(scopes, clause, item)))

        return _over_source(scopes, clause, known, lambda items: join(_turns(items, turn)))

    return from_clause(node.clauses, known)


def _turns(items: Items, turn: Callable[[Any], Chances]) -> Iterator[Chances]:
    charge_for_listing(sum(items.values()))
    for done, (item, times) in enumerate(items.items()):
        before = limits.spent()
        chances = turn(item)
        if done == 1:
            # As in `then`, the second turn foretells the rest.
            limits.foresee((limits.spent() - before) * len(items) / 2)
        for _ in range(times):
            yield chances


def _named(scopes: Scopes, loop: nodes.Loop, item: Any) -> dict[str, NameValue]:
    """What the names of a loop hold in the turn for this item. Several names take a tuple apart."""
    values = [item]
    if len(loop.names) > 1:
        place = scopes.question.place(loop)
        if is_roll(item):
            item = total(place, item)
        values = list(members_of(place, item, len(loop.names)))
    return {name: NameValue(Traced(value), is_roll(value)) for name, value in zip(loop.names, values)}


def _over_source(scopes: Scopes, loop: nodes.Loop, known: Known, follow: Callable[[Items], Chances]) -> Chances:
    """Roll the source of a loop once, and go on with its values."""
    question, source = scopes.question, loop.source
    match source:
        case nodes.Spans(spans):

            def listed(now: Known) -> Chances:
                return follow(Counter(value for span in spans for value in values_of(question, span, now)))

            return scopes.knowing(source.numbers, known, listed)
        case nodes.Runs(pool):
            place = question.place(source)
            return then(
                scopes.pool(pool, known, "runs"), lambda roll: follow(Counter(pools.runs(place, "`runs`", roll)))
            )
        case nodes.Subsets(pool, size):
            rolls = scopes.pool(pool, known, "subsets")
            if size is None:
                return then(rolls, lambda roll: follow(pools.every_subset(roll)))
            sizes = mapped(scopes.single(size, known), partial(whole, question, size, what="the size of a subset"))
            return then(sizes, lambda count: then(rolls, lambda roll: follow(pools.subsets(roll, count))))
        case _:
            return then(scopes.pool(source, known, "for"), lambda roll: follow(Counter(roll)))
