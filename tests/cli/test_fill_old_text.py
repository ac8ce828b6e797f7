"""What `fill` replaces between two marks, and what it keeps as the author's."""

from pathlib import Path

import pytest

from marked_documents import CHANCE, RULES, document, filled, refused, result_of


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


@pytest.mark.parametrize("name", ["a.md", "a.html"])
@pytest.mark.parametrize("old", ["old 12%", "about 3.5", "About 3.5", "old value **1/6**", " was 1 in 6 ", "TODO ~12%"])
def test_a_placeholder_with_a_figure_is_replaced(run, name, old):
    assert "-->16.67%<!--" in filled(run, document(name, f"Hit «{old}» of the time."))


def test_a_placeholder_with_a_figure_is_replaced_in_latex(run):
    assert "percent\n16.67\\%\n%" in filled(run, document("a.tex", "Hit\n«old 12\\%\n»\nof the time."))


@pytest.mark.parametrize(
    "old",
    [
        "old 12% or 13%",
        "old 12% for elves",
        "Elves hit on 4",
        "Roll 3.",
        "Miss: 42%",
        " or miss 42%",
        "roll 2d6",
        "命中したら 3",
        "\nMiss 42%\n",
    ],
)
def test_an_authors_words_beside_a_figure_are_kept(run, old):
    refused(run, document("a.md", f"Hit «{old}» of the time."), "is not one that `fill` writes")


TYPED_TABLES = {
    "a.md": "\n\n| Roll | HEADER |\n|---|--:|\n| 1–2 | CELL |\n| 3+ | 1 in 2 |\n\n",
    "a.html": "\n<table>\n<tr><th>Roll</th><th>HEADER</th></tr>\n<tr><td>1–2</td><td>CELL</td></tr>\n</table>\n",
    "a.tex": "\\begin{tabular}{l|r}\nRoll & HEADER \\\\\\hline\n1--2 & CELL \\\\\n3 & $\\frac{1}{2}$\n\\end{tabular}\n",
}


def typed_table(name, header="Lucky elves", cell="49.5"):
    return TYPED_TABLES[name].replace("HEADER", header).replace("CELL", cell)


@pytest.mark.parametrize("name", TYPED_TABLES)
@pytest.mark.parametrize("command", ["table d4", "d4", 'table "n d4 >= 4" --rows n=1..2'])
def test_a_typed_table_of_figures_gives_way_to_a_table(run, name, command):
    expected = filled(run, document(name, "«»", command))
    assert filled(run, document(name, f"«{typed_table(name)}»", command)) == expected


@pytest.mark.parametrize("name", TYPED_TABLES)
@pytest.mark.parametrize("command", [CHANCE, 'explain "2d2 == 3"', "d2 --plot coin.svg --show-plot"])
def test_a_typed_table_gives_way_to_nothing_else(run, name, command):
    refused(run, document(name, f"«{typed_table(name)}»", command), "is not one that `fill` writes")


@pytest.mark.parametrize("name", TYPED_TABLES)
def test_a_typed_table_with_more_than_figures_is_kept(run, name):
    table = typed_table(name)
    header = {"a.md": "![map](map.png)", "a.html": '<img src="map.png">', "a.tex": "Odds\\footnote{Mine.}"}[name]
    for old in [
        typed_table(name, cell="You stumble"),
        typed_table(name, cell="50 for elves"),
        typed_table(name, cell="$\\text{elves}$"),
        typed_table(name, header=header),
        table + table,
        table + "Elves reroll.\n",
        "\nElves reroll.\n" + table,
    ]:
        refused(run, document(name, f"«{old}»", "table d4"), "is not one that `fill` writes")


@pytest.mark.parametrize(
    ("name", "old"),
    [
        ("a.html", "<table><caption>Mine</caption><tr><th>Roll</th></tr><tr><td>1</td></tr></table>"),
        ("a.html", "<table><tr><td>1</td><td>Elves stumble</td></tr><tr><td>2</td><td></td></tr></table>"),
        ("a.tex", "\\begin{longtable}{r}\n\\caption{Mine} \\\\\n1 \\\\\n\\end{longtable}\n"),
    ],
)
def test_words_that_are_no_header_row_are_kept(run, name, old):
    refused(run, document(name, f"«{old}»", "table d4"), "is not one that `fill` writes")
