"""`find`, against a plain loop over the candidates and their rolls."""

import json
from fractions import Fraction as F
from itertools import combinations_with_replacement, product
from random import Random

import pytest

import exactdice as xd
from exactdice.design.searching import evaluating, face_weights
from oracles import chance


def mean_over(rule, *dice):
    rolls = list(product(*dice))
    return F(sum(rule(*roll) for roll in rolls), len(rolls))


def test_all_that_meet_a_condition():
    pairs = product(range(1, 5), range(20))
    meeting = [{"n": n, "t": t} for n, t in pairs if F(3, 5) <= chance(lambda r, t=t: sum(r) >= t, *[6] * n) <= F(3, 4)]
    assert xd.find("60% <= chance(n d6 >= t) <= 75%", n=range(1, 5), t=range(20)) == meeting
    assert xd.find("60% <= chance(n d6 >= t) <= 75%", t=range(19, -1, -1), n=4) == [{"t": 13}]
    assert xd.find("chance(d6 >= t) > 1", t=range(30)) == []


def test_the_faces_nearest_to_three_chances():
    aim = "max(abs(chance(3 die >= t) - p) for t, p in {(3, 80%), (5, 40%), (7, 10%)})"
    assert xd.find(least=aim, die=xd.every_die(6, range(4)))[0] == {"die": (0, 1, 1, 1, 2, 3)}


FIGURES = [
    ("chance(3 die >= 4)", lambda die: mean_over(lambda *r: sum(r) >= 4, die, die, die)),
    ("mean((3 die)kh2 + d2)", lambda die: mean_over(lambda *r: sum(r) - min(r), die, die, die) + F(3, 2)),
    ("chance(die > die)", lambda die: mean_over(lambda a, b: a > b, die, die)),
    ("chance(count(3 die, >=2) == 1)", lambda die: mean_over(lambda *r: sum(x >= 2 for x in r) == 1, die, die, die)),
    ("(r = 2 die; chance(kind(r) == 2 and r > 1))", lambda die: mean_over(lambda a, b: a == b > 0, die, die)),
    ("variance(die / 2)", lambda die: mean_over(lambda a, b: F((a - b) ** 2, 8), die, die)),
    ("mean(if d2 == 1 then die else 2 die)", lambda die: mean_over(lambda a: a, die) * F(3, 2)),
    ("mean(30 die)", lambda die: mean_over(lambda a: 30 * a, die)),
    ("chance(40 die == 0)", lambda die: mean_over(lambda a: a == 0, die) ** 40),
    ("mean((1 die)ro0)", lambda die: mean_over(lambda a, b: a or b, die, die)),
    ("median(die)", lambda die: die[1]),
    ("mean(6 / die)", lambda die: None if 0 in die else mean_over(lambda a: F(6, a), die)),
    (
        "(x = die; mean(x given x > 1))",
        lambda die: mean_over(lambda a: a, [a for a in die if a > 1]) if die[-1] > 1 else None,
    ),
    (
        "(x = die; variance(x given x > 0))",
        lambda die: mean_over(lambda a, b: F((a - b) ** 2, 2), *[[a for a in die if a]] * 2) if die[-1] else None,
    ),
    ("mean(steps(1))", lambda die: 1 + mean_over(lambda a: a == 0, die)),
]


@pytest.mark.parametrize("by_columns", [True, False])
@pytest.mark.parametrize(("figure", "value"), FIGURES)
def test_every_die_is_ranked(figure, value, by_columns, monkeypatch):
    monkeypatch.setattr(evaluating, "_ALONE_SECONDS", 1e9 if by_columns else 0)
    dice = [die for die in combinations_with_replacement(range(4), 4) if value(die) is not None]
    game = "def steps(n) = if n == 0 then 1 else if die == 0 then 1 + steps(n - 1) else 1;"
    found = xd.find(most=game * ("steps" in figure) + figure, die=xd.every_die(4, range(4)), top=100)
    assert [design["die"] for design in found] == sorted(dice, key=lambda die: -value(die))


def test_columns_are_worked_out_in_parts(monkeypatch):
    search = {
        "least": "abs(chance(a + b > 2 a) - 1/3)",
        "a": xd.every_die(3, range(4)),
        "b": xd.every_die(2, [1, 5]),
        "top": 60,
    }
    whole = xd.find(**search)
    monkeypatch.setattr(face_weights, "_MOST_CELLS_AT_ONCE", 200)
    assert xd.find(**search) == whole and len(whole) == 60


def test_dice_that_beat_each_other_in_a_circle():
    dice = list(combinations_with_replacement(range(1, 6), 3))
    beats = {(a, b): mean_over(lambda x, y: x > y, a, b) for a in dice for b in dice}
    weakest = {(a, b, c): min(beats[a, b], beats[b, c], beats[c, a]) for a, b, c in product(dice, repeat=3)}
    every = dict.fromkeys("abc", xd.every_die(3, range(1, 6)))
    found = xd.find("chance(a > b) > 50% and chance(b > c) > 50% and chance(c > a) > 50%", **every)
    assert [tuple(design.values()) for design in found] == [three for three in weakest if weakest[three] > F(1, 2)]
    best = xd.find(most="min(chance(a > b), chance(b > c), chance(c > a))", top=25, **every)
    assert [tuple(design.values()) for design in best] == sorted(weakest, key=lambda three: -weakest[three])[:25]


@pytest.mark.parametrize("seed", range(40))
def test_bisection_and_symmetry_lose_nothing(seed):
    """Each candidate is also asked alone."""
    random = Random(seed)
    figures = [
        "chance(a d4 >= b)",
        "chance(b d4 >= a)",
        "mean(a d2kh2) / 4",
        "chance(d6 + a == b)",
        "f(a, b)",
        "f(b, a)",
    ]
    figures += [
        "chance(max(a d6) >= 5)",
        "mean(d4 + a + b) / 20",
        "1 / (a - b)",
        "chance(streak(a d2, 1) >= 2)",
        "median(b d2) / 9",
    ]

    def comparison():
        return f"{random.choice(figures)} {random.choice(['<', '<=', '>', '>='])} {random.randrange(10, 100)}%"

    first = comparison()
    mirror = (
        first.replace("a d", "B d").replace("b d", "a d").replace(">= b", ">= a") if seed % 4 == 0 else comparison()
    )
    both = f"{first} {random.choice(['and', 'and', 'or'])} {mirror.replace('B', 'b')}"
    condition = f"def f(x, y) = chance(x d2 >= y + 3); {both} and a + b > 0"
    points = list(product(range(13), repeat=2))

    def holds(a, b):
        try:
            return xd.mean(condition, a=a, b=b) == 1
        except xd.DiceError:
            return False

    assert xd.find(condition, a=range(13), b=range(13)) == [{"a": a, "b": b} for a, b in points if holds(a, b)], (
        condition
    )


def test_bisection_reaches_far():
    assert xd.find("49.9% <= chance(count(n d2, 1) >= 500) <= 50.1%", n=range(1, 50_000), limit=0.5) == [{"n": 999}]


def test_labels_symbols_and_rules():
    faces = xd.every_die(2, ["hit", "2*hit", 0])
    assert xd.find("mean(count(2 die, 'hit')) == 3", die=faces) == [{"die": ("hit", "2*hit")}]
    assert xd.find("chance(die == 'x') == 1/2", die="2 of 'x', 'y'") == [{"die": ("x", "y")}]
    assert xd.find(most="mean(w) - k", w=["d6", "2d4", "4"], k=[1, 0], top=3) == [
        {"w": "2d4", "k": 0},
        {"w": "2d4", "k": 1},
        {"w": "4", "k": 0},
    ]
    assert xd.find("mean(n red) == 3", n=range(5), red=xd.distribution("d2")) == [{"n": 2}]


def test_figures_that_have_only_bounds():
    assert xd.find("mean(1/d(s)!) < 40%", most="mean(1/d(s)!)", s=range(2, 9), top=2) == [{"s": 6}, {"s": 7}]


def test_the_report(run, tmp_path):
    (tmp_path / "a.dice").write_text("def p(n) = chance(n d2 >= t)\nt = 3\n")
    asked = ["find", "p(n) >= 50%", "--least", "mean(n d2)", "--rules", "a.dice", "--set", "n=1..3"]
    assert run(*asked).out.split()[-6:] == ["2", "75.00%", "3.0000", "3", "100.00%", "4.5000"]
    assert run(*asked, "--format", "csv").out.splitlines() == ["n,p(n),mean(n d2)", "2,3/4,3", "3,1,9/2"]
    assert json.loads(run(*asked, "--format", "json").out)["designs"][0] == {
        "parameters": {"n": "2"},
        "figures": {"p(n)": "3/4", "mean(n d2)": "3"},
        "aim": "3",
    }
    assert (
        "p(n) &gt;= 50%" in run(*asked, "--format", "html").out and "75.00%" in run(*asked, "--format", "markdown").out
    )
    assert run(*asked, "-o", "a.xlsx").status == 0
    assert xd.load("a.dice").find(least="abs(p(n) - 70%)", n=range(5), top=1) == [{"n": 2}]
    none = run("find", "mean(n d6) < 0", "--set", "n=1..3")
    assert none.status == 1 and "None of the 3 candidates" in none.out
    assert "left out. At n = 0: division by zero" in run("find", "1 / n > 0", "--set", "n=0..2").out


def test_the_report_compiles(run, pdflatex):
    pdflatex(
        run(
            "find", "chance(die == 'a_&') >= 50%", "--set", "die=2 of 'a_&', 0", "--format", "latex", "--standalone"
        ).out
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["n d6 > 3", "--set", "n=1..3"], "still has dice"),
        (["--least", "n d6", "--set", "n=1..3"], "rank by a figure"),
        (["mean(n d6)", "--set", "n=1..3"], "a condition is an event"),
        (["mean(n d6) > k", "--set", "n=1..3"], "`k` has no value"),
        (["mean(d6) > 1", "--set", "n=1..3"], "no parameter `n`"),
        (["--set", "n=1..3"], "give a condition"),
        (["--least", "n", "--most", "n", "--set", "n=1..3"], "give one aim"),
        (["n / 0 > 1", "--set", "n=1..3"], "division by zero"),
        (["mean(die) > 1", "--set", "die=6 of d6"], "holds dice"),
        (["mean(die) > 1", "--set", "die=0 of 1..2"], "number of faces"),
        (["mean(die) > 1", "--set", "die=20 of 1..20"], "68,923,264,410 candidates"),
        (["mean(die) > 1", "--set", "die=1000 of 1..1000"], "give die fewer faces"),
        (["a + b > 0", "--set", "a=1..1000", "--set", "b=1..1000"], "tighten the condition"),
    ],
)
def test_refusals(run, arguments, words):
    done = run("find", *arguments)
    assert done.status in (2, 3) and words in done.err


def test_a_shortlist_of_dice_and_a_design_that_is_given_back():
    assert xd.find("chance(die >= 3) > 0 and variance(die) > 1", die=[(1, 2, 3), (0, 0, 6)]) == [{"die": "d{0, 0, 6}"}]
    (design,) = xd.find("mean(count(1 die, 'hit')) == 2/3", die=xd.every_die(3, [0, "hit"]))
    assert xd.probability("count(2 die, 'hit') == 2", **design) == F(4, 9)


@pytest.mark.parametrize("given", ["n=2-6", "n=6 of 1-6"])
def test_a_range_with_a_dash_is_refused(run, given):
    done = run("find", "mean(n) > 1", "--set", given)
    assert (done.status, "..6" in done.err) == (2, True)
