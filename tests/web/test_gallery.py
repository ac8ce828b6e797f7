"""The gallery's rule files say what the cookbook says."""

import doctest
import re
from fractions import Fraction
from pathlib import Path

import pytest

from exactdice.web.api import respond
from exactdice.web.site import gallery

COOKBOOK = (Path(__file__).parents[2] / "docs/cookbook.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"(?ms)^## (.+?)\n(.*?)(?=^## |\Z)", COOKBOOK))
POKER_HANDS = 2_598_960


def figures_of(text):
    """Every exact value and mean that the page has for a file."""
    for index, question in enumerate(respond({"text": text})["questions"]):
        assert "problem" not in question and not question["notes"] and question["title"][0].isupper(), question
        request = {"text": text, "questions": [index], "style": "fraction"}
        card = respond(request | {"action": "card"})
        yield from (Fraction(mean.removeprefix("about ")) for _, mean in card["means"]) if "means" in card else ()
        for row in range(card["table"]["count"] if "table" in card else 1):
            yield from map(Fraction, respond(request | {"action": "exact", "cell": [row, 0]})["exact"])


def test_each_game_of_the_cookbook_is_in_the_gallery():
    assert {entry.title for entry in gallery()} == SECTIONS.keys() - {"Whole games"}


@pytest.mark.parametrize("entry", gallery(), ids=lambda entry: entry.name)
def test_each_figure_of_the_cookbook_is_an_answer_of_its_file(entry):
    examples = doctest.DocTestParser().get_examples(SECTIONS[entry.title].replace("```", "\n"))
    printed = " ".join(example.want for example in examples if "Formula" not in example.want)
    figures = set(figures_of(entry.text))
    if entry.title == "Poker":
        printed = re.sub(r"\d+", rf"\g<0>/{POKER_HANDS}", printed)
    fractions = set(map(Fraction, re.findall(r"\d+/\d+", re.sub(r"Fraction\((\d+), (\d+)\)", r"\1/\2", printed))))
    decimals = re.findall(r"(\d+\.(\d+))(%?)", printed)
    assert entry.about.endswith(".") and (fractions or decimals) and fractions <= figures
    for digits, places, percent in decimals:
        scale = 100 if percent else 1
        assert any(2 * abs(scale * figure - Fraction(digits)) * 10 ** len(places) <= 1 for figure in figures), digits
