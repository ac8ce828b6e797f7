"""Where a word ends. `nd6` is n dice and `rkh3` a keep of r, unless the text declares the whole word as a name."""

import re
from collections.abc import Container, Iterable

from exactdice.language.syntax import outline

_GLUED_DICE = re.compile(r"([^\W\d]\w*?)(?=d(?:[0-9({]|%(?![0-9(])|f\b|f[kdrc]))", re.IGNORECASE)
_MODIFIER = re.compile(r"[kd][hl]|k(?=[0-9])|r[or]|cs", re.IGNORECASE)
_ARGUMENTS = re.compile(r"\(([^()]*)\)")
_STATEMENT_START = re.compile(r"\A|[;(]")


class Words:
    """The names that a text declares, wherever it does so. Which one a word means is no matter for the parser.

    The `given` names have values, and the `supplied` ones are definitions that the text does not hold.
    """

    def __init__(self, text: str, given: Container[str], supplied: Iterable[str]) -> None:
        self.given = given
        self.defined = set(supplied)
        self.declared = set(self.defined)
        self.loops: dict[int, int] = {}  # The place of the first clause of each `for`, by the place of its body.
        lowered = text.lower()
        if "def" in lowered:
            self._add_definitions(text)
        if ";" in text:
            for start in _STATEMENT_START.finditer(text):
                if binding := outline.binding_at(text, start.end()):
                    self.declared.update([written.name for written in binding.names])
        if "for" in lowered:
            from exactdice.language.syntax import for_clauses  # Most questions have none.

            self.loops = for_clauses.loops(text)
            for loop in for_clauses.LOOP.finditer(text):
                self.declared.update(outline.WORD.findall(loop[1]))

    def _add_definitions(self, text: str) -> None:
        for start in outline.statement_starts(text):
            if head := outline.definition_at(text, start):
                arguments = _ARGUMENTS.match(text, head.end())
                self.defined.add(head[1])
                self.declared.update([head[1], *outline.WORD.findall(arguments[1] if arguments else "")])

    def is_familiar(self, word: str) -> bool:
        return word in self.declared or word in self.given

    def name_in(self, word: str, text: str, at: int) -> str:
        """The name with which a word of the text starts."""
        if self.is_familiar(word):
            return word
        modified = [name for name in self.declared if word.startswith(name) and self._modifies(word[len(name) :])]
        if modified:
            return max(modified, key=len)
        if word[:-1] in self.declared and word[-1] in "kK" and text.startswith("(", at + len(word)):
            return word[:-1]
        glued = _GLUED_DICE.match(text, at, at + len(word) + 2)
        if not glued:
            return word
        name = glued[1]
        # `knid(5d6)` is a misspelt function, and `nd(s)` is dice.
        looks_like_call = text.startswith("(", glued.end() + len("d"))
        return word if looks_like_call and len(name) > 1 and not self.is_familiar(name) else name

    def _modifies(self, rest: str) -> bool:
        """Whether the rest of a word is modifiers, as in `rkh3`, and not just letters, as in `arrows` after `a`."""
        modifier = _MODIFIER.match(rest)
        if not modifier:
            return False
        after = rest[modifier.end() :]
        return not after or after[0].isdigit() or self.is_familiar(after) or self._modifies(after)
