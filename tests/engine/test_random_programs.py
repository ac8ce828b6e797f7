"""The default method against the enumerator, on random questions over the whole language.

EXACTDICE_FUZZ=100 runs a hundred times as many.
"""

import os
import re
from collections import Counter
from fractions import Fraction
from random import Random
from typing import NamedTuple

import pytest

import exactdice as xd
from design_questions import DesignQuestions
from exactdice.errors import NoExactMethodError
from language_questions import LanguageQuestions

ROUNDS = range(4 * int(os.environ.get("EXACTDICE_FUZZ", "1")))
CAUSES = {
    "impossible given": "after `given` cannot happen",
    "division": "division by zero",
    "too few dice": "this pool can (be empty|have fewer)",
    "rolling for ever": "would never (end|stop)|rolled again, without end",
    "bad setting": "must be a whole number|from one whole number",
    "no result": "has no result for",
    "overdrawn": "this draws",
    "wrong sort": "needs a number|needs an order|needs an event|needs a pool|taken apart",
}
# These may be found from the text, even in a part that no roll reaches.
STATIC = "only one way|rolls dice again|no face or value has"
REFUSED = "refused"


class Failure(NamedTuple):
    cause: str
    place: tuple  # The quoted text and the caret under it, if the message has them.


def outcome(ask, question, **options):
    """The answer, a Failure, or REFUSED. An error of any other kind fails the test."""
    try:
        return ask(question, **options)
    except (xd.LimitError, NoExactMethodError):
        return REFUSED
    except xd.DiceError as error:
        problem, *rest = str(error).splitlines()
        if re.search(STATIC, problem):
            return REFUSED
        for cause, words in CAUSES.items():
            if re.search(words, problem):
                return Failure(cause, tuple(rest[:2]))
        raise


def compared(question, depth):
    """Hold the two methods alike on one question, and say what kind of question it was."""
    expected = outcome(xd.distribution, question, method="enumerate", depth=depth, limit=0.004)
    found = REFUSED if expected is REFUSED else outcome(xd.distribution, question, depth=depth, limit=0.05)
    if found is REFUSED:
        return "refused"
    if isinstance(expected, Failure):
        # The methods may stop at different faults of one question, but not name different causes for one fault.
        assert isinstance(found, Failure), question
        assert found.cause == expected.cause or found.place != expected.place, question
        return "same cause" if found.cause == expected.cause else "another cause"
    assert not isinstance(found, Failure), question
    assert list(found.items()) == list(expected.items()), question
    assert all(isinstance(value, int | Fraction | str | tuple) for value in found), question
    mean = outcome(xd.mean, question, depth=depth, limit=0.05)
    if all(isinstance(value, int | Fraction) for value in expected):
        assert mean in (sum(value * chance for value, chance in expected.items()), REFUSED), question
    else:
        assert mean is REFUSED or (isinstance(mean, Failure) and mean.cause == "wrong sort"), question
    return "several outcomes" if len(expected) > 1 else "one outcome"


def hold_alike(random, questions):
    tally = Counter(compared(LanguageQuestions(random).question(), random.randint(0, 2)) for _ in range(questions))
    assert tally["several outcomes"] > 0.4 * questions, tally
    assert tally["refused"] < 0.3 * questions, tally
    assert tally["another cause"] < 0.08 * questions, tally


@pytest.mark.parametrize("seed", ROUNDS)
def test_the_planner_equals_the_enumerator(seed):
    hold_alike(Random(seed), 100)


@pytest.mark.parametrize("seed", ROUNDS[::2])
def test_any_arrangement_equals_the_enumerator(seed, arranged_by_lot):
    hold_alike(Random(f"arranged {seed}"), 80)


@pytest.mark.parametrize("seed", ROUNDS[::2])
def test_figures_and_the_words_for_rulebooks_equal_the_enumerator(seed):
    random, tally = Random(f"design {seed}"), Counter()
    for _ in range(60):
        questions = DesignQuestions(random)
        question = questions.question()
        verdict = compared(question, None)
        tally[verdict] += 1
        if verdict.endswith("outcomes"):
            assert outcome(xd.distribution, questions.in_a_game(), limit=0.05) in (
                xd.distribution(question),
                REFUSED,
            ), question
    assert tally["several outcomes"] > 15 and tally["refused"] < 15, tally


@pytest.mark.parametrize("method", [None, "enumerate"])
@pytest.mark.parametrize("seed", ROUNDS[::4])
def test_every_question_can_be_explained(seed, method):
    random, explained = Random(f"explained {seed}"), 0
    for _ in range(60):
        question = LanguageQuestions(random, dice=4).question()
        expected = outcome(xd.distribution, question, method=method, depth=1, limit=0.004)
        if not isinstance(expected, xd.Distribution):
            continue
        try:
            explanation = xd.explain(question, method=method, depth=1, limit=0.02)
        except xd.LimitError:
            continue
        assert explanation.value in (expected, expected.get(1, 0)), question
        assert "Answer" in explanation.render(random.choice(["text", "markdown", "latex"])), question
        explained += 1
    assert explained > 30
