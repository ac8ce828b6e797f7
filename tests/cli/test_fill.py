"""`fill` and version 1 of its marks."""

import os
import shutil
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "docs/skirmish"
CHANCE = '<!-- exactdice "kind(5d6) >= 3" --as percent -->{}<!-- /exactdice -->'


def filled(run, text, name="book.md", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    done = run("fill", name)
    assert done.status == 0, done.err
    first = Path(name).read_bytes()
    assert run("fill", name, "--check").status == run("fill", name).status == 0 and Path(name).read_bytes() == first
    return first.decode(encoding)


# Version 1 of the marks. Later releases must fill these texts alike.
@pytest.mark.parametrize(
    ("name", "template", "result"),
    [
        ("a.md", f"Three alike: {CHANCE}.\n", "21.30%"),
        ("a.html", '<p><!--exactdice "d100000 == 1" --as percent-->{}<!--/exactdice--></p>', "&lt;0.01%"),
        ("a.md", "It is <!-- exactdice “mean(d6)” -->{}<!-- /exactdice -->.", "7/2"),
        ("a.tex", 'Odds\n% exactdice "d4 == 1" --as percent --digits 0\n{}% /exactdice\nhere\n', "25\\%\n"),
        (
            "a.md",
            "- List\n  <!-- exactdice table d2 --caption Coin -->{}<!-- /exactdice -->\n",
            "\n\n  Coin\n\n  | outcome | probability |\n  |---:|---:|\n  | 1 | 1/2 |\n  | 2 | 1/2 |\n\n  ",
        ),
    ],
)
def test_version_1(run, name, template, result):
    assert filled(run, template.format(""), name) == template.format(result)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_every_other_byte_stays(run, encoding, end):
    text = (
        "# Règles du café \t\n\nLe résultat: "
        + CHANCE
        + "\n\n<!-- exactdice table d2 --caption Pièce -->{}<!-- /exactdice -->"
    )
    table = "\n\nPièce\n\n| outcome | probability |\n|---:|---:|\n| 1 | 1/2 |\n| 2 | 1/2 |\n\n"
    written = filled(run, text.format("old", "").replace("\n", end), encoding=encoding)
    assert written == text.format("21.30%", table).replace("\n", end)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.md", "```\n{}\n```\n"),
        ("a.md", "- a\n\n  ~~~\n  {}\n  ~~~\n"),
        ("a.md", "Text\n\n    {}\n"),
        ("a.md", "Write `{}` there.\n"),
        ("a.html", "<pre>{}</pre>"),
        ("a.tex", "\\begin{{verbatim}}\n% exactdice d6\n\\end{{verbatim}}\n5\\% exactdice\n"),
    ],
)
def test_marks_in_code_are_left_alone(run, name, code):
    text = code.format(CHANCE.format("old"))
    assert filled(run, text, name) == text


@pytest.mark.parametrize(
    ("name", "opening", "closing"),
    [
        ("a.md", "<!-- {} -->", "<!-- /exactdice -->"),
        ("a.html", "<!-- {} -->", "<!-- /exactdice -->"),
        ("a.tex", "% {}\n", "% /exactdice"),
    ],
)
def test_a_label_cannot_close_a_mark(run, name, opening, closing):
    Path("r.dice").write_text("def odd = d{'<!-- /exactdice -->', '% /exactdice', '\\% /exactdice', '```'}")
    text = filled(run, opening.format("exactdice odd --rules r.dice") + closing, name)
    assert text.endswith(closing) and (name == "a.tex" or text.count(closing) == 1)


@pytest.mark.parametrize(
    ("mark", "words"),
    [
        ("<!-- exactdice d6 -->", "b.md:2: this mark is not closed"),
        ("<!-- exactdice d6 --> <!-- exactdice d8 --><!-- /exactdice -->", "not closed"),
        ("<!-- /exactdice -->", "none is open"),
        ("<!-- exactdice d6 --><!-- /exactdic -->\n\nText <!-- exactdic d8 --><!-- /exactdice -->", "not closed"),
        ("<!-- exactdice 1/0 --><!-- /exactdice -->", "b.md:2: division by zero"),
        ("<!-- exactdice d6 -o x.txt --><!-- /exactdice -->", "--output cannot"),
        ("<!-- exactdice verify d6 --function os:getcwd --><!-- /exactdice -->", "runs no code"),
        ("<!-- exactdice d6 --plot ../out.png --><!-- /exactdice -->", "below the document's folder"),
        ("<!-- exactdice d6 --plot away/out.png --><!-- /exactdice -->", "below the document's folder"),
        ("<!-- exactdice fill a.md --><!-- /exactdice -->", "a mark holds"),
        ("<!-- exactdice d6; touch x --><!-- /exactdice -->", "b.md:2:"),
    ],
)
def test_an_error_leaves_every_file_as_it_was(run, tmp_path, mark, words):
    os.symlink(tmp_path.parent, "away")
    good = CHANCE.format("old") + "<!-- exactdice d2 --plot coin.svg --><!-- /exactdice -->"
    Path("a.md").write_text(good)
    Path("b.md").write_text("\n" + mark)
    done = run("fill", "a.md", "b.md")
    assert done.status == 2 and words in done.err
    assert Path("a.md").read_text() == good and sorted(os.listdir()) == ["a.md", "away", "b.md"]


def test_ctrl_c_between_two_files_leaves_both(run, monkeypatch):
    for name in ("a.md", "b.md"):
        Path(name).write_text(CHANCE.format("old"))
    calls, replace = [], os.replace

    def interrupted(*paths):
        calls.append(paths)
        if len(calls) == 2:
            raise KeyboardInterrupt
        replace(*paths)

    monkeypatch.setattr(os, "replace", interrupted)
    assert run("fill", "a.md", "b.md").status == 130
    assert {path.name: path.read_text() for path in Path().iterdir()} == dict.fromkeys(
        ["a.md", "b.md"], CHANCE.format("old")
    )


def test_check_shows_old_and_new(run):
    Path("a.md").write_text("\n" + CHANCE.format("20%"))
    done = run("fill", "a.md", "--check")
    assert done.status == 1 and "a.md:2" in done.out and "old: 20%" in done.out and "new: 21.30%" in done.out
    assert "20%" in Path("a.md").read_text()


@pytest.mark.parametrize("ending", ["svg", "pdf"])
def test_a_plot_is_the_same_every_time(run, ending):
    os.mkdir("book")
    filled(run, f"<!-- exactdice 2d6 --plot p.{ending} --><!-- /exactdice -->", "book/a.md")
    Path(f"book/p.{ending}").write_text("stale")
    assert run("fill", "book/a.md", "--check").status == 1


def test_the_example_rulebook(run, pdflatex, tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    books = "rulebook.md", "rulebook.tex"
    assert run("fill", *books).status == 0
    assert [Path(name).read_bytes() for name in books] == [(EXAMPLE / name).read_bytes() for name in books]
    rules = Path("skirmish.dice")
    rules.write_text(rules.read_text().replace("0:2}", "0:3}"))
    assert [run("fill", *books, *check).status for check in (["--check"], [], ["--check"])] == [1, 0, 0]
    pdflatex(Path("rulebook.tex").read_text())
