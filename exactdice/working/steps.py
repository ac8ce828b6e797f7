"""How a question was split, with each part's working and its exact result."""

from collections.abc import Sequence
from typing import Any

from exactdice.algebra.counts import Counts, gather
from exactdice.algebra.die import Die
from exactdice.algebra.endless import Endless, Law
from exactdice.algebra.quantiles import listing
from exactdice.algebra.ranges import representative
from exactdice.algebra.rationals import fraction
from exactdice.algebra.series import Series
from exactdice.model.functions import Among, Ordered
from exactdice.model.graph import parents_in
from exactdice.model.pools import Dice, Tally, window
from exactdice.model.stats import Stat
from exactdice.model.terms import Const, If, Term, Test
from exactdice.render.answers import is_numeric
from exactdice.render.document import Heading
from exactdice.render.numbers import outcome_text
from exactdice.solver.conditioning import demand
from exactdice.solver.plans import METHODS, Cuts, Step
from exactdice.working import methods
from exactdice.working.page import Page
from exactdice.working.parts import described

_STEPS = 30
_JOINS = {
    "sum": "The parts are independent ({}), so their generating functions multiply.",
    "scale": "Each outcome of {} is scaled and shifted.",
    "choice": "The condition is independent of the branches ({}), so each branch counts in proportion to its chance.",
    "highest": "The parts are independent ({}), so their chances to stay at or below a value multiply.",
    "lowest": "The parts are independent ({}), so their chances to reach a value multiply.",
    "test": "The ways of the outcomes that meet the comparison are added ({}).",
    "cases": "Its parts share a roll, so that roll is settled first, and each case is solved in turn.",
    "listing": "One die is listed face by face.",
    "moments": "Means add, and so do the variances of independent parts, so no distribution is needed.",
    "like dice": "Each die or face adds its own mean (Wald's identity), so no distribution is needed.",
    "sweep": "Go through the faces in order, branch on how many dice show each, and merge the states that agree.",
    "generating-function": "Its generating function is a ratio of polynomials, built from that of one die.",
}


def _is_event(term: Term) -> bool:
    if isinstance(term, If):
        return all(_is_event(arg) or (isinstance(arg, Const) and arg.value in (0, 1)) for arg in term.args[1:])
    return isinstance(term, Test | Among | Ordered)


def _class_of(value: object, cuts: Cuts) -> str:
    """With cuts, a value stands for all those between the same two cuts."""
    if not cuts:
        return outcome_text(value)
    first = representative(value, cuts)  # type: ignore[arg-type]
    if first < cuts[0] or first == cuts[-1]:
        return f"{first} or {'less' if first < cuts[0] else 'more'}"
    last = cuts[cuts.index(first) + 1] - 1
    return str(first) if first == last else f"{first} to {last}"


def _leaf(step: Step, test: Step | None) -> methods.Leaf | None:
    term = step.term
    wanted: Any = None
    if isinstance(term, Among):
        wanted, term = term.choices, term.item
    elif test and isinstance(test.term, Test):
        wanted = test.term.ranges
    if not isinstance(term, Stat) or not term.pool.plain:
        return None
    base, skip, stop = window(term.pool)
    if not isinstance(base, Dice) or not isinstance(base.die, Die):
        return None
    return methods.Leaf(term.statistic, base.count, base.die, (skip, stop), step.cuts, wanted)


def _unwrapped(step: Step) -> Step:
    while (
        step.how == "parts"
        and len(step.parts) == 1
        and step.parts[0].cuts == step.cuts
        and step.parts[0].law is step.law
    ):
        step = step.parts[0]
    return step


class Steps:
    def __init__(self, page: Page) -> None:
        self.page, self.count, self.missing = page, 0, 0

    def write(self, step: Step) -> list[int]:
        """Set out a step after its parts, and give its number."""
        step, test, page = _unwrapped(step), None, self.page
        if step.how == "constant":
            return []
        if step.how == "test" and len(step.parts) == 1 and _unwrapped(step.parts[0]).how in METHODS:
            test, step = step, _unwrapped(step.parts[0])
        parts = [number for part in step.parts for number in self.write(part)]
        self.count += 1
        if self.count > _STEPS and not page.full:
            self.missing += 1
            return [self.count]
        method = f", by {step.how}" if step.how in METHODS else ""
        page.blocks.append(Heading(f"Step {self.count}: {described((test or step).term)}{method}"))
        leaf = _leaf(step, test) if step.how in METHODS and step.how != "sweep" else None
        if leaf and isinstance(step.law, Counts):
            self.working(step, step.law, leaf)
        else:
            earlier = f"step{'s' * (len(parts) > 1)} {', '.join(map(str, parts))}" if parts else "constants"
            how = "like dice" if step.how == "moments" and isinstance(step.term, Stat) else step.how
            page.say(_JOINS.get(how, "It follows outcome by outcome from {}.").format(earlier))
            self.cases(step)
        if step.law is None:
            mean, variance = step.moments
            page.say(
                f"The mean is {page.number(mean)}"
                + ("." if variance is None else f", and the variance {page.number(variance)}.")
            )
            return [self.count]
        if not (leaf and leaf.wanted and step.how in ("partitions", "binomial") and leaf.statistic.name != "kind"):
            self.result(step.term, step.cuts, step.law)
        elif not test:
            self.result(step.term, None, step.law)
        if test and test.law:
            self.result(test.term, None, test.law)
        return [self.count]

    def working(self, step: Step, law: Counts, leaf: methods.Leaf) -> None:
        if step.how == "generating-function":
            methods.by_generating_function(self.page, leaf, law)
        else:
            ways = {
                "partitions": methods.by_partitions,
                "binomial": methods.by_binomial,
                "recursion": methods.by_recursion,
            }
            ways[step.how](self.page, leaf)

    def cases(self, step: Step) -> None:
        probes = list(step.cases[0][0]) if step.cases else []
        if not probes or any(probe.endless or isinstance(probe, Tally) for probe in probes):
            return
        if any(
            isinstance(value, Term) and not isinstance(value, Const)
            for case, _, _ in step.cases
            for value in case.values()
        ):
            return
        parents, event = parents_in(step.term), _is_event(step.term)
        cuts = [demand(probe, parents) for probe in probes]

        def outcome(law: Law) -> str:
            if isinstance(law, Counts) and len(law.ways) == 1:
                return _class_of(next(iter(law.ways)), step.cuts) if not event else "yes" if 1 in law.ways else "no"
            if event and isinstance(law, Counts):
                return f"chance {self.page.number(fraction(law.ways[1], law.total))}"
            return f"mean {self.page.number(law.moments()[0])}" if is_numeric(law) and not step.cuts else "varies"

        def row(item: tuple[tuple[object, ...], int, Law]) -> list[object]:
            return [*map(_class_of, item[0], cuts), item[1], outcome(item[2])]

        rows = [
            (tuple(v.value if isinstance(v, Const) else v for v in case.values()), w, law)
            for case, w, law in step.cases
        ]
        self.page.table([*map(described, probes), "ways", "result"], sorted(rows, key=lambda item: item[0]), row)

    def result(self, term: Term, cuts: Cuts, law: Law) -> None:
        page = self.page
        if isinstance(law, Endless):
            for series, variable in ((law.up, "x"), (law.down, "1/x")):
                if series.top:
                    self.series(series, variable if law.unit == 1 else f"{variable}, for each step of {law.unit}")
            listed = listing(law)
            rest = fraction(listed.total - sum(listed.ways.values()), listed.total)
            page.table(
                ["outcome", "probability"], list(listed.ways), lambda o: [o, fraction(listed.ways[o], listed.total)]
            )
            page.say(f"The endless outcomes that are not listed have the chance {page.number(rest)}.")
        elif _is_event(term):
            page.say(f"So the chance is {page.chance(law.ways.get(1, 0), law.total)}.")
        else:
            ways = gather((representative(value, cuts), w) for value, w in law.ways.items()) if cuts else law.ways
            header = ["outcome", f"ways of {page.number(law.total)}"]
            page.table(header, sorted(ways), lambda value: [_class_of(value, cuts), ways[value]])

    def series(self, series: Series, variable: str) -> None:
        page = self.page
        page.say(
            f"The chances are the coefficients of A(x)/B(x){f', with x standing for {variable}' * (variable != 'x')}:"
        )
        page.math(("A(x) =",) * 2, *page.polynomial([(series.low + i, c) for i, c in enumerate(series.top) if c]))
        pieces = [page.signs(series.scale)] * (series.scale != 1 or not series.factors)
        for factor, exponent in series.factors.items():
            first, *rest = page.polynomial([(i, c) for i, c in enumerate(factor) if c])
            inner = [("(" + first[0], "(" + first[1]), *rest]
            closing = (f")^{exponent}", f")^{{{exponent}}}") if exponent > 1 else (")", ")")
            pieces += [*inner[:-1], (inner[-1][0] + closing[0], inner[-1][1] + closing[1])]
        page.math(("B(x) =",) * 2, *pieces)


def set_out(page: Page, steps: Sequence[Step]) -> None:
    writer = Steps(page)
    for step in steps:
        writer.write(step)
    if writer.missing:
        page.say(f"... {writer.missing:,} more steps (--full shows all) ...")
    if not writer.count:
        page.say("The least and greatest values of its parts decide this, so nothing needs counting.")
