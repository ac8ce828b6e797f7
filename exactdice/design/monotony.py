"""Whether an answer can only rise, or only fall, as one parameter grows.

The argument is a coupling: roll the larger pool so that it holds the smaller one, or shows faces at least as high.
A direction is 1, -1, 0 where the parameter plays no part, or None where nothing is known.
"""

import itertools
from collections.abc import Mapping
from typing import NamedTuple

from exactdice.algebra.rationals import Number
from exactdice.syntax.tree import Node, Question

Direction = int | None


def _joint(*directions: Direction) -> Direction:
    moving = set(directions) - {0}
    return None if len(moving) > 1 else moving.pop() if moving else 0


def _times(direction: Direction, sign: Direction) -> Direction:
    return 0 if direction == 0 else None if direction is None or sign is None else direction * sign


class _Pool(NamedTuple):
    more: Direction  # Dice join it.
    higher: Direction  # Its faces rise.
    positive: bool  # No face is below 0.


class _Coupling:
    def __init__(self, question: Question, name: str, values: Mapping[str, Number]) -> None:
        self.question, self.name, self.values = question, name, values
        self.known: dict[Node, Direction] = {}
        self.pools: dict[Node, _Pool] = {}

    def sign(self, node: Node) -> Direction:
        """The sign of a constant."""
        value = node.value if node.op == "number" else self.values.get(node.value) if node.op == "parameter" else None
        return None if value is None else -1 if value < 0 else 1

    def steady(self, *nodes: Node) -> Direction:
        """0 if the parameter has no part in these."""
        return _times(_joint(*(self.number(node) for node in nodes)), None)

    def pool(self, node: Node) -> _Pool:
        node = self.question.named(node)
        if node not in self.pools:
            self.pools[node] = self._pool(node)
        return self.pools[node]

    def _pool(self, node: Node) -> _Pool:
        args = node.args
        if node.op == "dice":
            positive = args[1].op != "faces" or all(self.sign(face.args[0]) == 1 for face in args[1].args)
            return _Pool(self.number(args[0]), self.number(args[1]), positive)
        if node.op == "repeat":
            return _Pool(
                self.number(args[0]), self.number(args[1]), args[1].kind == "pool" and self.pool(args[1]).positive
            )
        if node.op in ("group", "pool"):
            whole = node.op == "pool"
            parts = [self.pool(a) if whole and a.kind == "pool" else _Pool(0, self.number(a), False) for a in args]
            mores, highers, positives = zip(*parts)
            return _Pool(_joint(*mores), _joint(*highers), all(positives))
        if node.op == "if":
            return _Pool(self.steady(*args), self.steady(*args), False)
        more, higher, positive = self.pool(args[0])
        if node.op != "keep":
            return _Pool(more, _joint(_times(higher, None), self.steady(*args[1:])), positive)
        # A further die can push out a kept one: upwards where the highest are kept, and downwards otherwise.
        number = _times(self.number(args[1]), 1 if node.value[0] == "k" else -1)
        return _Pool(
            _joint(more, number), _joint(higher, _times(more, 1 if node.value in ("kh", "dl") else -1)), positive
        )

    def number(self, node: Node) -> Direction:
        node = self.question.named(node)
        if node not in self.known:
            self.known[node] = self._number(node)
        return self.known[node]

    def _number(self, node: Node) -> Direction:
        args = node.args
        if node.op == "if":
            return _joint(self.steady(args[0]), *map(self.number, args[1:]))
        if node.kind == "pool" or (node.op, node.value) == ("statistic", "sum"):
            more, higher, positive = self.pool(node if node.kind == "pool" else args[0])
            return _joint(_times(more, 1 if positive else None), higher)
        match node.op:
            case "parameter":
                return int(node.value == self.name)
            case "add":
                return _joint(*(_times(self.number(a), 1 if sign == "+" else -1) for sign, a in zip(node.value, args)))
            case "multiply" if len(args) == 2:
                right = self.sign(args[0]) if node.value == ("*",) else None
                return _joint(_times(self.number(args[0]), self.sign(args[1])), _times(self.number(args[1]), right))
            case "function" if node.value != "abs":
                return self.number(args[0])
            case "compare" if args[0].kind != "pattern":
                signs = [{">": 1, "<": -1}.get(sign[0]) for sign in node.value]
                gaps = [_joint(self.number(a), _times(self.number(b), -1)) for a, b in itertools.pairwise(args)]
                return _joint(*map(_times, gaps, signs))
            case "not":
                return _times(self.number(args[0]), -1)
            case "and" | "or":
                return _joint(*map(self.number, args))
            case "rank":
                (more, higher, _), end = self.pool(args[0]), 1 if node.value == "highest" else -1
                return _joint(_times(more, end), higher, _times(self.number(args[1]), -end))
            case "statistic":
                more, higher, _ = self.pool(args[0])
                if node.value == "count":
                    side = {">": 1, "<": -1}.get(args[1].value[0])
                    bound = _joint(*map(self.number, args[1].args))
                    return _joint(more, _times(_joint(higher, _times(bound, -1)), side))
                growing = 1 if node.value in ("kind", "sets", "distinct", "straight") else None
                size = _times(_joint(*map(self.number, args[1:])), growing and -1)
                return _joint(_times(more, growing), _times(higher, None), size)
        return self.steady(*args)


def direction(question: Question, name: str, values: Mapping[str, Number]) -> Direction:
    coupling = _Coupling(question, name, values)
    found = _times(coupling.number(question.body), None if question.ask == "variance" else 1)
    return _joint(found, coupling.steady(*filter(None, [question.given])))
