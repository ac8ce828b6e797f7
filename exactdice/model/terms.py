"""Terms: a question with its parameters put in, as a graph in which a named roll is one shared node.

Each roll has a bit, and a term knows the bits that it depends on, so independence is `a.rolls & b.rolls == 0`.
A term also knows bounds on its value. The functions that build terms fold away whatever the bounds decide.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from math import floor, inf
from operator import and_, mul, or_
from typing import Any

from exactdice import limits
from exactdice.algebra.counts import spacing
from exactdice.algebra.ranges import Bound, Ranges, compared
from exactdice.algebra.rationals import Number, plain
from exactdice.errors import UndefinedError


class Term:
    __slots__ = ("args", "data", "endless", "hash", "high", "low", "rolls", "safe", "whole")

    def __init__(self, args: "tuple[Term, ...]", data: Any, low: Bound, high: Bound, whole: bool) -> None:
        self.args, self.data, self.low, self.high, self.whole = args, data, low, high, whole
        self.rolls = self.endless = 0  # The second holds the rolls that have endlessly many outcomes.
        self.safe = True  # No roll makes it fail, so folding it away hides no error.
        for arg in args:
            self.rolls |= arg.rolls
            self.endless |= arg.endless
            self.safe &= arg.safe
        self.hash = hash((data, args))

    def __hash__(self) -> int:
        return self.hash

    def __eq__(self, other: Any) -> bool:
        if self.hash != other.hash or type(self) is not type(other) or self.data != other.data:
            return False
        return self.args == other.args

    def rebuilt(self, args: "Sequence[Term]") -> "Term":
        """The same term on other arguments."""
        raise NotImplementedError


class Const(Term):
    def __init__(self, value: Any) -> None:
        low, high = (-inf, inf) if type(value) is tuple else (value, value)
        super().__init__((), value, low, high, type(value) is int)


ZERO, ONE = Const(0), Const(1)


class Fail(Term):
    """An error that counts only if some roll reaches it. The data is its message."""

    def __init__(self, message: str) -> None:
        super().__init__((), message, 0, 0, True)
        self.safe = False


class Unknown(Term):
    """A value of which only bounds are known. It stands in for a term to see what the bounds decide."""

    def __init__(self, like: Term, low: Bound, high: Bound) -> None:
        super().__init__((), (like.hash, low, high), low, high, like.whole)
        self.rolls = like.rolls


class Named(Term):
    """A named sum, kept in one piece so that it can be settled as one number."""

    def __init__(self, inner: Term) -> None:
        super().__init__((inner,), None, inner.low, inner.high, inner.whole)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return named(args[0])


def named(term: Term) -> Term:
    return Named(term) if isinstance(term, Linear) and len(term.args) > 1 else term


class Linear(Term):
    """offset + the sum of factor * arg."""

    def __init__(self, parts: Mapping[Term, Number], offset: Number) -> None:
        args = tuple(sorted(parts, key=lambda part: part.rolls))
        self.factors, self.offset = tuple([parts[arg] for arg in args]), offset
        low: Bound = offset
        high: Bound = offset
        whole = type(offset) is int
        for arg, factor in zip(args, self.factors):
            ends = (arg.low, arg.high) if factor > 0 else (arg.high, arg.low)
            low, high = low + times(factor, ends[0]), high + times(factor, ends[1])
            whole &= arg.whole and type(factor) is int
        super().__init__(args, (self.factors, offset), low, high, whole)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return linear(zip(self.factors, args), self.offset)


def times(a: Bound, b: Bound) -> Bound:
    """A product of bounds, in which zero times infinity is zero."""
    if type(a) is float or type(b) is float:
        return 0 if not a or not b else inf if (a > 0) == (b > 0) else -inf
    return a * b


def _sized(value: Number) -> Number:
    bits = value.numerator.bit_length() + value.denominator.bit_length()
    if bits > 60_000:
        limits.check(bits * 3 // 10, limits.NUMBER_DIGITS, "digits in a number")
    return plain(value)


def linear(pairs: Iterable[tuple[Number, Term]], offset: Number = 0) -> Term:
    parts: dict[Term, Number] = {}
    for factor, term in pairs:
        if isinstance(term, Const):
            offset += factor * term.data
        elif isinstance(term, Fail):
            return term
        elif isinstance(term, Linear):
            offset += factor * term.offset
            for own, arg in zip(term.factors, term.args):
                parts[arg] = parts.get(arg, 0) + factor * own
        else:
            parts[term] = parts.get(term, 0) + factor
    parts = {term: _sized(factor) for term, factor in parts.items() if factor or not term.safe}
    if not parts:
        return Const(_sized(offset))
    if len(parts) == 1 and not offset and 1 in parts.values():
        return next(iter(parts))
    return Linear(parts, _sized(offset))


class Test(Term):
    """1 if the argument lies in some ranges, else 0."""

    def __init__(self, arg: Term, ranges: Ranges) -> None:
        super().__init__((arg,), ranges, 0, 1, True)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return test(args[0], self.data)


def test(term: Term, ranges: Ranges) -> Term:
    if isinstance(term, Fail):
        return term
    if term.safe and (verdict := ranges.verdict(term.low, term.high)) is not None:
        return ONE if verdict else ZERO
    if isinstance(term, Linear) and term.factors[0]:
        # Every comparison of one sum then holds the same term, whatever its scale and offset.
        scale, offset = spacing(term.factors) * (1 if term.factors[0] > 0 else -1), term.offset
        if scale != 1 or offset:
            ranges = ranges.moved(lambda edge: plain(Fraction(edge - offset) / scale), scale < 0)
            return test(linear((Fraction(f) / scale, arg) for f, arg in zip(term.factors, term.args)), ranges)
    if term.whole and (term.low, term.high) == (0, 1) and ranges.holds(0) != ranges.holds(1):
        if ranges.holds(1):
            return term
        if isinstance(term, Test):
            return Test(term.args[0], term.data.complement())
    return Test(term, ranges)


def negation(event: Term) -> Term:
    return test(event, compared("==", 0))


class If(Term):
    """The second argument if the first is 1, else the third. Only the branch that is taken can fail."""

    def __init__(self, event: Term, yes: Term, no: Term) -> None:
        super().__init__((event, yes, no), None, min(yes.low, no.low), max(yes.high, no.high), yes.whole and no.whole)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return choice(*args)


def choice(event: Term, yes: Term, no: Term) -> Term:
    if isinstance(event, Const | Fail):
        return event if isinstance(event, Fail) else yes if event.data else no
    if event.safe and yes == no:
        return yes
    if yes == ONE and no == ZERO:
        return event
    for other, constant, rule in ((yes, no == ZERO, and_), (no, yes == ONE, or_)):
        if constant and isinstance(event, Test) and isinstance(other, Test) and event.args == other.args:
            return test(event.args[0], event.data.joined(other.data, rule))
    return If(event, yes, no)


def joined(events: Sequence[Term], every: bool) -> Term:
    """`and` or `or`, as a balanced tree so that a long chain stays shallow."""
    if len(events) == 1:
        return events[0]
    first, second = joined(events[: len(events) // 2], every), joined(events[len(events) // 2 :], every)
    return choice(first, second, ZERO) if every else choice(first, ONE, second)


class Extreme(Term):
    """The largest argument if the data is True, else the smallest."""

    def __init__(self, args: tuple[Term, ...], highest: bool) -> None:
        best = max if highest else min
        ends = best(arg.low for arg in args), best(arg.high for arg in args)
        super().__init__(args, highest, *ends, all(arg.whole for arg in args))

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return extreme(args, self.data)


def extreme(args: Sequence[Term], highest: bool) -> Term:
    if failure := failed(args):
        return failure
    # Whatever cannot beat the argument with the best guarantee is left out.
    if highest:
        sure = max(args, key=lambda arg: (arg.low, arg.high))
        rivals = [arg for arg in args if arg is sure or arg.high > sure.low or not arg.safe]
    else:
        sure = min(args, key=lambda arg: (arg.high, arg.low))
        rivals = [arg for arg in args if arg is sure or arg.low < sure.high or not arg.safe]
    distinct = tuple(dict.fromkeys(rivals))
    return Extreme(distinct, highest) if len(distinct) > 1 else distinct[0]


def failed(args: Iterable[Term]) -> Fail | None:
    return next((arg for arg in args if isinstance(arg, Fail)), None)


class Apply(Term):
    """A function of its arguments. The data is its name and its setting."""

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return apply(self.data[0], args, self.data[1])

    def function(self) -> Callable[..., Any]:
        return _function(*self.data)


def _function(name: str, setting: Any) -> Callable[..., Any]:
    def reciprocal(value: Number) -> Number:
        if not value:
            raise UndefinedError(setting)
        return plain(1 / Fraction(value))

    functions: dict[str, Callable[..., Any]] = {
        "product": lambda a, b: _sized(mul(a, b)),
        "reciprocal": reciprocal,
        "floor": floor,
        "abs": abs,
        "pair": lambda a, b: (a, b),
        "compare": lambda a, b: int(setting(a, b)),
        "among": lambda pattern: int(pattern in setting),
    }
    return functions[name]


def apply(name: str, args: Sequence[Term], setting: Any = None) -> Term:
    if failure := failed(args):
        return failure
    if all(isinstance(arg, Const) for arg in args):
        try:
            return Const(_function(name, setting)(*(arg.data for arg in args)))
        except UndefinedError as error:
            return Fail(str(error))
    first, last = args[0], args[-1]
    ends: list[Bound] = [0, 1]
    whole = safe = True
    if name == "product":
        if isinstance(first, Const) or isinstance(last, Const):
            return linear([(first.data, last) if isinstance(first, Const) else (last.data, first)])
        ends = [times(a, b) for a in (first.low, first.high) for b in (last.low, last.high)]
        ends = [end if isinstance(end, float) else _sized(end) for end in ends]
        whole = first.whole and last.whole
    elif name == "reciprocal":
        whole, safe = False, first.low > 0 or first.high < 0
        ends = (
            [0 if isinstance(e, float) else 1 / Fraction(e) for e in (first.low, first.high)] if safe else [-inf, inf]
        )
    elif name == "pair":
        ends, whole = [-inf, inf], False
    elif name == "floor":
        if first.whole:
            return first
        ends = [end if isinstance(end, float) else floor(end) for end in (first.low, first.high)]
        if ends[0] == ends[1] and first.safe:
            return Const(ends[0])
    elif name == "abs":
        if first.low >= 0 or first.high <= 0:
            return linear([(1 if first.low >= 0 else -1, first)])
        ends, whole = [0, max(first.high, -first.low)], first.whole
    term = Apply(tuple(args), (name, setting), min(ends), max(ends), whole)
    term.safe &= safe
    return term


def product(factors: Sequence[Term]) -> Term:
    if len(factors) == 1:
        return factors[0]
    return apply("product", [product(factors[: len(factors) // 2]), product(factors[len(factors) // 2 :])])


def substituted(root: Term, changes: Mapping[Term, Term]) -> Term:
    """The term with some of its nodes replaced, and folded again."""
    touched = 0
    for old in changes:
        touched |= old.rolls
    done = dict(changes)

    def visit(term: Term) -> Term:
        if (not term.args and term not in done) or (term.args and not term.rolls & touched):
            return term
        found = done.get(term)
        if found is None:
            args = [visit(arg) for arg in term.args]
            found = done[term] = term if all(a is b for a, b in zip(args, term.args)) else term.rebuilt(args)
        return found

    result = visit(root)
    limits.spend(len(done) * 7e-6)
    return result


def parents_in(root: Term) -> dict[Term, list[Term]]:
    """Every node of the graph, from the root outwards, with the nodes that use it."""
    parents: dict[Term, list[Term]] = {root: []}
    order = [root]
    for term in order:
        for arg in term.args:
            if arg not in parents:
                parents[arg] = []
                order.append(arg)
            parents[arg].append(term)
    limits.spend(len(order) * 2e-6)
    return parents


def independent_groups(terms: Sequence[Term]) -> list[list[int]]:
    """The places of the terms, grouped so that no two groups share a roll."""
    groups: list[tuple[int, list[int]]] = []
    seen = 0
    for place, term in enumerate(terms):
        rolls, members = term.rolls, [place]
        if rolls & seen:
            for others, places in [group for group in groups if group[0] & term.rolls]:
                groups.remove((others, places))
                rolls, members = rolls | others, places + members
        groups.append((rolls, members))
        seen |= rolls
    return [members for _, members in groups]


def shared_rolls(terms: Iterable[Term]) -> int:
    seen = shared = 0
    for term in terms:
        shared |= seen & term.rolls
        seen |= term.rolls
    return shared
