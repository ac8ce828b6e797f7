"""Random questions from the whole grammar. EXACTDICE_FUZZ=100 runs a hundred times as many."""

import os
import re
from collections import Counter
from fractions import Fraction
from random import Random
from typing import NamedTuple

import pytest

import exactdice as xd
from exactdice.errors import NoExactMethodError
from language_questions import LanguageQuestions
from questions import Questions

ROUNDS = range(8 * int(os.environ.get("EXACTDICE_FUZZ", "1")))
# Each cause of failure: the words of its message, and what a question must contain to fail so.
CAUSES = {
    "impossible given": ("after `given` cannot happen", " given "),
    "division": ("division by zero", " //? "),
    "too few dice": ("this pool can (be empty|have fewer)", r"(max|min|highest|lowest)\("),
    "rolling for ever": ("would never (end|stop)|rolled again, without end", "rr|!(?!=)"),
    "bad setting": ("must be a whole number", r"(k[hl]|d[hl]|, |repeat\()\("),
}
# These are found from the text, even in a part that no roll reaches.
STATIC = "only one way|rolls dice again"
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
        for cause, (words, needs) in CAUSES.items():
            if re.search(words, problem) and re.search(needs, question):
                return Failure(cause, tuple(rest[:2]))
        raise


def hold_alike(found, expected, question):
    """Two methods may stop at different faults of one question, but not name different causes for one fault."""
    assert isinstance(found, Failure), question
    if found.cause != expected.cause:
        assert found.place != expected.place or not found.place, question


@pytest.mark.parametrize("seed", ROUNDS[::2])
def test_the_planner_equals_the_enumerator(seed):
    random, tally = Random(seed), Counter()
    for _ in range(120):
        question, depth = Questions(random, dice=6).question(), random.randint(0, 2)
        expected = outcome(xd.distribution, question, method="enumerate", depth=depth, limit=0.004)
        found = REFUSED if expected is REFUSED else outcome(xd.distribution, question, depth=depth, limit=0.05)
        if found is REFUSED:
            tally["refused"] += 1
        elif isinstance(expected, Failure):
            hold_alike(found, expected, question)
            tally["same cause" if found.cause == expected.cause else "another cause"] += 1
        else:
            assert found == expected, question
            mean = sum(value * chance for value, chance in expected.items())
            variance = sum((value - mean) ** 2 * chance for value, chance in expected.items())
            assert xd.mean(question, depth=depth) == mean, question
            assert xd.variance(question, depth=depth) == variance, question
            tally["several outcomes" if len(expected) > 1 else "one outcome"] += 1
    assert tally["several outcomes"] > 60, tally
    assert tally["refused"] <= 18, tally
    assert tally["another cause"] <= 5, tally


@pytest.mark.parametrize("seed", ROUNDS)
def test_endless_answers_are_the_limit_of_deep_ones(seed):
    """At most half the faces of a die explode here, so depth 14 changes about 2**-15 of its rolls."""
    random, tally = Random(seed), Counter()
    for _ in range(25):
        question = endless_event(random)
        endless = outcome(xd.probability, question, limit=0.01)
        deep = REFUSED if endless is REFUSED else outcome(xd.probability, question, depth=14, limit=0.01)
        if deep is REFUSED:
            tally["refused"] += 1
        elif isinstance(deep, Failure):
            hold_alike(endless, deep, question)
            tally["failed"] += 1
        else:
            assert isinstance(endless, Fraction) and abs(endless - deep) < Fraction(1, 5000), question
            tally["uncertain" if 0 < endless < 1 else "certain"] += 1
    assert tally["uncertain"] > 12, tally


def endless_event(random):
    pick = random.choice

    def pool():
        die = pick(["d4", "d6", "d6", "d4ro1", "d{0..3}", "d{1,2,2,5}"])
        return f"{random.randint(1, 3)}{die}{pick(['!', '!', '!!', '!!', '!1', '!>=4'])}"

    def number(name):
        small = random.randint(1, 4)
        kept = f"({name}){pick(['kh', 'kh', 'kl', 'dl'])}{pick([1, 2])}"
        return pick([name, name, kept, f"max({name})", f"min({name})", f"2 * count({name}, >={small})"])

    def event():
        left = pick([number("a"), number("a"), f"{number('a')} {pick('+-*')} {pick(['d3', number(pool())])}"])
        right = pick([random.randint(2, 6), random.randint(4, 9), "d8", number(pool())])
        return f"{left} {pick(['==', '<', '<=', '>', '>=', '>='])} {right}"

    if random.random() < 0.2:
        # Now and then the whole grammar, of which much has no exact method.
        question = Questions(random, dice=3, exploding=0.6, kinds=["d4", "d6"]).question(event=True)
        return re.sub(r"!(>=3|\[1,2\])", "!", question).partition(" given ")[0]
    second = f" {pick(['and', 'or'])} {number('a')} >= {random.randint(2, 8)}" if random.random() < 0.3 else ""
    return f"a = {pool()}; {event()}{second}"


SIGNS = "d6 d% dF d{ } ( ) [ ] , .. : ; = == != ! !! < >= + - * / // kh dl ro rr cs r k n 0 1 2 99 0.5 1e9 é \0"
PIECES = [*SIGNS.split(), " "]
PIECES += [
    "9" * 30,
    "count(",
    "max(",
    "mean(",
    "pattern(",
    "repeat(",
    " given ",
    " if ",
    " then ",
    " else ",
    " in ",
    "≥",
]
PIECES += ["%", "^", "#", "\n", "'", '"', "‘", "'hit'", "{}", "1e-20", "def ", "def f(x) = ", " red", "a, b = "]
PIECES += [" for ", " for x in ", " without ", "size(", "any(", "all(", "faces(", "pairs(", "runs(", "subsets("]
PIECES += ["draw(", "round("]


def mangled(random):
    maker = random.choice([Questions, LanguageQuestions])
    text = maker(random, dice=4).question() if random.random() < 0.7 else ""
    for _ in range(random.randint(1, 3) if text else random.randint(1, 12)):
        at = random.randint(0, len(text))
        text = text[:at] + random.choice(PIECES) + text[at + random.choice([0, 0, 1, 3]) :]
    return text


@pytest.mark.parametrize("seed", ROUNDS)
def test_any_text_gives_an_answer_or_a_clear_error(seed, run):
    random = Random(seed)
    for _ in range(150):
        text = mangled(random)
        name = random.choice([[]] * 6 + [["explain"], ["formula"], ["approx"], ["relabel"], ["table"]])
        done = run(*name, "--limit", "0.01", "--format", random.choice(["text", "json", "latex"]), "--", text)
        assert done.status in (0, 1, 2, 3), text
        if done.status < 2:
            assert done.out, text
        else:
            assert re.search(r"^exactdice: \S", done.err, re.MULTILINE) and not done.out, text


@pytest.mark.parametrize("seed", ROUNDS[::2])
def test_every_question_can_be_explained(seed):
    random, explained = Random(seed), 0
    for _ in range(50):
        question = Questions(random, dice=4).question()
        method = random.choice([None, None, None, "enumerate", "sweep", "sweep", "recursion", "partitions"])
        options = {"depth": random.choice([None, 1, 1]), "limit": 0.01}
        if not isinstance(expected := outcome(xd.distribution, question, **options), xd.Distribution):
            continue
        try:
            assert xd.distribution(question, method=method, **options) == expected, question
        except xd.DiceError:
            method = None  # It does not apply.
        try:
            explanation = xd.explain(question, method=method, **options)
        except xd.LimitError:
            continue
        assert explanation.value in (expected, expected[1]), question
        assert "Answer" in explanation.render(random.choice(["text", "markdown", "latex"]))
        explained += 1
    assert explained > 25
