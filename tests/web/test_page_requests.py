"""The page's requests and its gallery, without a browser."""

from pathlib import Path

import pytest

from exactdice.language.parsing import parse
from exactdice.language.rule_files import Entry, Ruled, RuleFile
from exactdice.web.api import respond


def test_one_bad_expression_leaves_the_others():
    answer = respond({"text": "d%\n1d4", "dialect": "roll20"})
    assert ([bool(result) for result in answer["results"]], answer["problems"][0]["line"]) == ([False, True], 1)


def test_a_table_of_distributions_has_running_totals():
    [result] = respond({"text": "n d2 for n in 1..2", "show": "at-least"})["results"]
    assert [point["exact"] for point in result["chart"]["series"][1]["points"]] == ["1", "1", "3/4", "1/4"]


def test_the_gallery_has_the_manuals_cookbook():
    root = Path(__file__).parents[2]
    manual, packaged = root / "docs/cookbook.md", root / "exactdice/web/cookbook.md"
    assert packaged.read_text("utf-8") == manual.read_text("utf-8"), f"cp {manual} {packaged}"
    # A checkout on Windows turns a link into a file that holds only its target's name.
    assert [
        path for folder in ("docs", "exactdice", "tests") for path in (root / folder).rglob("*") if path.is_symlink()
    ] == []


def test_every_recipe_of_the_gallery_is_a_rule_file():
    gallery = respond({"action": "start"})["gallery"]
    assert len(gallery) >= 15
    for recipe in gallery:
        rules = RuleFile("rules", recipe["text"])
        assert rules.entries and all(isinstance(entry, Entry) for entry in rules.entries), recipe
        for entry in rules.entries:
            assert parse(Ruled(entry.statement.text, rules)).parameters.keys() == dict(entry.ranges).keys()


@pytest.mark.parametrize("request_", [[], {"text": 3}, {"what": ""}, {"action": "x"}, {"action": "copy", "index": 9}])
def test_a_bad_request_is_refused(request_):
    assert list(respond(request_)) == ["problems"]
