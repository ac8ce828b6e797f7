"""`verify` on xlsx workbooks: number formats, and workbooks that the command wrote."""

import openpyxl
import pytest

SIX = "count(n d6, 6) >= 1"


@pytest.mark.parametrize("code", ["0.00%", "0.00%;-0.00%", "0.00%_)", "[Blue]0.00%", "0.000_ ", "0.00E+00"])
@pytest.mark.parametrize(("value", "status"), [(0.1667, 0), (1 / 6, 0), (16.67, 1), (0.2, 1)])
def test_a_number_format_is_part_of_the_claim(run, tmp_path, code, value, status):
    if value > 1 and "%" not in code:
        value = 0.17  # A bare 16.67 is a percentage.
    book = openpyxl.Workbook()
    book.active.append(["n", "p", "note"])
    book.active.append([1, value, "=A2*2"])
    book.active["B2"].number_format = code
    book.save(path := tmp_path / "odds.xlsx")
    assert run("verify", SIX, str(path)).status == status


@pytest.mark.parametrize(
    ("command", "check"),
    [
        (["table", "2d4"], ["2d4"]),
        (["d4!"], ["d4!"]),
        (["table", "n d4 >= 4", "--rows", "n=1..3"], ["n d4 >= 4"]),
        (["table", "n d4 >= k", "--rows", "n=1..3", "--cols", "k=1..3"], ["n d4 >= k", "--rows", "n", "--cols", "k"]),
    ],
)
def test_our_own_workbook_reads_back(run, command, check):
    assert run(*command, "-o", "odds.xlsx").status == 0
    assert run("verify", check[0], "odds.xlsx", *check[1:]).status == 0
    assert run("verify", check[0].replace("d4", "d6"), "odds.xlsx", *check[1:]).status == 1
