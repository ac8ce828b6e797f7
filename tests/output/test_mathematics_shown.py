"""Mathematics, and a user's text in it, as HTML, Markdown and LaTeX show them."""

import html
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import exactdice as xd

LABEL = r"a_b {x} &#1 $5 50% ~^ *b* <i> [z](y) |`ä骰 == given"
TEXTS = {
    "count(n d{1,1,2}, 1) >= 1": ["d{1,1,2}"],
    "count(Stärke d%, 1) == hit_points": ["Stärke", "d%", "hit_points"],
    "count(n d{“a  == b”, 0}, “a  == b”) >= 1": ["“a  == b”"],
    f"def g = if d2 == 1 then '{LABEL}' else if d2 == 1 then 'b' else g; g": [LABEL],
    r"count(n d{'\in', 0}, '\in') >= 1": [r"'\in'"],
    "r = n d6; count(r, 1) >= 1 and count(r, 2) >= 1 and count(r, 3) >= 1": ["the event"],
}


@pytest.mark.parametrize("question", TEXTS)
def test_html_shows_text_as_it_was_written(question):
    page = ElementTree.fromstring(f"<div>{xd.explain(question).render('html')}</div>")
    shown = "".join("".join(math.itertext()) for math in page.iterfind(".//{*}math")).replace("\xa0", " ")
    assert all(text in shown for text in TEXTS[question])
    assert "\\" not in shown.replace(r"'\in'", "")


@pytest.mark.parametrize(
    "question", [*TEXTS, "kind(n d(s)) >= k", "n d6 == k", "variance(d6!)", "kind(5d6) == 2", "mean(floor(d6 * p))"]
)
def test_markdown_leaves_the_mathematics_alone(question):
    """GitHub reads a document as plain Markdown, and looks for dollar signs in the result."""
    source = xd.explain(question).render("markdown")
    read = html.unescape(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source))
    formulas = re.findall(r"\$\$\n[^$]+\n\$\$|(?<!\\)\$[^$\s](?:[^$\n]*[^$\s])?\$", source)
    assert formulas
    for formula in formulas:
        assert formula in read
        assert not re.search(r"\\[^A-Za-z]|operatorname|[<>%#]", formula)


def test_markdown_keeps_rows_and_names():
    source = xd.formula("count(Stärke d6, 1) == 0").render("markdown")
    assert r"\left(\frac{5}{6}\right)^{\textit{Stärke}}" in source
    assert re.search(r"\\begin\{cases\}\n.* \\cr\n", xd.formula("d6! >= t").render("markdown"))


@pytest.mark.parametrize("question", ["d6! >= t", "2d6 == k", "count(n d6, 1) >= k", "n d(s) == k"])
def test_the_gap_between_cases_is_not_shown_as_text(question):
    formula = xd.formula(question)
    assert "ex]" in formula.latex
    assert "ex\\rbrack" not in formula.render("markdown")
    assert not re.search(
        r"e\s*x\s*\]", re.sub("<annotation.*?</annotation>|<.*?>", "", formula.render("html"), flags=re.DOTALL)
    )


def test_a_formula_within_a_sentence_is_one_line(run, tmp_path):
    document = tmp_path / "rules.md"
    document.write_text('It is <!-- exactdice formula "d6! >= t" --><!-- /exactdice --> in all.\n')
    assert run("fill", document).status == 0
    assert re.fullmatch(r"It is .*-->\$\\begin\{cases\}.*\\cr .*\$<!--.*\n", document.read_text())


@pytest.mark.parametrize(
    "arguments",
    [
        ["d{'骰', 'b'}"],
        ["table", "d2", "--caption", "骰 and 骰"],
        ["table", "d2", "d3", "--label", "骰", "--label", "b"],
        ["formula", "count(骰 d6, 1) == 0"],
    ],
)
def test_what_pdflatex_cannot_set_gets_one_note(run, pdflatex, arguments):
    source = run(*arguments, "--format", "latex", "--standalone").out
    assert source.count("pdflatex cannot set") == source.count("U+9AB0 CJK UNIFIED") == 1
    pdflatex(source)


def test_what_pdflatex_can_set_gets_no_note(run):
    assert "cannot set" not in run("table", "d2", "--caption", "Stärke ≥ α [U+9AB0]", "--format", "latex").out
