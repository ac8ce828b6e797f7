"""Conditions on the parameters as people write them: `1 <= k <= n`, `n mod 4 = 1`, and the range of a formula."""

from collections.abc import Iterator, Sequence

import sympy

from exactdice.formulas.cases.domain import Chain, Domain
from exactdice.formulas.cases.pieces import relations_of
from exactdice.formulas.inequalities import EVERYWHERE, Inequality, Region, essential, implies, ordered, put, solved
from exactdice.formulas.simplifying.functions import Expr, IsZero
from exactdice.output.document import MathPiece, Typeset
from exactdice.output.math_layout import ATOM, TextWriter
from exactdice.output.math_writers import LatexWriter

_MOD = sympy.Function("mod")


def on_remainder(item: Inequality) -> tuple[Expr, int, int] | None:
    """If it bounds only a remainder: that remainder, and the least and the most that it allows."""
    match [atom for atom, _ in item.terms if isinstance(atom, sympy.floor)]:
        case [floor] if (modulus := floor.args[0].as_numer_denom()[1]).is_Integer:
            value, left = sympy.expand(floor.args[0] * modulus), sympy.Dummy()
            bound = sympy.expand(item.expr.xreplace({floor: (value - left) / modulus}))
            allowed = [rest for rest in range(modulus) if bound.free_symbols == {left} and bound.subs(left, rest) >= 0]
            return (_MOD(value, modulus), min(allowed), max(allowed)) if allowed else None
    return None


def _of_remainders(region: Region) -> Iterator[Chain]:
    bounds: dict[Expr, tuple[int, int]] = {}
    for left, least, most in filter(None, map(on_remainder, ordered(region))):
        low, high = bounds.get(left, (least, most))
        bounds[left] = max(low, least), min(high, most)
    for left, (low, high) in bounds.items():
        top = left.args[1] - 1
        if low == high:
            yield Chain([left, low], ["=="])
        elif (low, high) in ((1, top), (0, top - 1)):
            yield Chain([left, 0 if low else top], ["!="])
        else:
            yield Chain([low, left, high], ["<=", "<="])


def chains_of(region: Region, known: Region = EVERYWHERE) -> list[Chain]:
    """Bounds that share a side are one chain, and two that leave one value are an equation.

    >>> from sympy.abc import k, n
    >>> from exactdice.formulas.inequalities import where
    >>> chains_of(where(EVERYWHERE, k - 1, n - k))
    [Chain(sides=[1, k, n], relations=['<=', '<='])]
    """
    for item in ordered(region):
        if len(item.terms) == 1 and item.expr.is_polynomial() and item.reflected() in region | known:
            symbol, value = solved(item.expr)
            rest = put(region - {item, item.reflected()}, {symbol: value})
            if symbol.is_Symbol and rest is not None:
                return [Chain([symbol, value], ["=="]), *chains_of(rest, known)]
    plain = frozenset(item for item in region if not on_remainder(item))
    plain |= {item.reflected() for item in plain if item.reflected() in known and not item.expr.has(IsZero)}
    chains = [_rising(relation) for relation in relations_of(plain)]
    for chain in sorted(chains, key=lambda one: not one.sides[0].is_Integer):
        while chain in chains and (joined := _joined(chain, chains)):
            chain, used = joined[0], joined[1:]
            chains = [chain if one is used[0] else one for one in chains if one is not used[1]]
    return [*map(_variable_first, chains), *_of_remainders(region)]


def _rising(relation: Expr) -> Chain:
    relation = relation.reversed if relation.rel_op == ">=" else relation
    return Chain([relation.lhs, relation.rhs], [relation.rel_op])


def _joined(chain: Chain, chains: Sequence[Chain]) -> tuple[Chain, Chain, Chain] | None:
    """The chain with a bound from above on its last side, and the two that this replaces."""
    last = chain.sides[-1]
    for other in chains if "<=" in chain.relations and not last.is_Integer else ():
        if other is chain or other.relations != ["<="]:
            continue
        upper = sympy.expand(other.sides[1] - other.sides[0] + last)
        is_plain = not upper.free_symbols & last.free_symbols and (
            len(other.sides[0].args) < 2 or other.sides[0].is_Add
        )
        if is_plain and other.sides[0].has(*last.free_symbols):
            own = next(one for one in chains if one == chain)
            return Chain([*chain.sides, upper], [*chain.relations, "<="]), own, other
    return None


def _variable_first(chain: Chain) -> Chain:
    """`n >= 1`, and `k >= n + 1` rather than `n + 1 <= k`."""
    if chain.relations == ["<="] and not chain.sides[0].is_Symbol and not chain.sides[1].is_Integer:
        return Chain(chain.sides[::-1], [">="])
    return chain


def written_chain(writer: TextWriter, chain: Chain) -> str:
    def side(expr: Expr) -> str:
        if getattr(expr, "func", None) != _MOD:
            return writer.box(sympy.S(expr)).text
        value, modulus = expr.args
        return f"{writer.tight(writer.box(value), ATOM).text} {writer.sign('mod')} {modulus}"

    rest = [f" {writer.sign(relation)} {side(one)}" for relation, one in zip(chain.relations, chain.sides[1:])]
    return side(chain.sides[0]) + "".join(rest)


def alternatives(writer: TextWriter, regions: Sequence[Region], known: Region) -> list[str]:
    joint = r"\text{ and }" if isinstance(writer, LatexWriter) else " and "
    return [joint.join(written_chain(writer, chain) for chain in chains_of(region, known)) for region in regions]


def bounds_of(domain: Domain) -> list[Chain]:
    """What the parameters must meet: the region's inequalities, no negative weight, and no divisor that is 0."""
    if domain.before:
        stated = frozenset(item for item in domain.region if not implies(domain.before.region, item))
        rest = essential(frozenset(item for item in domain.region if item not in stated), stated)
        return [*domain.assumed, *bounds_of(domain.before._replace(region=rest))]
    bounds, weights, divisors = chains_of(domain.region), list(domain.weights), list(domain.divisors)
    for symbol in domain.symbols:
        ends = (symbol, 1 - symbol)
        if all(end in weights for end in ends):
            # It is a chance.
            bounds.append(Chain([0, symbol, 1], ["<" if end in divisors else "<=" for end in ends]))
            weights = [weight for weight in weights if weight not in ends]
            divisors = [divisor for divisor in divisors if divisor not in ends]
    bounds += [Chain([weight, 0], [">" if weight in divisors else ">="]) for weight in weights]
    for constant, rest in [divisor.as_coeff_Add() for divisor in divisors if divisor not in weights]:
        bounds.append(Chain([rest, -constant], ["!="]))
    return bounds


def math_piece(what: Expr | Chain) -> MathPiece:
    writers = TextWriter([]), LatexWriter([])
    if isinstance(what, Chain):
        return MathPiece(*[written_chain(writer, what) for writer in writers])
    return MathPiece(*[writer.box(sympy.S(what)).text for writer in writers])


Words = list[str | MathPiece]


def in_series(items: Sequence[Words], joint: str = " and ", comma: str = ", ") -> Words:
    joints = ["", *[comma] * (len(items) - 2), joint]
    return [piece for before, item in zip(joints, items) for piece in (before, *item)]


def range_of(domain: Domain) -> Typeset:
    """Where the formula holds, in words."""
    if not domain.symbols:
        return Typeset(["as it stands: the question has no free parameter"])
    kinds: list[Words] = []
    for words, is_whole in (("every whole ", True), ("every ", False)):
        if names := [[math_piece(symbol)] for symbol in domain.symbols if (symbol in domain.whole) == is_whole]:
            kinds.append([words, *in_series(names)])  # type: ignore[arg-type]
    pieces: Words = ["for ", *in_series(kinds, ", and ")]
    bounds: list[Words] = [[math_piece(chain)] for chain in bounds_of(domain)]
    bounds += [[math_piece(expr), " whole"] for expr in domain.integers]
    if bounds:
        pieces += [" with ", *in_series(bounds)]
    for place, hole in enumerate(domain.holes):
        clauses: list[Words] = [[math_piece(chain)] for chain in chains_of(hole, domain.region)]
        pieces += [", or where " if place else ", except where ", *in_series(clauses, comma=" and ")]
    if domain.failure is not None:
        pieces.append(", where every roll that can happen gives the question a value")
    if domain.given is not None:
        pieces.append(", where the `given` can happen")
    return Typeset(pieces)
