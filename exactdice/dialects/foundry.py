"""Foundry VTT: comparisons are strict, and modifiers apply from left to right."""

import re

from exactdice.dialects.pools import Die, Point, Pool, UnsayableError, holds
from exactdice.dialects.reading import ATOM, MATH, ROUNDING, STRICT, TOWARD_ZERO, Reader, Value, joined

_SIGNS = STRICT | {"": "=="}
_MODES = {"k": "kh", "d": "dl"}
_MOST_DICE = 999


class _Term:
    """A modifier tests a die's face. What the die counts is kept apart, as an expression in that face."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self.face = pool, next(pool.names)
        self.score = self.face
        self.counted: Point | None = None  # The score is just whether the face meets this.

    @property
    def is_scored(self) -> bool:
        return self.score != self.face

    def rescore(self, score: str, counted: Point | None = None) -> None:
        self.score, self.counted = score, counted

    def where(self, point: Point, score: str) -> None:
        self.rescore(f"(if {holds([point], self.face)} then {score} else {self.score})")

    @property
    def total(self) -> str:
        if self.counted:
            return self.pool.counted([self.counted])
        return f"sum({self.score} for {self.face} in {self.pool.text})"


class Foundry(Reader):
    name = "Foundry"
    prefix = r"/(?:r|roll|pr|publicroll|gmr|gmroll|br|broll|blindroll|sr|selfroll)\s+"
    comment = r"\s*#.*|(?<=\]\])\{[^{}]*\}\s*\Z"
    attribute = r"@([a-zA-Z_]\w*(?:\.\w+)*)"
    functions = ROUNDING | MATH | {"trunc": TOWARD_ZERO}

    def multiplied(self, left: Value, sign: str, right: Value) -> Value:
        return self.remainder_with_sign(left, right) if sign == "%" else super().multiplied(left, sign, right)

    def finished(self, value: Value) -> str:
        if not value.whole and "/" in value.text:
            raise self.unconfirmed("a division that is not rounded", "put it in floor(), ceil() or round()")
        return value.text

    def check_count(self, number: int, at: int) -> None:
        if number > _MOST_DICE:
            raise self.error(f"Foundry rolls at most {_MOST_DICE} dice in a term", at=at)

    def special_die(self) -> Die | None:
        if self.take("f"):
            return Die("dF", range(-1, 2))
        return Die("d{0,1}", range(2)) if self.take("c") else None

    def _needed(self, mark: str) -> Point:
        if point := self.point(_SIGNS):
            return point
        raise self.unconfirmed(f"a bare `{mark}`", f"give it a comparison, as in `{mark}>=5`")

    def _roll_again(self, term: _Term, mark: str) -> None:
        if self.take(r"[0-9]+[<>=]"):
            raise UnsayableError("it caps the rerolls or explosions of the whole pool")
        if term.is_scored:
            raise UnsayableError("it rolls more dice after `min`, `max` or a count; put that modifier last")
        pool, point = term.pool, self.point(_SIGNS)
        if pool.die is None:
            raise UnsayableError("a group is neither rerolled nor exploded")
        if mark[0] == "r":
            pool.reroll([point or Point("==", "1")], once=mark == "r")
        elif mark == "xo":
            pool.add_dice([point] if point else pool.die.top(), pool.die.text)
        else:
            pool.explode([point] if point else None)

    def _modify(self, term: _Term, mark: str) -> None:
        x = term.face
        match mark:
            case "r" | "rr" | "x" | "xo":
                self._roll_again(term, mark)
            case "min" | "max":
                if (bound := self.setting()) is None:
                    raise self.error(f"`{mark}` needs a number")
                if term.is_scored:
                    term.where(Point("<" if mark == "min" else ">", bound), bound)
                else:
                    term.rescore(f"{'max' if mark == 'min' else 'min'}({x}, {bound})")
            case "cs" | "cf":
                point = self._needed(mark)
                term.rescore(f"({holds([point], x)})", point)
            case "df" | "sf":
                term.where(self._needed(mark), "-1" if mark == "df" else f"-{x}")
            case "even" | "odd":
                term.rescore(f"({x} % 2 == {int(mark == 'odd')})")
            case _:
                number = self.take("[0-9]+") if not self.source.startswith("@", self.at) else None
                # To Foundry, 0 is no number, and no number is 1.
                term.pool.keep(_MODES.get(mark, mark), str(int(number[0]) or 1) if number else self.setting() or "1")

    def modified(self, pool: Pool) -> Value:
        term = _Term(pool)
        if self.take(r"(?=ro)"):
            raise self.error("Foundry has no `ro`", "its `r` rerolls once")
        while mark := self.take(r"rr|r|xo|x|min|max|cs|cf|df|sf|even|odd|[kd][hl]?"):
            self._modify(term, mark[0].lower())
        value = Value(term.total, rolls=True) if term.is_scored else self.of_pool(pool)
        if not self.take("ms"):
            return value
        sign, target = self._needed("ms")
        if term.is_scored or re.match(r"[a-z]", self.source[self.at :], self.flags):
            raise self.unconfirmed("`ms` with a count, or before another modifier,")
        margin = f"{target} - {value.text}" if sign in ("<", "<=") else f"{value.text} - {target}"
        return joined(f"({margin})", ATOM, value)

    def grouped(self, parts: list[Value]) -> Value:
        if not parts[1:] and self.take("(?=[a-z])"):
            raise self.unconfirmed("a modifier on a group of one part")
        return self.modified(self.group_of(parts))._replace(whole=all(own.whole for own in parts))
