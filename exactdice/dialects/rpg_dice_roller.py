"""rpg-dice-roller: modifiers apply in a fixed order, whatever is written, and the last of a kind wins."""

from typing import NamedTuple

from exactdice.dialects.pools import Die, Point, Pool, UnsayableError
from exactdice.dialects.reading import ATOM, MATH, ROUNDING, STRICT, Reader, Value, joined
from exactdice.dialects.roll20 import successes

_SIGNS = STRICT | {"!=": "!=", "<>": "!="}
_MOST_DICE = 999
_SELECTIONS = {"kh", "kl", "dh", "dl"}


class _Mark(NamedTuple):
    text: str
    point: Point | None = None
    number: str = ""
    failure: Point | None = None


class RpgDiceRoller(Reader):
    name = "rpg-dice-roller"
    label = r"\[[^\]]*\]|/\*.*?\*/|(?://|#)[^\n]*"
    powers = r"\*\*|\^"
    inline = False
    flags = 0
    functions = ROUNDING | MATH | {"round": "round({})"}

    def finished(self, value: Value) -> str:
        if "//" in self.source:
            self.notes.append("`//` starts a comment in rpg-dice-roller")
        return value.text if value.whole else f"round(100 * {value.at(ATOM)}) / 100"

    def dice_count(self, number: Value) -> Value:
        if number.rolls:
            raise self.error("rpg-dice-roller has no rolled number of dice or of sides", at=self.at - 1)
        return super().dice_count(number)

    def check_count(self, number: int, at: int) -> None:
        if not 1 <= number <= _MOST_DICE:
            raise self.error(f"rpg-dice-roller rolls from 1 to {_MOST_DICE} dice in a term", at=at)

    def special_die(self) -> Die | None:
        if self.take("%"):
            return Die("d100", range(1, 101))
        if self.take(r"F\.1"):
            return Die("d{-1, 0:4, 1}", range(-1, 2))
        return Die("dF", range(-1, 2)) if self.take(r"F(?:\.2)?") else None

    def _marks(self) -> dict[str, _Mark]:
        marks = {}
        while True:
            if found := self.take(r"(!!?p?)|(ro?)|(uo?)|(c[sf])"):
                kind = ("explode", "reroll", "unique", "critical")[(found.lastindex or 1) - 1]
                marks[kind] = _Mark(found[0], self.point(_SIGNS))
            elif found := self.take(r"(k|d)([hl]?)([1-9][0-9]*)"):
                end = found[2] or {"k": "h", "d": "l"}[found[1]]
                marks[found[1] + end] = _Mark(found[1] + end, number=found[3])
            elif found := self.take(r"(min|max)(-?[0-9]+)(?!\.)"):
                marks[found[1]] = _Mark(found[1], number=found[2])
            elif point := self.point(_SIGNS):
                failure = self.point(_SIGNS) if self.take("f(?=[<>=!])") else None
                marks["target"] = _Mark("", point, failure=failure)
            elif not self.take("s[ad]?"):
                return marks

    def modified(self, pool: Pool) -> Value:
        marks, die = self._marks(), pool.die
        assert die
        for name, function in (("min", "max"), ("max", "min")):
            if name in marks:
                pool.clamp(function, marks[name].number)
        if mark := marks.get("explode"):
            pool.explode([mark.point] if mark.point else None, "!!" in mark.text, "p" in mark.text)
        if mark := marks.get("reroll"):
            lowest = Point("==", str(die.faces[0]) if die.faces else "1")
            pool.reroll([mark.point or lowest], once=mark.text == "ro")
        if mark := marks.get("unique"):
            if mark != _Mark("u") or not pool.is_plain or not die.faces or "{" in die.text:
                raise UnsayableError("`u` is translated only on plain dice, with no compare point")
            pool = Pool(f"draw({pool.count}, {{{die.faces[0]}..{die.faces[-1]}}})", self.names)
        return self._tallied(pool, marks)

    def _kept(self, pool: Pool, marks: dict[str, _Mark]) -> None:
        if "kh" in marks and "kl" in marks:
            raise UnsayableError("it keeps only the dice that are among both the highest and the lowest")
        # Each looks at the whole pool. So a drop at the other end comes before a keep, and one at the same end after.
        for mode in ("dh", "kl", "dl") if "kl" in marks else ("dl", "kh", "dh"):
            if mode in marks:
                pool.keep(mode, marks[mode].number)

    def _tallied(self, pool: Pool, marks: dict[str, _Mark]) -> Value:
        self._kept(pool, marks)
        if (mark := marks.get("target")) and mark.point:
            return successes(pool, [mark.point], [mark.failure] if mark.failure else [], exclusive=True)
        return self.of_pool(pool)

    def grouped(self, parts: list[Value]) -> Value:
        marks = self._marks()
        if marks.keys() - {*_SELECTIONS, "target"}:
            raise UnsayableError("a group takes only keep, drop, a target and sorting")
        if not parts[1:] and marks.keys() & _SELECTIONS:
            pool, constants = self.single_dice(parts[0])
            self._kept(pool, marks)
            parts = [joined(f"({pool.text}{constants})", ATOM, *parts)]
            marks = {kind: mark for kind, mark in marks.items() if kind == "target"}
        value = self._tallied(self.group_of(parts), marks)
        return value._replace(whole="target" in marks or all(own.whole for own in parts))
