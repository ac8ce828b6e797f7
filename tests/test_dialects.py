"""Other tools' expressions and AnyDice programs, against values worked out by listing rolls or by hand."""

from collections import Counter
from fractions import Fraction as F
from itertools import product

import pytest

import exactdice as xd

RPG = "rpg-dice-roller"


def law(rule, *sides):
    rolls = list(product(*(range(1, own + 1) for own in sides)))
    return {key: F(ways, len(rolls)) for key, ways in Counter(rule(*roll) for roll in rolls).items()}


FINITE = [
    ("roll20", "/roll d6ro<2 + 1[fire] to hit", lambda a, b: (b if a <= 2 else a) + 1, (6, 6)),
    ("roll20", "2d6>3f1", lambda *r: sum((x >= 3) - (x == 1) for x in r), (6, 6)),
    ("roll20", "{2d4+1d6}k2", lambda *r: sum(r) - min(r), (4, 4, 6)),
    ("roll20", "{2d6+2}>7", lambda *r: sum(x + 2 >= 7 for x in r), (6, 6)),
    ("roll20", "{2d4, d6}kl1", lambda a, b, c: min(a + b, c), (4, 4, 6)),
    ("roll20", "I hit for [[ [[1d2]]d2 ]] damage", lambda n, a, b: a + b * (n - 1), (2, 2, 2)),
    ("roll20", "round(-d4/2)", lambda a: (1 - a) // 2, (4,)),
    ("roll20", "3d4mt", lambda *r: int(len(set(r)) < 3), (4, 4, 4)),
    ("foundry", "/r d4r1r2 # luck", lambda a, b, c: c if (b if a == 1 else a) == 2 else b if a == 1 else a, (4, 4, 4)),
    ("foundry", "d4xo", lambda a, b: a + b * (a == 4), (4, 4)),
    ("foundry", "2d6cs>4df1", lambda *r: sum((x > 4) - (x == 1) for x in r), (6, 6)),
    ("foundry", "2d6sf<3", lambda *r: sum(-x if x < 3 else x for x in r), (6, 6)),
    ("foundry", "2d6min3k", lambda *r: max(3, *r), (6, 6)),
    ("foundry", "2d6ms<10", lambda *r: 10 - sum(r), (6, 6)),
    ("foundry", "(d6 - 4) % 2", lambda a: -((4 - a) % 2) if a < 4 else a % 2, (6,)),
    ("avrae", "!r 3d4k3", lambda *r: 3 * r.count(3), (4, 4, 4)),
    ("avrae", "1d20 + 2 adv", lambda *r: max(r) + 2, (20, 20)),
    ("avrae", "(d6 - 4) / 2", lambda a: int((a - 4) / 2), (6,)),
    ("avrae", "3<2d6<5", lambda a: 1, (1,)),
    ("avrae", "2d4ra4", lambda a, b, c: a + b + c * (4 in (a, b)), (4, 4, 4)),
    ("avrae", "2d4rol1", lambda a, b, c: max(a, b) + c, (4, 4, 4)),
    (RPG, "4d4dh1dl1", lambda *r: sum(sorted(r)[1:3]), (4,) * 4),
    (RPG, "4d4kh3dl2", lambda *r: sum(sorted(r)[2:]), (4,) * 4),
    (RPG, "d6 / 3 // thirds", lambda a: F(round(100 * a / 3), 100), (6,)),
    (RPG, "{2d6}>7", lambda *r: int(sum(r) > 7), (6, 6)),
]


@pytest.mark.parametrize(("dialect", "text", "rule", "sides"), FINITE)
def test_an_expression_means_what_its_tool_says(dialect, text, rule, sides):
    assert dict(xd.distribution(f"0 + ({xd.translate(text, dialect)})")) == law(rule, *sides)


@pytest.mark.parametrize(
    ("dialect", "text", "mean"),
    [
        ("roll20", "3d6!>5", 3 * F(7, 2) / F(2, 3)),
        ("roll20", "2d6!p", 2 * (F(7, 2) + F(1, 6) * 3)),
        ("foundry", "d6rr1x", 4 + F(1, 5) * F(21, 5)),
        # Each chain has 1/5 of a six, and ends on a face from 2 to 6 with weights 6, 6, 6, 6 and 1.
        (RPG, "2d6rdl1!", 2 * (F(6, 5) + F(90, 25)) - 2 - F(19**2 + 13**2 + 7**2 + 1, 625)),
    ],
)
def test_endless_expressions(dialect, text, mean):
    assert xd.mean(xd.translate(text, dialect)) == mean


@pytest.mark.parametrize("selection", ["dl1", "dh1", "dl2", "kh2", "kl1", "dl1dh1"])
def test_values_of_exploding_dice_are_kept_as_the_dice_are(selection):
    # Two d2 end on two ones, after k twos with the chance (k + 1) / 2**(k + 2).
    kept = {"dl1": slice(1, None), "dh1": slice(-1), "dl2": slice(2, None), "kh2": slice(-2, None), "kl1": slice(1)}
    totals = [sum(([1, 1] + [2] * k)[kept.get(selection, slice(1, -1))]) for k in range(9)]
    below = sum(F(k + 1, 2 ** (k + 2)) for k, total in enumerate(totals) if total < 2)
    expected = 1 if selection == "kl1" else below
    assert xd.probability(f"{{x + 0 for x in 2d2!}}{selection} < 2") == expected


@pytest.mark.parametrize(
    ("dialect", "text", "words"),
    [
        ("roll20", "d6r1!", "no confirmed meaning"),
        ("roll20", "2d20k", "no confirmed meaning"),
        ("roll20", "/r 4d6 k3", "looks like part"),
        ("foundry", "d6/2", "no confirmed meaning"),
        ("foundry", "6d10x5=10", "caps"),
        ("avrae", "2d20kh", "no notation"),
        (RPG, "2d6ro1", "no notation"),
        ("rol20", "d6", "roll20"),
    ],
)
def test_what_is_unconfirmed_is_refused(dialect, text, words):
    with pytest.raises(xd.DiceError, match=words):
        xd.translate(text, dialect)


@pytest.mark.parametrize("text", ["/roll 2d6", "[[d20]]", "2d6[fire]", "5d10x10", "output 3d6", "2d10r<2"])
def test_another_tools_text_names_the_flag(text):
    with pytest.raises(xd.DiceError, match="--dialect"):
        xd.distribution(text)


PROGRAMS = [
    ("X: d2 output X-X", lambda a, b: a - b, (2, 2)),
    ("output 2^3^2 + -2^2 + (1|0&0) + -7/2 + 5/0 + 2@357", lambda a: 64 + 4 - 3 + 5, (1,)),
    ("output #20d6", lambda a, b: a + b, (6, 6)),
    ("output {2,2,4}@5d3", lambda *r: 2 * sorted(r)[3] + sorted(r)[1], (3,) * 5),
    ('set "position order" to "lowest first" output 1@3d4', min, (4,) * 3),
    ("output [middle 2 of 4d4] \\ note \\ ;", lambda *r: sum(sorted(r)[1:3]), (4,) * 4),
    ("output [count {1,1,2} in 3d4]", lambda *r: 2 * r.count(1) + r.count(2), (4,) * 3),
    ("output [explode d3]", lambda a, b, c: a + (a == 3) * (b + (b == 3) * c), (3,) * 3),
    (
        "function: f A:s, B:n { result: A > B } output [f 3d4, d3]",
        lambda *r: sum(x > r[3] for x in r[:3]),
        (4, 4, 4, 3),
    ),
    ("function: f N:n { if N = 1 { result: d{} } result: N } output [f d4]", lambda a: a + 1, (3,)),
    ("function: g { result: X } function: f { result: [g] } X: 1 Y: [f] X: 2 output Y + [f]", lambda a: 3, (1,)),
    ("function: f { result: 1 + [f] } output [f]", lambda a: 10, (1,)),
    ("function: g { result: X } function: f X:n { result: [g] } output [f d4]", lambda a: a, (4,)),
]


@pytest.mark.parametrize(("program", "rule", "sides"), PROGRAMS)
def test_a_program(program, rule, sides):
    [(name, found)] = xd.anydice(program)
    assert (name, dict(found)) == ("output 1", law(rule, *sides))


@pytest.mark.parametrize("program", ["output d20 –d4", "output 3d6 \\ oops\noutput d4"])
def test_nothing_that_matters_is_passed_over(program):
    with pytest.raises(xd.DiceError, match="line 1"):
        xd.anydice(program)


def test_both_ends_of_equal_dice_have_a_note(run):
    assert "one die for both ends" in run("4d6kh1kl1", "--dialect", "avrae").err


def test_large_pools_names_notes_and_the_empty_die():
    outputs = xd.anydice(
        'N: 50 output [highest N of 100d20] named "top [N]" output 1000d6 output d{} output [explode d6]'
    )
    assert (outputs[0][0], outputs[0][1][50], outputs[1][1].mean) == ("top 50", F(1, 20**100), 3500)
    assert dict(outputs[2][1]) == {}
    assert "explode depth" in outputs.notes[0]


@pytest.mark.parametrize(
    "program",
    [
        "loop A over {1..100000} { loop B over {1..100000} { X: 1 } }",
        'set "maximum function depth" to 999999 function: f { result: [f] } output [f]',
        "function: f A:s { result: 1 } output [f 100d100]",
        "output 9^9999999",
    ],
)
def test_endless_programs_are_refused(program):
    with pytest.raises(xd.LimitError):
        xd.anydice(program, limit=0.02)


@pytest.mark.parametrize("format", ["text", "json", "csv", "markdown", "html", "latex"])
def test_the_command_runs_a_program(run, tmp_path, format):
    (path := tmp_path / "a.txt").write_text('output 2d4 named "sum" output d{}', encoding="utf-16")
    done = run("run", str(path), "--dialect", "anydice", "--format", format)
    assert (done.status, "3/16" in done.out or "18.75" in done.out) == (0, True)
