"""The part of the grammar where blanks matter: dice, their modifiers, and conditions on faces."""

import re
from collections.abc import Callable

from exactdice.algebra.rationals import from_decimal
from exactdice.syntax.scanner import Scanner
from exactdice.syntax.tree import Node

DIE = re.compile(r"\s*d\s*(?=[0-9%({]|f\b|f[kdrc])", re.IGNORECASE)
_BARE_DIE = re.compile(r"\s*[dD](?![^\W\d]{2})")
_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?|(\.[0-9]+)")
_MODIFIER = re.compile(r"(\s*)([kd][hl]|k|d(?=\s*[0-9(])|r[or]?|cs|!!?)", re.IGNORECASE)
_SIGN = re.compile(r"[<>=!]=|[<>=≥≤≠]")
_NAME = re.compile(r"[^\W\d]\w*")
_SIGNS = {"≥": ">=", "≤": "<=", "≠": "!=", "=": "=="}


class DiceParser(Scanner):
    dice_end = -1  # Where the latest written dice and their modifiers end.

    def bracketed(self) -> Node:
        raise NotImplementedError

    def arithmetic(self) -> Node:
        raise NotImplementedError

    def reference(self, word: str, at: int) -> Node:
        raise NotImplementedError

    def number(self, node: Node) -> Node:
        if node.kind == "pattern":
            raise self.error("a pattern is not a number", "compare it, as in `pattern(5d6) == [3,2]`", node.at)
        return node

    def pool(self, node: Node, user: str) -> Node:
        if node.kind != "pool":
            hint = "join dice with `pool(2d6, d8)`, or values with `{2d6 + 1, d8}`"
            raise self.error(f"`{user}` needs a pool of dice, and this is a single {node.kind}", hint, node.at)
        return node

    def listed(self, item: Callable[[], Node], closer: str) -> list[Node]:
        items = [item()]
        while self.accept(","):
            items.append(item())
        self.expect(closer, "or `,`")
        return items

    def literal(self) -> Node | None:
        found = self.take(_NUMBER)
        if not found:
            return None
        value = from_decimal(found[0]) if found.lastindex or len(found[0]) > 100 else int(found[0])
        return Node("number", "number", found.start(), (), value)

    def dice_after(self, count: Node) -> Node:
        """The dice that `count` counts, if any follow; then any modifiers."""
        if not self.take(DIE):
            if count.op == "number" and self.take(_BARE_DIE):
                raise self.unexpected("the number of sides after `d`", "for a parameter, write `d(s)`")
            return self.modified(count) if count.kind == "pool" else count
        at, first = self.at, self.text[self.at]
        if first in "%fF":
            self.at += 1
            ends = [Node("number", "number", at, (), value) for value in ((100,) if first == "%" else (-1, 1, 1))]
            sides = Node("faces", "part", at, (Node("face", "part", at, tuple(ends)),), "F") if ends[1:] else ends[0]
        elif first == "{":
            self.at += 1
            if self.peek() == "}":
                raise self.error("a die needs at least one face", "list them, as in `d{1,2,2,3}`")
            sides = Node("faces", "part", at, tuple(self.listed(self.face, "}")))
        else:
            sides = self.literal() or self.number(self.bracketed())
        node = self.modified(Node("dice", "pool", count.at, (self.number(count), sides)), written=True)
        self.dice_end = self.at if node.kind == "pool" else -1
        return node

    def face(self) -> Node:
        low = self.arithmetic()
        high = self.arithmetic() if self.accept("..") else low
        weight = self.arithmetic() if self.accept(":") else Node("number", "number", low.at, (), 1)
        return Node("face", "part", low.at, (low, high, weight))

    def modified(self, pool: Node, written: bool = False) -> Node:
        while pool.kind == "pool" and (found := _MODIFIER.match(self.text, self.at)):
            word, at = found[2].lower(), found.start(2)
            if word[0] == "!" and self.text.startswith("=", found.end()):
                if word == "!" and (found[1] or not written):
                    break
                dice, face = self.original[pool.at : at], self.next_face(found.end())
                hint = f"write `{dice}{word}{face}` to explode on {face}, or `{dice}{word[1:]} != {face}` to compare"
                raise self.error(f"`{word}=` could mean explode on {face}, or not equal to {face}", hint, at)
            self.at = found.end()
            if word == "r":
                face = self.next_face(self.at)
                hint = f"write `rr{face}` to reroll until it is gone, or `ro{face}` to reroll once"
                raise self.error("dice tools disagree on whether `r` rerolls once or repeatedly", hint, at)
            pool = self.modifier(pool, word)
        return pool

    def next_face(self, at: int) -> str:
        found = re.match(r"[=\s]*([<>]?=?-?[0-9]+)", self.text[at:])
        return found[1] if found else "1"

    def modifier(self, pool: Node, word: str) -> Node:
        if word == "cs":
            return Node("statistic", "number", pool.at, (pool, self.condition(self.tight)), "count")
        if word[0] == "r":
            return Node("reroll", "pool", pool.at, (pool, self.condition(self.tight)), word)
        if word[0] == "!":
            return Node("explode", "pool", pool.at, (pool, *self.explosion()), word)
        start = self.at
        amount = self.number(self.bracketed()) if self.peek() == "(" else self.literal()
        if amount is None:
            self.at, amount = start, Node("number", "number", start, (), 1)
        return Node("keep", "pool", pool.at, (pool, amount), {"k": "kh", "d": "dl"}.get(word, word))

    def explosion(self) -> list[Node]:
        """The condition that touches a `!`, if there is one."""
        sign = _SIGN.match(self.text, self.at)
        if not sign:
            return [self.condition(self.tight)] if re.match(r"[0-9(\[]", self.text[self.at : self.at + 1]) else []
        if sign[0] == "≠" or DIE.match(self.text, sign.end()):
            return []
        if re.match(r"\s*[0-9]+[dD][0-9]", self.text[sign.end() :]):
            hint = "to compare totals, put a blank after `!`; to explode and then drop dice, write `dl`"
            raise self.error("this could be a comparison, or the faces that explode", hint)
        return [self.condition(self.tight)]

    def tight(self) -> Node:
        """A bound inside a modifier, where `+ 5` would belong to the total."""
        first, at = self.peek(), self.at
        if first == "(":
            return self.number(self.bracketed())
        if number := self.literal():
            return number
        if first == "-" and (found := _NUMBER.match(self.text, at + 1)):
            self.at = found.end()
            return Node("number", "number", at, (), -from_decimal(found[0]))
        if not DIE.match(self.text, at) and (name := self.take(_NAME)):
            return self.number(self.reference(name[0], at))
        raise self.unexpected("a face", "a condition looks like `1`, `>=5`, `1..2` or `[1,5]`")

    def condition(self, bound: Callable[[], Node]) -> Node:
        self.peek()
        if sign := self.take(_SIGN):
            return Node("condition", "part", sign.start(), (bound(),), _SIGNS.get(sign[0], sign[0]))
        return self.faces_in(bound, single=True)

    def faces_in(self, bound: Callable[[], Node], single: bool) -> Node:
        """A list, a range or (if `single`) one value, as pairs of ends."""
        at, ends = self.at, []
        listed = self.accept("[")
        while True:
            low = self.arithmetic() if listed else bound()
            start = self.at
            if self.accept(".."):
                ends += [low, self.arithmetic() if listed else bound()]
            elif listed or single:
                self.at = start
                ends += [low, low]
            else:
                raise self.unexpected("`..`", "write `x in 4..6` or `x in [7, 11]`")
            if not (listed and self.accept(",")):
                break
        if listed:
            self.expect("]", "or `,`")
        return Node("condition", "part", at, tuple(ends), "in")
