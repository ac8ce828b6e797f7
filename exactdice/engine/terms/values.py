"""Terms whose values may be labels or tuples, and the checks where a number or an event is needed.

A value of the wrong sort is an error only if a roll reaches it.
"""

from collections.abc import Sequence
from typing import Any

from exactdice.algebra.outcomes import LABEL, NUMBER, PATTERN, TUPLE, Labels, Tuple, as_written, sort_of
from exactdice.algebra.rationals import int_if_whole
from exactdice.engine.terms import functions
from exactdice.engine.terms.functions import Simple
from exactdice.engine.terms.terms import ONE, ZERO, Const, Term, comparison, linear, negation, sized
from exactdice.language.places import Place
from exactdice.language.words import COMPARISONS, Relation


class Tupled(Simple):
    sort = TUPLE

    def of(self, *values: Any) -> Tuple:
        return Tuple.of(
            [value if type(value) is int or sort_of(value) != NUMBER else int_if_whole(value) for value in values]
        )


def tupled(members: Sequence[Term]) -> Term:
    return Tupled(None, *members).folded()


class MemberOf(Simple):
    """The setting is the member's index, the length that the tuple must have, and the place of the tuple."""

    sort, can_fail = NUMBER | LABEL | TUPLE, True

    def of(self, *values: Any) -> Any:
        (record,) = values
        index, length, place = self.setting
        if type(record) is not Tuple or len(record.members) != length:
            raise place.not_a_tuple(as_written(record), length)
        return record.members[index]

    def folded(self) -> Term:
        (record,) = self.args
        index, length, _ = self.setting
        if type(record) is Tupled and len(record.args) == length and record.safe:
            return record.args[int(index)]
        return super().folded()


def member_of(record: Term, index: int, length: int, place: Place) -> Term:
    if type(record) is Const and type(record.value) is Tuple and len(members := record.value.members) == length:
        return Const(members[index])
    return MemberOf((index, length, place), record).folded()


class BestTuple(Simple):
    """The highest tuple if the setting holds, else the lowest. A 0 stands for no tuple."""

    sort = NUMBER | TUPLE

    def of(self, *values: Any) -> Any:
        best = max if self.setting else min
        return best(filter(None, values), key=tuple, default=0)  # Plain tuples compare without a call into Python.


class Numeric(Simple):
    """Its argument, which must be a number. The setting is its place, and what needs the number."""

    can_fail = True

    def of(self, *values: Any) -> Any:
        (value,) = values
        if sort_of(value) != NUMBER:
            place, needed_by = self.setting
            raise place.not_a_number(as_written(value), needed_by)
        return value

    def folded(self) -> Term:
        (inner,) = self.args
        return inner if inner.sort == NUMBER else super().folded()


def numeric(term: Term, place: Place, needed_by: str) -> Term:
    return term if term.sort == NUMBER else Numeric((place, needed_by), term).folded()


class CheckedEvent(Simple):
    """Its argument, which must be 1 or 0. The setting is its place, and the word that needs the event."""

    low, high, whole, can_fail = 0, 1, True, True

    def of(self, *values: Any) -> int:
        (value,) = values
        if value not in (0, 1):
            place, needed_by = self.setting
            raise place.not_an_event(as_written(value), needed_by)
        return int(value)

    def folded(self) -> Term:
        (inner,) = self.args
        return inner if _is_event(inner) else super().folded()


def _is_event(term: Term) -> bool:
    return term.whole and term.low >= 0 and term.high <= 1


def eventful(term: Term, place: Place, needed_by: str) -> Term:
    return term if _is_event(term) else CheckedEvent((place, needed_by), term).folded()


class Unmet(Simple):
    """A value for which a `lookup` has no result. The setting is the place of that."""

    low, high, whole, can_fail = 0, 0, True, True

    def of(self, *values: Any) -> Any:
        raise self.setting.unmet(as_written(*values))


class OfSort(Simple):
    """1 if its argument has one of the sorts of the setting."""

    low, high, whole = 0, 1, True

    def of(self, *values: Any) -> int:
        (value,) = values
        return int(bool(sort_of(value) & self.setting))

    def folded(self) -> Term:
        (inner,) = self.args
        if inner.safe and not inner.sort & self.setting:
            return ZERO
        if inner.safe and not inner.sort & ~self.setting:
            return ONE
        return super().folded()


def sum_of_two(left: Any, right: Any, left_place: Place, right_place: Place, needed_by: str) -> Any:
    """Numbers add, and symbols gather."""
    if sort_of(left) == sort_of(right) == NUMBER:
        return int_if_whole(left + right)
    for value, other, place in ((left, right, left_place), (right, left, right_place)):
        fits = type(value) is Labels and (type(other) is Labels or other == 0)
        if sort_of(value) != NUMBER and not fits:
            raise place.not_a_number(as_written(value), needed_by)
    counts = left.counts if left else {}
    if right:
        for symbol, count in right.counts.items():
            counts[symbol] = counts.get(symbol, 0) + count
    return Labels.of(counts.items())


def multiple_of(value: Any, times: Any, place: Place, user: str) -> Any:
    """A number times a number, or symbols repeated."""
    if sort_of(value) == NUMBER:
        return sized(value * times)
    if type(value) is not Labels or times.denominator != 1 or times < 0:
        raise place.not_a_number(as_written(value), user)
    return Labels.of([(symbol, count * int(times)) for symbol, count in value.counts.items()])


class Added(Simple):
    """`+` of two values that may be symbols. The setting is their places."""

    sort, can_fail = NUMBER | LABEL, True

    def of(self, *values: Any) -> Any:
        left, right = values
        left_place, right_place = self.setting
        return sum_of_two(left, right, left_place, right_place, "`+`")

    def folded(self) -> Term:
        left, right = self.args
        if any(arg.sort == NUMBER and (arg.low > 0 or arg.high < 0) for arg in self.args):
            # Only 0 can stand among symbols.
            return linear([(1, numeric(arg, place, "`+`")) for arg, place in zip(self.args, self.setting)])
        if left.sort == right.sort == NUMBER:
            return linear([(1, left), (1, right)])
        return super().folded()


class Multiplied(Simple):
    """`*` of two values of which one may be symbols. The setting is their places."""

    sort, can_fail = NUMBER | LABEL, True

    def of(self, *values: Any) -> Any:
        left, right = values
        left_place, right_place = self.setting
        if sort_of(left) == NUMBER:
            return multiple_of(right, left, right_place, "`*`")
        if sort_of(right) != NUMBER:
            raise left_place.not_a_number(as_written(left), "`*`")
        return multiple_of(left, right, left_place, "`*`")

    def folded(self) -> Term:
        if all(arg.sort == NUMBER for arg in self.args):
            return functions.product(self.args)
        return super().folded()


class Gathered(Simple):
    """So many of each of the setting's symbols."""

    sort = NUMBER | LABEL

    def of(self, *values: Any) -> Any:
        return Labels.of(zip(self.setting, values))


class Compared(Simple):
    """1 if two values that may not be numbers are in some order. The setting is the relation, and their places."""

    low, high, whole, can_fail = 0, 1, True, True

    def of(self, *values: Any) -> int:
        left, right = values
        relation, left_place, right_place = self.setting
        alike = sort_of(left) == sort_of(right) != LABEL
        if not alike or (type(left) is Tuple and len(left) != len(right)):
            if sort_of(left) != NUMBER:
                raise left_place.not_a_number(as_written(left), f"`{relation}`")
            raise right_place.not_a_number(as_written(right), f"`{relation}`")
        return int(COMPARISONS[relation](left, right))

    def folded(self) -> Term:
        left, right = self.args
        relation, *places = self.setting
        if NUMBER not in (left.sort, right.sort):
            return super().folded()
        left, right = (numeric(arg, place, f"`{relation}`") for arg, place in zip(self.args, places))
        return comparison(left, relation, right)


def equal(left: Term, right: Term) -> Term:
    if left.sort == right.sort == NUMBER:
        return comparison(left, "==", right)
    fixed, other = (left, right) if isinstance(left, Const) else (right, left)
    if isinstance(fixed, Const):
        return functions.among(other, frozenset([fixed.value]))
    return functions.ordered(left, Relation.EQUAL, right)


def related(left: Term, relation: Relation, right: Term, left_place: Place, right_place: Place) -> Term:
    """A comparison of values of any sorts."""
    if relation is Relation.EQUAL:
        return equal(left, right)
    if relation is Relation.UNEQUAL:
        return negation(equal(left, right))
    if left.sort == right.sort == PATTERN:
        return functions.ordered(left, relation, right)
    return Compared((relation, left_place, right_place), left, right).folded()
