"""What the compiled code of a game calls. Where a value is of the wrong sort, a plain TypeError is enough: the state is
then worked out again with care, which gives the proper result or message."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from math import comb, lcm, prod
from typing import Any

from exactdice import costs, limits
from exactdice.algebra.counts import Counts, gather
from exactdice.algebra.outcomes import NUMBER, Labels, Tuple, as_written, sort_of
from exactdice.algebra.rationals import Number, plain
from exactdice.engine.games.exploring import law_from
from exactdice.engine.games.graph import ONE_WAY, Chance, End, Known, Node, Roll, Total
from exactdice.engine.terms.items import known_choices, whole_range
from exactdice.engine.terms.recipes import WrittenDie
from exactdice.engine.terms.terms import Fail
from exactdice.errors import UndefinedError
from exactdice.language.places import Place

_MANY = 32  # Fewer values are paid for with their state.


class Lying(tuple[Any, ...]):
    """The faces of a pool that has been rolled, from low to high."""

    __slots__ = ()
    die: WrittenDie | None = None


class Traced(Lying):
    """Such a pool with the die that a reroll would roll."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Traced) and self.kind == other.kind and tuple(self) == tuple(other)

    __hash__ = Lying.__hash__

    @property
    def kind(self) -> Hashable:
        return self.die and self.die.signature


def shown(value: Any) -> str:
    if isinstance(value, Lying):
        return f"{{{','.join(map(shown, value))}}}"
    return as_written(tidy(value))


def tidy(value: Any) -> Any:
    """An event as 1 or 0, and 4/2 as 2."""
    if type(value) is int or isinstance(value, tuple):
        return value
    return int(value) if type(value) is bool else plain(value)


def checked(value: Any) -> Any:
    """A name may stand for an error, which counts once the name is used."""
    if type(value) is Fail:
        raise UndefinedError(value.message)
    return value


# Rolls.


def sure(value: Any) -> Roll:
    return (value,), ONE_WAY, 1


def each(roll: Roll, change: Callable[[Any], Any]) -> Roll:
    values, ways, total = roll
    results = list(map(change, values))
    if len(results) > _MANY:
        limits.spend(len(results) * costs.GAME_VALUE)
    if len(set(results)) == len(results):
        return results, ways, total
    merged = gather(zip(results, ways))
    return (list(merged), list(merged.values()), total) if len(merged) > 1 else sure(results[0])


def mix(roll: Roll, follow: Callable[[Any], Roll]) -> Roll:
    """Each value leads to a further roll."""
    values, ways, total = roll
    if len(values) == 1:
        return follow(values[0])
    branches = list(map(follow, values))
    common = lcm(*[own for _, _, own in branches])
    merged: dict[Any, int] = {}
    for weight, (results, counts, own) in zip(ways, branches):
        weight *= common // own
        for result, count in zip(results, counts):
            merged[result] = merged[result] + weight * count if result in merged else weight * count
    limits.spend((len(values) + len(merged)) * costs.GAME_VALUE)
    return list(merged), list(merged.values()), total * common


def played(node: Node) -> Roll | None:
    """A game that does not lead back to the one that calls it; None if its outcomes have no end."""
    law = law_from(node)
    return (list(law.ways), list(law.ways.values()), law.total) if isinstance(law, Counts) else None


def finite(roll: Roll | None, place: Place) -> Roll:
    if roll is None:
        raise place.endless_in_game()
    return roll


# Nodes.


def end(value: Any) -> End:
    return End(tidy(checked(value)))


def known(roll: Roll) -> Known:
    values, ways, total = roll
    return Known(Counts(dict(zip(map(tidy, values), ways)), total))


def chance(roll: Roll) -> Node:
    targets, _, _ = roll
    return Chance(roll) if len(targets) > 1 else targets[0]


def added(place: Place, offset: Number, factors: Sequence[Number], parts: Sequence[Node]) -> Node:
    if not parts:
        return end(offset)
    if not offset and len(parts) == 1 and factors[0] == 1:
        return parts[0]
    return Total(place, tidy(offset), factors, parts)


def together(place: Place, parts: Sequence[Node]) -> Node:
    return added(place, 0, [1] * len(parts), parts)


def copies(place: Place, count: Any, make: Callable[[], Node]) -> Node:
    count = place.whole(_number(count, place, "the number of dice"), "the number of dice")
    limits.check(count, limits.TERMS, "parts in a pool")
    return together(place, [make()] * count if count else [])


def scaled(place: Place, factor: Any, make: Callable[[], Node]) -> Node:
    """A game that counts for nothing is not played."""
    factor = _number(factor, place, "`*`")
    return added(place, 0, [factor], [make()]) if factor else end(0)


def options(place: Place, found: list[Any]) -> list[Any]:
    if not found:
        raise place.no_options()
    limits.spend(len(found) * costs.GAME_VALUE)
    return found


# Values.


def _number(value: Any, place: Place, user: str) -> Any:
    if sort_of(value) != NUMBER:
        raise place.not_a_number(shown(value), user)
    return tidy(value)


def truth(value: Any) -> Any:
    if value not in (0, 1):
        raise TypeError
    return value


def quotient(dividend: Number, divisor: Number) -> Number:
    return plain(Fraction(dividend, divisor))


def tupled(*members: Any) -> Tuple:
    return Tuple(("tuple", *map(tidy, members)))


def members(whole: Any, length: int, place: Place) -> tuple[Any, ...]:
    if type(whole) is not Tuple or len(whole) != length + 1:
        raise place.not_a_tuple(shown(whole), length)
    return whole.members


# Pools.


def total(value: Any) -> Any:
    if not isinstance(value, Lying):
        return value
    return value[0] if len(value) == 1 else sum(value)


def pool(value: Any, place: Place | None = None) -> Lying:
    if not isinstance(value, Lying):
        raise place.not_a_pool("for") if place else TypeError()
    return value


def dice_of(value: Any) -> Sequence[Any]:
    return value if isinstance(value, Lying) else (tidy(value),)


def lying(faces: Iterable[Any]) -> Lying:
    return Lying(sorted(faces))


def group(values: Iterable[Any]) -> Lying:
    return lying(map(tidy, values))


def numbers(faces: Any) -> Lying:
    # Labels and tuples sort after all numbers.
    if pool(faces) and isinstance(faces[-1], tuple):
        raise TypeError
    return faces  # type: ignore[no-any-return]


def rankable(faces: Any) -> Lying:
    if Labels in map(type, pool(faces)):
        raise TypeError
    return faces  # type: ignore[no-any-return]


def _count(value: Any, least: int = 0) -> int:
    if type(value) is not int or value < least:
        raise TypeError
    return value


def ranked(faces: Any, rank: Any, highest: bool) -> Any:
    return rankable(faces)[-_count(rank, 1) if highest else _count(rank, 1) - 1]


def kept(faces: Any, number: Any, highest: bool, drops: bool) -> Lying:
    size = len(rankable(faces))
    number = min(_count(number), size)
    if drops:
        number, highest = size - number, not highest
    return Lying(faces[size - number :] if highest else faces[:number])


def without(faces: Any, cancelling: Any) -> Lying:
    rest = list(pool(faces))
    for face in pool(cancelling):
        if face in rest:
            rest.remove(face)
    return Lying(rest)


def kind(faces: Any) -> int:
    return max(map(pool(faces).count, set(faces)), default=0)


def span(low: Any, high: Any, place: Place) -> range:
    found = whole_range(tidy(low), tidy(high), place, costs.GAME_VALUE)
    limits.spend(len(found) * costs.GAME_VALUE)
    return found


def runs(faces: Any, place: Place) -> Iterator[Lying]:
    present = {_number(face, place, "`runs`") for face in pool(faces, place)}
    for face in sorted(present):
        if face - 1 not in present:
            run = [face]
            while run[-1] + 1 in present:
                run.append(run[-1] + 1)
            yield Lying(run)


def subsets(key: tuple[Any, Any, Place]) -> Roll:
    """The different choices of so many dice, or of any number, each with the ways to make it."""
    faces, size, place = key
    cards = [(face, len(list(own))) for face, own in groupby(pool(faces, place))]
    if size is not None:
        size = place.whole(_number(size, place, "`subsets`"), "the size of a subset")
    choices = known_choices([count for _, count in cards], size, costs.GAME_SUBSET)
    limits.spend(len(choices) * costs.GAME_SUBSET)
    pools = [Lying([face for (face, _), own in zip(cards, taken) for _ in range(own)]) for taken in choices]
    ways = [prod([comb(count, own) for (_, count), own in zip(cards, taken)]) for taken in choices]
    return pools, ways, sum(ways)


def drawn(count: Any, faces: Any, place: Place) -> Roll:
    if _count(count) > len(pool(faces)):
        raise TypeError
    if count != 1:
        return subsets((faces, count, place))
    cards = Counter(faces)
    return [Lying((face,)) for face in cards], list(cards.values()), len(faces)


def repeated(roll: Roll) -> list[Any]:
    """Each value as often as its ways."""
    values, ways, total = roll
    limits.spend(total * costs.GAME_VALUE, total * costs.SLOT_BYTES)
    return [value for value, count in zip(values, ways) for _ in range(count)]
