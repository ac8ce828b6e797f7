"""Each plan is run on a question that it wins, and its working is that of the kernel which ran."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb

import pytest

import exactdice as xd
from exactdice.engine.planning import joins
from exactdice.engine.planning.answer import Answer
from exactdice.engine.planning.methods import generating, like_dice, matched_totals
from exactdice.engine.planning.plans import Plan
from exactdice.language.parsing import parse
from exactdice.limits import Meter
from exactdice.output.working.writers import WRITERS


def plans_that_ran(question, method=None):
    with Meter():
        answer = Answer(parse(question, {}), {}, method, explaining=True)
        answer.law()
    records = list(answer.planner.steps)
    for record in records:
        records += record.parts
    return {type(record.plan).__name__ for record in records}


def chances(rule, *sides):
    rolls = list(product(*(range(1, s + 1) for s in sides)))
    return {value: Fraction(ways, len(rolls)) for value, ways in Counter(map(rule, rolls)).items()}


def sizes(roll):
    return tuple(sorted(Counter(roll).values(), reverse=True))


def straight(roll):
    return max(n for n in range(1, 7) for low in roll if set(range(low, low + n)) <= set(roll))


def pairs_won(roll):
    return sum(x > y for x, y in zip(sorted(roll[:2]), sorted(roll[2:])))


GENERATING = "generating-function"
QUESTIONS = [
    ("FairTotal", "3d4", None, sum, (4, 4, 4)),
    ("FairTails", "2d200 >= 150", None, lambda r: sum(r) >= 150, (200, 200)),
    ("PolynomialPower", "3d{1,4,9}", None, lambda r: sum(x * x for x in r), (3, 3, 3)),
    ("KeepHighest", "4d4kl2", None, lambda r: sum(sorted(r)[:2]), (4,) * 4),
    ("EveryKind", "kind(4d4)", None, lambda r: sizes(r)[0], (4,) * 4),
    ("KindTails", "kind(5d5) >= 2", None, lambda r: sizes(r)[0] >= 2, (5,) * 5),
    ("MarkedSets", "sets(5d4, 2)", None, lambda r: sum(n >= 2 for n in sizes(r)), (4,) * 5),
    ("MarkedPatterns", "pattern(4d3)", GENERATING, sizes, (3,) * 4),
    ("Surjections", "distinct(4d5)", None, lambda r: len(set(r)), (5,) * 4),
    ("Straights", "straight(4d6)", None, straight, (6,) * 4),
    ("BinomialTerms", "count(4d6, >=5)", None, lambda r: sum(x >= 5 for x in r), (6,) * 4),
    ("RankedDie", "highest(4d6, 2)", "binomial", lambda r: sorted(r)[-2], (6,) * 4),
    ("Majority", "kind(5d4) >= 3", None, lambda r: sizes(r)[0] >= 3, (4,) * 5),
    ("PartitionedTotals", "4d6 >= 20", "partitions", lambda r: sum(r) >= 20, (6,) * 4),
    ("PartitionedPatterns", "pattern(4d3)", None, sizes, (3,) * 4),
    ("ListedPatterns", "pattern(5d4) == [3,2]", None, lambda r: sizes(r) == (3, 2), (4,) * 5),
    ("TotalsTable", "3d4", "recursion", sum, (4, 4, 4)),
    ("PatternsTable", "kind(4d4)", "recursion", lambda r: sizes(r)[0], (4,) * 4),
    ("Swept", "3d4", "sweep", sum, (4, 4, 4)),
    ("PairByPair", "sum(x > y for x, y in pairs(2d4, 2d4))", None, pairs_won, (4,) * 4),
    ("Cases", "r = d4; r * r - r * d6", None, lambda r: r[0] * r[0] - r[0] * r[1], (4, 6)),
    ("AsDice", "repeat(2, 2d3)kh1", None, lambda r: max(r[0] + r[1], r[2] + r[3]), (3,) * 4),
    ("Scale", "7 - 2 * d4", None, lambda r: 7 - 2 * r[0], (4,)),
    ("Sum", "d4 - d6 + d8 + 1", None, lambda r: r[0] - r[1] + r[2] + 1, (4, 6, 8)),
    ("SumTails", "d4 - 2d6 >= -3", None, lambda r: r[0] - r[1] - r[2] >= -3, (4, 6, 6)),
    ("Extremum", "min(2d4, d6)", None, lambda r: min(r[0] + r[1], r[2]), (4, 4, 6)),
    ("Choice", "if d4 == 1 then d6 else d8", None, lambda r: r[1] if r[0] == 1 else r[2], (4, 6, 8)),
    ("Mapped", "abs(d4 - d6)", None, lambda r: abs(r[0] - r[1]), (4, 6)),
    ("Combined", "d4 * d6", None, lambda r: r[0] * r[1], (4, 6)),
]


@pytest.mark.parametrize("plan, question, method, rule, sides", QUESTIONS, ids=[row[0] for row in QUESTIONS])
def test_a_plan_equals_brute_force_and_has_working(plan, question, method, rule, sides):
    assert plan in plans_that_ran(question, method)
    explanation, expected = xd.explain(question, method=method), chances(rule, *sides)
    if isinstance(explanation.value, Fraction):
        assert explanation.value == expected[True]
    else:
        assert dict(explanation.value.items()) == expected
    assert "Step 1" in str(explanation)


def test_every_plan_has_a_writer():
    bases = {joins.Join, like_dice.LikeDicePlan, like_dice.Tails, generating.KeptTotal}
    never_shown = {joins.Constant, joins.Failure, matched_totals.MatchedTotals}
    plans = Plan.__subclasses__()
    for plan in plans:
        plans += plan.__subclasses__()
    assert set(plans) - bases - never_shown == set(WRITERS)


@pytest.mark.parametrize("question", ["60d7dl1", "60d7dh1"])
def test_few_dropped_dice_are_worded_as_dropped(question):
    assert "DropLowest" in plans_that_ran(question)
    text = str(xd.explain(question))
    assert "the last die that is dropped" in text and "the last die that is kept" not in text


def test_a_tail_of_distinct_faces_is_worded_as_inclusion_and_exclusion():
    assert "DistinctTails" in plans_that_ran("distinct(12d20) >= 3")
    fewer = 20 + comb(20, 2) * (2**12 - 2)
    text = str(xd.explain("distinct(12d20) >= 3"))
    assert "Inclusion and exclusion" in text and str(fewer) in text


def test_a_total_of_endless_dice_is_worded_as_a_generating_function():
    assert "ratio of polynomials" in str(xd.explain("2d6!!"))


@pytest.mark.parametrize(
    "question, rule, sides, words",
    [
        ("d4 * d6", lambda r: r[0] * r[1], (4, 6), "their means multiply"),
        ("a = d4; a * a", lambda r: r[0] ** 2, (4,), "The mean of a square"),
        ("if d4 == 1 then d6 else 0", lambda r: r[1] if r[0] == 1 else 0, (4, 6), "in proportion to its chance"),
        ("sets(4d4, 2)", lambda r: sum(n >= 2 for n in sizes(r)), (4,) * 4, "its binomial chance"),
    ],
)
def test_a_mean_is_worded_by_the_identity_that_gave_it(question, rule, sides, words):
    *names, body = question.split("; ")
    explanation = xd.explain("; ".join([*names, f"mean({body})"]))
    assert explanation.value == sum(value * chance for value, chance in chances(rule, *sides).items())
    assert words in str(explanation) and "Means add" not in str(explanation)


@pytest.mark.parametrize("question", ["kind(2d6)", "kind(3d6)"])
def test_a_few_fair_dice_take_every_size_of_set_at_once(question):
    assert plans_that_ran(question) == {"EveryKind"}
    assert plans_that_ran(question, "binomial") == {"Majority"}


def test_conditioning_is_priced_before_anything_runs():
    with Meter():
        answer = Answer(parse("a = 3000d6; r = 2d4; a * max(r) + a * min(r)"), {})
        body, _ = answer.terms()
        plan = answer.planner.plan(body, None)
        (shared,) = plan.plan.conditioning.parts.values()
    assert plan.seconds >= shared.seconds > 1e-3 and not answer.planner.used
