"""Variables and negative numbers in a sentence, set as mathematics."""

import re
from collections.abc import Collection

from exactdice.language.syntax import quoting
from exactdice.output.document import MathPiece, Typeset

_NEGATIVE = r"(?<![\w.])[0-9]+ - [0-9]+\b|(?<![\w)\]-])-[0-9]+(?:[./][0-9]+)?(?![\w.]*[\w(])"
_ALSO_WORDS = ("a", "A", "I")  # Such a letter is a variable only where no noun follows it.
_AFTER_A_VARIABLE = r"(?=[,.;)]|$| (?:of|is|and|or|to|d[0-9(]|dice|drawn|plus|minus|times|sides)\b| d[0-9({])"


def with_signs_set(text: str, names: Collection[str] = ()) -> str:
    """Only names of one letter are set so. A label stays as it is.

    >>> with_signs_set("n dice reach -2, or 'n'", ["n"]).pieces
    ['', MathPiece(text='n', latex='n'), ' dice reach ', MathPiece(text='-2', latex='-2'), ", or 'n'"]
    """
    letters = [name for name in names if len(name) == 1 and name.isascii()]
    if isinstance(text, Typeset) or not (letters or "-" in text):
        return text
    variables = [rf"(?<![\w'’]){name}\b" + _AFTER_A_VARIABLE * (name in _ALSO_WORDS) for name in letters]
    masked, _ = quoting.masked(text)
    pieces: list[str | MathPiece] = []
    done = 0
    for found in re.finditer("|".join([_NEGATIVE, *variables]), masked):
        pieces += [text[done : found.start()], MathPiece(found[0], found[0])]
        done = found.end()
    return Typeset([*pieces, text[done:]]) if pieces else text
