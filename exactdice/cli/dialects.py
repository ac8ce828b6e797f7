"""What --dialect does to a command."""

import re
from argparse import Namespace
from collections.abc import Sequence

from exactdice.cli import streams
from exactdice.errors import DiceError
from exactdice.importers.dialects.translation import Translation, translation
from exactdice.output.shown import Shown


def translated(text: str, dialect: str) -> str:
    return _translation(text, dialect).question


def _translation(text: str, dialect: str) -> Translation:
    """`mean(...)`, `variance(...)` and a last comparison after a blank are ours, and ask about the roll inside."""
    if moment := re.fullmatch(r"\s*(mean|variance)\((.*)\)\s*", text, re.DOTALL):
        roll = _translation(moment[2], dialect)
        return roll._replace(text=f"{moment[1]}({roll.text})")
    asked = re.fullmatch(r"([^#]*\S)\s+(==|!=|<=|>=|<|>)\s+(-?[0-9]+|[a-ce-z])\s*", text)
    roll = translation(asked[1] if asked else text, dialect)
    question = f"{roll.text} {asked[2]} {asked[3]}" if asked else roll.text
    for note in (f"`{' '.join(text.split())}` in {dialect} is `{question}` here", *roll.notes):
        streams.tell(f"note: {note}\n")
    return roll._replace(text=question)


def _as_statement(text: str) -> str:
    """A bare expression is an output."""
    if "output" in text or not text.strip():
        return text
    return f"output {text}"


def program(texts: Sequence[str], options: Namespace, show: str, ending: str) -> tuple[Shown, bytes | None]:
    """An AnyDice program's outputs, one by one or, with a flag of tables, side by side; and their plot."""
    from exactdice.design import tables
    from exactdice.importers.anydice.running import Printout, outputs_of
    from exactdice.output import plots

    if options.set or options.depth is not None or getattr(options, "rules", None):
        raise DiceError(
            "an AnyDice program has its own variables and depths, so --set, --depth and --rules do not apply"
        )
    outputs = outputs_of("\n".join(map(_as_statement, texts)))
    printout, style = Printout(outputs), getattr(options, "as")
    for note in outputs.notes:
        streams.tell(f"note: {note}\n")
    if not (ending or style or options.digits or show != "exactly"):
        return printout, None
    names = [name for name, _ in outputs]
    if empty := [name for name, law in outputs if not len(law)]:
        raise DiceError(f"`{empty[0]}` is the empty die, which no table or plot can show")
    laws = {}
    for place, (name, law) in enumerate(outputs, 1):
        label = name if names.count(name) == 1 else f"{name} ({place})"
        laws[label] = law
    style, digits = tables.checked_style(style or "percent", options.digits)
    table = tables.styled_table(
        tables.contents_of(laws, {}, show, None, None, (), tables.CellNeeds(style)), style, digits, None
    )
    if not ending:
        return table, None
    return table, plots.picture(table, ending).data
