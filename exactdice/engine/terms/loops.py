"""`for`: a pool with a value for each item of a source.

A rolled pool is not listed if that can be helped. Its items are its faces, each as often as it shows, so the result is
a relabelling of the pool, or terms in its counts that the sweep can fold.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from exactdice import costs, limits
from exactdice.algebra.counts import gather
from exactdice.algebra.die import Die, weighted
from exactdice.algebra.outcomes import NUMBER, NUMBERS
from exactdice.algebra.ranges import EVERYTHING, Ranges, compared
from exactdice.engine.terms import functions, items, pools, values
from exactdice.engine.terms.calls import as_settled
from exactdice.engine.terms.deferred import Deferred, Known, Recipe, deferred
from exactdice.engine.terms.items import Faces, Item, Source, Switch
from exactdice.engine.terms.operations import filtered, relabelled
from exactdice.engine.terms.pools import (
    EMPTY,
    Dice,
    Pool,
    Rolled,
    Several,
    Value,
    copies_in,
    members_of,
    several,
    union,
)
from exactdice.engine.terms.recipes import Repeating
from exactdice.engine.terms.scopes import Bits, Meaning
from exactdice.engine.terms.settings import Setting
from exactdice.engine.terms.statistics import Count
from exactdice.engine.terms.stats import TOTAL, stat
from exactdice.engine.terms.terms import ONE, ZERO, Const, Fail, Term, choice, failed, linear, test
from exactdice.engine.terms.totals import Choosing, of_numbers
from exactdice.errors import UndefinedError
from exactdice.language.syntax import nodes

if TYPE_CHECKING:
    from exactdice.engine.terms.lowering import Lowering

_SOME = compared(">=", 1)


class _NeedsListing(Exception):
    """The values cannot be said in the counts of a rolled pool."""


class Loops:
    """One `for` with its clauses. With `whole_pools`, a value that is a pool adds its dice and not its total."""

    def __init__(self, node: nodes.For, whole_pools: bool) -> None:
        self.node, self.whole_pools = node, whole_pools

    def pool(self, lowering: "Lowering") -> Term:
        first, *others = self.node.clauses
        assert isinstance(first, nodes.Loop)
        if not others and not self.whole_pools and isinstance(first.source, nodes.Dice | nodes.RollAgain):
            # Nothing else sees these dice, so the rule is a new die.
            def body(die: Term) -> Term:
                return self._named(lowering, first, die).value(self.node.body)

            if found := lowering.for_each_die(first.source, body):
                return found
        return self._from(lowering, 0)

    def _from(self, lowering: "Lowering", number: int) -> Term:
        """The values that the clauses from this one on give."""
        if number == len(self.node.clauses):
            body = self.node.body
            return lowering.as_pool(body) if self.whole_pools else pools.value(lowering.value(body))
        clause = self.node.clauses[number]
        if isinstance(clause, nodes.Loop):
            return self.over(lowering, number, _source(lowering, clause))
        event = lowering.event(clause.event, "if")
        if event is ZERO:
            return EMPTY
        lowering = lowering.within(lowering.scope)
        lowering.rounds = 1
        return event if isinstance(event, Fail) else _times(event, self._from(lowering, number + 1))

    def over(self, lowering: "Lowering", number: int, source: Source) -> Term:
        if failure := failed(source.terms):
            return failure
        try:
            groups = source.items()
            if groups is not None:
                return self._over_items(lowering, number, source, groups)
        except UndefinedError as error:
            return Fail(str(error))
        except _NeedsListing:
            pass
        recipe = _Looping(self, lowering, number, source)
        return deferred(recipe, *source.terms, *[meaning.term for meaning in recipe.seen.values()])

    def _over_items(
        self, lowering: "Lowering", number: int, source: Source, groups: Sequence[Item | Faces | Switch]
    ) -> Term:
        size = lowering.calls.outlines.of(self.node).size
        count = sum(map(items.weight_of, groups))
        # An inner `for` comes round for each value of the outer ones, unless an `if` stands between.
        lowering = lowering.within(lowering.scope)
        lowering.rounds *= max(count, 1)
        limits.foresee(lowering.rounds * (costs.LOOP_ITEM + min(size, 30) * costs.LOWERED_NODE / 4) / 2)
        parts, start = [], limits.spent()
        for done, group in enumerate(groups, 1):
            if isinstance(group, Item):
                parts.append(self._copies(lowering, number, group))
            elif isinstance(group, Faces):
                parts.append(self._by_faces(lowering, number, group))
            else:
                parts.append(self._switched(lowering, number, group))
            # An inner `for` shows its size only now.
            limits.foresee((limits.spent() - start) / done * (len(groups) - done) / 2)
        for term in source.terms:
            if not term.safe and isinstance(term, Pool):
                parts.append(several(linear([(0, stat(Count(EVERYTHING), term))]), ZERO))
        found = union(parts)
        one_each = len(self.node.clauses) == number + 1 and not self.whole_pools
        return pools.sized_as(found, *source.size) if one_each else found

    def _named(self, lowering: "Lowering", loop: nodes.Loop, value: Term) -> "Lowering":
        if len(loop.names) == 1:
            return lowering.within({**lowering.scope, loop.names[0]: Meaning(value)})
        place, length = lowering.question.place(loop.source), len(loop.names)
        whole = lowering.total(value, loop.source)
        members = {
            name: Meaning(values.member_of(whole, index, length, place)) for index, name in enumerate(loop.names)
        }
        return lowering.within({**lowering.scope, **members})

    def _for(self, lowering: "Lowering", number: int, value: Term) -> Term:
        """The values that one item gives."""
        loop = self.node.clauses[number]
        assert isinstance(loop, nodes.Loop)
        limits.spend(costs.LOOP_ITEM)
        return self._from(self._named(lowering, loop, value), number + 1)

    def _copies(self, lowering: "Lowering", number: int, item: Item) -> Term:
        first = lowering.bits.next
        return self._repeated(lowering, number, item, self._for(lowering, number, item.value), first)

    def _repeated(self, lowering: "Lowering", number: int, item: Item, once: Term, first: int) -> Term:
        """What all copies of an item give, from what one does. The bits from `first` on are its own rolls."""
        count = item.count
        if once.rolls < first or count.high <= 1:
            return _times(count, once)
        if isinstance(once, Value):
            return _afresh(lowering, count, once.inner, first, self.node)
        if isinstance(once, Several) and once.most == 1 and (absent := _absent_face(once)):
            # A die with one more face, for no value at all.
            value = choice(once.count, once.inner, Const(absent.face))
            return filtered(_afresh(lowering, count, value, first, self.node), absent.others)
        if isinstance(once, Rolled) and not once.own and isinstance(once.die, Die):
            # Only the number of copies is rolled, so it is rolled for each item, and added up.
            return several(
                stat(TOTAL, _afresh(lowering, count, once.number, first, self.node)), Const(once.die.faces[0])
            )
        if not isinstance(count, Const):
            raise _NeedsListing
        return union([once, *[self._for(lowering, number, item.value) for _ in range(count.value - 1)]])

    def _by_faces(self, lowering: "Lowering", number: int, group: Faces) -> Term:
        results = {}
        for face in group.faces:
            first = lowering.bits.next
            results[face] = self._for(lowering, number, Const(face)), first
        table = _as_table({face: once for face, (once, _) in results.items()})
        if table is not None and not group.pool.endless:
            # Formulas must not take the new die for the one that was written.
            unseen = group.unseen and not lowering.has_free_parameters
            return _relabelled(group._replace(unseen=unseen), table)
        parts = []
        for face, (once, first) in results.items():
            if once is not EMPTY:
                item = Item(items.showing(group.pool, face), Const(face))
                parts.append(self._repeated(lowering, number, item, once, first))
        return union(parts)

    def _switched(self, lowering: "Lowering", number: int, switch: Switch) -> Term:
        results = {key: self._for(lowering, number, value) for key, value in switch.options.items()}
        table = _as_table(results)
        if table is None:
            return union([_times(test(switch.key, compared("==", key)), once) for key, once in results.items()])
        if not table:
            return EMPTY
        present = functions.looked_up(switch.key, dict.fromkeys(table, 1), 0)
        return several(present, functions.looked_up(switch.key, table, min(table.values())))


class _Absent(NamedTuple):
    face: Any
    others: Ranges


def _absent_face(pool: Pool) -> _Absent | None:
    """A face that a pool cannot show."""
    if not pool.sort & NUMBER:
        return _Absent(0, NUMBERS.complement())
    if pool.sort == NUMBER and not isinstance(pool.low, float):
        return _Absent(pool.low - 1, compared(">=", pool.low))
    return None


def _as_table(results: dict[Any, Term]) -> dict[Any, Any] | None:
    """The value that each key gives, if each gives one known value or none."""
    table = {}
    for key, once in results.items():
        if isinstance(once, Dice) and not once.rolls and once.count == 1:
            table[key] = once.face
        elif once is not EMPTY:
            return None
    return table


def _relabelled(group: Faces, table: dict[Any, Any]) -> Term:
    pool, complete = group.pool, len(table) == len(group.faces)
    if complete and all(face == label for face, label in table.items()):
        return pool
    if complete and group.unseen and isinstance(pool, Dice) and isinstance(pool.die, Die):
        weights = gather([(table[face], weight) for face, weight in pool.die.table().items()])
        return Dice(pool.rolls, pool.count, weighted(weights))
    return relabelled(pool, table, complete)


def _times(count: Term, pool: Term) -> Term:
    """So many copies of a pool's dice."""
    if count is ONE:
        return pool
    if not isinstance(pool, Pool):
        return several(count, pool)
    parts = []
    for member in members_of(pool):
        if copies := copies_in(member):
            both = functions.product([count, copies.count])
            # What may fail counts only if it is there.
            parts.append(several(both if both.safe else choice(test(count, _SOME), both, ZERO), copies.value))
        elif isinstance(count, Const):
            limits.check(count.value, limits.TERMS, "parts in a pool")
            parts += [member] * count.value
        elif count.high <= 1:
            parts.append(deferred(Choosing(count), member, EMPTY))
        else:
            raise _NeedsListing
    return union(parts)


def _afresh(lowering: "Lowering", count: Term, value: Term, first: int, node: nodes.Node) -> Term:
    """So many values of a term, with its rolls from the bit `first` on made afresh for each."""
    private = lowering.bits.next - first
    bit = lowering.bits.take(1)
    if value.safe and not value.free and not value.rolls & ~private and not value.endless:
        return pools.rolled(bit, count, lowering.calls.die_of(value))
    recipe = Repeating(bit, Setting(count, lowering.question.place(node)))
    return deferred(recipe, pools.repeat(0, private, 1, value))


def _source(lowering: "Lowering", loop: nodes.Loop) -> Source:
    source, place = loop.source, lowering.question.place(loop.source)
    if isinstance(source, nodes.Spans):
        ends = [lowering.span(span) for span in source.spans]
        return items.Listing(
            tuple([end for span in ends for end in span]), place, [span.single for span in source.spans]
        )
    if isinstance(source, nodes.Runs):
        return items.Runs((of_numbers(lowering.pool(source.pool, "runs").term, place, "`runs`"),), place)
    if isinstance(source, nodes.Subsets):
        pool = lowering.pool(source.pool, "subsets").term
        sizes = [lowering.number(source.size, "`subsets`")] if source.size else []
        return items.Subsets((pool, *sizes), lowering.question.place(source.size or source))
    first = lowering.bits.next
    pool = lowering.pool(source, "for").term
    return items.EachDie((pool,), place, unseen=not pool.rolls % first)


class _Looping(Recipe):
    """A `for` that waits until its source is known well enough, and is lowered then."""

    def __init__(self, loops: Loops, lowering: "Lowering", number: int, source: Source) -> None:
        self.loops, self.lowering, self.number, self.source = loops, lowering, number, source
        waiting = [term for term in source.terms if isinstance(term, Deferred)]
        # A pool that waits for its settings may need no listing once it has them.
        self.lists = not waiting
        if self.lists:
            self.settings = tuple(map(as_settled, source.terms))
        else:
            self.settings = tuple([setting for term in waiting for setting in term.deciding])
        self.seen = dict(_names_seen(loops.node, lowering))
        self.sorts = lowering.calls.sorts
        self.room = 0
        if lowering.calls.outlines.of(loops.node).rolls:
            self.room = costs.LATE_BITS if lowering.bits.left is None else costs.LATE_BITS // 16
        self.first = lowering.bits.take(self.room)
        self.bits = (self.first << self.room) - self.first

    def build(self, known: Known, *held: Term) -> Term:
        count = len(self.source.terms)
        terms = list(held[:count])
        if self.lists:
            pairs = zip(self.source.terms, self.settings)
            terms = [
                pools.rolled_as(known[own]) if isinstance(term, Pool) else Const(known[own]) for term, own in pairs
            ]
        seen = {key: _updated(meaning, term) for (key, meaning), term in zip(self.seen.items(), held[count:])}
        scope = {name: meaning for (kind, name), meaning in seen.items() if kind is nodes.Local}
        lowering = self.lowering.within(scope, Bits(self.first, self.room))
        lowering.names = {name: meaning for (kind, name), meaning in seen.items() if kind is nodes.Name}
        return self.loops.over(lowering, self.number, self.source.on(terms))


def _updated(meaning: Meaning, term: Term) -> Meaning:
    # The settings of a die are not brought up to date, so a die with rolled settings cannot be rolled again.
    steady = meaning.die and not any(setting.rolls for setting in meaning.die.terms)
    return Meaning(term, meaning.die if steady else None)


def _names_seen(root: nodes.Node, lowering: "Lowering") -> Iterator[tuple[tuple[type, str], Meaning]]:
    for node in root.walk():
        if isinstance(node, nodes.Name):
            yield (nodes.Name, node.name), lowering.names[node.name]
        elif isinstance(node, nodes.Local) and node.name in lowering.scope:
            yield (nodes.Local, node.name), lowering.scope[node.name]
