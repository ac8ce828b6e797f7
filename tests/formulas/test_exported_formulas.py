"""Exported formulas, run in Python, Node, LibreOffice and SymPy's parser for Wolfram, against the numeric engine."""

import csv
import json
import subprocess
from fractions import Fraction
from functools import cache

import pytest
import sympy
from openpyxl import Workbook
from openpyxl.workbook.defined_name import DefinedName
from sympy.functions.combinatorial.numbers import stirling
from sympy.parsing.mathematica import parse_mathematica

import exactdice as xd
from pages import program

HALF, EIGHTH = Fraction(1, 2), Fraction(1, 8)
RUIN = "def g(x) = if x == 0 then 0 else if x == m then 1 else g(x + d{1:p, -1:1 - p}); g(a) == 1"
COUPONS = "def c(j) = if j == s then 0 else 1 + c(j + (d(s) > j)); variance(c(0))"
TWO_HEADS = "def w(j) = if j == 2 then 0 else 1 + w(if d2 == 1 then j + 1 else 0); w(0) == k"
# For each question its parameters, and their values at some points.
POINTS = {
    "count(n d{1:p, 0:1 - p}, 1) == k": ("n p k", [(9, EIGHTH, 4), (3, HALF, 5), (0, HALF, 0), (3, HALF, -1)]),
    "count(n d6, 1) >= k": ("n k", [(30, 7), (3, 0), (3, 4)]),
    "n d(s) == k": ("n s k", [(5, 6, 17), (0, 3, 0), (2, 6, 13), (9, 1, 9)]),
    "n d{-1, 1} == k": ("n k", [(10, -4), (10, 3), (1, 3)]),
    "d6! >= k": ("k", [(-1,), (7,), (23,)]),
    "d6! == k": ("k", [(12,), (13,), (0,)]),
    "n d6 % 4 == 0": ("n", [(0,), (7,), (8,), (9,)]),
    "mean(-d(s)^2 - s^2)": ("s", [(1,), (12,)]),
    "distinct(n d(s)) == s": ("n s", [(9, 4), (2, 4), (1, 1)]),
    "mean(max(n d(s)))": ("n s", [(3, 1), (4, 20)]),
    "count(draw(n, {1:a, 0:b}), 1) == k": ("n a b k", [(7, 24, 36, 3), (3, 1, 5, 2), (3, 5, 0, 1)]),
    "kind(n d(s)) >= 3": ("n s", [(9, 12), (2, 1)]),
    RUIN: ("m p a", [(10, EIGHTH, 3), (10, HALF, 3), (4, EIGHTH, 4)]),
    COUPONS: ("s", [(1,), (20,)]),
    TWO_HEADS: ("k", [(1,), (2,), (30,)]),
}
SERIES = {"kind(n d(s)) >= k": ("n s k", [(9, 4, 4), (5, 6, 3), (4, 1, 4), (5, 6, 1)])}
NESTED = {"mean(highest(n d(s), k))": ("n s k", [(4, 6, 2), (1, 1, 1)])}
formula_of = cache(xd.formula)


def exact_values(points):
    for question, (names, rows) in points.items():
        for row in rows:
            point = dict(zip(names.split(), row))
            [exact] = xd.table(question, **point).values()
            yield question, point, exact


def test_python():
    for question, point, exact in exact_values(POINTS | SERIES | NESTED):
        module = {}
        exec(formula_of(question).render("python"), module)
        assert (module["formula"](**point), type(module["formula"](**point))) == (exact, Fraction), (question, point)


def in_node(calls):
    """Each call is a function's source and its arguments. It gives their results, or the names of their errors."""
    tried = "const tried = (work) => { try { return work() } catch (error) { return error.name } };\n"
    results = ",".join(f"tried(() => ({source})(...{json.dumps(arguments)}))" for source, arguments in calls)
    script = f"{tried}console.log(JSON.stringify([{results}]))"
    return json.loads(
        subprocess.run([program("node")], input=script, capture_output=True, text=True, check=True).stdout
    )


def test_javascript_gives_the_nearest_number():
    extremes = {"count(n d6, 1) == n": ("n", [(400,), (410,), (416,), (500,)]), "n d6 == k": ("n k", [(300, 1050)])}
    cases = list(exact_values(POINTS | SERIES | NESTED | extremes))
    calls = [
        (formula_of(question).render("javascript"), list(map(float, point.values()))) for question, point, _ in cases
    ]
    assert list(map(float, in_node(calls))) == [float(exact) for _, _, exact in cases]


def test_javascript_reads_a_float_as_the_simple_fraction_that_it_is_nearest_to():
    source = formula_of(RUIN).render("javascript")
    chances = [Fraction(18, 37), Fraction(1, 3), Fraction(999_983, 1_000_000), Fraction(0.123456789012345)]
    odds = [(1 - chance) / chance for chance in chances]
    calls = [(source, [900, float(chance), 300]) for chance in chances]
    assert in_node(calls) == [float((1 - ratio**300) / (1 - ratio**900)) for ratio in odds]


def test_javascript_refuses_what_is_out_of_range_and_takes_any_name():
    source = xd.formula("count(new d(pow), 1) >= 1 # */\u2028 throw 1").render("javascript")
    assert in_node([(source, [-1, 6]), (source, [1.5, 6]), (source, [2, 2])]) == ["RangeError", "RangeError", 0.75]


def wolfram_value(expr, point):
    """SymPy's parser leaves most functions undefined, so they are worked out here."""
    name, parts = type(expr).__name__, expr.args
    if expr.is_Atom:
        return sympy.S(point.get(expr, expr))
    if name == "Piecewise":
        cases, otherwise = parts
        return wolfram_value(
            next((case.args[0] for case in cases.args if wolfram_value(case.args[1], point)), otherwise), point
        )
    if name == "Sum":
        term, (index, *ends), *inner = parts
        first, last = (wolfram_value(end, point) for end in ends)
        rest = expr.func(term, *inner) if inner else term
        return sum(wolfram_value(rest, point | {index: j}) for j in range(first, last + 1))
    values = [wolfram_value(part, point) for part in parts]
    if name == "SeriesCoefficient":
        return sympy.expand(values[0]).coeff(values[1][0], values[1][2])
    assert not (name == "Pow" and values == [0, 0]), "Wolfram has no value for 0^0"
    functions = {
        "Binomial": sympy.binomial,
        "Factorial": sympy.factorial,
        "Floor": sympy.floor,
        "Ceiling": sympy.ceiling,
        "HarmonicNumber": sympy.harmonic,
        "Fibonacci": sympy.fibonacci,
        "StirlingS2": stirling,
        "Unequal": sympy.Ne,
    }
    return functions.get(name, expr.func)(*values)


def test_wolfram():
    for question, point, exact in exact_values(POINTS | SERIES | NESTED):
        [line] = formula_of(question).render("wolfram").splitlines()
        values = {sympy.Symbol(name): value for name, value in point.items()}
        assert wolfram_value(parse_mathematica(line), values) == exact, (question, point)


def test_libreoffice(tmp_path):
    cases = list(exact_values(POINTS))
    unanswered = [
        ("mean(max(n d(s)))", {"n": 0, "s": 6}),
        ("d6! >= k", {"k": 1.5}),
        ("n d(s) == k", {"n": 150, "s": 6, "k": 700}),
    ]
    book = Workbook()
    for place, (question, point, *_) in enumerate([*cases, *unanswered], 1):
        sheet = book.create_sheet(f"case{place}")
        for row, (name, value) in enumerate(point.items(), 2):
            sheet.cell(row, 1, float(value))
            sheet.defined_names[name] = DefinedName(name, attr_text=f"{sheet.title}!$A${row}")
        sheet["A1"] = formula_of(question).render("spreadsheet").strip()
        book.worksheets[0].cell(place, 1, f"={sheet.title}!A1").number_format = "0.00000000000000E+00"
    book.save(tmp_path / "book.xlsx")
    command = [program("soffice"), f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    subprocess.run([*command, "--convert-to", "csv", "book.xlsx"], cwd=tmp_path, check=True, capture_output=True)
    cells = [cell for (cell,) in csv.reader((tmp_path / "book.csv").read_text().splitlines())]
    for (question, point, exact), cell in zip(cases, cells):
        assert float(cell) == pytest.approx(float(exact), rel=1e-11, abs=0), (question, point)
    assert cells[len(cases) :] == ["#N/A"] * len(unanswered)


@pytest.mark.parametrize(
    ("question", "format", "words"),
    [
        ("mean(hit_points d6)", "wolfram", "`hit_points` cannot be a variable"),
        ("mean(E d6)", "wolfram", "`E` cannot be a variable"),
        ("mean(r d6)", "spreadsheet", "`r` cannot be a name"),
        ("mean(n1 d6)", "spreadsheet", "`n1` cannot be a name"),
        ("mean(n d(N))", "spreadsheet", "would be one name"),
        ("mean(highest(n d(s), k))", "spreadsheet", "a sum within a sum"),
        ("kind(n d(s)) >= k", "spreadsheet", "a coefficient of a series"),
        ("count(n d6, 1) % 3 == 0", "javascript", "roots of unity"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(question, format, words):
    with pytest.raises(xd.DiceError, match=words):
        formula_of(question).render(format)
