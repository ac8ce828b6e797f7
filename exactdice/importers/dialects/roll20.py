"""Roll20: `<` and `>` include their number, and modifiers apply in a fixed order."""

import re
from dataclasses import dataclass, field

from exactdice.importers.dialects.pools import Condition, Die, Point, Pool, holds
from exactdice.importers.dialects.reading import ATOM, ROUNDING, Reader, Value, joined

_SIGNS = {"=": "==", "<": "<=", ">": ">="}
_OR_BARE = _SIGNS | {"": "=="}
_MODES = {"k": "kh", "d": "dl"}
_DEFAULT = r"[-+]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)"


@dataclass
class _Marks:
    rerolls: dict[str, list[Point]] = field(default_factory=dict)
    explosion: tuple[str, Point | None] | None = None
    keep: tuple[str, str] | None = None
    success: Point | None = None
    failure: Point | None = None
    matches: tuple[str, Point | None] | None = None


class Roll20(Reader):
    name = "Roll20"
    prefix = r"/(?:roll|r|gmroll|gr)\s+"
    comment = r"\s+[^\s\d+\-*/%<>=(){}!].*"
    attribute = r"@\{([^{}]+)\}|\?\{(?P<prompt>[^{}|]+)(?:\|(?P<offer>[^{}]*))?\}|@(\w+)"
    powers = r"\*\*"
    functions = ROUNDING

    def multiplied(self, left: Value, sign: str, right: Value) -> Value:
        return self.remainder_with_sign(left, right) if sign == "%" else super().multiplied(left, sign, right)

    def parameter(self, attribute: re.Match[str]) -> str:
        """`?{Bonus|5}` has a default. `?{Bonus|0|5}` is a list of choices, and has none."""
        if attribute["prompt"] is None:
            return super().parameter(attribute)
        offer = (attribute["offer"] or "").strip()
        default = offer.removeprefix("+") if re.fullmatch(_DEFAULT, offer) else None
        name = self.parameters.name_for(attribute["prompt"].strip(), is_prompt=True, default=default)
        if offer and default is None:
            self.notes.append(f"`{offer}` is not one number, so `{name}` has no default")
        return name

    def dice_count(self, number: Value) -> Value:
        return number if number.whole else self.called("round", [number])

    def special_die(self) -> Die | None:
        if self.take("%"):
            raise self.unconfirmed("`d%`", "write d100")
        return Die("dF", range(-1, 2)) if self.take("f") else None

    def _once(self, earlier: object, what: str) -> None:
        if earlier is not None:
            raise self.unconfirmed(f"a second {what} on one term")

    def _mark(self, marks: _Marks) -> bool:
        if self.take(r"(?:!!|!p|!|ro|r|f|cs|cf)?[<>]="):
            raise self.unconfirmed("`<=` or `>=`", "its `<` and `>` include the number")
        if mark := self.take("!!|!p|!"):
            self._once(marks.explosion, "explosion")
            marks.explosion = mark[0].lower(), self.point(_OR_BARE)
        elif mark := self.take("ro|r"):
            marks.rerolls.setdefault(mark[0].lower(), []).append(self.point(_OR_BARE) or Point("==", "1"))
        elif mark := self.take("[kd][hl]?"):
            self._once(marks.keep, "keep or drop")
            if (number := self.setting()) is None or number.startswith("-"):
                raise self.unconfirmed("a keep or drop with no number", f"write `{mark[0]}1`")
            marks.keep = _MODES.get(mark[0].lower(), mark[0].lower()), number
        elif self.take("c[sf]"):
            self.point(_OR_BARE)  # Criticals are only marked.
        elif mark := self.take("(mt?)([0-9]*)"):
            point = self.point(_SIGNS)
            marks.matches = (mark[2] or "2", point) if mark[1].lower() == "mt" else marks.matches
        elif self.take("f"):
            self._once(marks.failure, "test of failure")
            marks.failure = self.point(_OR_BARE)
            if not marks.failure or not marks.success:
                raise self.error("in Roll20, `f` takes a compare point and follows a test of success", at=self.at - 1)
        elif point := self.point(_SIGNS):
            self._once(marks.success, "test of success")
            marks.success = point
        else:
            return bool(self.take("s[ad]?"))
        return True

    def _marks(self) -> _Marks:
        marks = _Marks()
        while self._mark(marks):
            pass
        return marks

    def modified(self, pool: Pool) -> Value:
        marks = self._marks()
        if len(marks.rerolls) + bool(marks.explosion) > 1:
            raise self.unconfirmed("the order of unlike rerolls, or of a reroll and an explosion,")
        for kind, points in marks.rerolls.items():
            pool.reroll(points, once=kind == "ro")
        if marks.explosion:
            mark, point = marks.explosion
            pool.explode([point] if point else None, compound=mark == "!!", penetrate=mark == "!p")
        return self._tallied(pool, marks)

    def _tallied(self, pool: Pool, marks: _Marks) -> Value:
        if marks.keep:
            pool.keep(*marks.keep)
        if marks.matches:
            if marks.success:
                raise self.unconfirmed("`mt` with a test of success")
            size, faces = marks.matches
            if faces:
                pool.only([faces], wanted=True)
            return Value(f"sets({pool.text}, {size})", rolls=True)
        if marks.success:
            return successes(pool, [marks.success], [marks.failure] if marks.failure else [])
        return self.of_pool(pool)

    def grouped(self, parts: list[Value]) -> Value:
        marks = self._marks()
        if marks.rerolls or marks.explosion:
            raise self.error("in Roll20 a group is neither rerolled nor exploded", at=self.at - 1)
        # An inline roll is only a total, so a part with no other dice is one value.
        if parts[1:] or not parts[0].has_dice:
            return self._tallied(self.group_of(parts), marks)._replace(whole=all(own.whole for own in parts))
        [part] = parts
        if not (marks.keep or marks.success or marks.matches):
            return joined(part.at(ATOM), ATOM, part)
        pool, constants = self.single_dice(part)
        if constants and not marks.success:
            raise self.unconfirmed("a keep in a group of one part with constants", "add them outside the group")
        if constants and constants.rolls:
            # An inline roll is rolled once, and every die gets that same total.
            bonus = next(self.names)
            pool.each(lambda x: f"{x} + {bonus}")
            return Value(f"({bonus} = 0 {constants.text}; {self._tallied(pool, marks).text})", rolls=True)
        if constants:
            pool.each(lambda x: f"{x} {constants.text}")
        return self._tallied(pool, marks)


def successes(pool: Pool, success: Condition, failure: Condition, exclusive: bool = False) -> Value:
    """With `exclusive`, a die that succeeds does not fail too."""
    if not failure:
        return Value(pool.counted(success), rolls=True)
    x = next(pool.names)
    good, bad = holds(success, x), holds(failure, x)
    score = f"if {good} then 1 else -({bad})" if exclusive else f"({good}) - ({bad})"
    return Value(f"sum({score} for {x} in {pool.text})", rolls=True)
