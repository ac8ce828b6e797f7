"""Another tool's expressions on the page, one a line. Each has its own defaults, and they share the controls."""

from collections.abc import Mapping

from exactdice.errors import DiceError
from exactdice.importers.dialects.translation import Translation, translation
from exactdice.language.parsing import parse


class Expressions:
    def __init__(self, text: str, dialect: str) -> None:
        self.lines: dict[int, Translation] = {}
        self.faults: dict[int, DiceError] = {}  # By line, those that cannot be translated.
        self.defaults: dict[str, set[str]] = {}  # By parameter, those of its lines; "" stands for none.
        texts = []
        for number, line in enumerate(text.split("\n")):
            try:
                texts.append(self._added(number, translation(line, dialect)) if line.strip() else "")
            except DiceError as error:
                self.faults[number] = DiceError(f"rules:{number + 1}:1: {error}")
                texts.append("0")  # A stand-in keeps the line's place among the results.
        self.text = "\n".join(texts)

    def _added(self, number: int, line: Translation) -> str:
        for name in parse(line.text).parameters:
            self.defaults.setdefault(name, set()).add(line.defaults.get(name, ""))
        self.lines[number] = line
        return line.text

    @property
    def controls(self) -> dict[str, str]:
        """A control starts empty, unless every line that uses it has the same default."""
        return {name: min(defaults) if len(defaults) == 1 else "" for name, defaults in self.defaults.items()}

    def values_for(self, number: int, typed: Mapping[str, str]) -> dict[str, str]:
        line = self.lines[number]
        values = line.defaults | {name: text for name, text in typed.items() if text.strip()}
        for name in parse(line.text).parameters:
            if name not in values:
                raise DiceError(f"rules:{number + 1}:1: `{name}` has no value; type one into its field")
        return values
