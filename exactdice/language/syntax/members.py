"""The part of the grammar that lists the members of a pool: values, ranges, copies, and `for` with its clauses."""

import re
from collections.abc import Container

from exactdice import limits
from exactdice.errors import DiceError, did_you_mean
from exactdice.language.syntax import nodes, outline
from exactdice.language.syntax.dice import WORD
from exactdice.language.syntax.names import NameParser
from exactdice.language.syntax.nodes import Expression, Literal
from exactdice.language.words import KEYWORDS, Kind

_POOLS_OF = re.compile(r"(?ai:(runs|subsets))\s*\(")


class MemberParser(NameParser):
    def __init__(self, text: str, known: Container[str]) -> None:
        super().__init__(text, known)
        self.loops = outline.loops(self.text) if "for" in self.text.lower() else {}

    def uncompared(self) -> Expression:
        raise NotImplementedError

    def misplaced_loop(self, at: int) -> DiceError:
        hint = "write `{... for x in p}`, or put it alone in `sum(...)`, `max(...)` or the like"
        return self.error("a `for` gives several values, so it needs a pool around it", hint, at)

    def unexpected(self, wanted: str, hint: str = "") -> DiceError:
        self.peek()
        if outline.LOOP.match(self.text, self.at) and self.at in self.loops.values():
            return self.misplaced_loop(self.at)
        return self.no_definition() or super().unexpected(wanted, hint)

    def no_definition(self) -> DiceError | None:
        """The error for `3 x`, if the word here stands where a definition would."""
        found = WORD.match(self.text, self.at)
        if not found:
            return None
        word = found[0]
        if word in self.signatures and self.text[self.dice_end : self.at].isspace():
            return self.error(f"dice that count `{word}` need brackets", f"write `(d4) {word}` or the like")
        if self.count_end < 0 or self.text[self.count_end : self.at].strip():
            return None
        if word in self.names or word in self.locals or word in self.hidden_rolls:
            hint = f"to multiply, write `*`; to roll it several times, write `def {word} = ...`"
            return self.error(f"`{word}` is one roll, and only a definition can follow a count of dice", hint)
        nearest = did_you_mean(word, self.signatures)
        is_times_sign = re.match(r"x\s*[\w(]", self.text[self.at :]) and not word[1:].isalpha()
        if is_times_sign or (not nearest and did_you_mean(word, [*KEYWORDS, "for", "without"])):
            return None
        if word in self.known:
            nearest = f"`{word}` is given as a number; to give it as a die in Python, pass an `exactdice.Distribution`"
        hint = nearest or f"to multiply, write `*`; for dice, start with `def {word} = ...;`"
        return self.error(f"there is no definition `{word}`", hint)

    def member(self) -> Expression | nodes.For:
        if self.loops and self.peek() and self.at in self.loops:
            return self.comprehension()
        return self.as_value(self.expression())

    def pool_argument(self, user: str) -> Expression:
        """A pool, or a `for` whose values are the pool."""
        if self.loops and self.peek() and self.at in self.loops:
            values = self.comprehension()
            return nodes.Group((values,), values.at)
        return self.as_pool(self.expression(), user)

    def group(self) -> nodes.Group:
        at = self.at
        self.at += 1
        return nodes.Group(() if self.accept("}") else self.listed(self.group_member, "}"), at)

    def group_member(self) -> Expression | nodes.Face | nodes.For:
        low = self.member()
        if isinstance(low, nodes.For) or self.peek() not in (".", ":"):
            return low
        return self.face_from(low)

    def comprehension(self) -> nodes.For:
        """The clauses are read first, because they declare the names in the body."""
        start, outer = self.at, self.locals
        self.at = first_clause = self.loops.pop(start)
        clauses = self.clauses()
        end, self.at = self.at, start
        body = self.as_value(self.expression())
        if self.peek() and self.at != first_clause:
            raise self.unexpected("an operator or `for`")
        self.at, self.locals = end, outer
        self.loops[start] = first_clause
        return nodes.For(body, clauses, start)

    def clauses(self) -> tuple[nodes.Loop | nodes.Guard, ...]:
        clauses: list[nodes.Loop | nodes.Guard] = []
        while self.peek():
            at = self.at
            if found := self.take(outline.LOOP):
                clauses.append(self.loop(outline.names_in(found), at))
            elif self.keyword("if"):
                clauses.append(nodes.Guard(self.as_event(self.expression(), "if"), at))
            else:
                break
        limits.check_nesting(len(clauses), "clauses of one `for`")
        return tuple(clauses)

    def loop(self, names: list[outline.Written], at: int) -> nodes.Loop:
        self.check_names(names)
        source = self.source()
        kind = Kind.VALUE
        if isinstance(source, nodes.Runs | nodes.Subsets):
            if len(names) > 1:
                raise self.error("each of these is a pool, so it takes one name", at=names[1].at)
            kind = Kind.POOL
        elif isinstance(source, nodes.Spans) and not any(span.single for span in source.spans):
            kind = Kind.NUMBER
        self.locals = self.locals | {written.name: kind for written in names}
        return nodes.Loop(tuple(written.name for written in names), source, at)

    def source(self) -> Expression | nodes.Spans | nodes.Runs | nodes.Subsets:
        """What follows the `in` of a `for`."""
        first, at = self.peek(), self.at
        if first == "[":
            return self.listed_spans(at)
        found = _POOLS_OF.match(self.text, at)
        if found and found[1] not in self.signatures:
            self.at = found.end()
            return self.runs(at) if found[1].lower() == "runs" else self.subsets(at)
        low = self.uncompared()
        if self.accept(".."):
            return nodes.Spans((nodes.Span(self.as_number(low, "a range"), self.range_end(), at),), at)
        if isinstance(low, Literal | nodes.Parameter):
            raise self.unexpected(
                "`..`", "a `for` runs over a pool, a range such as `1..6`, or a list such as `[1, 5]`"
            )
        return self.as_pool(low, "for")

    def runs(self, at: int) -> nodes.Runs:
        pool = self.pool_argument("runs")
        self.close("runs")
        return nodes.Runs(pool, at)

    def subsets(self, at: int) -> nodes.Subsets:
        pool = self.pool_argument("subsets")
        size = self.as_number(self.expression(), "the size of a subset") if self.accept(",") else None
        self.close("subsets")
        return nodes.Subsets(pool, size, at)

    def close(self, function: str) -> None:
        self.expect(")", f"to close `{function}(`")
