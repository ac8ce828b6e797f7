"""Test vectors: their values, and that `verify` reads them back."""

import json
from fractions import Fraction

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
