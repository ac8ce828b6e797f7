"""`verify` on a whole distribution, in each shape that programs give one."""

import numpy
import pytest
from scipy import stats

import exactdice as xd
from oracles import brute

D4S = dict(zip(range(2, 9), [1, 2, 3, 4, 3, 2, 1]))
CHANCES = numpy.array(list(D4S.values())) / 16


def test_a_whole_distribution():
    right = {total: float(p) for total, p in brute(sum, 6, 6).items()}
    assert xd.verify(lambda: right, "2d6").ok
    assert xd.verify(lambda: numpy.convolve(*[[0] + [1 / 6] * 6] * 2), "2d6").ok
    wrong = {**right, 13: 0.25}
    del wrong[2]
    remarks = {row.outcome: row.remark for row in xd.verify(lambda: wrong, "2d6").failures}
    assert remarks == {2: "missing outcome", 13: "impossible outcome", "total": "the total is not 1"}
    assert not xd.verify(lambda: 0.5, "2d6").ok


@pytest.mark.parametrize(
    "shape",
    [
        lambda chances: chances,
        lambda chances: (numpy.arange(2, 9), chances),
        lambda chances: (list(D4S), list(chances)),
        lambda chances: numpy.column_stack([numpy.arange(2, 9), chances]),
        lambda chances: stats.rv_discrete(values=(list(D4S), chances)),
    ],
)
def test_shapes_of_a_distribution(shape):
    assert xd.verify(lambda: shape(CHANCES), "2d4").ok
    assert not xd.verify(lambda: shape(numpy.roll(CHANCES, 1)), "2d4").ok


def test_totals_and_subnormal_entries():
    chances = numpy.array([1.0])
    for _ in range(500):
        chances = numpy.convolve(chances, numpy.array([0] + [1 / 6] * 6))
    assert xd.verify(chances, "500d6").ok
    assert xd.verify(dict.fromkeys(range(1, 7), 0.1667), "d6", abs=1e-4).ok
    assert xd.verify({1: 0.5, 3: 0.25, 5: 0.125}, "d2!").ok


@pytest.mark.parametrize("law", [stats.randint(1, 3), stats.rv_discrete(values=([1, 2], [0.5, 0.5]))])
def test_a_distribution_of_scipy_is_no_roller(law):
    assert {row.outcome: row.value for row in xd.verify(law, "d2").rows} == {**brute(sum, 2), "total": 1}
    with pytest.raises(xd.DiceError, match="leave it out"):
        xd.verify(law, "d2", trials=10)
