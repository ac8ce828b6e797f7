"""Avrae, which rolls with the library d20: operators take selectors, and the total is cut toward zero."""

import re

from exactdice.dialects.pools import Die, Point, Pool, UnsayableError
from exactdice.dialects.reading import ATOM, SUM, TOWARD_ZERO, Reader, Value, joined

_SIGNS = {"": "==", "<": "<", ">": ">", "h": "h", "l": "l"}
_OPERATOR = r"\s*(rr|ro|ra|mi|ma|e|k|p)\s*(?=[<>hl]?\s*[0-9])"
_MOST_DICE = 1000


def _is_ranked(point: Point) -> bool:
    return point.sign in ("h", "l")


class Avrae(Reader):
    name = "Avrae"
    prefix = r"!(?:r|roll)\s+|!rr\s+[0-9]+\s+"
    comment = r"\s+[^\s\d+\-*/%<>=(){}!].*"
    attribute = r"\{([A-Za-z]\w*)\}"
    products = r"\*|//|/|%"
    braces = computed_dice = False
    flags = 0

    def __init__(self, source: str) -> None:
        super().__init__(source)
        words = set(re.sub(self.label, " ", source).split()) & {"adv", "dis"}
        # Each cancels the other. It applies to a first term of 1d20.
        self.advantage = {"adv": "kh", "dis": "kl"}[words.pop()] if len(words) == 1 else ""
        self.is_first = True

    def finished(self, value: Value) -> str:
        return value.text if value.whole else TOWARD_ZERO.format(value.text, x=next(self.names))

    def multiplied(self, left: Value, sign: str, right: Value) -> Value:
        value = super().multiplied(left, sign, right)
        return value._replace(whole=True) if sign == "//" else value

    def expression(self) -> Value:
        left = super().expression()
        while sign := self.next("==|!=|<=|>=|<|>"):
            right = super().expression()
            # Comparisons chain from the left, each giving 1 or 0.
            left = joined(f"({left.at(SUM)} {sign[0]} {right.at(SUM)})", ATOM, left, right)._replace(whole=True)
        return left

    def term(self) -> Value:
        value = super().term()
        self.is_first = False
        return value

    def check_count(self, number: int, at: int) -> None:
        if number > _MOST_DICE:
            raise self.error(f"Avrae rolls at most {_MOST_DICE} dice", at=at)

    def special_die(self) -> Die | None:
        if self.take("%"):
            return Die("d{0,10,20,30,40,50,60,70,80,90}", range(0, 100, 10))
        raise self.error("Avrae has no such die")

    def bracketed(self) -> Value:
        parts, is_set = [self.expression()], False
        while self.next(","):
            is_set = True
            parts += [] if self.next(r"(?=\))") else [self.expression()]
        self.expect(")")
        if not is_set and not re.compile(_OPERATOR).match(self.source, self.at):
            return joined(parts[0].at(ATOM), ATOM, *parts)
        return self._operated(self.group_of(parts))._replace(whole=all(own.whole for own in parts))

    def modified(self, pool: Pool) -> Value:
        if self.advantage and self.is_first and pool.text == "1d20":
            if re.compile(_OPERATOR).match(self.source, self.at):
                raise self.unconfirmed("`adv` or `dis` on a d20 with operators", "write 2d20 and kh1 or kl1")
            return Value(f"2d20{self.advantage}1", rolls=True)
        return self._operated(pool)

    def _operated(self, pool: Pool) -> Value:
        operations: list[tuple[str, list[Point]]] = []
        while mark := self.take(_OPERATOR):
            selector = self.take(r"([<>hl]?)\s*([0-9]+)")
            assert selector
            point = Point(_SIGNS[selector[1]], str(int(selector[2])))
            # The same operator twice is one, with both selectors.
            if operations and operations[-1][0] == mark[1] and mark[1] not in ("mi", "ma"):
                operations[-1][1].append(point)
            else:
                operations.append((mark[1], [point]))
        for name, points in operations:
            if any(map(_is_ranked, points)):
                _by_rank(pool, name, points)
                if {"h", "l"} <= {point.sign for point in points}:
                    self.notes.append("among equal dice, Avrae may pick one die for both ends; here they are two")
            else:
                _by_face(pool, name, points)
        return self.of_pool(pool)


def _by_face(pool: Pool, name: str, points: list[Point]) -> None:
    if name in ("k", "p"):
        pool.only(points, wanted=name == "k")
    elif pool.die is None:
        raise UnsayableError("a set takes only `k` and `p`")
    elif name in ("mi", "ma"):
        if points[0].sign != "==":
            raise UnsayableError(f"`{name}` takes a plain number")
        pool.clamp("max" if name == "mi" else "min", points[0].value)
    elif name == "ra":
        pool.add_dice(points, pool.die.text, at_most_one=True)
    elif name == "e":
        pool.explode(points)
    else:
        pool.reroll(points, once=name == "ro")


def _by_rank(pool: Pool, name: str, points: list[Point]) -> None:
    if not all(map(_is_ranked, points)):
        raise UnsayableError("one operator selects dice both by rank and by face")
    ends = {end: str(max(int(own.value) for own in points if own.sign == end)) for end, _ in points}
    if name == "k" and len(ends) == 2:
        pool.keep_both_ends(ends["h"], ends["l"])
    elif name in ("k", "p"):
        for end, number in ends.items():
            pool.keep(("k" if name == "k" else "d") + end, number)
    elif name in ("ro", "ra") and len(ends) == 1:
        [(end, number)] = ends.items()
        pool.reroll_ranked(end, str(min(int(number), 1)) if name == "ra" else number, keeping=name == "ra")
    else:
        raise UnsayableError(f"`{name}` with these selectors has no end, or no meaning")
