"""`same` tells whether two distributions are equal, and where they differ most."""

import json


def test_equal_distributions_that_are_written_differently(run):
    assert run("same", "d{1,2,2,3,3,4} + d{1,3,4,5,6,8}", "2d6").status == 0
    assert run("same", "d6!", "d6!!").status == 0


def test_the_outcome_at_which_they_differ_most(run):
    done = run("same", "2d4", "d7 + 1", "--format", "json")
    data = json.loads(done.out)
    assert (done.status, data["outcome"], data["probabilities"]) == (1, "5", ["1/4", "1/7"])


def test_a_difference_far_out_in_an_endless_tail(run):
    assert json.loads(run("same", "d6!", "min(d6!, 100)", "--format", "json").out)["outcome"] == "100"


def test_a_mean_is_no_distribution(run):
    assert "one number" in run("same", "mean(d6)", "d6").err
