"""The page's requests, without a browser."""

import ast
import re
from fractions import Fraction as F
from pathlib import Path

import pytest

from exactdice.web.api import respond
from exactdice.web.wording import reworded

PACKAGE = Path(__file__).parents[2] / "exactdice"


def card(text, *questions, **more):
    return respond({"action": "card", "text": text, "questions": list(questions) or [0], **more})


def rows(answer):
    return {label: cells for label, *cells in answer["table"]["rows"]}


def drawn(answer, series=0):
    chart = answer["chart"]
    return dict(zip(chart["labels"], chart["series"][series]["heights"]))


def test_a_thinned_chart_keeps_the_likeliest_outcome():
    heights = drawn(card("min(10d100, 505)"))
    assert len(heights) <= 301 and heights["505"] > 0.5
    assert drawn(card("if d2 == 1 then 1234 else d5000"))["1234"] == pytest.approx(0.5001)


def test_a_running_total_has_a_value_at_an_impossible_outcome():
    answer = card("d6!", show="at-least", style="fraction")
    assert (rows(answer)["6"], drawn(answer)["6"]) == (["1/6"], pytest.approx(1 / 6))


@pytest.mark.parametrize("text", ["(d2, d2, d2)", "d{'a', 'b'}", "pattern(3d6)"])
def test_only_numbers_have_running_totals(text):
    answer = card(text, show="at-least", style="fraction")
    assert sum(F(cell) for (cell,) in rows(answer).values()) == 1
    assert "exactly" in answer["what"] and "Only numbers" in answer["notes"][0]


def test_a_table_of_distributions_has_running_totals():
    answer = card("n d2 for n in 1..2", show="at-least", style="fraction")
    assert rows(answer) == {"1": ["1", "1"], "2": ["1/2", "1"], "3": ["--", "3/4"], "4": ["--", "1/4"]}


def test_no_line_passes_through_an_impossible_outcome():
    chart = card("d{1, 2, 4, 5, 7}\nd5", 0, 1)["chart"]
    assert chart["labels"] == ["1", "2", "3", "4", "5", "7"]
    assert [series["joins"] for series in chart["series"]] == [
        [True, False, False, True, False],
        [True, True, True, True, False],
    ]


def test_what_is_compared_shows_one_kind_of_chance():
    answer = card("d2\nd{'a', 1}", 0, 1, show="at-least", style="fraction")
    assert rows(answer) == {"1": ["1/2", "1/2"], "2": ["1/2", "--"], "a": ["--", "1/2"]}
    assert "problem" in card("d6\nd6 >= t for t in 1..6", 0, 1)
    assert "problem" in card("d6 > 1\nmean(d6)", 0, 1)


def test_tables_and_single_figures_are_compared():
    tables = card("d4 >= t for t in 1..2\nd6 >= t for t in 2..3", 0, 1, style="fraction")
    assert rows(tables) == {"1": ["1", ""], "2": ["3/4", "5/6"], "3": ["", "2/3"]}
    assert rows(card("'a': mean(d4)\n'b': mean(d6)", 0, 1, style="fraction")) == {"a": ["5/2"], "b": ["7/2"]}


def test_pairs_follow_the_style_and_copy_as_a_grid():
    request = {"action": "copy", "text": "'Ends': r = 2d2; (min(r), max(r))", "questions": [0], "format": "csv"}
    assert respond(request | {"style": "fraction"})["text"].splitlines() == [
        "Ends: chance of exactly each pair",
        "min(r) \\ max(r),1,2,total",
        "1,1/4,1/2,3/4",
        "2,--,1/4,1/4",
        "total,1/4,3/4,1",
    ]


@pytest.mark.parametrize("format", ["markdown", "latex", "csv"])
def test_a_copy_has_its_title_and_says_what_it_shows(format):
    request = {"action": "copy", "text": "'Orcs': 2d6", "questions": [0], "show": "at-most", "format": format}
    text = respond(request)["text"]
    assert "Orcs: chance of at most each outcome" in text and "58.33" in text


def test_the_first_and_last_rows_of_ten_thousand_dice():
    request = {"text": "10000d6", "questions": [0]}
    assert respond(request | {"action": "card"})["table"]["opening"] == 25_000
    assert respond(request | {"action": "rows", "row": 50_000})["rows"] == [["60000", "<0.01%"]]
    numerator, denominator = respond(request | {"action": "exact", "cell": [0, 0]})["exact"][0].split("/")
    assert (numerator, len(denominator), int(denominator[-9:])) == ("1", 7782, pow(6, 10_000, 10**9))


@pytest.mark.parametrize(
    "edited",
    [
        {"text": "n = 3\nm = 1\ndef a = b\ndef b = d4\nn a for k in 1..m"},
        {"text": "n = 2\nm = 2\ndef a = b\ndef b = d4\nn a for k in 1..m"},
        {"text": "n = 2\nm = 1\ndef a = b\ndef b = d6\nn a for k in 1..m"},
        {"values": {"n": "3"}},
        {"values": {"m": "3"}},
    ],
)
def test_a_fingerprint_changes_with_all_that_the_answer_depends_on(edited):
    def fingerprint(request):
        return respond(request)["questions"][-1]["fingerprint"]

    request = {"text": "n = 2\nm = 1\ndef a = b\ndef b = d4\nn a for k in 1..m"}
    unrelated = {"text": "z = 1\ndef c = d8\nc\n" + request["text"], "values": {"z": "2"}}
    assert fingerprint(request | unrelated) == fingerprint(request) != fingerprint(request | edited)


def test_a_slip_is_an_error_and_a_free_parameter_is_none():
    outline = respond({"text": "armour = 3\nd6 > amrour\nn d6\ncou"})
    assert ["problem" in question for question in outline["questions"]] == [True, False, True]
    assert card("n d6")["free"] == ["n"]


@pytest.mark.parametrize(("text", "has"), [("n = 2\nn d6 > 7", True), ("2d6 > 7", False), ("d{'a', 'b'}", False)])
def test_a_formula_is_offered_only_where_there_is_one(text, has):
    assert respond({"action": "has formula", "text": text, "questions": [0]}) == {"hasFormula": has}


@pytest.mark.parametrize(
    "text",
    ["100000d100000kh7", "d{-1, 1}! ", "/r 1d20+@{str}", "output 3d6", "10d10>7", "cuont(d6)", "d6 > amrour", "a.dice"],
)
def test_no_message_speaks_of_the_command_line(text):
    answers = [respond({"text": text}), card(text)]
    assert not re.search(r"--[a-z]|in Python|exactdice ", str(answers))


def _messages_with_flags():
    """Each text in the code that the page can reach, with a word for each part that is filled in."""
    unreached = r"^(cli|verification|web)/|/(solving|tables|workbooks|running|output/figures|translation)\.py$"
    for path in PACKAGE.rglob("*.py"):
        name = path.relative_to(PACKAGE.parent).as_posix().removeprefix("exactdice/")
        if re.search(unreached, name) or name == "output/figures.py":
            continue
        tree = ast.parse(path.read_text("utf-8"))
        skipped = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        for node in ast.walk(tree):
            if isinstance(node, ast.JoinedStr):
                skipped.update(node.values)
                yield "".join(part.value if isinstance(part, ast.Constant) else "2" for part in node.values)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in skipped:
                yield node.value


def test_every_flag_in_a_message_has_words_for_the_page():
    messages = [text for text in _messages_with_flags() if re.search(r"(?<!\S)\(?--[a-z]{2}", text)]
    never_on_the_page = ("roll20 or --dialect", "--depth", "; --limit", "the plot shows", "give one aim")
    left = [reworded(f"so; {text}") for text in messages if not text.startswith(never_on_the_page)]
    assert len(messages) > 20 and [text for text in left if re.search(r"--[a-z]|in Python", text)] == []


def test_a_shortened_report_can_be_shown_whole():
    request = {"action": "find", "text": "", "search": {"candidates": "n = 1..300", "condition": "n > 0"}}
    short, whole = respond(request), respond(request | {"full": True})
    assert (short["isShortened"], whole["isShortened"], "--full" in short["html"]) == (True, False, False)
    assert whole["html"].count("<tr>") == 301


@pytest.mark.parametrize(
    "request_",
    [
        [],
        {"text": 3},
        {"what": ""},
        {"action": "x"},
        {"action": "card"},
        {"action": "copy", "questions": [9]},
        {"action": "card", "text": "d6", "questions": [-1]},
        {"action": "exact", "text": "d6", "questions": [0], "cell": [6, 0]},
        {"values": {"n": 1}},
        {"limit": 0},
        {"action": "decode", "data": "a"},
    ],
)
def test_a_bad_request_is_refused(request_):
    assert list(respond(request_)) == ["problem"]


def test_a_copy_names_the_values_that_it_is_for():
    text = "n = 2\nstance = 'bold'\nunused = 1\n'S': count(n d6, >=5) + (stance == 'bold') >= 2"
    request = {"text": text, "questions": [0], "values": {"n": "3"}}
    assert "with n = 3, stance = 'bold'\"" in respond(request | {"action": "copy", "format": "csv"})["text"]
    assert respond(request | {"action": "formula"})["settings"] == "stance = 'bold'"


def test_a_large_fair_die_has_no_far_tails():
    assert "tails" not in card("d20000")["chart"]["note"]


def test_work_that_is_out_of_reach_is_not_offered():
    assert card("15123d123123")["problem"]["limit"] is None
