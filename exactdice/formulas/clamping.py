"""Endless dice against constants: each die is stopped where every comparison is decided, and is then finite."""

from copy import copy

from exactdice import limits
from exactdice.algebra.counts import Counts, from_weights
from exactdice.algebra.endless import Law
from exactdice.algebra.ranges import spans
from exactdice.errors import NoFormulaError
from exactdice.formulas.branches import Measure, Splitter
from exactdice.formulas.exponential import Bounds, by_classes, cap_of
from exactdice.formulas.faces import Source
from exactdice.formulas.functions import number
from exactdice.formulas.inequalities import Region
from exactdice.formulas.summation import Terms
from exactdice.model.pools import keep
from exactdice.model.stats import TOTAL, stat
from exactdice.solver.planner import Planner
from exactdice.statistics import Additive, Count, Total
from exactdice.syntax.tree import Node


def clamped(law: Law, cap: int) -> Counts:
    """With every outcome from `cap` up counted as `cap`."""
    if isinstance(law, Counts):
        return law
    if isinstance(law.low, float):
        raise NoFormulaError("it needs the whole distribution of an endless roll")
    limits.check(int(cap - law.low), limits.FORMULA_FACES, "faces in a formula")
    return from_weights(
        {**{v: chance for v, chance in law.window(law.low, cap) if v < cap}, cap: law.beyond(cap, False)}
    )


def by_clamping(source: Source, terms: Terms, known: Region, splitter: Splitter, bounds: Bounds) -> Terms:
    assert source.explodes
    base = source.roll.base
    one = Node("dice", "pool", base.at, (Node("number", "number", base.at, value=1), base.args[1]))
    for modifier in source.roll.modifiers:
        one = Node(modifier.op, "pool", modifier.at, (one, *modifier.args[1:]), modifier.value)
    measures = source.measures
    edges = [e for m in measures.values() if m.statistic is Count for span in m.setting for e in span if e is not None]
    if splitter.varies(one) or not all(edge.is_Integer for edge in edges) or not source.low >= 0:
        raise NoFormulaError("its exploding dice have a parameter in them, or negative faces")
    if any(not issubclass(m.statistic, Additive) or any(e.has(s) for e in terms.values()) for s, m in measures.items()):
        raise NoFormulaError("it needs more of exploding dice than thresholds, or the moments of one total or count")
    cap = max([*(cap_of(symbol, terms, bounds) for symbol in measures), *(int(edge) + 1 for edge in edges)])
    pool = splitter.resolver.pool(one)
    term = stat(TOTAL, pool)
    if source.explodes[0] == "!":
        # A die and its extra dice act as one die that shows their total, their count, their highest or their lowest.
        symbol, measure = source.only
        if measure.statistic is Count and not measure.keeps:
            ends = [(-1 if a is None else int(a), int(source.high if b is None else b)) for a, b in measure.setting]
            term, measures = stat(Count(spans(list(ends))), pool), {symbol: Measure(Total)}
        elif measure.statistic is Total and measure.keeps in ((("kh", 1),), (("kl", 1),)):
            term = stat(TOTAL, keep(pool, *measure.keeps[0]))
        elif measure.keeps:
            raise NoFormulaError("it keeps several of a pool of exploding dice")
    finite = copy(source)
    finite.weights = {number(face): number(ways) for face, ways in clamped(Planner().solve(term), cap).ways.items()}
    finite.low, finite.high, finite.measures = min(finite.weights), max(finite.weights), measures
    finite.modifiers, finite.explodes = [], None
    return by_classes(finite, terms, known, bounds)
