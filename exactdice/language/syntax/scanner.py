"""A place in the text of a question, and the errors that point at it."""

import re

from exactdice import limits
from exactdice.errors import DiceError, Located, pointing_at
from exactdice.language.syntax import outline, quoting

# One character for one, so that carets stay in place.
_TYPOGRAPHY = str.maketrans("×·∗÷−–—‑\u200b\ufeff\u2060", "***/----   ")


class Scanner:
    def __init__(self, text: str) -> None:
        if len(text) > limits.QUESTION_LENGTH and not isinstance(text, Located):
            limits.check(len(text), limits.QUESTION_LENGTH, "characters in the question")
        self.original = text
        self.quoted: dict[int, quoting.Quoted] = {}  # The labels, by place.
        if not quoting.OPENERS.isdisjoint(text):
            text, self.quoted = quoting.masked(text)
        self.text = text if text.isascii() else text.translate(_TYPOGRAPHY)
        self.at = 0

    def peek(self) -> str:
        """The next character after any blanks, which are passed; nothing at the end."""
        character = self.text[self.at : self.at + 1]
        if character.isspace():
            self.at += 1
            character = self.text[self.at : self.at + 1]
            if character.isspace():
                self.take(outline.BLANKS)
                return self.text[self.at : self.at + 1]
        return character

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.text, self.at)
        if match:
            self.at = match.end()
        return match

    def accept(self, sign: str) -> bool:
        self.peek()
        if self.text.startswith(sign, self.at):
            self.at += len(sign)
            return True
        return False

    def expect(self, sign: str, purpose: str) -> None:
        """Pass a sign of one character, which must come next."""
        if self.peek() != sign:
            raise self.unexpected(f"`{sign}` {purpose}")
        self.at += 1

    def keyword(self, word: str) -> bool:
        """Pass this word, in either case, if it comes next."""
        self.peek()
        end = self.at + len(word)
        if self.text[self.at : end].lower() != word or self.text[end : end + 1].isalpha():
            return False
        self.at = end
        return True

    def error(self, problem: str, hint: str = "", at: int | None = None) -> DiceError:
        return pointing_at(self.original, self.at if at is None else at, problem, hint)

    def unexpected(self, wanted: str, hint: str = "") -> DiceError:
        self.peek()
        token = re.match(r"\w{1,30}|.", self.original[self.at :], re.DOTALL)
        if not token:
            return self.error(f"expected {wanted}, but the question ends here", hint)
        if isinstance(self.original, Located) and self.original.ends_statement(self.at):
            return self.error(f"expected {wanted}, but the statement ends here", hint)
        if self.at in self.quoted:
            return self.error(f"expected {wanted}, but found a label", hint)
        shown = token[0] if token[0].isprintable() else ascii(token[0])[1:-1]
        return self.error(f"expected {wanted}, but found `{shown}`", hint)
