"""Test vectors: their values, and that `verify` reads them back."""

import json
import math
from fractions import Fraction

import pytest

import exactdice as xd
from oracles import tower

TOWER = "count(n d6, 1) >= 2"


def test_vectors(run):
    vectors = json.loads(run("vectors", TOWER, "--set", "n=2..40").out)["vectors"]
    for n, vector in zip(range(2, 41), vectors, strict=True):
        assert Fraction(int(vector["numerator"]), int(vector["denominator"])) == tower(n)
        assert (vector["parameters"], vector["double"], float.fromhex(vector["hex"])) == (
            {"n": str(n)},
            *[float(tower(n))] * 2,
        )
    assert run("vectors", "d2", "--format", "csv").out.splitlines()[1] == "1,1,2,0.5,0x1.0000000000000p-1"
    assert "is empty" in run("vectors", TOWER, "--set", "n=4..2").err


def test_vectors_are_read_back_at_any_size(run, tmp_path):
    (path := tmp_path / "v.csv").write_text(xd.vectors("count(n d6, 1) >= 2", n=[3, 200000]).render("csv"))
    assert run("verify", "count(n d6, 1) >= 2", str(path)).status == 0


def test_vectors_are_a_list_with_numbers_as_parameters():
    vectors = xd.vectors("count(n d{1:p, 0:1 - p}, 1) == 0", n=[2, 10**9], p=[Fraction(1, 10**9), 0.1])
    assert isinstance(vectors, list) and vectors[1]["parameters"] == {"n": 2, "p": 0.1}
    assert ["numerator" in vector for vector in vectors] == [True, True, False, False]
    assert vectors[2]["double"] == pytest.approx(math.exp(-1 - 0.5e-9), rel=1e-15)


@pytest.mark.parametrize("format", ["csv", "json"])
def test_vectors_without_fractions_and_with_floats_are_read_back(run, tmp_path, format):
    question = "count(n d{1:p, 0:1 - p}, 1) >= 1"
    (path := tmp_path / f"v.{format}").write_text(xd.vectors(question, n=[3, 10**9], p=[1e-10, 0.5]).render(format))
    done = run("verify", question, str(path))
    assert (done.status, "all 4 figures" in done.out) == (0, True), done.out + done.err
