"""The names in sight at some place of a question, with those that they hide.

A figure rolls named dice afresh, and so needs even a name that an inner one hides: the `r` behind `s` in
`r = d6; s = r + 1; sum(mean(s * r) for r in 1..3)`. A scope keeps such a name under a prime, as `r'`.
"""

from collections.abc import Mapping
from typing import Any, TypeVar

from exactdice.language.words import Kind

PRIME = "'"
Meaning = TypeVar("Meaning")


class Declared:
    """A name. An argument and the name of a `for` are handed their values, and have no `value` in the text."""

    def __init__(self, kind: Kind, order: int, value: Any = None, reads: frozenset["Declared"] = frozenset()) -> None:
        self.kind, self.order, self.value, self.reads = kind, order, value, reads
        self.is_named_roll = False  # It stands before the question, and in no brackets.
        self.is_rolled = False
        self.listed: list[Any] = []  # For the name of a `for` over a few written values, each as an expression.
        self.own_reads: list[Declared] = []  # Those outside any figure.


Names = Mapping[str, Declared]


def declare(scope: dict[str, Meaning], name: str, meaning: Meaning) -> None:
    """
    >>> scope = {"r": 1}
    >>> declare(scope, "r", 2)
    >>> scope
    {'r': 2, "r'": 1}
    """
    if name in scope:
        declare(scope, name + PRIME, scope[name])
    scope[name] = meaning


def unprimed(name: str) -> str:
    return name.rstrip(PRIME)
