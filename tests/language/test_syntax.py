"""The syntax tree, and the readings and notes of questions that are easy to misread."""

import json
from fractions import Fraction

import pytest

import exactdice as xd
from exactdice.language.parsing import parse
from exactdice.language.syntax import nodes
from exactdice.language.words import End, Relation
from oracles import brute


def reading_of(run, question):
    return json.loads(run(question, "--format", "json").out)["reading"]


def test_a_node_has_named_fields_and_a_place():
    event = parse(" 1 + 4d6kl3 ≥ n").body
    total, bound = event.sides
    _, kept = total.terms
    assert event.relations == (Relation.AT_LEAST,)
    assert (type(kept), kept.end, kept.amount.value, kept.at) == (nodes.Keep, End.LOWEST, 3, 5)
    assert (kept.pool.count.value, kept.pool.sides.value, kept.pool.sides.at) == (4, 6, 7)
    assert (bound.name, bound.at) == ("n", 14)


def test_dice_written_twice_are_two_nodes():
    assert len(set(parse("d6 + d6").body.terms)) == 2


def test_a_walk_meets_each_node_once():
    """A single face is both ends of its range, so a careless walk would double at each level."""
    walked = list(parse("d{" * 30 + "1" + "}" * 30).body.walk())
    assert len(walked) == len(set(walked))
    assert sum(isinstance(node, nodes.Dice) for node in walked) == 30


def test_a_copy_keeps_a_single_value_single():
    (span,) = parse("count(3d6, d4)").body.setting.spans
    copy = span.with_children(lambda child: nodes.Literal(2, child.at))
    assert (copy.single, copy.low.value) == (True, 2)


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


@pytest.mark.parametrize("question", ["d6 ın [1]", "3d6cſ1", "varıance(d6)"])
def test_letters_that_only_fold_to_a_word_are_refused(question):
    with pytest.raises(xd.DiceError):
        xd.distribution(question)
