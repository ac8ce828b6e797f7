"""Questions as people type them, and the errors for bad ones."""

from fractions import Fraction

import pytest

import exactdice as xd


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("4D6KH3", "4d6kh3"),
        (" 3 d 6 ", "3d6"),
        ("3d6 = 10", "3d6 == 10"),
        ("2d6\u00a0≥\u00a07", "2d6 >= 7"),
        ("2 × d6 − d4 – 1 ≠ 3", "2 * d6 - d4 - 1 != 3"),
        ("4d6k3", "4d6kh3"),
        ("4d6d1", "4d6dl1"),
        ("d%", "d100"),
        ("2dF", "2d{-1..1}"),
        ("d6rr1rr4", "d{2,3,5,6}"),
        ("5d10cs>=8", "count(5d10, 8..10)"),
        ("d{1:0.1, 2:0.2}", "d{1,2,2}"),
        ("10d4>27", "sum(10d4) > 27"),
        ("d6!>=5", "d6![5,6]"),
        ("not d6 > 2 or d4 == 1 and d2 == 1", "(not (d6 > 2)) or ((d4 == 1) and (d2 == 1))"),
    ],
)
def test_typed_as_people_type_it(typed, clean):
    assert xd.distribution(typed) == xd.distribution(clean)


def test_parameters():
    assert xd.probability("nd6 == 2*n", n=2) == Fraction(3, 36)
    assert xd.probability("3d{1:p, 0:1-p} == 3", p="0.1") == Fraction(1, 1000)
    with pytest.raises(xd.DiceError, match="not exact"):
        xd.probability("3d{1:p, 0:1-p} == 3", p=0.1)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("knid(5d6) >= 3", ["did you mean `kind`", "\n  ^"]),
        ("n d6", ["--set n=5"]),
        ("2d6r1", ["rr1", "ro1"]),
        ("2d6!=4", ["`2d6!4`", "`2d6 != 4`"]),
        ("3d6 +", ["ends here", "\n       ^"]),
        ("", ["empty"]),
        ("d0", ["sides"]),
        ("d{1:-1, 2:2}", ["negative"]),
        ("d6 and d6", ["needs an event"]),
        ("__import__('os').system('true')", ["no function"]),
    ],
)
def test_bad_input_gets_one_clear_message(run, question, words):
    done = run(question)
    assert (done.status, done.out) == (2, "")
    assert all(word in done.err for word in words), done.err


@pytest.mark.parametrize("question", ["d6 ın [1]", "3d6cſ1", "varıance(d6)"])
def test_letters_that_only_fold_to_a_word_are_refused(question):
    with pytest.raises(xd.DiceError):
        xd.distribution(question)
