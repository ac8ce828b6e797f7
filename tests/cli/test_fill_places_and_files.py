"""`fill` loses no text, passes over no mark in silence, and copies no stranger's file into a document."""

import os
from pathlib import Path

import pytest

from exactdice.cli import commands

CHANCE = '"2d6 >= 10" --as percent'
RULES = "def omen = d{'bénie', 'néfaste'}\nbonus = 1\n'Good': omen == 'bénie'\nd2 + bonus\n"


def document(name, template, command=CHANCE):
    """« stands for the opening mark, and » for the closing one."""
    opening, closing = f"<!-- exactdice {command} -->", "<!-- /exactdice -->"
    if name.endswith(".tex"):
        opening, closing = f"% exactdice {command}\n", "% /exactdice"
    Path(name).write_bytes(template.replace("«", opening).replace("»", closing).encode())
    return name


def text_of(name):
    return Path(name).read_bytes().decode()


def refused(run, name, words):
    before = text_of(name)
    for check in ([], ["--check"]):
        done = run("fill", name, *check)
        assert done.status == 2 and words in done.err, done
        assert text_of(name) == before
    return done


def filled(run, name):
    done = run("fill", name)
    assert done.status == 0, done.err
    assert run("fill", name, "--check").status == 0
    return text_of(name)


def result_of(run, name, command):
    text = filled(run, document(name, "«»", command))
    return text.split("\n" if name.endswith(".tex") else "-->", 1)[1].rsplit(
        "%" if name.endswith(".tex") else "<!--", 1
    )[0]


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.md", "Hit: «16%\n\nMy own paragraph of rules.\n\nMiss: 42%»\n"),
        ("a.md", "Hit: «\n\nMiss 42%»\n"),
        ("a.md", "- hit «16%\n- miss 42%»\n"),
        ("a.md", "Hit «16% of the time, and miss 42%» of it."),
        ("a.md", "Hit «often. Miss 42%» of the time."),
        ("a.md", "| a | b |\n|---|---|\n| « | 42%» |\n"),
        ("a.md", "«\n\nMy own paragraph of rules.\n\n»\n"),
        ("a.md", "«\n16%\n\n## Magic\n\n42%\n»\n"),
        ("a.md", "Hit «16% of the time\n\n| a |\n|---|\n| 1 |\n\n»\n"),
        ("a.html", "<p>«16%</p><p>Mine</p><p>»</p>"),
        ("a.html", "«\n<p>Mine</p>\n»"),
        ("a.tex", "Hit\n«16\\%\nof the time, or miss\n42\\%\n»\n"),
        ("a.tex", "«\\begin{longtable}{r}\n\\end{longtable}\n\\begin{tabular}{r}\nMine\n\\end{tabular}\n»"),
        ("a.tex", "«16\\%\n\n\\section{Magic}\n»\n"),
    ],
)
def test_text_between_the_halves_of_two_marks_is_kept(run, name, template):
    refused(run, document(name, template), "is not one that `fill` writes")


COMMANDS = [
    "table d2",
    "2d2",
    'explain "2d2 == 3"',
    'formula "mean(n d6)"',
    'solve "n d6 > 9" --at-least 1/2',
    "same d4 d6",
    "relabel 2d4",
    'approx "9d6 > 30"',
    'strategy "maximize(d6, 3)"',
    "run game.dice",
]


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.tex"])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_paragraph_between_two_results_is_kept(run, name, command):
    Path("game.dice").write_text(RULES, "utf-8")
    result, table = result_of(run, name, command), result_of(run, name, "table d3")
    paragraph = "<p>Note: my own rules.</p>\n" if name == "a.html" else "Note: my own rules.\n"
    for later in (result, table, ""):
        refused(run, document(name, f"«{result}{paragraph}{later}»", command), "is not one that `fill` writes")


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.tex"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("table d2", CHANCE),
        ("2d2", "table d2"),
        ('"(d2, d2)"', "d2"),
        ('table "d6!" --at-least', "table d2"),
        ('table "n d6 >= k" --rows k=1..2 --cols n=1..20', "table d2"),
        ('explain "5d6 == 12"', 'explain "d6 > 2"'),
        ('formula "count(n d6, 1) >= 2"', 'formula "mean(n d6)"'),
        ("same d4 d6", "same d4 d4"),
        ("relabel 2d4", "relabel 2d2"),
        ("run game.dice", "run short.dice"),
    ],
)
def test_a_result_gives_way_to_one_of_another_shape(run, name, before, after):
    Path("game.dice").write_text(RULES + "n d6 > 3 for n in 1..2", "utf-8")
    Path("short.dice").write_text(RULES.splitlines()[0] + "\nd2", "utf-8")
    old, new = result_of(run, name, before), result_of(run, name, after)
    assert new.strip() in filled(run, document(name, f"«{old}»", after))


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.tex"])
@pytest.mark.parametrize(
    "words", ["Elves reroll ones.", "Each die explodes on a 6.", "Take the highest.", "攻击命中。", "Эльфы."]
)
@pytest.mark.parametrize(
    ("command", "place"),
    [
        ('table "n d4 >= 4" --rows n=1..2', "is at least 4."),
        ("d4", "The distribution of one d4."),
        ('explain "max(2d6) >= 5"', "is at least 5."),
        ("run game.dice", "The distribution of"),
        ("table d2 --caption Coin", "Coin"),
        ("table d2", "1/2"),
    ],
)
def test_words_added_to_a_result_are_kept(run, name, command, place, words):
    Path("game.dice").write_text(RULES, "utf-8")
    result = result_of(run, name, command)
    assert place in result
    edited = result.replace(place, f"{place} {words}" if place[-2:] != "of" else f"{words} {place}", 1)
    refused(run, document(name, f"«{edited}»", command), "delete the text between the marks")


@pytest.mark.parametrize(
    ("command", "place", "addition"),
    [
        ("d4", "- method", "- elves: 5\n"),
        ("d4", "- method", "- Note: roll again\n"),
        ("table d2", "| outcome", "Roll again.\n\n"),
        ("table d2", "| 2 |", "| elves | 1/3 |\n"),
        ('table "n d4 >= 4" --rows n=1..2', "The chance", "## Magic\n\n"),
        ("run game.dice", "## d2", "## Magic\n\n| outcome | ways |\n|---|---|\n| 1 | 2 |\n\n"),
        ('formula "mean(n d6)"', "It holds", "$$\nx = 1\n$$\n\n"),
        ('formula "mean(n d6)"', "\n$$\n\nIt holds", r" \text{for elves}"),
    ],
)
def test_a_block_added_to_a_result_is_kept(run, command, place, addition):
    Path("game.dice").write_text(RULES, "utf-8")
    edited = result_of(run, "a.md", command).replace(place, addition + place, 1)
    Path("game.dice").write_text(RULES.replace("bonus = 1", "bonus = 2") + "'Bad': d8", "utf-8")
    refused(run, document("a.md", f"«{edited}»", command), "is not one that `fill` writes")


@pytest.mark.parametrize(
    "old",
    [
        "55.56%。攻击命中后造成伤害。防御方可以用护甲减免。",
        "命中したらダメージ",
        "ทอยลูกเต๋าใหม่",
        "27.78% ![map](map.png)",
        "27.78% for elves",
        "Elves reroll.",
        "\n\n| Roll | Effect |\n|---|---|\n| 1 | You stumble |\n\n",
        "\n\n![map](map.png)\n\n",
    ],
)
def test_an_authors_words_are_no_placeholder(run, old):
    refused(run, document("a.md", f"«{old}»"), "is not one that `fill` writes")


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.tex"])
@pytest.mark.parametrize(
    ("before", "after", "rule", "new_rule"),
    [
        ("run game.dice", "d4 --rules game.dice", "", ""),
        ("run short.dice", "d4", "", ""),
        ("run game.dice", "run game.dice", "Good", "Lucky day"),
        ("run game.dice", "run game.dice", "d2 + bonus", ""),
        ("run game.dice", "run game.dice", "bonus = 1", "bonus = 7"),
        ("omen --rules game.dice", "omen --rules game.dice", "néfaste", "awful"),
        ("omen --rules game.dice", "fate --rules game.dice", "omen", "fate"),
        ("table d2 --caption Coin", "table d3 --caption 'Odd die'", "", ""),
        ("d2 d4 --label Sword --label Axe", "d2 d6 --label Spear --label Club", "", ""),
        ("d2 d4 --label Sword --label Axe", "d2 d4 --label Sword --label Club", "", ""),
        ("d2 --plot coin.svg --show-plot", "d2 --plot toss.svg --show-plot", "", ""),
    ],
)
def test_a_result_follows_its_names(run, name, before, after, rule, new_rule):
    Path("game.dice").write_text(RULES, "utf-8")
    Path("short.dice").write_text("'Hit': max(2d6) >= 5\n'Dmg': d4")
    old = result_of(run, name, before)
    Path("game.dice").write_text(RULES.replace(rule, new_rule), "utf-8")
    new = result_of(run, name, after)
    assert new != old and new.strip() in filled(run, document(name, f"«{old}»", after))


@pytest.mark.parametrize(
    "old",
    ["待定", "fill me in", "TODO", "?", "...", "**99%**", "about 1 in 6", "5 to 1 against", "&lt;0.01%", "$x + 1$"],
)
def test_a_placeholder_is_replaced(run, old):
    assert "-->16.67%<!--" in filled(run, document("a.md", f"Hit «{old}» of the time."))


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
