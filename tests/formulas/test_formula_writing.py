"""How formulas, their working and approximations are written out."""

from xml.etree import ElementTree

import pytest

import exactdice as xd
from exactdice.cli.main import main


def test_it_reads_as_a_mathematician_would_write_it(run):
    assert "  1 - (5/6)^n - (n/6)(5/6)^(n-1)\n" in run("formula", "count(n d6, 1) >= 2").out
    assert "(10s^2 - 15s + 6)/s^4" in run("formula", "kind(5d(s)) >= 3").out
    assert xd.formula("count(n d6, 1) == 0").latex == r"\left(\frac{5}{6}\right)^{n}"
    assert "[x^n]" in (free := run("formula", "kind(n d(s)) >= k").out) and "sum[j = k..n]" in free
    assert "n >= 1" in run("formula", "mean(max(n d6))").out


def test_a_limit_is_stated():
    assert "tends to:\n\n  1 - e^(-1)" in str(xd.formula("count(n d(n), 1) >= 1"))


@pytest.mark.parametrize(
    ("question", "argument"),
    [
        ("max(2d20) >= 15", "1 - (14/20)^2 = 51/100"),
        ("min(2d20) >= 15", "(6/20)^2 = 9/100"),
        ("kind(23d365) >= 2", "365 * 364 * ... * 343 / 365^23"),
        ("mean(d6!)", "E = 7/2 + 1/6 * E, so E = 21/5"),
        ("variance(d6!)", "S - E^2 = 266/25"),
        ("d8 > d6", "3  x  x  .  .  .  .     2"),
        ("variance(3d6)", "3 * 35/12 = 35/4"),
        ("max(n d(s)) == k", "P(Y = v) = (v/s)^n - ((v - 1)/s)^n"),
    ],
)
def test_the_working_makes_a_persons_argument(question, argument):
    assert argument in str(xd.explain(question))


def test_mathematics_is_set_as_mathematics():
    assert r"$\binom{12}{0} \cdot  1^{0} \cdot  5^{12}$" in xd.explain("count(12d6, 6) >= 2").render("latex")
    assert "P(" in xd.formula("count(n d6, 6) >= 1").render("latex")


@pytest.mark.parametrize("label", ["<b>&", "</mtext><i>", "}<i>{", "$\\<i>"])
def test_html_has_mathml_in_which_a_label_stays_text(label):
    page = xd.explain(f"count(n d{{'{label}', 0}}, '{label}') >= 1").render("html")
    tags = {element.tag.rpartition("}")[2] for element in ElementTree.fromstring(f"<div>{page}</div>").iter()}
    assert "msup" in tags
    assert tags.isdisjoint({"b", "i", "script", "pre"})


def test_an_approximation_is_never_zero_and_can_be_plotted(capsys, tmp_path):
    # The normal tail's logarithm is about -z**2 / 2, with z = 2.4e9 / sqrt(35e9 / 12).
    assert main(["approx", "1000000000d6 >= 5900000000"]) == 0
    assert "e-4288347" in capsys.readouterr().out
    assert main(["approx", "10d6 >= 40", "--plot", str(tmp_path / "a.svg")]) == 0
    assert "normal (approximate)" in (tmp_path / "a.svg").read_text()
