"""`for`: a pool with a value for each item of a source.

A rolled pool is not listed if that can be helped. Its items are its faces, each as often as it shows, so the result is
a relabelling of the pool, or terms in its counts that the sweep can fold.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from exactdice import costs, limits
from exactdice.algebra.counts import gather
from exactdice.algebra.die import Die, weighted
from exactdice.algebra.outcomes import NUMBER, NUMBERS
from exactdice.algebra.ranges import EVERYTHING, Ranges, compared
from exactdice.engine.lowering.calls import as_settled
from exactdice.engine.lowering.context import Bits, Context, Meaning
from exactdice.engine.lowering.dice import for_each_die
from exactdice.engine.lowering.operations import as_pool, condition_of
from exactdice.engine.terms import functions, items, pools
from exactdice.engine.terms.deferred import Deferred, Known, Recipe, deferred
from exactdice.engine.terms.items import DiceByFace, Item, LoopSource, Switch
from exactdice.engine.terms.operations import filtered, relabelled
from exactdice.engine.terms.pool_views import copies_in
from exactdice.engine.terms.pools import EMPTY, Dice, Pool, Rolled, Several, Value, members_of, several, union
from exactdice.engine.terms.recipes import Repeating
from exactdice.engine.terms.settings import Setting
from exactdice.engine.terms.statistic_terms import TOTAL, stat
from exactdice.engine.terms.statistics import Count
from exactdice.engine.terms.terms import ONE, ZERO, Const, Fail, Term, choice, failed, linear, test
from exactdice.engine.terms.totals import Choosing, of_numbers
from exactdice.errors import UndefinedError
from exactdice.language.core import forms

_LATE_BITS = 1024  # Set aside for the dice of a `for` that is lowered once its pool is known.

_SOME = compared(">=", 1)


class _NeedsListing(Exception):
    """The values cannot be said in the counts of a rolled pool."""


def looped(context: Context, form: forms.For | forms.Guard) -> Term:
    if isinstance(form, forms.Guard):
        return _guarded(context, form)
    loop = _Loop(form)
    if not form.body.is_pool:
        # Nothing else sees written dice, so the rule is a new die.
        each = for_each_die(context, form.source, lambda die: loop.with_item(context, die).term(form.body))
        if each:
            return each
    return loop.over(context, _source(context, form.source))


def _guarded(context: Context, form: forms.Guard) -> Term:
    event = context.term(form.event)
    if event is ZERO:
        return EMPTY
    if isinstance(event, Fail):
        return event
    context = context.within(context.scope)
    context.rounds = 1
    return _times(event, as_pool(context.term(form.body)))


class _Loop:
    def __init__(self, form: forms.For) -> None:
        self.form = form

    def over(self, context: Context, source: LoopSource) -> Term:
        if failure := failed(source.terms):
            return failure
        try:
            groups = source.items()
            if groups is not None:
                return self._over_items(context, source, groups)
        except UndefinedError as error:
            return Fail(str(error))
        except _NeedsListing:
            pass
        recipe = _Looping(self, context, source)
        return deferred(recipe, *source.terms, *[meaning.term for meaning in recipe.seen.values()])

    def _over_items(self, context: Context, source: LoopSource, groups: Sequence[Item | DiceByFace | Switch]) -> Term:
        count = sum(map(items.weight_of, groups))
        # An inner `for` comes round for each value of the outer ones, unless an `if` stands between.
        context = context.within(context.scope)
        context.rounds *= max(count, 1)
        limits.foresee(context.rounds * (costs.LOOP_ITEM + min(self.form.size, 30) * costs.LOWERED_NODE / 4) / 2)
        parts, start = [], limits.spent()
        for done, group in enumerate(groups, 1):
            if isinstance(group, Item):
                parts.append(self._copies(context, group))
            elif isinstance(group, DiceByFace):
                parts.append(self._by_faces(context, group))
            else:
                parts.append(self._switched(context, group))
            # An inner `for` shows its size only now.
            limits.foresee((limits.spent() - start) / done * (len(groups) - done) / 2)
        for term in source.terms:
            if not term.safe and isinstance(term, Pool):
                parts.append(several(linear([(0, stat(Count(EVERYTHING), term))]), ZERO))
        pool = union(parts)
        return pool if self.form.body.is_pool else pools.sized_as(pool, *source.size)

    def with_item(self, context: Context, item: Term) -> Context:
        return context.within({**context.scope, self.form.variable: Meaning(item)})

    def _for(self, context: Context, item: Term) -> Term:
        """The values that one item gives."""
        limits.spend(costs.LOOP_ITEM)
        return as_pool(self.with_item(context, item).term(self.form.body))

    def _copies(self, context: Context, item: Item) -> Term:
        first = context.bits.next
        return self._repeated(context, item, self._for(context, item.value), first)

    def _repeated(self, context: Context, item: Item, once: Term, first: int) -> Term:
        """What all copies of an item give, from what one does. The bits from `first` on are its own rolls."""
        count = item.count
        if once.rolls < first or count.high <= 1:
            return _times(count, once)
        if isinstance(once, Value):
            return self._afresh(context, count, once.inner, first)
        if isinstance(once, Several) and once.most == 1 and (absent := _absent_face(once)):
            # A die with one more face, for no value at all.
            value = choice(once.count, once.inner, Const(absent.face))
            return filtered(self._afresh(context, count, value, first), absent.others)
        if isinstance(once, Rolled) and not once.dice_rolls and isinstance(once.die, Die):
            # Only the number of copies is rolled, so it is rolled for each item, and added up.
            return several(stat(TOTAL, self._afresh(context, count, once.number, first)), Const(once.die.faces[0]))
        if not isinstance(count, Const):
            raise _NeedsListing
        return union([once, *[self._for(context, item.value) for _ in range(count.value - 1)]])

    def _afresh(self, context: Context, count: Term, value: Term, first: int) -> Term:
        """So many values of a term, with its rolls from the bit `first` on made afresh for each."""
        private = context.bits.next - first
        bit = context.bits.take(1)
        if value.safe and not value.free and not value.rolls & ~private and not value.endless:
            return pools.rolled(bit, count, context.die_of(value))
        recipe = Repeating(bit, Setting(count, context.place(self.form)))
        return deferred(recipe, pools.repeat(0, private, 1, value))

    def _by_faces(self, context: Context, group: DiceByFace) -> Term:
        results = {}
        for face in group.faces:
            first = context.bits.next
            results[face] = self._for(context, Const(face)), first
        table = _as_table({face: once for face, (once, _) in results.items()})
        if table is not None and not group.pool.endless:
            # Formulas must not take the new die for the one that was written.
            unseen = group.unseen and not context.has_free_parameters
            return _relabelled(group._replace(unseen=unseen), table)
        parts = []
        for face, (once, first) in results.items():
            if once is not EMPTY:
                item = Item(items.showing(group.pool, face), Const(face))
                parts.append(self._repeated(context, item, once, first))
        return union(parts)

    def _switched(self, context: Context, switch: Switch) -> Term:
        results = {key: self._for(context, value) for key, value in switch.options.items()}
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


def _relabelled(group: DiceByFace, table: dict[Any, Any]) -> Term:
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


def _source(context: Context, source: forms.Form) -> LoopSource:
    place, first = context.place(source), context.bits.next
    if not isinstance(source, forms.Items):
        pool = context.term(source)
        return items.EachDie((pool,), place, unseen=not pool.rolls % first)
    operands = list(map(context.term, source.operands))
    if isinstance(source.setting, forms.Condition):
        return items.ListedValues(condition_of(source.setting, operands).terms, place, source.setting.singles)
    if source.setting == "runs":
        return items.Runs((of_numbers(operands[0], place, "`runs`"),), place)
    return items.Subsets(operands, place)


class _Looping(Recipe):
    """A `for` that waits until its source is known well enough, and is lowered then."""

    is_loop = True

    def __init__(self, loop: _Loop, context: Context, source: LoopSource) -> None:
        self.loop, self.context, self.source = loop, context, source
        waiting = [term for term in source.terms if isinstance(term, Deferred)]
        # A pool that waits for its settings may need no listing once it has them.
        self.lists = not waiting
        if self.lists:
            self.settings = tuple(map(as_settled, source.terms))
        else:
            self.settings = tuple([setting for term in waiting for setting in term.deciding])
        body = loop.form.body
        self.seen = {name: context.scope[name] for name in body.reads if name is not loop.form.variable}
        self.sorts = context.program.sorts
        self.room = 0
        if body.rolls:
            self.room = _LATE_BITS if context.bits.left is None else _LATE_BITS // 16
        self.first = context.bits.take(self.room)
        self.bits = (self.first << self.room) - self.first

    def build(self, known: Known, *held: Term) -> Term:
        count = len(self.source.terms)
        terms = list(held[:count])
        if self.lists:
            terms = [
                pools.rolled_as(known[setting]) if isinstance(term, Pool) else Const(known[setting])
                for term, setting in zip(self.source.terms, self.settings)
            ]
        scope = {name: _updated(meaning, term) for (name, meaning), term in zip(self.seen.items(), held[count:])}
        return self.loop.over(self.context.within(scope, Bits(self.first, self.room)), self.source.on(terms))


def _updated(meaning: Meaning, term: Term) -> Meaning:
    # The settings of a die are not brought up to date, so a die with rolled settings cannot be rolled again.
    steady = meaning.die and not any(setting.rolls for setting in meaning.die.terms)
    return Meaning(term, meaning.die if steady else None)
