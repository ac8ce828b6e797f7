"""A translated part of an expression, and the tools' signs and functions in our notation."""

from typing import NamedTuple

from exactdice.importers.dialects.pool_text import PoolText

SUM, PRODUCT, SIGNED, ATOM = range(4)  # From the loosest binding to the tightest.

STRICT = {"=": "==", "<": "<", ">": ">", "<=": "<=", ">=": ">="}
# In a function, {} is the next argument, {all} all of them, and {x} a new name.
ROUNDING = {"floor": "floor({})", "ceil": "ceil({})", "abs": "abs({})", "round": "floor({} + 1/2)"}
MATH = {
    "min": "min({all})",
    "max": "max({all})",
    "pow": "({} ^ {})",
    "sign": "({x} = {}; ({x} > 0) - ({x} < 0))",
}
TOWARD_ZERO = "({x} = {}; if {x} < 0 then ceil({x}) else floor({x}))"


class Fragment(NamedTuple):
    """`level` says how tightly the text binds, and `whole` whether its value is sure to be a whole number."""

    text: str
    level: int = ATOM
    pool: PoolText | None = None  # If it is one term of dice.
    summands: "tuple[tuple[str, Fragment], ...]" = ()  # With their signs, if it is a sum.
    rolls: bool = False
    whole: bool = True
    is_inline: bool = False  # All its dice are in inline rolls, so the roll around it sees only a number.

    @property
    def has_dice(self) -> bool:
        return self.rolls and not self.is_inline

    def at(self, level: int) -> str:
        """The text as an operand of this level, in brackets if it binds more loosely.

        >>> Fragment("d6 + 1", SUM).at(PRODUCT), Fragment("d6").at(PRODUCT)
        ('(d6 + 1)', 'd6')
        """
        return self.text if self.level >= level else f"({self.text})"

    @property
    def as_number(self) -> str:
        """For an argument, where our notation would look into a pool."""
        return f"sum({self.text})" if self.pool else self.text

    @property
    def as_setting(self) -> str:
        """For the number of dice, or the number of a modifier."""
        return self.text if self.text.isdigit() else f"({self.text})"

    @property
    def parts(self) -> "tuple[tuple[str, Fragment], ...]":
        return self.summands or (("+", self),)


def joined(text: str, level: int, *values: Fragment) -> Fragment:
    """A fragment that is made of these others."""
    return Fragment(
        text,
        level,
        rolls=any(value.rolls for value in values),
        whole=all(value.whole for value in values),
        is_inline=not any(value.has_dice for value in values),
    )
