"""The check of a formula against the engine catches a fault that is planted in it."""

import pytest

import exactdice as xd
from exactdice.errors import InternalError
from exactdice.formulas import checking
from exactdice.formulas.cases.pieces import Piece
from exactdice.formulas.inequalities import EVERYWHERE, where


def spoil(monkeypatch, change):
    """Plant a fault in the pieces of every formula."""
    formula_for = checking.formula_for

    def spoilt(*arguments):
        unchecked = formula_for(*arguments)
        return unchecked._replace(pieces=change(unchecked.pieces, *unchecked.domain.symbols))

    monkeypatch.setattr(checking, "formula_for", spoilt)


@pytest.mark.parametrize("last", [499, 501])
def test_a_boundary_that_is_one_off_is_an_internal_error(monkeypatch, last):
    def moved(pieces, k):
        return [Piece([where(EVERYWHERE, last - k)], k**0), Piece([where(EVERYWHERE, k - last - 1)], k * 0)]

    spoil(monkeypatch, moved)
    with pytest.raises(InternalError, match=r"k = 50[01]") as caught:
        xd.formula("k <= 500")
    assert not isinstance(caught.value, xd.DiceError)


def test_a_fault_far_out_is_reported_without_a_traceback(monkeypatch, run):
    spoil(monkeypatch, lambda pieces, n: [piece._replace(value=piece.value + n // 100) for piece in pieces])
    done = run("formula", "mean(n d6)")
    assert (done.status, done.out) == (70, "")
    assert "internal error" in done.err and "no formula" not in done.err
