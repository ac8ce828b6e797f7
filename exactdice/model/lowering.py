"""From the syntax tree to terms: parameters get their values, and each written die gets its own roll."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from exactdice.algebra.die import run
from exactdice.algebra.ranges import EVERYTHING, Ranges, compared
from exactdice.algebra.rationals import Number
from exactdice.errors import UndefinedError
from exactdice.model import modifiers, pools, settings, terms
from exactdice.model.modifiers import Recipe
from exactdice.model.pools import TOTAL, deferred, stat
from exactdice.model.terms import Const, Fail, Term, apply, linear, test
from exactdice.statistics import STATISTICS, Count, SortedRoll
from exactdice.syntax.tree import COMPARISONS, Node, Question


def _failing_late(build: Callable[..., Term]) -> Callable[..., Term]:
    """A builder whose errors count only if a roll reaches them."""

    def guarded(*args: Any) -> Term:
        try:
            return build(*args)
        except UndefinedError as error:
            return Fail(str(error))

    return guarded


class Resolver:
    def __init__(self, question: Question, values: Mapping[str, Number], depth: int | None) -> None:
        self.question, self.values, self.depth = question, values, depth
        self.next_bit = 1
        self.names: dict[str, Term] = {}
        self.settings: dict[Node, Term] = {}
        for name, node in question.names.items():
            self.names[name] = self.pool(node) if node.kind == "pool" else terms.named(self.number(node))

    def bits(self, count: int) -> tuple[int, int]:
        """The first of so many new bits, and all of them."""
        first, self.next_bit = self.next_bit, self.next_bit << count
        return first, self.next_bit - first

    def setting(self, node: Node) -> Term:
        """A number that sets up a roll. It is rolled once, however many dice or modifiers look at it."""
        if node.op == "number":
            return Const(node.value)
        if node not in self.settings:
            self.settings[node] = self.number(node)
        return self.settings[node]

    def later(self, build: Callable[..., Term], deciding: Sequence[Term], *held: Term) -> Term:
        """A number that is built once the deciding terms are known."""
        guarded = _failing_late(build)
        if all(isinstance(term, Const) for term in deciding):
            return deferred(0, guarded, deciding, held)
        return stat(TOTAL, deferred(0, lambda *args: pools.value(guarded(*args)), deciding, held))

    def number(self, node: Node) -> Term:
        args = node.args
        if node.kind == "pool" and node.op != "if":
            return stat(TOTAL, self.pool(node))
        match node.op:
            case "number" | "sizes":
                return Const(node.value)
            case "parameter":
                return Const(self.values[node.value])
            case "name":
                return self.names[node.value]
            case "statistic":
                return self.statistic(node)
            case "compare":
                return self.comparison(node)
            case "add":
                return linear([(1 if sign == "+" else -1, self.number(arg)) for sign, arg in zip(node.value, args)])
            case "rank":
                pool = self.pool(args[0])
                return self.later(lambda which, held: self.rank(node, which, held), [self.setting(args[1])], pool)
            case "multiply":
                return self.product(node)
            case "function":
                inner = self.number(args[0])
                if node.value == "ceil":
                    return linear([(-1, apply("floor", [linear([(-1, inner)])]))])
                return apply(node.value, [inner])
            case "in":
                return self.membership(self.number(args[0]), args[1])
            case "among":
                return apply("among", [self.number(args[0])], frozenset(arg.value for arg in args[1:]))
            case "not":
                return terms.negation(self.number(args[0]))
            case "if":
                return terms.choice(*map(self.number, args))
        return terms.joined([self.number(arg) for arg in args], every=node.op == "and")

    def statistic(self, node: Node) -> Term:
        definition, pool = STATISTICS[node.value], self.pool(node.args[0])
        if not definition.takes:
            return stat(definition(), pool)
        setting = node.args[1]

        def build(*args: Any) -> Term:
            if definition.takes == "condition":
                return stat(definition(settings.ranges_of(setting, args[:-1])), args[-1])
            size = settings.whole_number(self.question, setting, args[0], "the size of a set", 1)
            return stat(definition(size), args[-1])

        deciding = setting.args if definition.takes == "condition" else [setting]
        return self.later(build, [self.setting(arg) for arg in deciding], pool)

    def rank(self, node: Node, which: Number, pool: Term) -> Term:
        place = settings.whole_number(self.question, node.args[1], which, f"the rank in `{node.value}`", 1)
        near, far = ("kh", "kl") if node.value == "highest" else ("kl", "kh")
        found = stat(TOTAL, pools.keep(pools.keep(pool, near, place), far, 1))
        if not isinstance(pool, pools.Pool) or pool.fewest >= place:
            return found
        enough = test(stat(Count(EVERYTHING), pool), compared(">=", place))
        return terms.choice(enough, found, Fail(str(settings.too_few(self.question, node, place))))

    def product(self, node: Node) -> Term:
        factors = [self.number(node.args[0])]
        for sign, arg in zip(node.value, node.args[1:]):
            factor = self.number(arg)
            if sign != "*":
                factor = apply("reciprocal", [factor], str(settings.division_by_zero(self.question, arg)))
            factors.append(factor)
            if sign == "//":
                factors = [apply("floor", [terms.product(factors)])]
        return terms.product(factors)

    def comparison(self, node: Node) -> Term:
        sides = [self.number(arg) for arg in node.args]
        events = []
        for sign, left, right in zip(node.value, sides, sides[1:]):
            if node.args[0].kind != "pattern":
                events.append(_compare(left, sign, right))
            elif sign in ("==", "!=") and (isinstance(left, Const) or isinstance(right, Const)):
                fixed, other = (left, right) if isinstance(left, Const) else (right, left)
                match = apply("among", [other], frozenset([fixed.data]))
                events.append(match if sign == "==" else terms.negation(match))
            else:
                events.append(apply("compare", [left, right], COMPARISONS[sign]))
        return terms.joined(events, every=True)

    def membership(self, item: Term, condition: Node) -> Term:
        ends = [self.setting(arg) for arg in condition.args]
        if all(isinstance(end, Const) for end in ends):
            return test(item, settings.ranges_of(condition, [end.data for end in ends]))
        inside = [
            terms.joined([_compare(item, ">=", low), _compare(item, "<=", high)], every=True)
            for low, high in zip(ends[::2], ends[1::2])
        ]
        # Adding 0 times each end makes it fail, if it can, even where an earlier range already holds.
        return test(linear([(1, terms.joined(inside, every=False)), *((0, end) for end in ends)]), compared("==", 1))

    def pool(self, node: Node) -> Term:
        args = node.args
        match node.op:
            case "dice":
                return self.dice(node, [])
            case "name":
                return self.names[node.value]
            case "keep":

                def keep(number: Number, pool: Term) -> Term:
                    amount = settings.whole_number(self.question, args[1], number, "the number to keep or drop")
                    return pools.keep(pool, node.value, amount)

                held = self.pool(args[0])
                return deferred(0, _failing_late(keep), [self.setting(args[1])], [held])
            case "group":
                return pools.union([pools.value(self.number(arg)) for arg in args])
            case "pool":
                return pools.union([self.pool(a) if a.kind == "pool" else pools.value(self.number(a)) for a in args])
            case "repeat":
                return self.repeat(node)
            case "if":
                event = self.number(args[0])
                return deferred(0, lambda holds, yes, no: yes if holds else no, [event], list(map(self.pool, args[1:])))
        base, applied = settings.modified_dice(node)
        if base.op == "dice":
            return self.dice(base, applied)
        return self.pool(settings.on_members(base, applied)) if base.op == "pool" else self.modified_roll(node)

    def repeat(self, node: Node) -> Term:
        number, first = self.setting(node.args[0]), self.next_bit
        body = self.number(node.args[1])
        bit, _ = self.bits(1)

        def build(count: Number, held: Term) -> Term:
            times = settings.whole_number(self.question, node.args[0], count, "the number of repeats")
            if not isinstance(held, pools.Pool):
                return held if times else pools.Union(())
            return pools.repeat(bit, bit - first, times, held.args[0] if held.args else Const(held.low))

        # Until the number is known, the body waits in a repeat with no roll of its own, which hides its private rolls.
        return deferred(bit, _failing_late(build), [number], [pools.repeat(0, bit - first, 1, body)])

    def recipe(self, dice: Node, applied: Sequence[Node]) -> tuple[list[Term], Callable[[Sequence[Number]], Recipe]]:
        """The numbers that decide a die with its modifiers, and the way from their values to that die."""
        faces = settings.face_numbers(dice.args[1])
        numbers = [*faces, *(arg for modifier in applied for part in modifier.args[1:] for arg in part.args)]

        def build(values: Sequence[Number]) -> Recipe:
            die = settings.die_of(self.question, dice.args[1], values[: len(faces)])
            recipe, known = Recipe(die, die.faces[-1]), dict(zip(numbers, values))
            for modifier in applied:
                ranges = _condition(modifier, known)
                try:
                    if ranges and modifier.op == "reroll":
                        recipe = recipe.rerolled(ranges, modifier.value == "ro")
                    else:
                        recipe = recipe.exploded(ranges, modifier.value == "!!", self.depth)
                except UndefinedError as error:
                    raise settings.undefined(self.question, modifier, str(error)) from None
            return recipe

        return [self.setting(number) for number in numbers], build

    def dice(self, node: Node, applied: Sequence[Node]) -> Term:
        written, sides = node.args[0].value, node.args[1].value
        if type(written) is int and type(sides) is int and written >= 0 < sides and not applied:
            return pools.dice(self.bits(3)[0], written, run(1, sides))
        number = self.setting(node.args[0])
        deciding, recipe_from = self.recipe(node, applied)
        bit, bits = self.bits(3)

        def build(count: Number, *values: Number) -> Term:
            times = settings.whole_number(self.question, node.args[0], count, "the number of dice")
            return recipe_from(values).pool(bit, times)

        def build_rolled(*values: Any) -> Term:
            recipe, count = recipe_from(values[:-1]), values[-1]
            if recipe.explosion:
                return deferred(bits, lambda times: recipe.pool(bit, times), [count])
            return pools.rolled(bit, count, recipe.die)

        if number.rolls and number.whole and number.low >= 0:
            return deferred(bits, _failing_late(build_rolled), deciding, [number])
        return deferred(bits, _failing_late(build), [number, *deciding])

    def modified_roll(self, node: Node) -> Term:
        """A reroll or explosion of dice that a keep or a name has already rolled."""
        source = settings.origin(self.question, node.args[0])
        if not source:
            raise settings.not_like_dice(self.question, node)
        roll = stat(SortedRoll(), self.pool(node.args[0]))
        deciding, recipe_from = self.recipe(*source)
        own = [arg for part in node.args[1:] for arg in part.args]
        deciding = [roll, *map(self.setting, own), *deciding]
        bit, bits = self.bits(modifiers.BITS)

        def build(faces: Sequence[Number], *values: Number) -> Term:
            recipe, ranges = recipe_from(values[len(own) :]), _condition(node, dict(zip(own, values)))
            if ranges and node.op == "reroll":
                return recipe.reroll_roll(bit, faces, ranges, node.value == "ro")
            return recipe.explode_roll(bit, faces, ranges, node.value == "!!", self.depth)

        return deferred(bits, _failing_late(build), deciding)


def _condition(modifier: Node, known: Mapping[Node, Number]) -> Ranges | None:
    if len(modifier.args) < 2:
        return None
    return settings.ranges_of(modifier.args[1], [known[arg] for arg in modifier.args[1].args])


def _compare(left: Term, sign: str, right: Term) -> Term:
    if isinstance(right, Const):
        return test(left, compared(sign, right.data))
    return test(linear([(1, left), (-1, right)]), compared(sign, 0))
