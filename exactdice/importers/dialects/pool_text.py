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


class UntranslatableError(Exception):
    """The tool has a meaning for it, but our notation has none."""


class ComparePoint(NamedTuple):
    """The tools' word for a test of a face, such as the `>5` of `d6!>5`."""

    sign: str
    value: str  # A number, or a parameter or an expression in brackets.

    @property
    def bare(self) -> str:
        return self.value if self.sign == "==" else self.sign + self.value


Condition = Sequence[ComparePoint]  # Any of them.


def holds(condition: Condition, name: str) -> str:
    return " or ".join(f"{name} {sign} {value}" for sign, value in condition)


class DieText(NamedTuple):
    text: str
    faces: range | None  # None if a roll or a parameter decides them.
    is_fair: bool = True

    def meeting(self, condition: Condition) -> list[int]:
        if self.faces is None or len(self.faces) > _MOST_FACES_LISTED or not all(map(_is_known, condition)):
            raise UntranslatableError("this condition needs a die and a number that are written out")
        return [face for face in self.faces if any(_RELATIONS[sign](face, int(value)) for sign, value in condition)]

    def after_modifier(self, condition: Condition) -> str:
        """The condition as it follows `ro`, `rr` or `!`."""
        match condition:
            case [point] if point.sign != "!=" and (point.value.isdigit() or point.value[0] == "("):
                return point.bare
        return self._face_list(self.meeting(condition))

    def _face_list(self, faces: list[int]) -> str:
        if not faces:
            # A face that the die does not have stands for none.
            faces = [self.faces.stop if self.faces else 0]
        return f"[{','.join(map(str, faces))}]"

    def top(self) -> Condition:
        if self.faces is None:
            raise UntranslatableError("this needs a die whose sides are written out")
        return [ComparePoint("==", str(self.faces[-1]))]

    def exploding(self, mark: str, condition: Condition | None, less: int = 0) -> str:
        """The die with the explosion `mark`, ! or !!. A penetrating die counts `less` less on each roll.

        >>> DieText("d6", range(1, 7)).exploding("!", [ComparePoint(">=", "5")], less=1)
        'd{0..5}![4,5]'
        """
        if not less:
            return self.text + mark + ("" if condition is None else self.after_modifier(condition))
        if not self.is_fair:
            raise UntranslatableError("only a die whose faces are equally likely can penetrate")
        faces = [face - less for face in self.meeting(condition or self.top())]
        assert self.faces
        lower = f"d{{{self.faces[0] - less}..{self.faces[-1] - less}}}"
        if condition is None:
            return lower + mark
        return lower + mark + self._face_list(faces)


def _is_known(point: ComparePoint) -> bool:
    return point.value.lstrip("-").isdigit()


class Size(NamedTuple):
    """What is known of the number of dice before they are rolled."""

    least: int
    is_exact: bool


_ANY_SIZE = Size(0, is_exact=False)


class PoolText:
    """A term of dice, or a group. It changes as its modifiers are applied."""

    def __init__(self, text: str, names: Iterator[str], die: DieText | None = None, count: str = "") -> None:
        self.text, self.names, self.die, self.count = text, names, die, count
        self.size = Size(int(count), is_exact=True) if count.isdigit() else _ANY_SIZE
        self.is_unmodified = die is not None  # No modifier has been applied.
        self.total: str | None = None  # A way to say its total that is easier to work out.

    def _rewrite(self, text: str) -> None:
        self.text, self.is_unmodified, self.total = text, False, None

    def _required_die(self) -> DieText:
        if self.die is None:
            raise UntranslatableError("a group is neither rerolled nor exploded")
        return self.die

    def each(self, value: Callable[[str], str]) -> None:
        x = next(self.names)
        self._rewrite(f"{{{value(x)} for {x} in {self.text}}}")

    def only(self, condition: Condition, wanted: bool) -> None:
        x = next(self.names)
        test = holds(condition, x) if wanted else f"not ({holds(condition, x)})"
        self._rewrite(f"{{{x} for {x} in {self.text} if {test}}}")
        self.size = _ANY_SIZE

    def clamp(self, function: str, bound: str) -> None:
        self.each(lambda x: f"{function}({x}, {bound})")

    def keep(self, mode: str, number: str) -> None:
        """`mode` is kh, kl, dh or dl."""
        self._rewrite(f"{self.text}{mode}{number}")
        if not number.isdigit():
            self.size = _ANY_SIZE
        elif mode[0] == "k":
            self.size = self.size._replace(least=min(self.size.least, int(number)))
        else:
            self.size = self.size._replace(least=max(self.size.least - int(number), 0))

    def keep_by_size(self, selections: Callable[[str], str]) -> None:
        """Keeps and drops whose numbers depend on how many dice there are. `selections` writes them, given that."""
        r = next(self.names)
        self._rewrite(f"({r} = {self.text}; ({r}){selections(f'size({r})')})")
        self.size = _ANY_SIZE

    def select_both_ends(self, highest: str, lowest: str, wanted: bool) -> None:
        """Among equal dice, both ends take the same ones first. So of 2, 2, 5 the top two hold the lowest one."""
        r = next(self.names)
        top = f"({r})kh{highest}"
        rest_of_bottom = f"(({r})kl{lowest} without {top})"
        chosen = f"pool({top}, {rest_of_bottom})" if wanted else f"({r})dh{highest} without {rest_of_bottom}"
        self._rewrite(f"({r} = {self.text}; {chosen})")
        self.size = _ANY_SIZE

    def reroll(self, condition: Condition, once: bool) -> None:
        """The tools roll a bare die again. Our `ro` and `rr` keep the modifiers so far, so they serve only at first."""
        die = self._required_die()
        if self.is_unmodified:
            self._rewrite(f"{self.text}{'ro' if once else 'rr'}{die.after_modifier(condition)}")
            return
        new = die.text if once else f"{die.text}rr{die.after_modifier(condition)}"
        self.each(lambda x: f"if {holds(condition, x)} then {new} else {x}")

    def reroll_ranked(self, end: str, number: str, keeping: bool) -> None:
        """The highest or lowest dice are rolled again; with `keeping`, the old ones stay too."""
        r, die = next(self.names), self._required_die()
        rest = r if keeping else f"({r})d{end}{number}"
        self._rewrite(f"({r} = {self.text}; pool({rest}, (min({number}, size({r}))){die.text}))")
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
        self._rewrite(f"({r} = {self.text}; pool({r}, ({number}){extra}))")
        self.size = self.size._replace(is_exact=False)

    def explode(self, condition: Condition | None, compound: bool = False, penetrate: bool = False) -> None:
        die, mark, was_unmodified = self._required_die(), "!!" if compound else "!", self.is_unmodified
        extra = die.exploding(mark, condition, int(penetrate))
        if was_unmodified and not penetrate:
            self._rewrite(self.count + extra)
        elif compound:
            self.each(lambda x: f"if {holds(condition or die.top(), x)} then {x} + {extra} else {x}")
        else:
            self.add_dice(condition or die.top(), extra)
        if not compound:
            self.size = self.size._replace(is_exact=False)
        if was_unmodified and penetrate and self.count.isdigit():
            # Every roll counts one less, and each first roll gets that back.
            self.total = f"({self.count}{extra} + {self.count})"
