"""AnyDice programs, against values worked out by listing rolls or by hand."""

from fractions import Fraction as F
from itertools import combinations_with_replacement
from math import comb

import pytest

import exactdice as xd
from rule_laws import law

PROGRAMS = [
    ("X: d2 output X-X", lambda a, b: a - b, (2, 2)),
    ("output 2^3^2 + -2^2 + (1|0&0) + -7/2 + 5/0 + 2@357", lambda a: 64 + 4 - 3 + 5, (1,)),
    ("output #(0d6)", lambda a: 1, (1,)),
    ("function: f X:n and X:n { result: X } output [f d4 and 9]", lambda a: a, (4,)),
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
    [(name, outcomes)] = xd.anydice(program)
    assert (name, dict(outcomes)) == ("output 1", law(rule, *sides))


@pytest.mark.parametrize("program", ["output d20 –d4", "output 3d6 \\ oops\noutput d4"])
def test_nothing_that_matters_is_passed_over(program):
    with pytest.raises(xd.DiceError, match="line 1"):
        xd.anydice(program)


@pytest.mark.parametrize("faces", [(1, 2, 3), (-2, 0, 0, 7), (5,)])
@pytest.mark.parametrize("order", ["highest first", "lowest first"])
def test_any_ranks_of_a_pool(faces, order):
    selections = list(combinations_with_replacement(range(6), 3))
    lines = [f"output {{{a}, {b}, {c}}}@4d{{{str(list(faces))[1:-1]}}}" for a, b, c in selections]
    outputs = xd.anydice(f'set "position order" to "{order}" ' + " ".join(lines))
    for ranks, (_, outcomes) in zip(selections, outputs, strict=True):

        def total(*places, ranks=ranks):
            roll = sorted((faces[place - 1] for place in places), reverse=order == "highest first")
            return sum(roll[rank - 1] for rank in ranks if 1 <= rank <= 4)

        assert dict(outcomes) == law(total, *[len(faces)] * 4), ranks


def test_the_middle_of_a_large_pool_is_within_the_limits():
    [(_, outcomes)] = xd.anydice("output [middle 20 of 400d20]", limit=0.05)
    # The kept dice are all ones if at most 190 dice show more.
    all_ones = sum(comb(400, higher) * 19**higher for higher in range(191))
    assert (outcomes.mean, outcomes[20]) == (210, F(all_ones, 20**400))


def test_ranks_that_every_case_asks_for_are_planned_once():
    program = "function: f N:n { result: {1, 3}@3d2 } output [f d10000]"
    [(_, outcomes)] = xd.anydice(program, limit=0.05)
    assert dict(outcomes) == law(lambda *roll: max(roll) + min(roll), 2, 2, 2)


@pytest.mark.parametrize(
    ("program", "outcomes", "words"),
    [
        ("function: f N:n and B:n { B: B + 1 result: N + B } output [f d2 and 10]", [12, 13], "parameter `B`"),
        ("function: f A:n and B:n { B: B * 2 result: B } output [f d2 and d2]", [2, 4], "parameter `B`"),
        ("function: f N:n { if N > 1 { result: N } } output [f d3]", [2, 3], "100%"),
        ("output d4 <= {1, 1}", [0, 1], "die <= sequence"),
        ("output d{} + {1, 2}", [3], "empty die"),
        ("output d{} - 2d1", [-2], "empty die"),
        ("output d2d(d{}) + 2", [2], "empty die"),
        ("output 2d2 | d{}", [1], "empty die"),
        ("output 2^64 / 2^63", [2], "2^53"),
        ("output (d2 * 10^15 * 10) / 10^15", [10, 20], "2^53"),
        ("output 2^-1", [0], "negative power"),
        ("function: f A:n and B:n { result: A > B } output [f 2d2 and d{1, 1, 3}]", [0, 1], "wrong weights"),
    ],
)
def test_a_fault_of_anydice_is_named_and_not_copied(program, outcomes, words):
    outputs = xd.anydice(program)
    [note] = outputs.notes
    assert (list(outputs[0][1]), words in note, "differ" in note) == (outcomes, True, True)


@pytest.mark.parametrize(
    "program",
    [
        "function: f N:n { N: N + 1 result: N } output [f d6]",
        "function: f N:n and B:n { B: B + 1 result: B } output [f 1 and 2]",
        "function: f A:n and B:n { result: A > B } output [f 2d6 and d6]",
        "output d4 < {1, 1} output {1, 1} <= d4 output d{} + 1 output d{} - {1} output 2^53 output {2}^-1",
    ],
)
def test_a_program_that_meets_no_fault_has_no_note(program):
    assert xd.anydice(program).notes == []


@pytest.mark.parametrize("sign", [*"−–‐－﹣±×÷≤%~$'.;\\²√½é\0", "âˆ’"])
def test_a_sign_that_anydice_lacks_is_refused(sign):
    with pytest.raises(xd.DiceError, match="line 1, column 14"):
        xd.anydice(f"output d20 + {sign}2")


def test_any_sign_can_stand_in_a_comment_or_a_name():
    [(name, outcomes)] = xd.anydice('\ufeff\\ − ≥ \\ output\u00a0d2 named "é − 2"')
    assert (name, list(outcomes)) == ("é − 2", [1, 2])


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
