"""From text to a question: parse it, resolve its names, and add the notes and hints that it calls for."""

from collections.abc import Collection, Container
from contextlib import suppress
from typing import TYPE_CHECKING

from exactdice import limits
from exactdice.errors import DiceError, LimitError
from exactdice.language.core.vocabulary import FUNCTIONS
from exactdice.language.hints import notes
from exactdice.language.question import Question
from exactdice.language.resolving import Surroundings, resolved
from exactdice.language.supplies import supplies_in
from exactdice.language.syntax.parser import Parser

if TYPE_CHECKING:
    from exactdice.language.rule_files import Ruled


class _Either:
    """The names in either of two containers."""

    def __init__(self, first: Container[str], second: Container[str]) -> None:
        self.first, self.second = first, second

    def __contains__(self, name: object) -> bool:
        return name in self.first or name in self.second


def parse(text: str, parameters: Container[str] = ()) -> Question:
    """The tree of a question. A word in `parameters` is never split, so one may be called `mod2`.

    If `parameters` is a mapping, each distribution among its values is a definition.
    """
    if not isinstance(text, str):
        raise DiceError(f"a question is text such as '3d6 >= 10', not {type(text).__name__}")
    try:
        return _read(text, parameters)
    except LimitError:
        raise
    except DiceError as error:
        return _as_a_habit(text, parameters, error)


def _in_rule_file(text: str) -> "Ruled | None":
    if type(text) is str:
        return None  # Most questions come without a file, and need not load the code for one.
    from exactdice.language.rule_files import Ruled

    return text if isinstance(text, Ruled) else None


def _read(text: str, parameters: Container[str]) -> Question:
    supplied, ruled = supplies_in(parameters), _in_rule_file(text)
    if ruled is None:
        return _question(Parser(text, parameters, supplied, FUNCTIONS), Surroundings(supplied))
    limits.check(len(text), limits.QUESTION_LENGTH, "characters in the question")
    rules = ruled.rules
    values = {name: value for name, value in rules.values.items() if name not in parameters}
    parser = Parser(
        rules.source_of(ruled, parameters), _Either(parameters, values), supplied, FUNCTIONS, rules.definitions
    )
    question = _question(parser, Surroundings(supplied, values, rules.declared), rules.labels)
    return question._replace(asked=text, declared=rules.declared.keys())


def _question(parser: Parser, surroundings: Surroundings, labels_elsewhere: Collection[str] = ()) -> Question:
    parsed = parser.question()
    question = resolved(parser.original, parsed, surroundings)
    remarks = [note for dice, comparison in parsed.totals_compared for note in notes.on_total(dice, comparison)]
    remarks += question.notes
    if "66" in parser.text:
        remarks += notes.on_d66(parser.text)
    if parser.has_loose_drop:
        remarks += notes.on_loose_drops(parser.text)
    if parser.text.lower().count("ro") > 1:
        remarks += notes.on_rerolls(question.roots)
    if remarks:
        question = question._replace(notes=tuple(dict.fromkeys(remarks)))
    if not parsed.labels and not question.supplies:
        return question
    from exactdice.language.hints.labels import with_labels  # Most questions have none.

    return with_labels(question, parsed.labels, labels_elsewhere)


def _as_a_habit(text: str, parameters: Container[str], error: DiceError) -> Question:
    """The question that the text is sure to mean, with a note that says so; or the error, with a hint."""
    from exactdice.language.hints import habits
    from exactdice.language.hints.other_tools import with_dialect

    error, ruled = with_dialect(error, text), _in_rule_file(text)
    spelt = habits.respelled(text)
    if spelt and spelt != " ".join(text.split()):
        with suppress(DiceError):
            question = _read(spelt if ruled is None else ruled.respelled(spelt), parameters)
            # A word that is left over would be taken for a parameter.
            if all(name in parameters or len(name) == 1 for name in question.parameters):
                return question._replace(notes=(f"this is read as `{spelt}`", *question.notes))
    # In a rule file, the line that holds the error is what the habit is looked for in.
    _, *quoted = str(error).split("\n")
    is_in_file = ruled is not None and quoted and quoted[0].strip() != text.strip()
    raise habits.with_hint(error, f"{quoted[0].strip()};" if is_in_file else spelt or text) from None
