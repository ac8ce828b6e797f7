"""The working of the method of generating functions."""

from fractions import Fraction

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.die import Die, weight_classes
from exactdice.algebra.integers import choose, factorial
from exactdice.algebra.rationals import fraction
from exactdice.engine.counting import matching, sums, surjections
from exactdice.engine.planning.methods import generating as plans
from exactdice.engine.planning.methods.like_dice import LikeDice, LikeDicePlan
from exactdice.engine.planning.plans import finite
from exactdice.output.document import MathPiece
from exactdice.output.numbers import outcome_text
from exactdice.output.working import arguments, binomial
from exactdice.output.working.context import StepContext, add_up
from exactdice.output.working.page import Page, enclosed, literal

_MOST_TERMS_TO_CHECK = 3000  # A longer polynomial is not multiplied out just to check a few tails.
_MOST_FACES_LISTED = 10**6
_SIZES_SHOWN = 6
_MOST_DICE_EXPANDED = 12


def _one_die(page: Page, die: Die) -> None:
    page.say("One die is a polynomial with a term for each face, and the polynomials of independent dice multiply.")
    if die.sides < _MOST_FACES_LISTED:
        weights = die.weights or [1] * die.sides
        terms = page.polynomial(list(zip(die.faces, weights)))
    else:
        first = page.polynomial([(die.faces[0], 1)])
        last = page.polynomial([(die.faces[-1], 1)])
        terms = [*first, MathPiece("+ ...", r"+ \cdots +"), *last]
    page.math(literal("P(x) ="), *terms)


def _multiplied_out(page: Page, count: int, product: Counts, context: StepContext) -> None:
    terms = sorted(product.ways.items())
    page.math(MathPiece(f"P(x)^{count} =", f"P(x)^{{{count}}} ="), *page.polynomial(terms))
    if context.event is None:
        return
    chosen = [(total, ways) for total, ways in terms if context.holds(total)]
    if len(chosen) == 1:
        [(total, ways)] = chosen
        power = outcome_text(total) if total >= 0 and total.denominator == 1 else f"({outcome_text(total)})"
        page.say_with_math(f"The coefficient of $x^{power}$ is {page.number(ways)}.")
    elif chosen:
        page.table(["power of x", "coefficient"], chosen, list)
        add_up(page, sum(ways for _, ways in chosen), product.total)


def total(page: Page, plan: plans.FairTotal | plans.PolynomialPower, context: StepContext) -> None:
    _one_die(page, plan.dice.scores)
    if plan.dice.count > 1:
        _multiplied_out(page, plan.dice.count, finite(context.record.law), context)


def fair_tails(page: Page, plan: plans.FairTails, context: StepContext) -> None:
    count, die = plan.dice.count, plan.dice.scores
    _one_die(page, die)
    if count == 1:
        return
    page.say_with_math(
        f"With $s = {die.sides}$ faces, $P(x)$ is a power of $x$ times $(1 - x^s)/(1 - x)$. The binomial series then "
        "gives the coefficients up to $r$ places above the least total, added together, as:"
    )
    page.math(
        MathPiece(
            f"sum[j] (-1)^j C({count}, j) C(r - s j + {count}, {count})",
            rf"\sum_j (-1)^j \binom{{{count}}}{{j}} \binom{{r - sj + {count}}}{{{count}}}",
        )
    )
    least = count * int(die.faces[0])
    rolls = plan.dice.rolls()
    page.table(
        ["total below", "r", "ways"], plan.cuts, lambda cut: [cut, cut - 1 - least, rolls - plan.ways_to_reach(cut)]
    )
    if count * die.sides <= _MOST_TERMS_TO_CHECK:
        page.say("As a check, the power can be multiplied out:")
        _multiplied_out(page, count, sums.total(count, die), context)


def _ways_as_polynomial(page: Page, context: StepContext) -> None:
    page.math(*page.polynomial(sorted(finite(context.record.law).ways.items())))


def keep_highest(page: Page, plan: plans.KeepHighest, context: StepContext) -> None:
    page.say(
        "Fix the face of the last die that is kept, and the number of dice beyond it. Those dice give a product "
        "of polynomials of the faces beyond it, and the rest a binomial sum. Added over all cases, the ways are:"
    )
    _ways_as_polynomial(page, context)


def drop_lowest(page: Page, plan: plans.DropLowest, context: StepContext) -> None:
    page.say(
        "Fix the face of the last die that is dropped, and the number of dice that are dropped beyond it. The other "
        "dice give a power of the polynomial of the remaining faces. Take off the dropped dice that show the face, "
        "and take away the rolls in which too few dice show it. Added over all cases, the ways are:"
    )
    _ways_as_polynomial(page, context)


def kinds(page: Page, plan: plans.EveryKind | plans.KindTails, context: StepContext) -> None:
    dice = plan.dice
    shown = page.excerpt(dice.cuts or range(2, dice.count + 1), _SIZES_SHOWN)
    if dice.cuts == (2,) and dice.die.weights is None and 1 < dice.count <= dice.die.sides:
        arguments.all_different(page, dice.count, dice.die.sides)
        return
    page.say_with_math(
        "A face that shows fewer than $k$ times has the series of $exp(x)$ up to $x^(k-1)$, and the faces multiply."
    )
    for size in (*shown.first, *shown.last):
        if not 0 < size <= dice.count:
            continue
        if isinstance(plan, plans.KindTails) and plan.by_majority(size):
            binomial.majority(page, dice, size)
        else:
            _fewer_of_a_kind(page, dice, size)
    if shown.missing:
        page.say(f"{shown.missing:,} more sizes of set are left out (--full shows all).")


def _fewer_of_a_kind(page: Page, dice: LikeDice, size: int) -> None:
    count, die = dice.count, dice.die
    limits.spend(size * limits.reducing(size * die.bits * 4))
    pieces = [MathPiece(f"{count}! [x^{count}]", f"{count}!\\,[x^{{{count}}}]")]
    for weight, faces in weight_classes(die):
        one_face = page.polynomial([(i, Fraction(weight**i, int(factorial(i)))) for i in range(size)])
        pieces += enclosed(MathPiece("(", r"\Bigl("), one_face, MathPiece(f")^{faces}", f"\\Bigr)^{{{faces}}}"))
    ways = matching.ways_below(count, die, size)
    page.say(f"The rolls with fewer than {size} of a kind:")
    page.math(*pieces, literal("="), page.numeral(ways))
    if count <= _MOST_DICE_EXPANDED:
        page.say("That power begins:")
        coefficients = [fraction(matching.ways_below(n, die, size), factorial(n)) for n in range(count + 1)]
        page.math(*page.polynomial([(n, coefficient) for n, coefficient in enumerate(coefficients) if coefficient]))


def faces_shown(page: Page, plan: plans.Surjections, context: StepContext) -> None:
    count, sides = plan.dice.count, plan.dice.die.sides
    page.say_with_math(f"Exactly $j$ given faces show in ${count}! [x^{count}] (exp(x) - 1)^j$ rolls.")
    onto = surjections.surjections(count, sides)
    page.table(["j", "rolls", "choices of j faces"], range(1, len(onto)), lambda j: [j, onto[j], choose(sides, j)])
    page.say("Each choice of faces adds those rolls to its value of the statistic.")


def straights(page: Page, plan: plans.Straights, context: StepContext) -> None:
    count, sides = plan.dice.count, plan.dice.die.sides
    page.say_with_math(
        "A straight of length $L$ begins where $L$ faces show and the face before them does not. Let $D(r, f)$ be the "
        "rolls that show each of $r$ given faces and avoid $f$ others: the $r$-th backward difference of "
        f"$x^{count}$ at $x = {sides} - f$. Inclusion and exclusion over $i$ beginnings, with $r = i L$, gives the "
        "rolls with such a straight as:"
    )
    page.math(
        MathPiece("sum[i >= 1] (-1)^(i-1)", r"\sum_{i \ge 1} (-1)^{i-1}"),
        MathPiece(f"(C({sides} - r, i) D(r, i)", rf"\Bigl(\binom{{{sides} - r}}{{i}} D(r, i)"),
        MathPiece(f"+ C({sides} - r, i - 1) D(r, i - 1))", rf"+ \binom{{{sides} - r}}{{i - 1}} D(r, i - 1)\Bigr)"),
    )
    law = finite(context.record.law)

    def cells(length: int) -> list[int]:
        return [length, sum(ways for longest, ways in law.ways.items() if longest >= length)]

    page.table(["L", "ways"], [length for length in plan.lengths if length > 0], cells)


def distinct_tails(page: Page, plan: plans.DistinctTails, context: StepContext) -> None:
    count, sides = plan.dice.count, plan.dice.die.sides
    page.say_with_math(
        f"Any $i$ given faces allow $i^{count}$ rolls. Inclusion and exclusion over the faces allowed gives the rolls "
        "with fewer than $k$ different faces as:"
    )
    page.math(
        MathPiece(
            f"sum[i < k] (-1)^(k-1-i) C({sides}, i) C({sides - 1} - i, k - 1 - i) i^{count}",
            rf"\sum_{{i<k}} (-1)^{{k-1-i}} \binom{{{sides}}}{{i}} \binom{{{sides - 1} - i}}{{k - 1 - i}} i^{{{count}}}",
        )
    )
    rolls = plan.dice.rolls()
    possible = [cut for cut in plan.cuts if cut <= sides]
    page.table(["k", "ways"], possible, lambda cut: [cut, rolls - plan.ways_to_reach(cut)])


def markers(page: Page, plan: LikeDicePlan, context: StepContext) -> None:
    count = plan.dice.count
    page.say_with_math(
        "Each face has the series of $exp(x)$, with a marker on the terms that make a set. The ways are "
        f"${count}!$ times the coefficient of $x^{count}$ in the product, for each power of the markers."
    )
