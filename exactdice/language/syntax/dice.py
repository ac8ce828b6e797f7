"""The part of the grammar where blanks matter: dice, their modifiers, and conditions on faces."""

import re
from collections.abc import Callable, Container, Iterable
from typing import TypeVar

from exactdice.algebra.rationals import from_decimal
from exactdice.errors import DiceError
from exactdice.language.syntax import nodes, quoting
from exactdice.language.syntax.nodes import Expression, Literal
from exactdice.language.syntax.outline import DIE, WORD
from exactdice.language.syntax.scanner import Scanner
from exactdice.language.syntax.splitting import Words
from exactdice.language.words import RELATIONS, End, Kind

Item = TypeVar("Item")

_BARE_DIE = re.compile(r"\s*[dD](?![^\W\d]{2})")
_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?|(\.[0-9]+)([eE][-+]?[0-9]+)?")
_MODIFIER = re.compile(r"(\s*)([kd][hl]|k|d(?=\s*[0-9(])|r[or]?|(?a:cs)|!!?)", re.IGNORECASE)
_RELATION = re.compile(r"[<>=!]=|[<>=]|≥|≤|≠")
_LONG_NUMBER = 100  # Digits, past which a number is held to the limits.
# Neither dice nor a modifier can start with one of these, or at the end of the text.
_ENDS_OPERAND = frozenset(["", *",;:)]}+-*/%^<>="])
_SELECTIONS: dict[str, tuple[type[nodes.Keep | nodes.Drop], End]] = {
    "k": (nodes.Keep, End.HIGHEST),
    "kh": (nodes.Keep, End.HIGHEST),
    "kl": (nodes.Keep, End.LOWEST),
    "d": (nodes.Drop, End.LOWEST),
    "dh": (nodes.Drop, End.HIGHEST),
    "dl": (nodes.Drop, End.LOWEST),
}


class DiceParser(Scanner):
    has_loose_drop = False  # A `d` after a blank was read as a drop.

    def __init__(self, text: str, given: Container[str], supplied: Iterable[str]) -> None:
        super().__init__(text)
        self.words = Words(self.text, given, supplied)
        self.dice_end = -1  # Where the latest written dice and their modifiers end.
        self.count_end = -1  # Where the latest operand ends that could be a count of dice.

    def bracketed(self) -> Expression:
        raise NotImplementedError

    def arithmetic(self) -> Expression:
        raise NotImplementedError

    def word(self, name: str, at: int) -> Expression:
        """A name that has been passed, with its arguments if it has any."""
        raise NotImplementedError

    def label(self) -> nodes.Label:
        at = self.at
        text, self.at = self.quoted[at]
        return nodes.Label(text, at)

    def separated(self, item: Callable[[], Item]) -> list[Item]:
        items = [item()]
        while self.peek() == ",":
            self.at += 1
            items.append(item())
        return items

    def listed(self, item: Callable[[], Item], closer: str) -> tuple[Item, ...]:
        items = self.separated(item)
        self.expect(closer, "or `,`")
        return tuple(items)

    def literal(self) -> Literal | None:
        at = self.at
        digits = _NUMBER.match(self.text, at)
        if not digits:
            return None
        self.at = digits.end()
        has_point_or_exponent = digits.lastindex
        if has_point_or_exponent or self.at - at > _LONG_NUMBER:
            return Literal(from_decimal(digits[0]), at)
        return Literal(int(digits[0]), at)

    def dice_after(self, atom: Expression) -> Expression:
        """The dice that `atom` counts, if any follow; then any modifiers."""
        if self.text[self.at : self.at + 1] in _ENDS_OPERAND:
            return atom
        sides: Expression | nodes.Faces | nodes.Defined | None = self.defined_die() if self.words.defined else None
        if not sides and self.take(DIE):
            sides = self.sides()
        if sides:
            dice = self.modified(nodes.Dice(atom, sides, atom.at), written=True)
            self.dice_end = self.at if nodes.is_pool(dice) else -1
            return dice
        if isinstance(atom, Literal) and self.take(_BARE_DIE):
            raise self.no_sides()
        self.count_end = self.at
        return self.modified(atom) if nodes.may_be_pool(atom.kind) else atom

    def defined_die(self) -> nodes.Defined | None:
        """Pass the use of a definition, if one comes next."""
        start = self.at
        self.peek()
        at, written = self.at, WORD.match(self.text, self.at)
        name = self.words.name_in(written[0], self.text, at) if written else ""
        if name not in self.words.defined:
            self.at = start
            return None
        self.at += len(name)
        use = self.word(name, at)
        return nodes.Defined(use if isinstance(use, nodes.Call) else nodes.Call(name, (), Kind.ANY, at), at)

    def no_sides(self) -> DiceError:
        return self.unexpected("the number of sides after `d`", "for a parameter, write `d(s)`")

    def sides(self) -> Expression | nodes.Faces:
        if number := self.literal():
            return number
        at, first = self.at, self.text[self.at]
        if first == "(":
            return self.bracketed()
        self.at += 1
        if first == "%":
            return Literal(100, at)
        if first in "fF":
            return nodes.Faces((nodes.Face(Literal(-1, at), Literal(1, at), Literal(1, at), at),), True, at)
        if self.peek() == "}":
            raise self.error("a die needs at least one face", "list them, as in `d{1,2,2,3}`")
        return nodes.Faces(self.listed(self.face, "}"), False, at)

    def face(self) -> nodes.Face:
        return self.face_from(self.arithmetic())

    def refuse_dashed_range(self, value: Expression) -> None:
        """Rulebooks write a range as `1-3`, and nobody writes -2 so."""
        if type(value) is not nodes.Sum:
            return
        ends = re.fullmatch(r"([0-9]{1,18})-([0-9]{1,18})\s*", self.text[value.at : self.at])
        if ends and (int(ends[1]) < int(ends[2]) or ends[2] == "00"):
            last = 100 if ends[2] == "00" else int(ends[2])
            raise self.error("a dash subtracts", f"for the range, write `{int(ends[1])}..{last}`", value.at)

    def face_from(self, low: Expression) -> nodes.Face:
        self.refuse_dashed_range(low)
        high = self.arithmetic() if self.accept("..") else low
        weight = self.arithmetic() if self.accept(":") else Literal(1, low.at)
        return nodes.Face(low, high, weight, low.at)

    def modified(self, pool: Expression, written: bool = False) -> Expression:
        """A pool with the modifiers that follow it. It is `written` if it is dice, and not a name or a bracket."""
        while self.text[self.at : self.at + 1] not in _ENDS_OPERAND and (match := _MODIFIER.match(self.text, self.at)):
            blanks, word, at = match[1], match[2].lower(), match.start(2)
            if blanks and self.words.defined and (name := WORD.match(self.text, at)) and name[0] in self.words.defined:
                break  # In `d4 red`, the `r` is no reroll.
            if blanks and word == "r" and self.text[match.end() : match.end() + 1].isalpha():
                break  # Nor is it one if `red` has no definition.
            if word in ("!", "!!") and self.text.startswith("=", match.end()):
                if word == "!" and (blanks or not written):
                    break  # This is the `!=` of a comparison.
                dice, face = self.original[pool.at : at], self.next_face(match.end())
                unequal = f"{dice}{word.removeprefix('!')} != {face}"
                hint = f"write `{dice}{word}{face}` to explode on {face}, or `{unequal}` to compare"
                raise self.error(f"`{word}=` could mean explode on {face}, or not equal to {face}", hint, at)
            self.at = match.end()
            if word == "r":
                face = self.next_face(self.at)
                hint = f"write `rr{face}` to reroll until it is gone, or `ro{face}` to reroll once"
                if face[:1] in ("<", ">") and face[1:2] != "=":
                    hint += f"; Roll20's `r{face}` includes the number, and is `rr{face[0]}={face[1:]}`"
                raise self.error("dice tools disagree on whether `r` rerolls once or repeatedly", hint, at)
            if word == "cs":
                return nodes.Statistic("count", pool, self.condition(self.tight), Kind.NUMBER, pool.at)
            self.has_loose_drop |= bool(blanks) and word == "d"
            pool = self.modifier(pool, word)
        return pool

    def next_face(self, at: int) -> str:
        """The face to show in a hint."""
        face = re.match(r"[=\s]*([<>]?=?-?[0-9]+)", self.text[at:])
        return face[1] if face else "1"

    def modifier(self, pool: Expression, word: str) -> nodes.Modifier:
        if word in ("ro", "rr"):
            return nodes.Reroll(pool, self.condition(self.tight), word == "ro", pool.at)
        if word in ("!", "!!"):
            return nodes.Explode(pool, self.exploding_faces(), word == "!!", pool.at)
        selection, end = _SELECTIONS[word]
        return selection(pool, end, self.amount(), pool.at)

    def amount(self) -> Expression:
        """How many dice to keep or drop."""
        start = self.at
        if self.peek() == "(":
            return self.bracketed()
        if number := self.literal():
            return number
        self.at = start
        return Literal(1, start)

    def exploding_faces(self) -> nodes.Condition | None:
        """The condition that touches a `!`, if there is one."""
        relation = _RELATION.match(self.text, self.at)
        if not relation:
            touches = self.text.startswith((*"0123456789([", quoting.MARK), self.at)
            return self.condition(self.tight) if touches else None
        if relation[0] == "≠" or DIE.match(self.text, relation.end()):
            return None
        if re.match(r"\s*[0-9]+[dD][0-9]", self.text[relation.end() :]):
            hint = "to compare totals, put a blank after `!`; to explode and then drop dice, write `dl`"
            raise self.error("this could be a comparison, or the faces that explode", hint)
        return self.condition(self.tight)

    def tight(self) -> Expression:
        """A bound inside a modifier, where `+ 5` would belong to the total."""
        first, at = self.peek(), self.at
        if first == "(":
            return self.bracketed()
        if first == quoting.MARK:
            return self.label()
        if number := self.literal():
            return number
        if first == "-" and (digits := _NUMBER.match(self.text, at + 1)):
            self.at = digits.end()
            return Literal(-from_decimal(digits[0]), at)
        if not DIE.match(self.text, at) and (name := self.take(WORD)):
            return self.word(name[0], at)
        raise self.unexpected("a face", "a condition looks like `1`, `>=5`, `1..2` or `[1,5]`")

    def condition(self, bound: Callable[[], Expression]) -> nodes.Condition:
        first, at = self.peek(), self.at
        if first in "<>=!≥≤≠" and (relation := self.take(_RELATION)):
            return nodes.Threshold(RELATIONS[relation[0]], bound(), at)
        if first == "[":
            return self.listed_spans(at)
        return nodes.Spans((self.span(bound),), at)

    def listed_spans(self, at: int) -> nodes.Spans:
        self.at += 1
        return nodes.Spans(self.listed(lambda: self.span(self.arithmetic), "]"), at)

    def span(self, bound: Callable[[], Expression]) -> nodes.Span:
        low = bound()
        self.refuse_dashed_range(low)
        end = self.at
        if self.peek() == "." and self.accept(".."):
            return nodes.Span(low, bound(), low.at)
        self.at = end  # A blank may matter to what follows.
        return nodes.Span(low, low, low.at)
