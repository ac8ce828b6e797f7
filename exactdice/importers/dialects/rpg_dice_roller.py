"""rpg-dice-roller: modifiers apply in a fixed order, whatever is written, and the last of a kind wins."""

from copy import copy
from typing import NamedTuple

from exactdice.importers.dialects.pools import Die, Point, Pool, Size, UnsayableError
from exactdice.importers.dialects.reading import ATOM, MATH, ROUNDING, STRICT, Reader, Value, joined
from exactdice.importers.dialects.roll20 import successes

_SIGNS = STRICT | {"!=": "!=", "<>": "!="}
_MOST_DICE = 999
_SELECTIONS = {"kh", "kl", "dh", "dl"}


class _Mark(NamedTuple):
    text: str
    point: Point | None = None
    number: str = ""
    failure: Point | None = None


_Selection = tuple[str, int]  # Such as ("kh", 3).


def _may_be_negative(value: Value) -> bool:
    """Only a minus or a Fate die can bring a total below 0."""
    return "-" in value.text or "F" in value.text


def _selections_in(marks: dict[str, _Mark]) -> list[_Selection]:
    return [(kind, int(mark.number)) for kind, mark in marks.items() if kind in _SELECTIONS]


def _number_taken(selection: _Selection, size: Size, rolled_size: str) -> str:
    """From the top, a number past the pool's size starts again at 1: of two dice, `kh3` keeps one."""
    mode, number = selection
    if mode[1] == "l" or number <= size.least:
        return str(number)
    if size.is_exact:
        return str(number - size.least)
    return f"(if {rolled_size} < {number} then {number} - {rolled_size} else {number})"


def _in_turn(selections: list[_Selection], size: Size, rolled_size: str = "") -> list[tuple[str, str]]:
    """Selections that each look at the whole pool, as keeps and drops that each act on what the last one left."""
    numbers: dict[str, list[str]] = {}
    for selection in selections:
        numbers.setdefault(selection[0], []).append(_number_taken(selection, size, rolled_size))
    if "kh" in numbers and "kl" in numbers:
        raise UnsayableError("it keeps only the dice that are among both the highest and the lowest; use `dl` and `dh`")
    # A drop at the other end comes before a keep, and one at the same end after.
    order = ("dh", "kl", "dl") if "kl" in numbers else ("dl", "kh", "dh")
    return [(mode, _strictest(mode, numbers[mode])) for mode in order if mode in numbers]


def _strictest(mode: str, numbers: list[str]) -> str:
    strictest = min if mode[0] == "k" else max
    if all(map(str.isdigit, numbers)):
        return strictest(numbers, key=int)
    return f"({strictest.__name__}({', '.join(numbers)}))" if numbers[1:] else numbers[0]


class RpgDiceRoller(Reader):
    name = "rpg-dice-roller"
    label = r"\[[^\]]*\]|/\*.*?\*/|(?://|#)[^\n]*"
    powers = r"\*\*|\^"
    inline = False
    flags = 0
    functions = ROUNDING | MATH | {"round": "round({})"}

    def __init__(self, source: str) -> None:
        super().__init__(source)
        # For each pool that has lost dice: the pool as it was, and its selections.
        self.unselected: dict[Pool, tuple[Pool, list[_Selection]]] = {}

    def power(self) -> Value:
        is_bare_divisor = self.source.endswith("%", 0, self.at) and not self.next(r"(?=[a-z]*(?<!d)\(|round\()")
        start = self.at
        value = super().power()
        if is_bare_divisor and _may_be_negative(value):
            problem = "before a negative number, rpg-dice-roller reads `%` as per cent"
            raise self.error(problem, f"for a remainder, write `% ({self.source[start : self.at].strip()})`", start)
        return value

    def raised(self, base: Value, exponent: Value, is_bracketed: bool) -> Value:
        """The tool puts a total into the text of the sum, where -2^2 is -4."""
        if is_bracketed or not _may_be_negative(base):
            return super().raised(base, exponent, is_bracketed)
        self.notes.append("rpg-dice-roller keeps the minus of a total outside its power; brackets round it take it in")
        x, power = next(self.names), exponent.at(ATOM)
        text = f"({x} = {base.as_number}; if {x} < 0 then -((-{x}) ^ {power}) else {x} ^ {power})"
        return joined(text, ATOM, base, exponent)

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
            return Die("d{-1, 0:4, 1}", range(-1, 2), is_fair=False)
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
            pool = Pool(f"draw({pool.count}, {{{die.faces[0]}..{die.faces[-1]}}})", self.names, count=pool.count)
        return self._tallied(pool, marks)

    def _select(self, pool: Pool, selections: list[_Selection]) -> None:
        if not selections:
            return
        size = pool.size
        self.unselected[pool] = copy(pool), selections
        too_many = [f"{mode}{number}" for mode, number in selections if mode[1] == "h" and number > size.least]
        if too_many:
            self.notes.append(
                f"where there are fewer dice than `{too_many[0]}` asks for, rpg-dice-roller takes only the difference"
            )
        if too_many and not size.is_exact:
            pool.keep_by_size(lambda rolled: "".join(map("".join, _in_turn(selections, size, rolled))))
            return
        for mode, number in _in_turn(selections, size):
            pool.keep(mode, number)

    def _selected_dice(self, part: Value, selections: list[_Selection]) -> Value:
        """A group of one part selects among all its dice, those that their own term has dropped too."""
        pool, constants = self.single_dice(part)
        terms = [term.pool for _, term in part.parts if term.pool]
        if any(term in self.unselected for term in terms):
            if terms[1:]:
                raise UnsayableError(
                    "the group would select again among dice that a term has dropped; "
                    "keep or drop in the terms or on the group, and not in both"
                )
            self.notes.append("in rpg-dice-roller, a group's keep or drop sees the dice that were dropped before too")
            pool, earlier = self.unselected[terms[0]]
            selections = [*earlier, *selections]
        self._select(pool, selections)
        return joined(f"({pool.text} {constants.text})" if constants else f"({pool.text})", ATOM, part)

    def _tallied(self, pool: Pool, marks: dict[str, _Mark]) -> Value:
        self._select(pool, _selections_in(marks))
        if (mark := marks.get("target")) and mark.point:
            return successes(pool, [mark.point], [mark.failure] if mark.failure else [], exclusive=True)
        return self.of_pool(pool)

    def grouped(self, parts: list[Value]) -> Value:
        marks = self._marks()
        if marks.keys() - {*_SELECTIONS, "target"}:
            raise UnsayableError("a group takes only keep, drop, a target and sorting")
        if not parts[1:] and marks.keys() & _SELECTIONS:
            parts = [self._selected_dice(parts[0], _selections_in(marks))]
            marks = {kind: mark for kind, mark in marks.items() if kind == "target"}
        value = self._tallied(self.group_of(parts), marks)
        return value._replace(whole="target" in marks or all(own.whole for own in parts))
