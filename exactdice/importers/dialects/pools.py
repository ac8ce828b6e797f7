"""What other tools do to a pool of dice, each as text in our notation."""

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

_RELATIONS: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MOST_FACES_LISTED = 1000


class UnsayableError(Exception):
    """The tool has a meaning for it, but our notation has none."""


class Point(NamedTuple):
    sign: str
    value: str  # A number, or a parameter or an expression in brackets.

    @property
    def bare(self) -> str:
        return self.value if self.sign == "==" else self.sign + self.value


Condition = Sequence[Point]  # Any of them.


def holds(condition: Condition, name: str) -> str:
    return " or ".join(f"{name} {sign} {value}" for sign, value in condition)


class Die(NamedTuple):
    text: str
    faces: range | None  # None if a roll or a parameter decides them.
    is_fair: bool = True

    def meeting(self, condition: Condition) -> list[int]:
        if self.faces is None or len(self.faces) > _MOST_FACES_LISTED or not all(map(_is_known, condition)):
            raise UnsayableError("this condition needs a die and a number that are written out")
        return [face for face in self.faces if any(_RELATIONS[sign](face, int(value)) for sign, value in condition)]

    def after_modifier(self, condition: Condition) -> str:
        """The condition as it follows `ro`, `rr` or `!`."""
        match condition:
            case [point] if point.sign != "!=" and (point.value.isdigit() or point.value[0] == "("):
                return point.bare
        # A face that the die does not have stands for none.
        return f"[{','.join(map(str, self.meeting(condition) or [self.faces.stop if self.faces else 0]))}]"

    def top(self) -> Condition:
        if self.faces is None:
            raise UnsayableError("this needs a die whose sides are written out")
        return [Point("==", str(self.faces[-1]))]

    def exploding(self, mark: str, condition: Condition | None, less: int = 0) -> str:
        """`mark` is ! or !!, and each roll counts `less` less."""
        if not less:
            return self.text + mark + ("" if condition is None else self.after_modifier(condition))
        if not self.is_fair:
            raise UnsayableError("only a die whose faces are equally likely can penetrate")
        faces = [face - less for face in self.meeting(condition or self.top())]
        assert self.faces
        lower = f"d{{{self.faces[0] - less}..{self.faces[-1] - less}}}"
        return lower + mark + ("" if condition is None else f"[{','.join(map(str, faces or [self.faces.stop]))}]")


def _is_known(point: Point) -> bool:
    return point.value.lstrip("-").isdigit()


class Size(NamedTuple):
    """What is known of the number of dice before they are rolled."""

    least: int
    is_exact: bool


_ANY_SIZE = Size(0, is_exact=False)


class Pool:
    """A term of dice, or a group. It changes as its modifiers are applied."""

    def __init__(self, text: str, names: Iterator[str], die: Die | None = None, count: str = "") -> None:
        self.text, self.names, self.die, self.count = text, names, die, count
        self.size = Size(int(count), is_exact=True) if count.isdigit() else _ANY_SIZE
        self.is_plain = die is not None  # No modifier has been applied.
        self.total: str | None = None  # A way to say its total that is easier to work out.

    def _become(self, text: str) -> None:
        self.text, self.is_plain, self.total = text, False, None

    def _own_die(self) -> Die:
        if self.die is None:
            raise UnsayableError("a group is neither rerolled nor exploded")
        return self.die

    def each(self, value: Callable[[str], str]) -> None:
        x = next(self.names)
        self._become(f"{{{value(x)} for {x} in {self.text}}}")

    def only(self, condition: Condition, wanted: bool) -> None:
        x = next(self.names)
        test = holds(condition, x) if wanted else f"not ({holds(condition, x)})"
        self._become(f"{{{x} for {x} in {self.text} if {test}}}")
        self.size = _ANY_SIZE

    def clamp(self, function: str, bound: str) -> None:
        self.each(lambda x: f"{function}({x}, {bound})")

    def keep(self, mode: str, number: str) -> None:
        """`mode` is kh, kl, dh or dl."""
        self._become(f"{self.text}{mode}{number}")
        if not number.isdigit():
            self.size = _ANY_SIZE
        elif mode[0] == "k":
            self.size = self.size._replace(least=min(self.size.least, int(number)))
        else:
            self.size = self.size._replace(least=max(self.size.least - int(number), 0))

    def keep_by_size(self, selections: Callable[[str], str]) -> None:
        """Keeps and drops whose numbers depend on how many dice there are. `selections` writes them, given that."""
        r = next(self.names)
        self._become(f"({r} = {self.text}; ({r}){selections(f'size({r})')})")
        self.size = _ANY_SIZE

    def select_both_ends(self, highest: str, lowest: str, wanted: bool) -> None:
        """Among equal dice, both ends take the same ones first. So of 2, 2, 5 the top two hold the lowest one."""
        r = next(self.names)
        top = f"({r})kh{highest}"
        rest_of_bottom = f"(({r})kl{lowest} without {top})"
        chosen = f"pool({top}, {rest_of_bottom})" if wanted else f"({r})dh{highest} without {rest_of_bottom}"
        self._become(f"({r} = {self.text}; {chosen})")
        self.size = _ANY_SIZE

    def reroll(self, condition: Condition, once: bool) -> None:
        """The new die is a plain one. Ours would have the modifiers so far, so only the first is written as ours."""
        die = self._own_die()
        if self.is_plain:
            self._become(f"{self.text}{'ro' if once else 'rr'}{die.after_modifier(condition)}")
            return
        new = die.text if once else f"{die.text}rr{die.after_modifier(condition)}"
        self.each(lambda x: f"if {holds(condition, x)} then {new} else {x}")

    def reroll_ranked(self, end: str, number: str, keeping: bool) -> None:
        """The highest or lowest dice are rolled again; with `keeping`, the old ones stay too."""
        r, die = next(self.names), self._own_die()
        rest = r if keeping else f"({r})d{end}{number}"
        self._become(f"({r} = {self.text}; pool({rest}, (min({number}, size({r}))){die.text}))")
        self.size = self.size._replace(is_exact=False)

    def counted(self, condition: Condition, pool: str = "") -> str:
        pool = pool or self.text
        if len(condition) == 1:
            return f"count({pool}, {condition[0].bare})"
        x = next(self.names)
        return f"sum({holds(condition, x)} for {x} in {pool})"

    def add_dice(self, condition: Condition, extra: str, at_most_one: bool = False) -> None:
        """One more die for each that meets the condition."""
        r = next(self.names)
        number = f"min(1, {self.counted(condition, r)})" if at_most_one else self.counted(condition, r)
        self._become(f"({r} = {self.text}; pool({r}, ({number}){extra}))")
        self.size = self.size._replace(is_exact=False)

    def explode(self, condition: Condition | None, compound: bool = False, penetrate: bool = False) -> None:
        die, mark, was_plain = self._own_die(), "!!" if compound else "!", self.is_plain
        extra = die.exploding(mark, condition, int(penetrate))
        if was_plain and not penetrate:
            self._become(self.count + extra)
        elif compound:
            self.each(lambda x: f"if {holds(condition or die.top(), x)} then {x} + {extra} else {x}")
        else:
            self.add_dice(condition or die.top(), extra)
        if not compound:
            self.size = self.size._replace(is_exact=False)
        if was_plain and penetrate and self.count.isdigit():
            # Every roll counts one less, and each first roll gets that back.
            self.total = f"({self.count}{extra} + {self.count})"
