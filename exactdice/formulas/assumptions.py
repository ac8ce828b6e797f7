"""What `--assume` says of the parameters: comparisons that narrow the range of a formula."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import sympy

from exactdice.algebra.rationals import Number
from exactdice.engine.planning.answer import program_of
from exactdice.errors import DiceError, NoFormulaError
from exactdice.formulas.cases.domain import Chain, Domain
from exactdice.formulas.inequalities import Region, at_least_zero, narrowed, possible, where
from exactdice.formulas.lowering import SymbolicLowering
from exactdice.formulas.nesting import Nesting
from exactdice.formulas.simplifying.functions import Expr, IsZero
from exactdice.formulas.splitting import Splitter
from exactdice.language.core import forms
from exactdice.language.parsing import parse

_HOW = (
    "an assumption compares parameters and numbers, with `and` between the comparisons, as in `1 <= k <= n and s >= 2`"
)


def _comparisons(form: forms.Form) -> Iterator[tuple[Sequence[forms.Form], Sequence[str]]]:
    match form:
        case forms.If(event, other, forms.Constant(0)):
            yield from _comparisons(event)
            yield from _comparisons(other)
        case forms.Compare(sides, relations):
            yield sides, [relation.value for relation in relations]
        case forms.Within([item, low, high], forms.Condition(None, [False])):
            yield [low, item, high], ["<=", "<="]
        case _:
            raise DiceError(_HOW)


def chains_in(text: str, values: Mapping[str, Number], free: Sequence[str]) -> tuple[Chain, ...]:
    """
    >>> chains_in("1 <= k <= 2*n and n > m", {"m": 3}, ["k", "n"])
    (Chain(sides=[1, k, 2*n], relations=['<=', '<=']), Chain(sides=[n, 3], relations=['>']))
    """
    question = parse(text, {})
    if unknown := [name for name in question.parameters if name not in free and name not in values]:
        raise DiceError(f"the assumption speaks of `{unknown[0]}`, which is no parameter of the question")
    if question.ask != "probability" or question.rolls or question.given or question.names:
        raise DiceError(_HOW)
    program = program_of(question)
    lowering, chains = SymbolicLowering(program, values, None), []
    for sides, relations in _comparisons(program.body):
        terms = list(map(lowering.term, sides))
        try:
            chains.append(Chain(list(map(Splitter(terms, {}, False, Nesting()).setting, terms)), list(relations)))
        except (NoFormulaError, NotImplementedError):
            raise DiceError(_HOW) from None
    return tuple(chains)


def assuming(domain: Domain, chains: Sequence[Chain]) -> Domain:
    if not chains:
        return domain
    region: Region | None = domain.region
    weights, divisors = list(domain.weights), list(domain.divisors)
    for chain in chains:
        for (left, right), relation in zip(pairwise(chain.sides), chain.relations):
            gap: Expr = sympy.expand(right - left if "<" in relation else left - right)
            is_whole = gap.free_symbols <= domain.whole
            if relation == "!=":
                divisors.append(gap)
            elif relation == "==":
                region = where(region, gap, -gap) if is_whole else where(region, IsZero(gap) - 1)
            elif is_whole:
                region = narrowed(region, at_least_zero(gap, strict="=" not in relation))
            else:
                weights.append(gap)
                divisors += [gap] * ("=" not in relation)
    if region is None or not possible(region) or 0 in divisors:
        raise DiceError("the assumption leaves none of the values for which there is a formula")
    divisors = [divisor for divisor in divisors if divisor.free_symbols]
    return domain._replace(
        region=region, weights=tuple(weights), divisors=tuple(divisors), assumed=tuple(chains), before=domain
    )
