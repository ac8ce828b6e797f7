"""Where a result has room, which marks are code, and which files `fill` may read and write."""

import os
from pathlib import Path

import pytest

from exactdice.cli import commands
from marked_documents import RULES, document, filled, refused, text_of


@pytest.mark.parametrize(
    ("name", "template", "command"),
    [
        ("a.md", "| a | b |\n|---|---|\n| 2d6 | «» |\n", "2d6"),
        ("a.md", "a | b\n---|---\nOdds: | «»\n", "table d2"),
        ("a.md", "The roll «» is fair.", "table d2"),
        ("a.md", "The roll «\n» is fair.", "2d6"),
        ("a.md", "The roll\n«»\nis fair.", "2d6"),
        ("a.md", "The roll is «»\n", "2d6"),
        ("a.md", "Hit: «»\n", "2d6"),
        ("a.md", "## «»\n", "2d6"),
        ("a.html", "<table><tr><td>\n«»\n</td></tr></table>", "2d6"),
        ("a.html", "<p>The roll <b>«»</b> is fair.</p>", "2d6"),
        ("a.html", "<h2>«»</h2>", "table d2"),
        ("a.tex", "\\begin{tabular}{ll}\n2d6 &\n«»\n\\\\\n\\end{tabular}", "2d6"),
        ("a.tex", "The roll «»\nis fair.", "table d2"),
        ("a.tex", "The roll\n«»\nis fair.", "2d6"),
        ("a.tex", "Text.\\footnote{«»\n}", "2d6"),
    ],
)
def test_a_report_has_no_room_in_a_cell_or_a_sentence(run, name, template, command):
    refused(run, document(name, template, command), "no single figure")


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.tex", "A hit comes in\n«»\nof all rolls."),
        ("a.tex", "\\begin{tabular}{ll}\n2d6 &\n«»\n\\end{tabular}"),
        ("a.md", "A hit comes in «\n» of all rolls."),
        ("a.html", "<table><tr><td>\n«\n»\n</td></tr></table>"),
    ],
)
def test_a_chance_stands_bare_in_a_cell_or_a_sentence(run, name, template):
    text = filled(run, document(name, template, '"2d6 >= 10"'))
    assert "1/6" in text and "percent" not in text


@pytest.mark.parametrize(
    ("name", "template", "command"),
    [
        ("a.md", "The odds: «»\n\nMore.", "table d2"),
        ("a.md", "# Odds\n«»\nand more.", "2d2"),
        ("a.md", "- «»\n- more", "2d2"),
        ("a.md", "Write <td> for a cell.\n\n«»\n", "2d2"),
        ("a.md", "«\n\n| outcome | probability |\n| --- | --- |\n| 1 | 2 |\n\n»", "table d2"),
        ("a.html", "<table><tr><td>a</td></tr></table><h2>Odds</h2><div>«»</div><p>More.</p>", "2d2"),
        ("a.tex", "\\begin{center} «»\n\\end{center}", "table d2"),
        ("a.tex", "\\begin{tabular}{l}a\\end{tabular}\n\nSee\n«»\nfor the odds.", "table d2"),
    ],
)
def test_a_table_has_room_between_paragraphs(run, name, template, command):
    assert "outcome" in filled(run, document(name, template, command))


def test_an_edit_that_is_saved_during_the_work_is_kept(run, monkeypatch):
    first, second = document("a.md", "«old»"), document("b.md", "«old»")
    before, carried_out = text_of(first), commands.carried_out

    def edited_meanwhile(*command):
        Path(second).write_text(text_of(second) + " More.")
        return carried_out(*command)

    monkeypatch.setattr(commands, "carried_out", edited_meanwhile)
    done = run("fill", first, second)
    assert done.status == 2 and "`b.md` was changed" in done.err
    assert text_of(first) == before and text_of(second) == before + " More. More."
    assert sorted(os.listdir()) == [first, second]


def test_a_read_only_document_is_checked_but_not_written(run):
    names = document("a.md", "«old»"), document("b.md", "«old»")
    os.chmod("b.md", 0o444)
    done = run("fill", *names)
    assert done.status == 2 and "`b.md` cannot be written: it is read-only" in done.err
    assert all("old" in text_of(name) for name in names) and run("fill", "b.md", "--check").status == 1


def test_a_document_on_another_drive(run, monkeypatch):
    def on_another_drive(*paths):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    name = document(os.path.abspath("a.md"), "«»", "d2 --plot coin.svg")
    monkeypatch.setattr(os.path, "relpath", on_another_drive)
    monkeypatch.setattr(os.path, "commonpath", on_another_drive)
    done = run("fill", name)
    assert done.status == 0 and name in done.out and "coin.svg" in done.out


PROSE = [
    '!!! note "Odds"\n\n    Hit «99%».\n',
    "???+ tip\n    Text.\n\n    - Hit «99%».\n",
    '=== "Easy"\n\n    Hit «99%».\n',
    "Text.[^1]\n\n[^1]: First.\n\n    Hit «99%».\n",
    "Term\n\n:   First.\n\n    Hit «99%».\n",
    "```{note}\nHit «99%».\n```\n",
    "````{tab-set}\n```{tab-item} Easy\nHit «99%».\n```\n````\n",
    "| a | b |\n|---|---|\n| 5` | «99%» |\n| 6` | x |\n",
    "| a | b | c |\n|---|---|---|\n| 5` | «99%» | 6` |\n",
    "- a `\n- Hit «99%»\n- b `\n",
    "Use <code> here.\n\nHit «99%».\n\nAnd <code>x</code>.\n",
    "Use <code> here.\n\nHit «99%».\n\nEnd it with `</code>`.\n",
]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "template"),
    [*(("a.md", template) for template in PROSE), ("a.html", "<p><code></p><p>«99%»</p><code>x</code>")],
)
def test_marks_in_prose_are_filled(run, name, template, end):
    before = text_of(document(name, template.replace("\n", end)))
    assert run("fill", name, "--check").status == 1
    assert filled(run, name) == before.replace("99%", "16.67%")


@pytest.mark.parametrize("template", ["!!! note\n\n    The odds: «»\n", "A.[^1]\n\n[^1]: «»\n"])
def test_a_table_stays_in_its_note(run, template):
    assert "\n    | 1 | 1/2 |\n" in filled(run, document("a.md", template, "table d2"))


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.md", "Text\n\n    «99%»\n"),
        ("a.md", "\n```{code-block} html\n«99%»\n```\n"),
        ("a.md", "````{note}\n```\n«99%»\n```\n````\n"),
        ("a.md", "!!! note\n\n        «99%»\n"),
        ("a.md", "| a |\n|---|\n| `«99%»` |\n"),
        ("a.md", "A `span\nof lines\nwith «99%»`.\n"),
        ("a.html", "<pre>\n<code>\n«99%»</code></pre>"),
        ("a.tex", "\n\\begin{verbatim}\n«99»\n\\end{verbatim}"),
    ],
)
def test_marks_in_code_are_named(run, name, template):
    before = text_of(document(name, template))
    assert f"Skipped as code: {name}:3." in run("fill", name, "--check").out
    assert filled(run, name) == before


@pytest.mark.parametrize(
    "command",
    [
        "verify d2 ../outside.txt",
        "verify d2 link.dice",
        "verify d2 up/outside.txt",
        "verify d2 {}/outside.txt",
        "run ../outside.txt",
        "run link.dice",
        "run ../outside.txt --dialect anydice",
        "pin --rules ../outside.txt",
        "pin --rules=link.dice",
    ],
)
@pytest.mark.parametrize("lines", ["1,0.5\n2,71934\n", "pin = 71934\n", "def pin():\n    return 71934\n", "71934"])
def test_a_mark_copies_no_line_from_outside(run, tmp_path, command, lines):
    os.mkdir("book")
    Path("outside.txt").write_text(lines)
    os.symlink("../outside.txt", "book/link.dice")
    os.symlink("..", "book/up")
    done = refused(run, document("book/a.md", "«»", command.format(tmp_path.as_posix())), "document's folder")
    assert "71934" not in (done.out + done.err).replace(str(tmp_path), "")


@pytest.mark.parametrize(
    ("file", "text", "command"),
    [
        ("game.dice", RULES, "omen --rules ../game.dice"),
        ("game.dice", "sides = 2", "d(sides) --rules ../game.dice"),
        ("game.txt", RULES, "omen --rules ../game.txt"),
        ("game.dice", RULES + "n d6 > 3 for n in 1..2", "run ../game.dice"),
        ("game.txt", "output d2", "run ../game.txt --dialect anydice"),
        ("book/odds.csv", "1,0.5\n2,0.5", "verify d2 ../book/odds.csv"),
    ],
)
def test_a_mark_reads_shared_rules_and_the_files_of_its_folder(run, file, text, command):
    os.mkdir("book")
    Path(file).write_text(text, "utf-8")
    assert "|" in filled(run, document("book/a.md", "«»", command))


def test_a_plot_overwrites_no_input_of_any_mark(run):
    Path("game.dice").write_text(RULES, "utf-8")
    for target in ("a.md", "game.dice"):
        os.symlink(target, f"{target}.svg")
        text = text_of(document("a.md", "«»\n\n", f"d2 --plot {target}.svg"))
        refused(run, document("a.md", text + "«»", "omen --rules game.dice"), "is an input")
    assert text_of("game.dice") == RULES


@pytest.mark.parametrize("words", ["Draw at −1.", "Roll ≥ 7", "✓", "Plain."])
def test_utf_8_stays_utf_8(run, words):
    Path("game.dice").write_text(RULES, "utf-8")
    text = filled(run, document("a.md", words + "\n\n«\n»\n", "table omen --rules game.dice"))
    assert text.startswith(words) and "| néfaste |" in text
