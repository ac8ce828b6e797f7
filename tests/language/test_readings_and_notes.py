"""The readings and notes of questions that are easy to misread."""

import json
from fractions import Fraction

import pytest

import exactdice as xd
from oracles import brute


def reading_of(run, question):
    return json.loads(run(question, "--format", "json").out)["reading"]


def test_the_reading_spells_out_faces(run):
    assert "two d6, rerolling 1 once" in json.loads(run("2d6ro1", "--format", "json").out)["reading"]
    assert "exploding on 5 or 6" in run("d6!>=5").out


def test_a_tight_comparison_gets_a_note(run):
    assert "count(10d10, >7)" in run("10d10>7").err
    assert run("10d10 > 7").err == ""


def test_a_repeated_name_is_one_roll():
    assert xd.distribution("s = 4d6kh3; max(repeat(6, s))") == brute(lambda roll: sum(roll) - min(roll), 6, 6, 6, 6)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("s = 4d6kh3; max(repeat(6, s))", "six copies of the one value (the total of s)"),
        ("r = d6; s = r + 1; repeat(2, 2 * s)", "two copies of the one value (2 times s)"),
        ("s = 3d6; repeat(2, s kh1)", "two copies of the one value"),
        ("s = d6; repeat(3, s + d4)", "with the same s in each"),
        ("s = d6; repeat(3, s ro1)", "with the same s in each"),
        ("s = d6; repeat(2, repeat(2, s + d2))", "with the same s in each"),
        ("s = d6; t = d4; repeat(2, d8 > s + t)", "with the same s and t in each"),
    ],
)
def test_a_repeat_of_a_name_is_not_read_as_separate_rolls(run, question, words):
    reading = reading_of(run, question)
    assert words in reading
    assert "separate rolls" not in reading
    assert run(question).err.count("a name is one roll, so `s`") == 1


@pytest.mark.parametrize("question", ["repeat(3, d4)", "s = d6; repeat(s, d4)", "b = 2; repeat(3, d4 + b)"])
def test_a_repeat_of_fresh_dice_is_separate_rolls(run, question):
    assert "separate rolls" in reading_of(run, question)
    assert run(question).err == ""


def test_a_repeat_of_a_number_is_copies(run):
    assert "three copies of the one value (5)" in reading_of(run, "repeat(3, 5)")
    assert run("repeat(3, 5)").err == ""


@pytest.mark.parametrize(
    ("question", "offer"),
    [
        ("d12ro1ro2", "write `ro[1,2]`"),
        ("2d12RO1ro2ro3kh1 >= 5", "write `ro[1,2,3]`"),
        ("d12ro1..2ro[5,7]ro=9", "write `ro[1..2,5,7,9]`"),
        ("pool(d4, d6)ro1ro2", "write `ro[1,2]`"),
        ("(dFro-1)ro0", "write `ro[-1,0]`"),
        ("d6ro1ro1", "write `ro[1]`"),
        ("d12ro<3ro>10", "as in `ro[1,2]`"),
    ],
)
def test_a_run_of_rerolls_gets_one_note(run, question, offer):
    done = run(question)
    (note,) = done.err.splitlines()
    assert done.status == 0
    assert note.startswith("note: ") and note.endswith(offer)


@pytest.mark.parametrize("question", ["d12ro1", "d12ro[1,2]", "d12rr1rr2", "d12ro1rr2", "d12ro1 + d12ro2"])
def test_other_rerolls_get_no_note(run, question):
    assert run(question).err == ""


def test_a_run_of_rerolls_differs_from_what_its_note_offers():
    # After `ro1`, a die shows 2 in 13 ways of 144, and `ro2` leaves a 2 only if it comes twice.
    assert xd.probability("d12ro1ro2 == 2") == Fraction(13, 144) ** 2
    assert xd.probability("d12ro[1,2] == 2") == Fraction(2, 144)
