"""The syntax tree of a question.

op          args                          value
number                                    the number
parameter, name                           its name
sizes                                     the sizes in a pattern such as [3,2]
dice        how many, sides or faces
faces       face, ...                     "F" for dF
face        low, high, weight
keep        pool, how many                "kh", "kl", "dh" or "dl"
reroll      pool, condition               "ro" or "rr"
explode     pool, condition if any        "!" or "!!"
condition   a bound, or low, high, ...    a comparison sign, or "in"
group, pool members
repeat      how many, expression
statistic   pool, setting if any          a name in STATISTICS
rank        pool, which                   "highest" or "lowest"
function    number                        "floor", "ceil" or "abs"
add         terms                         the sign before each
multiply    factors                       the sign before each but the first
compare     sides                         the signs between them
in          number, condition
among       pattern, sizes, ...
not, and, or, if
"""

import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Node:
    __slots__ = ("args", "at", "kind", "op", "value")

    def __init__(self, op: str, kind: str, at: int, args: "tuple[Node, ...]" = (), value: Any = None) -> None:
        self.op, self.args, self.value = op, args, value
        self.kind = kind  # "number", "event", "pool" or "pattern"; "part" for what cannot stand alone.
        self.at = at  # The place in the text, for the caret under an error.

    def walk(self) -> Iterator["Node"]:
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += reversed(node.args)


class Question(NamedTuple):
    text: str
    names: dict[str, Node]
    body: Node
    given: Node | None
    ask: str  # "probability", "distribution", "mean", "variance" or "rolls".
    parameters: dict[str, int]  # Each with the place where it first stands.
    notes: tuple[str, ...]

    def named(self, node: Node) -> Node:
        """What a name stands for; any other node stands for itself."""
        while node.op == "name":
            node = self.names[node.value]
        return node
