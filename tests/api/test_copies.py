"""A result that is copied or pickled prints as the original does."""

import copy
import pickle
import subprocess
import sys

import pytest

import exactdice as xd


def two_sixes(run):
    return None if run == 2 else xd.distribution("d6 == 6").map(lambda six: run + 1 if six else 0)


RESULTS = {
    "distribution": lambda: xd.distribution("n d6kh3", n=4),
    "endless": lambda: xd.distribution("d6! - d4!"),
    "at a depth": lambda: xd.distribution("d6!", depth=1),
    "deeply nested": lambda: xd.distribution("abs(" * 110 + "d2" + ")" * 110, limit=2),
    "long chain": lambda: xd.table("3d2" + "kh2" * 300),
    "awkward parameter": lambda: xd.distribution("d2 + mod2", mod2=1),
    "patterns": lambda: xd.distribution("pattern(3d6)"),
    "rolls": lambda: xd.rolls("2d3"),
    "mapped": lambda: xd.distribution("d6").map(lambda face: "hit" if face > 4 else "miss"),
    "grid": lambda: xd.table("n d6 >= k", n=[1, 2], k=[3, 4, 5], style="ways"),
    "list": lambda: xd.table(["2d6 > 7", "d4 > 2"], style="ways", caption="Two events"),
    "means": lambda: xd.table("mean(n d6)", n=[1, 2], style="decimal"),
    "side by side": lambda: xd.table(["n d2", xd.distribution("d4!")], n=[1, 2], style="ways"),
    "formula": lambda: xd.formula("count(n d6, 1) >= 2"),
    "formula with a sum": lambda: xd.formula("n d6 == t"),
    "explanation": lambda: xd.explain("5d6 == 12", method="partitions"),
    "explained rule": lambda: xd.explain("r = 4d6; max(r) + count(r, 1) given r > 8"),
    "explained explosion": lambda: xd.explain("2d6! >= 9"),
    "enumeration": lambda: xd.explain("2d3 > 3", method="enumerate"),
    "report": lambda: xd.verify(lambda n: 0.5, "n d6 > 3", n=[1, 2]),
    "report on a distribution": lambda: xd.verify(lambda: {1: 0.5, 2: 0.25}, "d3"),
    "relabelling": lambda: xd.relabel("2d6"),
    "process": lambda: xd.process(0, two_sixes),
    "outcomes": lambda: xd.process(0, two_sixes).outcomes,
    "after": lambda: xd.process(0, two_sixes).after(2),
}


def prints(result):
    shown = [str(result), repr(result)]
    if hasattr(result, "render"):
        shown += [result.render("json"), result.render("latex"), result.render(full=True)]
    return shown


@pytest.mark.parametrize("name", RESULTS)
def test_a_copy_prints_as_the_original(name):
    result = RESULTS[name]()
    # Printing may fill caches, so copies are taken both before and after it.
    for _ in range(2):
        copies = [copy.copy(result), copy.deepcopy(result), pickle.loads(pickle.dumps(result))]
        assert [prints(duplicate) for duplicate in copies] == [prints(result)] * 3


def test_pickles_print_alike_in_another_process():
    results = [result for make in RESULTS.values() if hasattr(result := make(), "render")]
    script = "import pickle, sys; results = pickle.load(sys.stdin.buffer)\n"
    script += "pickle.dump([result.render(full=True) for result in results], sys.stdout.buffer)"
    printed = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(results))
    assert pickle.loads(printed) == [result.render(full=True) for result in results]


@pytest.mark.parametrize("question", ["d0", "d6 given d6 > 6", "kind(3d6!!)", "15123d123123"])
def test_an_error_pickles(question):
    with pytest.raises(xd.DiceError) as caught:
        xd.distribution(question)
    again = pickle.loads(pickle.dumps(caught.value))
    assert (type(again), str(again)) == (type(caught.value), str(caught.value))
