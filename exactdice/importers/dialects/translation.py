"""An expression of another tool as a question of ours."""

from typing import NamedTuple

from exactdice import limits
from exactdice.errors import DiceError, did_you_mean
from exactdice.importers.dialects.avrae import Avrae
from exactdice.importers.dialects.foundry import Foundry
from exactdice.importers.dialects.reading import DialectReader
from exactdice.importers.dialects.roll20 import Roll20
from exactdice.importers.dialects.rpg_dice_roller import RpgDiceRoller
from exactdice.language.rule_files import Ruled, RuleFile

READERS: dict[str, type[DialectReader]] = {
    "roll20": Roll20,
    "foundry": Foundry,
    "avrae": Avrae,
    "rpg-dice-roller": RpgDiceRoller,
}


class Translation(NamedTuple):
    text: str
    notes: list[str]
    defaults: dict[str, str]  # Of the parameters that stand for prompts.

    @property
    def question(self) -> str:
        """The text, with its defaults as the values of a rule file: a value that the caller gives overrides those."""
        if not self.defaults:
            return self.text
        values = "\n".join(f"{name} = {default}" for name, default in self.defaults.items())
        return Ruled(self.text, RuleFile("the prompts", values))


def translation(text: str, dialect: str) -> Translation:
    if not isinstance(text, str) or not isinstance(dialect, str):
        raise DiceError("an expression and its dialect are text, such as '3d6!>5' and 'roll20'")
    if dialect.lower() == "anydice":
        raise DiceError("an AnyDice program is run, and not translated: use `exactdice run` or `anydice(text)`")
    if dialect.lower() not in READERS:
        hint = did_you_mean(dialect, [*READERS, "anydice"]) or f"they are {', '.join(READERS)} and anydice"
        raise DiceError(f"there is no dialect `{dialect}`; {hint}")
    limits.check(len(text), limits.QUESTION_LENGTH, "characters in the question")
    reader = READERS[dialect.lower()](text)
    return Translation(reader.translated(), reader.notes, reader.parameters.defaults)


def translate(text: str, dialect: str, /) -> str:
    """An expression of roll20, foundry, avrae or rpg-dice-roller, in our notation.

    The result keeps the defaults of Roll20's prompts, for any function that it is passed to.

    >>> translate("3d6!>5", "roll20")
    '3d6!>=5'
    """
    return translation(text, dialect).question
