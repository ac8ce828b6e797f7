"""Distributions by brute force, for rules that take each die as an argument."""

from oracles import brute


def law(rule, *sides):
    return brute(lambda roll: rule(*roll), *sides)
