"""The precision that `verify` takes a figure to claim, from its own digits and from those beside it."""

from fractions import Fraction
from struct import pack, unpack

import pytest

from verdicts import report_on_file, verdicts

SIX = "count(n d6, 6) >= 1"


@pytest.fixture
def verify(run):
    def verified(question, content, *options):
        return report_on_file(run, question, content, *options)

    return verified


@pytest.mark.parametrize("written", [repr, "{:.17g}".format, "{:.14g}".format, "{:.15f}".format, float.hex])
@pytest.mark.parametrize("short", ["0.3", "0.31", "0.3056", "3e-1", ".3"])
def test_a_short_figure_among_full_ones_is_not_rounded(verify, written, short):
    rows = "".join(f"{n},{written(1 - (5 / 6) ** n)}\n" for n in (1, 3, 4))
    assert verdicts(verify(SIX, f"n,p\n0,0.0\n{rows}2,{short}\n")) == [True] * 4 + [False]


def test_short_doubles_may_be_most_of_a_file(verify):
    content = "s,p\n2,0.5\n4,0.25\n5,0.2\n8,0.125\n10,0.1\n7,0.14285714285714285\n3,0.3\n"
    assert verdicts(verify("d(s) == 1", content)) == [True] * 6 + [False]


def test_full_percentages_and_fixed_decimals(verify):
    assert verdicts(verify(SIX, "n,p\n1,16.666666666666664%\n2,30.6%\n")) == [True, False]
    assert verdicts(verify(SIX, "n,p\n1,0.16666666666666666 (16.7%)\n")) == [True, True]
    rows = "".join(f"{n},{6.0**-n:.15f}\n" for n in (1, 2, 10, 15, 30))
    assert verdicts(verify("n d6 == n", f"n,p\n{rows}")) == [True] * 5


@pytest.mark.parametrize("form", ["", ".12g", ".13g", ".14g", ".15g", ".16g", ".17g", ".12f", ".16f", ".20f", ".12e"])
def test_right_figures_pass_however_a_program_prints_them(verify, form):
    points = [(n, s) for n in (1, 2, 3, 7, 12, 25) for s in range(1, 21)]
    rows = "".join(f"{n},{s},{1 / s**n:{form}}\n" for n, s in points)
    assert verdicts(verify("n d(s) == n", f"n,s,p\n{rows}")) == [True] * len(points)


def test_one_full_figure_leaves_a_rounded_table_rounded(verify):
    rows = "".join(f"{n},{1 - (5 / 6) ** n:.3f}\n" for n in range(2, 7))
    assert verdicts(verify(SIX, f"n,p\n1,{1 / 6!r}\n{rows}")) == [True] * 6


@pytest.mark.parametrize(("p", "kind"), [(0.999, "double"), (unpack("f", pack("f", 0.999))[0], "float32")])
def test_a_parameter_that_was_a_float_gets_a_hint(verify, p, kind):
    question = "count(n d{1:p, 0:1-p}, 1) == 0"
    content = "p,n,chance\n" + "".join(f"0.999,{n},{float((1 - Fraction(p)) ** n)!r}\n" for n in (20, 40))
    report = verify(question, content, "--ulps", "4")
    assert verdicts(report) == [False, False]
    assert all(words in report["hint"] for words in (f"nearest {kind}", "999/1000", p.hex()))
    assert verdicts(verify(question, content.replace("0.999,", f"{p.hex()},"), "--ulps", "4")) == [True, True]


def test_mixed_numbers_and_raised_exponents_as_figures(verify):
    assert verdicts(verify("mean(d(s))", "s\tmean\n4\t2½\n6\t3 1/2\n20\t1 1/2\n10\t1½\n")) == [True, True, False, False]
    assert verdicts(verify("n d6 == n", "n\tp\n1\t16⅔%\n3\t4.6×10⁻³\n4\t1/1 296\n")) == [True] * 3
