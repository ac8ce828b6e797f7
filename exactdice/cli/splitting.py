"""A question without quotation marks reaches the command as several words."""

import os
import re
from collections.abc import Container, Sequence
from contextlib import suppress

from exactdice.cli import streams
from exactdice.errors import DiceError
from exactdice.language.parsing import parse


def _can_be_asked(text: str, given: Container[str]) -> bool:
    with suppress(DiceError):
        return all(name in given for name in parse(text, given).parameters)
    return False


def _looks_complete(word: str) -> bool:
    return any(sign.isdigit() for sign in word) and word[0] not in "+-*/<>="


def rejoined(questions: Sequence[str], given: Container[str]) -> list[str]:
    """The one question that these words are, unless each is a question of its own."""
    first, *others = questions
    if any(" " in question for question in questions):
        return list(questions)
    settings = [other for other in others if re.fullmatch(r"[^\W\dd]\w*=[-\d./]+", other)]
    if settings and not all(_can_be_asked(question, given) for question in questions):
        raise DiceError(f"to give a parameter its value, write --set {settings[0]}")
    text = " ".join(questions)
    whole = first.respelled(text) if hasattr(first, "respelled") else text
    if all(_can_be_asked(question, given) for question in questions):
        if any(other[0] in "+-" for other in others):
            streams.tell(f'note: these are {len(questions)} questions; for one, put it in quotation marks: "{text}"\n')
        return list(questions)
    if any(map(os.path.exists, others)) and not _can_be_asked(whole, given):
        raise DiceError(
            'the shell has put the names of files for a `*`; put the question in quotation marks: "3d6 * 2"'
        )
    if all(map(_looks_complete, questions)) and not _can_be_asked(whole, given):
        return list(questions)  # They are several, and one of them has a mistake.
    streams.tell(f'note: this is read as one question; put it in quotation marks: "{text}"\n')
    return [whole]
