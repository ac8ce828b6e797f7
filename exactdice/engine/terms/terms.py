"""Terms: a question as a graph in which a named roll is one shared node.

Each roll has a bit, and a term knows the bits that it depends on, so independence is `a.rolls & b.rolls == 0`.
A term also knows bounds on its value. The functions that build terms fold away whatever the bounds decide.

Terms are interned: building the same term twice gives the same object, so equality is identity.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import inf
from operator import and_, attrgetter, or_
from threading import RLock
from typing import Any
from weakref import ref

from exactdice import limits
from exactdice.algebra.counts import spacing
from exactdice.algebra.outcomes import NUMBER, sort_of
from exactdice.algebra.ranges import Bound, Ranges, compared, times
from exactdice.algebra.rationals import Number, int_if_whole

_TERMS_BEFORE_CLEARING = 400  # So many terms may be built before the dead ones are forgotten.

_SHORT = 1 << 60  # A smaller number needs no check of its digits.
_living: "dict[tuple[Any, ...], ref[Term]]" = {}
_registering = RLock()


class _Interned(type):
    clear_at = _TERMS_BEFORE_CLEARING

    def __call__(cls, *fields: Any) -> Any:
        key = (cls, *fields)
        # Two threads must not build the same term twice.
        with _registering:
            known = _living.get(key)
            term = known() if known else None
            if term is None:
                term = type.__call__(cls, *fields)
                term.fields = fields
                _living[key] = ref(term)
                if len(_living) > _Interned.clear_at:
                    _clear_dead_terms()
        return term


def _clear_dead_terms() -> None:
    """A key holds its term's arguments, which are older. So the newest go first, and free the rest."""
    keys = list(_living)
    while keys:
        key = keys.pop()
        if _living[key]() is None:
            del _living[key]
    _Interned.clear_at = 2 * len(_living) + _TERMS_BEFORE_CLEARING


class Term(metaclass=_Interned):
    """Nothing is known of a term's value unless its class says so."""

    fields: tuple[Any, ...]  # What it was built from.
    args: "tuple[Term, ...]" = ()
    low: Bound = -inf
    high: Bound = inf
    whole = False
    sort = NUMBER  # The sorts of outcome that it may have. Only a term that is sure to be a number has bounds.
    rolls = 0
    endless = 0  # The rolls that have endlessly many outcomes.
    safe = True  # No roll makes it fail, so folding it away hides no error.
    free = False  # It holds a parameter that has no value.
    unexplored = False  # It holds a game whose states have not been looked for.

    def depend_on(self, *args: "Term") -> None:
        self.args = args
        rolls = endless = 0
        for arg in args:
            rolls |= arg.rolls
            endless |= arg.endless
            if not arg.safe:
                self.safe = False
                self.unexplored |= arg.unexplored
            if arg.free:
                self.free = True
        self.rolls, self.endless = rolls, endless

    def rebuilt(self, args: "Sequence[Term]") -> "Term":
        """The same term on other arguments, folded again."""
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.fields


class Const(Term):
    def __init__(self, value: Any) -> None:
        if isinstance(value, tuple):
            self.sort = sort_of(value)
        else:
            # Equal values share one term, so 4/2 must be held as 2 is.
            value = int(value.numerator) if value.denominator == 1 else value
            self.low = self.high = value
            self.whole = type(value) is int
        self.value = value


ZERO, ONE = Const(0), Const(1)


class Parameter(Term):
    """A number without a value. Only formulas meet one."""

    free = True

    def __init__(self, name: str) -> None:
        self.name = name


class Fail(Term):
    """An error that counts only if some roll reaches it."""

    low = high = 0
    whole = True
    safe = False

    def __init__(self, message: str) -> None:
        self.message = message


def failed(args: Iterable[Term]) -> Fail | None:
    """The first of the terms that is a failure, if any is."""
    for arg in args:
        if type(arg) is Fail:
            return arg
    return None


def sorts_of(terms: Iterable[Term]) -> int:
    """The sorts that any of the terms may have. A failure has none."""
    sorts = 0
    for term in terms:
        if type(term) is not Fail:
            sorts |= term.sort
    return sorts or NUMBER


class Unknown(Term):
    """A value of which only bounds are known. It stands in for a term to see what the bounds decide."""

    def __init__(self, rolls: int, low: Bound, high: Bound, whole: bool) -> None:
        self.rolls, self.low, self.high, self.whole = rolls, low, high, whole


class Fresh(Term):
    """A roll of its own with the law of a body, whose rolls are no part of this graph."""

    def __init__(self, bit: int, body: Term) -> None:
        self.rolls, self.body, self.safe = bit, body, body.safe
        self.low, self.high, self.whole, self.sort = body.low, body.high, body.whole, body.sort
        if body.endless:
            self.endless = bit


class Named(Term):
    """A sum that is kept in one piece, so that it can be settled as one number."""

    def __init__(self, inner: Term) -> None:
        self.depend_on(inner)
        self.inner, self.low, self.high, self.whole = inner, inner.low, inner.high, inner.whole

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return named(*args)


def named(term: Term) -> Term:
    return Named(term) if isinstance(term, Linear) and len(term.args) > 1 else term


class Linear(Term):
    """offset + the sum of factor * arg."""

    def __init__(self, factors: tuple[Number, ...], args: tuple[Term, ...], offset: Number) -> None:
        self.depend_on(*args)
        self.factors, self.offset = factors, offset
        low: Bound = offset
        high: Bound = offset
        whole = type(offset) is int
        for factor, arg in zip(factors, args):
            least, most = (arg.low, arg.high) if factor > 0 else (arg.high, arg.low)
            low += times(factor, least)
            high += times(factor, most)
            whole = whole and arg.whole and type(factor) is int
        self.low, self.high, self.whole = low, high, whole

    @property
    def pairs(self) -> list[tuple[Number, Term]]:
        return list(zip(self.factors, self.args))

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return linear(zip(self.factors, args), self.offset)


def sized(value: Number) -> Number:
    """The value, if it is within the limit on digits."""
    if type(value) is int and -_SHORT < value < _SHORT:
        return value
    bits = value.numerator.bit_length() + value.denominator.bit_length()
    if bits > 3 * limits.NUMBER_DIGITS:
        limits.check(bits * 3 // 10, limits.NUMBER_DIGITS, "digits in a number")
    return int_if_whole(value)


_by_rolls = attrgetter("rolls")


def linear(pairs: Iterable[tuple[Number, Term]], offset: Number = 0) -> Term:
    """offset + the sum of factor * term, with sums flattened, constants added up and like parts gathered.

    >>> x = Unknown(1, 1, 6, True)
    >>> term = linear([(3, x), (-1, x), (5, ONE)])
    >>> term.factors, term.offset, term.low, term.high
    ((2,), 5, 7, 17)
    """
    parts: dict[Term, Number] = {}
    for factor, term in pairs:
        if type(term) is Const:
            offset += factor * term.value
        elif type(term) is Linear:
            offset += factor * term.offset
            for inner_factor, arg in zip(term.factors, term.args):
                parts[arg] = parts.get(arg, 0) + factor * inner_factor
        elif type(term) is Fail:
            return term
        else:
            parts[term] = parts.get(term, 0) + factor
    # A part that cancels must stay if it can fail.
    args = sorted([term for term, factor in parts.items() if factor or not term.safe], key=_by_rolls)
    if not args:
        return Const(sized(offset))
    factors = tuple([sized(parts[arg]) for arg in args])
    if factors == (1,) and not offset:
        return args[0]
    return Linear(factors, tuple(args), sized(offset))


def difference(left: Term, right: Term) -> Term:
    return linear([(1, left), (-1, right)])


class Test(Term):
    """1 if the item lies in some ranges, else 0."""

    low, high, whole = 0, 1, True

    def __init__(self, item: Term, ranges: Ranges) -> None:
        self.depend_on(item)
        self.item, self.ranges = item, ranges

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return test(args[0], self.ranges)


def test(term: Term, ranges: Ranges) -> Term:
    """1 if the term lies in the ranges, else 0. It is a constant where the term's bounds decide that.

    >>> x = Unknown(1, 1, 6, True)
    >>> test(x, compared(">=", 7)) is ZERO
    True
    >>> test(linear([(2, x)], 1), compared(">=", 7)) is test(x, compared(">=", 3))
    True
    """
    if type(term) is Fail:
        return term
    if term.safe:
        verdict = ranges.verdict(term.low, term.high)
        if verdict is not None:
            return ONE if verdict else ZERO
    if type(term) is Linear and term.factors[0]:
        scale = spacing(term.factors) if term.factors[0] > 0 else -spacing(term.factors)
        if scale != 1 or term.offset:
            return _unscaled(term, scale, ranges)
    # A test of an event is that event, or its opposite.
    if term.whole and term.low == 0 and term.high == 1 and ranges.holds(0) != ranges.holds(1):
        if ranges.holds(1):
            return term
        if type(term) is Test:
            return Test(term.item, term.ranges.complement())
    return Test(term, ranges)


def _unscaled(term: Linear, scale: Number, ranges: Ranges) -> Term:
    """The test with scale and offset moved into its ranges, so that every comparison of one sum holds one term."""

    def divided(value: Number) -> Number:
        return value * scale if scale in (1, -1) else int_if_whole(Fraction(value) / scale)

    moved = ranges.moved(lambda edge: int_if_whole(divided(edge - term.offset)), scale < 0)
    return test(linear([(divided(factor), arg) for factor, arg in term.pairs]), moved)


def comparison(left: Term, sign: str, right: Term) -> Term:
    if type(right) is Const:
        return test(left, compared(sign, right.value))
    return test(difference(left, right), compared(sign, 0))


def negation(event: Term) -> Term:
    return test(event, compared("==", 0))


class If(Term):
    """`yes` if the event is 1, else `no`. Only the branch that is taken can fail."""

    def __init__(self, event: Term, yes: Term, no: Term) -> None:
        self.depend_on(event, yes, no)
        self.event, self.yes, self.no = event, yes, no
        self.low, self.high, self.whole = min(yes.low, no.low), max(yes.high, no.high), yes.whole and no.whole
        self.sort = sorts_of([yes, no])

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return choice(*args)


def choice(event: Term, yes: Term, no: Term) -> Term:
    if type(event) is Fail:
        return event
    if type(event) is Const:
        return yes if event.value else no
    if event.safe and yes is no:
        return yes
    if yes is ONE and no is ZERO:
        return event
    if type(event) is Test:
        # Two tests of one item are one test.
        if no is ZERO and type(yes) is Test and yes.item is event.item:
            return test(event.item, event.ranges.joined(yes.ranges, and_))
        if yes is ONE and type(no) is Test and no.item is event.item:
            return test(event.item, event.ranges.joined(no.ranges, or_))
    return If(event, yes, no)


def all_of(events: Sequence[Term]) -> Term:
    """`and`, as a balanced tree so that a long chain stays shallow."""
    if len(events) == 1:
        return events[0]
    half = len(events) // 2
    return choice(all_of(events[:half]), all_of(events[half:]), ZERO)


def any_of(events: Sequence[Term]) -> Term:
    """`or`, likewise."""
    if len(events) == 1:
        return events[0]
    half = len(events) // 2
    return choice(any_of(events[:half]), ONE, any_of(events[half:]))


class Extreme(Term):
    """The highest or the lowest of its arguments."""

    def __init__(self, args: tuple[Term, ...], highest: bool) -> None:
        self.depend_on(*args)
        self.highest = highest
        best = max if highest else min
        self.low, self.high = best([arg.low for arg in args]), best([arg.high for arg in args])
        self.whole = all(arg.whole for arg in args)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return extreme(args, self.highest)


def extreme(args: Sequence[Term], highest: bool) -> Term:
    """The maximum or the minimum, without the arguments that their bounds rule out.

    >>> x = Unknown(1, 1, 6, True)
    >>> extreme([x, ONE], highest=True) is x
    True
    """
    if failure := failed(args):
        return failure
    # Whatever cannot beat the argument with the best guarantee is left out.
    if highest:
        sure = max(args, key=attrgetter("low", "high"))
        rivals = [arg for arg in args if arg is sure or arg.high > sure.low or not arg.safe]
    else:
        sure = min(args, key=attrgetter("high", "low"))
        rivals = [arg for arg in args if arg is sure or arg.low < sure.high or not arg.safe]
    distinct = tuple(dict.fromkeys(rivals))
    return Extreme(distinct, highest) if len(distinct) > 1 else distinct[0]
