"""The meaning of the notation, by definition: list every roll. All other methods are tested against this one.

It shares nothing with them but the syntax tree and the wording of errors. It is built in three layers: `Scopes` keeps
track of names and calls, `Roller` rolls and rerolls dice, and `Enumerator` gives every other node its meaning.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, assert_never

from exactdice.errors import DiceError, UndefinedError
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression
from exactdice.language.words import Kind, Relation
from exactdice.reference import arithmetic, figures, pools, rulebook_words, statistics
from exactdice.reference.chances import (
    Chances,
    FailedRoll,
    copies,
    folded,
    mapped,
    paired,
    pooled,
    side_by_side,
    sure,
    then,
)
from exactdice.reference.conditions import face_test
from exactdice.reference.loops import looped
from exactdice.reference.rolling import Roller, untraced
from exactdice.reference.scopes import NameValue, with_history
from exactdice.reference.settings import Known, charge_for_listing, values_of, whole
from exactdice.reference.values import Roll, SetSizes, SymbolCounts, TupleValue, Value, for_users, label, needed_number

World = tuple[tuple[str, NameValue], ...]  # One way for the named rolls to fall: the items of a Known.


class Enumerator(Roller):
    """The distribution of a question, from a list of all its rolls.

    >>> from exactdice.language.parsing import parse
    >>> Enumerator(parse("2d2kh1"), values={}, depth=None).outcomes()
    {1: Fraction(1, 4), 2: Fraction(3, 4)}
    """

    @cached_property
    def figures(self) -> figures.Figures:
        return figures.Figures(self)

    def outcomes(self) -> Chances:
        """The chance of each outcome of the question, as users get it and in listing order."""
        chances = then(self.worlds(), self.in_world)
        for value in chances:
            if isinstance(value, FailedRoll):
                raise UndefinedError(value.message)
        allowed = 1 - chances.pop(None, 0)
        if self.question.given and not allowed:
            raise self.question.place(self.question.given).impossible_given()
        listed: Chances = {}
        for value in sorted(chances):
            # A label may be spelt like several symbols, and is then the same str.
            outcome = for_users(value)
            listed[outcome] = listed.get(outcome, 0) + chances[value] / allowed
        return listed

    def worlds(self) -> Chances:
        """The chance of each way in which the named rolls can fall."""
        return self.named(list(self.question.names.items()), {})

    def in_world(self, world: World) -> Chances:
        """The chance of each value of the question, with None where its `given` fails."""
        given = self.question.given
        known = with_history(dict(world), self.question.names.items())
        held = self.event(given, known, "given") if given else sure(1)
        return then(held, lambda holds: self.asked(known) if holds else sure(None))

    def asked(self, known: Known) -> Chances:
        body, ask = self.question.body, self.question.ask
        if ask == "rolls":
            return self.pool(body, known, ask)
        if ask == "probability":
            return self.event(body, known, ask)
        chances = self.single(body, known)
        if ask == "distribution":
            return chances
        return mapped(chances, partial(needed_number, place=self.question.place(body), needed_by=f"a {ask}"))

    def value(self, node: Expression, known: Known) -> Chances:
        place = self.question.place(node)
        match node:
            case nodes.Literal(number):
                return sure(number)
            case nodes.Name() | nodes.Local() | nodes.Let() | nodes.Call():
                return untraced(self.traced(node, known))
            case nodes.Dice() | nodes.Supplied() | nodes.PoolOf():
                return untraced(self.traced(node, known))
            case nodes.Keep() | nodes.Drop() | nodes.Reroll() | nodes.Explode():
                return untraced(self.traced(node, known))
            case nodes.Sizes(sizes):
                return sure(SetSizes(sizes))
            case nodes.Parameter(name):
                return sure(self.values[name])
            case nodes.Label(text):
                return sure(label(text, self.question.labels))
            case nodes.TupleOf(members):
                return mapped(side_by_side(self.single(member, known) for member in members), TupleValue)
            case nodes.Member(of, index, length):
                return mapped(self.single(of, known), lambda value: arithmetic.members_of(place, value, length)[index])
            case nodes.Group(members):
                return pooled(self.as_dice(member, known) for member in members)
            case nodes.Repeat(count):
                return then(self.single(count, known), partial(self.repeated, node, known))
            case nodes.FacesOf(pool):
                return mapped(self.pool(pool, known, "faces"), pools.faces)
            case nodes.Without(pool, cancelling):
                return paired(self.pool(pool, known, "without"), self.pool(cancelling, known, "without"), pools.without)
            case nodes.Pairs(left, right):
                return paired(
                    self.pool(left, known, "pairs"), self.pool(right, known, "pairs"), partial(pools.pairs, place)
                )
            case nodes.Draw(count):
                return then(self.single(count, known), partial(self.drawn, node, known))
            case nodes.Rank() | nodes.Statistic():
                return self.of_pool(node, known)
            case nodes.Function(name, arguments):
                numbers = side_by_side(self.single(argument, known) for argument in arguments)
                return mapped(numbers, partial(arithmetic.applied, place, name))
            case nodes.Sum(terms, signs):
                signed = (
                    mapped(self.single(term, known), partial(arithmetic.signed, self.question.place(term), sign))
                    for sign, term in zip(signs, terms)
                )
                return folded(signed, partial(arithmetic.added, place), 0)
            case nodes.Product(factors):
                return self.knowing(factors, known, lambda now: sure(self.product(node, now)))
            case nodes.Power(base, exponent):
                power = partial(arithmetic.power, self.question.place(exponent))
                return paired(self.single(base, known), self.single(exponent, known), power)
            case nodes.Compare():
                return self.comparison(node, known)
            case nodes.In(item, condition):
                return self.knowing([item, *condition.numbers], known, partial(self.membership, node))
            case nodes.Among(pattern, choices):
                listed = [choice.sizes for choice in choices]
                return mapped(self.value(pattern, known), lambda sizes: int(sizes in listed))
            case nodes.Quantifier():
                return self.quantified(node, known)
            case nodes.Choice():
                return self.chosen(node, known)
            case nodes.Not(event):
                return mapped(self.event(event, known, "not"), lambda holds: 1 - holds)
            case nodes.And(events):
                return self.short_circuit(0, events, known, "and")
            case nodes.Or(events):
                return self.short_circuit(1, events, known, "or")
            case nodes.If(event, yes, no):
                evaluate = self.value if self.is_pool(node, known) else self.single
                return then(self.event(event, known, "if"), lambda holds: evaluate(yes if holds else no, known))
            case nodes.Lookup():
                return rulebook_words.looked_up(self, node, known)
            case nodes.Streak():
                return rulebook_words.streak(self, node, known)
            case nodes.LongRun():
                return rulebook_words.long_run(self, node, known)
            case nodes.Figure():
                return self.figures.of(node, known)
            case nodes.Candidate() | nodes.Held():
                raise DiceError("the enumerate method does not apply here")
            case _:
                assert_never(node)

    def as_dice(self, node: Expression | nodes.Face | nodes.For, known: Known) -> Chances:
        """The dice that a member adds to a group: one for each value."""
        if isinstance(node, nodes.For):
            return looped(self, node, known, partial(self.as_dice, node.body), pooled)
        if isinstance(node, nodes.Face):
            return self.knowing([node.low, node.high, node.weight], known, partial(self.copied, node))
        return mapped(self.single(node, known), lambda value: (value,))

    def chosen(self, node: nodes.Choice, known: Known) -> Chances:
        """The first option with the best mean. The options of a `for` are listed as a pool of their chances."""
        place = self.question.place(node)

        def as_option(option: Expression, known: Known) -> Chances:
            number = partial(needed_number, place=place, needed_by="a choice")
            return sure((tuple(mapped(self.single(option, known), number).items()),))

        def in_order(parts: Iterable[Chances]) -> Chances:
            return folded(parts, lambda earlier, later: earlier + later, ())

        def best(options: Sequence[Sequence[tuple[Any, Fraction]]]) -> Chances:
            if not options:
                raise place.no_options()
            for option in options:
                for value, _ in option:
                    if isinstance(value, FailedRoll):
                        return sure(value)
            means = [sum(value * chance for value, chance in option) for option in options]
            best_mean = max(means) if node.highest else min(means)
            return dict(options[means.index(best_mean)])

        def listed(option: Expression | nodes.For) -> Chances:
            if isinstance(option, nodes.For):
                return looped(self, option, known, partial(as_option, option.body), in_order)
            return as_option(option, known)

        return then(in_order(map(listed, node.options)), best)

    def copied(self, node: nodes.Face, known: Known) -> Chances:
        """The values of a member of a group such as `1..13:4`, each as often as it says."""
        times = whole(self.question, node.weight, known[node.weight], "the number of copies")
        values = values_of(self.question, node, known)
        charge_for_listing(len(values) * times)
        return sure(tuple(value for value in values for _ in range(times)))

    def repeated(self, node: nodes.Repeat, known: Known, count: Value) -> Chances:
        one = self.as_dice(node.body, known)
        return copies(one, whole(self.question, node.count, count, "the number of repeats"))

    def drawn(self, node: nodes.Draw, known: Known, count: Value) -> Chances:
        wanted = whole(self.question, node.count, count, "the number to draw")
        return then(self.pool(node.pool, known, "draw"), partial(pools.drawn, self.question.place(node), wanted))

    def of_pool(self, node: nodes.Rank | nodes.Statistic, known: Known) -> Chances:
        needed_by = node.name if isinstance(node, nodes.Statistic) else node.end

        def as_roll(value: Any) -> Roll:
            # Symbols can be counted wherever they are, and 0 is none of them.
            if needed_by == "count" and (isinstance(value, SymbolCounts) or value == 0):
                return (value,)
            return self.needed_roll(node.pool, needed_by, value)

        pool = self.value(node.pool, known)
        if node.pool.kind is not Kind.POOL:
            pool = mapped(pool, as_roll)

        def with_settings(now: Known) -> Chances:
            return mapped(pool, partial(statistics.of_roll, self.question, node, now))

        return self.knowing(statistics.settings_of(node), known, with_settings)

    def membership(self, node: nodes.In, known: Known) -> Chances:
        return sure(int(face_test(self.question, node.condition, known).holds(known[node.item])))

    def quantified(self, node: nodes.Quantifier, known: Known) -> Chances:
        needed_by, place = "all" if node.every else "any", self.question.place(node.pool)

        def holds(roll: Roll) -> int:
            truths = [arithmetic.truth(place, needed_by, value) for value in roll]
            return int(all(truths) if node.every else any(truths))

        return mapped(self.pool(node.pool, known, needed_by), holds)

    def short_circuit(self, deciding: int, events: Sequence[Expression], known: Known, needed_by: str) -> Chances:
        """`and` or `or`: the events in turn, until one has the deciding value."""

        def step(event: Expression, so_far: int) -> Chances:
            return sure(deciding) if so_far == deciding else self.event(event, known, needed_by)

        chances = self.event(events[0], known, needed_by)
        for event in events[1:]:
            chances = then(chances, partial(step, event))
        return chances

    def comparison(self, node: nodes.Compare, known: Known) -> Chances:
        """The state is the last side while every comparison so far holds, and None after one fails."""
        related = partial(arithmetic.related, self.question.place(node))

        def step(relation: Relation, side: Expression, left: Any) -> Chances:
            if left is None:
                return sure(None)
            return mapped(self.single(side, known), lambda right: right if related(left, relation, right) else None)

        first, *others = node.sides
        chances = self.single(first, known)
        for relation, side in zip(node.relations, others):
            chances = then(chances, partial(step, relation, side))
        return mapped(chances, lambda last: int(last is not None))

    def product(self, node: nodes.Product, known: Known) -> Value:
        first, *others = node.factors
        result: Value = known[first]
        for scaling, factor in zip(node.scalings, others):
            result = arithmetic.scaled(self.question.place(factor), result, scaling, known[factor])
        return result
