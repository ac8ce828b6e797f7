"""Labels and comments. They are masked before parsing, so that no sign inside one is taken for notation."""

import re
from typing import NamedTuple

from exactdice.errors import pointing_at

MARK = "'"  # In masked text, a label is this and then fillers.
_FILLER = "\0"
# Each opening mark, with the marks that can close it.
_CLOSERS = {
    "'": "'",
    '"': '"',
    "‘": "’‘",
    "’": "’",
    "‚": "‘’",
    "“": "”“",
    "”": "”",
    "„": "“”",
    "«": "»",
    "»": "«»",
    "‹": "›",
    "›": "‹›",
    "「": "」",
}
# An editor may curl only one mark of a pair.
_STAND_INS = {"'": "’", '"': "”", "‘": "'", "“": '"'}
OPENERS = frozenset(["#", *_CLOSERS])
_OPENER = re.compile(f"#[^\n\r]*|[{''.join(_CLOSERS)}]")


class Quoted(NamedTuple):
    text: str
    end: int


def quoted(label: str) -> str:
    """A label as it is written."""
    return f'"{label}"' if "'" in label else f"'{label}'"


def masked(text: str) -> tuple[str, dict[int, Quoted]]:
    """The text at the same length, with blanks for comments and a mark for each label; and the labels by place."""
    parts: list[str] = []
    labels: dict[int, Quoted] = {}
    done = 0
    while opener := _OPENER.search(text, done):
        at = opener.start()
        parts.append(text[done:at])
        if text[at] == "#":
            done = opener.end()
            parts.append(" " * (done - at))
        else:
            labels[at] = _label(text, at)
            done = labels[at].end
            parts.append(MARK.ljust(done - at, _FILLER))
    return "".join(parts) + text[done:], labels


def _label(text: str, at: int) -> Quoted:
    opener = text[at]
    for closers in filter(None, [_CLOSERS[opener], _STAND_INS.get(opener)]):
        ends = [end for closer in closers if (end := text.find(closer, at + 1)) >= 0]
        label = text[at + 1 : min(ends)] if ends else "\n"
        if "\n" not in label and "\r" not in label:
            if not label.strip():
                raise pointing_at(text, at, "a label cannot be empty", "for a blank face, write `0`")
            return Quoted(label, min(ends) + 1)
    raise pointing_at(
        text, at, "this quotation mark is not closed", "a label looks like `'hit'`, and stays on one line"
    )


def without_comments(text: str) -> str:
    """A question's text with blanks in their place."""
    if "#" not in text:
        return text
    blotted, labels = masked(text)
    signs = list(blotted)
    for at, label in labels.items():
        signs[at : label.end] = text[at : label.end]
    return "".join(signs)
