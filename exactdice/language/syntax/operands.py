"""The part of the grammar between operators: brackets, names, calls, and the members of a pool with their `for`s."""

import re
from collections.abc import Container, Iterable, Sequence

from exactdice import limits
from exactdice.errors import DiceError, did_you_mean
from exactdice.language.syntax import nodes, outline
from exactdice.language.syntax.dice import DiceParser
from exactdice.language.syntax.nodes import Expression, Literal
from exactdice.language.syntax.outline import DIE, WORD, Written
from exactdice.language.words import KEYWORDS, Kind

_POOLS_OF = re.compile(r"(?ai:(runs|subsets))\s*\(")


class OperandParser(DiceParser):
    def __init__(self, text: str, given: Container[str], supplied: Iterable[str]) -> None:
        super().__init__(text, given, supplied)
        self.loops = self.words.loops

    def expression(self) -> Expression:
        raise NotImplementedError

    def uncompared(self) -> Expression:
        raise NotImplementedError

    def close(self, function: str) -> None:
        self.expect(")", f"to close `{function}(`")

    def givens(self) -> Expression | None:
        """The events after any `given`s, as one."""
        events = []
        while self.peek() and self.keyword("given"):
            events.append(self.expression())
        return nodes.And(tuple(events), events[-1].at) if events[1:] else next(iter(events), None)

    # Names.

    def word(self, name: str, at: int) -> Expression:
        end = self.at
        if name in self.words.defined and self.accept("("):
            return nodes.Call(name, () if self.accept(")") else self.listed(self.expression, ")"), Kind.ANY, at)
        self.at = end
        return nodes.Word(name, at) if name in self.words.declared else nodes.Parameter(name, at)

    def check_names(self, names: Sequence[Written]) -> None:
        """Names that are declared side by side."""
        seen = set()
        for name, at in names:
            if name.lower() in KEYWORDS or DIE.match(name):
                problem = f"`{name}` cannot be a name, as it already has a meaning"
                raise self.error(problem, "try a name such as `a`", at)
            if name in seen:
                raise self.error(f"`{name}` is named twice here", "give each its own name", at)
            seen.add(name)

    def binding(self, written: outline.BindingHead) -> list[nodes.Binding]:
        """A statement that names a roll. `a, b = t;` names t as `a, b`, and then each member of that."""
        names, self.at = written.names, written.end
        self.check_names(names)
        joint, value = ", ".join([name for name, _ in names]), self.expression()
        self.expect(";", f"after the roll named `{joint}`")
        members = [
            nodes.Binding(name, nodes.Member(nodes.Word(joint, value.at), index, len(names), Kind.ANY, value.at), at)
            for index, (name, at) in enumerate(names if names[1:] else ())
        ]
        return [nodes.Binding(joint, value, names[0].at), *members]

    # Brackets.

    def bracketed(self) -> Expression:
        start = self.at
        self.at += 1
        bindings: list[nodes.Binding] = []
        while ";" in self.text and (written := outline.binding_at(self.text, self.at)):
            bindings += self.binding(written)
        self.check_names([Written(binding.name, binding.at) for binding in bindings if "," not in binding.name])
        inner = self.expression()
        if self.accept(","):
            inner = nodes.TupleOf((inner, *self.separated(self.expression)), start)
        if self.peek() != ")" and self.keyword("given"):
            at = self.at - len("given")
            problem = "`given` applies to the whole question or to a figure, and cannot stand in other brackets"
            raise self.error(problem, "write `chance(a given b)` or `mean(x given b)`", at)
        self.expect(")", "to close the bracket")
        return nodes.Let(tuple(bindings), inner, inner.kind, start) if bindings else inner

    def sizes(self) -> nodes.Sizes:
        at = self.at
        self.expect("[", "to open a pattern such as [3,2]")
        return nodes.WrittenSizes(() if self.accept("]") else self.listed(self.expression, "]"), at)

    def group(self) -> nodes.Group:
        at = self.at
        self.at += 1
        return nodes.Group(() if self.accept("}") else self.listed(self.group_member, "}"), at)

    def group_member(self) -> Expression | nodes.Face | nodes.For:
        low = self.member()
        if isinstance(low, nodes.For):
            return low
        self.refuse_dashed_range(low)
        if self.peek() not in (".", ":"):
            return low
        return self.face_from(low)

    # `for`.

    def member(self) -> Expression | nodes.For:
        if self.loops and self.peek() and self.at in self.loops:
            return self.comprehension()
        return self.expression()

    def pool_argument(self) -> Expression:
        """A pool, or a `for` whose values are the pool."""
        member = self.member()
        return nodes.Group((member,), member.at) if isinstance(member, nodes.For) else member

    def comprehension(self) -> nodes.For:
        from exactdice.language.syntax.for_clauses import LOOP

        start = self.at
        first_clause = self.loops.pop(start)
        body = self.expression()
        if self.peek() and self.at != first_clause:
            raise self.unexpected("an operator or `for`")
        clauses: list[nodes.Loop | nodes.Guard] = []
        while self.peek():
            at = self.at
            if loop := self.take(LOOP):
                names = outline.names_in(loop)
                self.check_names(names)
                clauses.append(nodes.Loop(tuple([name for name, _ in names]), self.source(names), at))
            elif self.keyword("if"):
                clauses.append(nodes.Guard(self.expression(), at))
            else:
                break
        limits.check_nesting(len(clauses), "clauses of one `for`")
        return nodes.For(body, tuple(clauses), start)

    def source(self, names: Sequence[Written]) -> Expression | nodes.Spans | nodes.Runs | nodes.Subsets:
        """What follows the `in` of a `for`."""
        first, at = self.peek(), self.at
        if first == "[":
            return self.listed_spans(at)
        function = _POOLS_OF.match(self.text, at)
        if function and function[1] not in self.words.defined:
            if names[1:]:
                raise self.error("each of these is a pool, so it takes one name", at=names[1].at)
            self.at, word = function.end(), function[1].lower()
            pool = self.pool_argument()
            size = self.expression() if word == "subsets" and self.accept(",") else None
            self.close(word)
            return nodes.Runs(pool, at) if word == "runs" else nodes.Subsets(pool, size, at)
        low = self.uncompared()
        if self.accept(".."):
            return nodes.Spans((nodes.Span(low, self.arithmetic(), at),), at)
        if type(low) in (Literal, nodes.Parameter):
            hint = "a `for` runs over a pool, a range such as `1..6`, or a list such as `[1, 5]`"
            raise self.unexpected("`..`", hint)
        return low

    # Errors.

    def misplaced_loop(self, at: int) -> DiceError:
        hint = "write `{... for x in p}`, or put it alone in `sum(...)`, `max(...)` or the like"
        return self.error("a `for` gives several values, so it needs a pool around it", hint, at)

    def unexpected(self, wanted: str, hint: str = "") -> DiceError:
        self.peek()
        if self.at in self.loops.values():
            return self.misplaced_loop(self.at)
        if re.match(r"(?ai:for)\b", self.text[self.at :]) and "for" not in self.words.declared:
            return self.error("a `for` needs a name and then `in`", "write it as in `sum(x for x in 3d6)`")
        return self.no_definition() or super().unexpected(wanted, hint)

    def no_definition(self) -> DiceError | None:
        """The error for `3 x`, if the word here stands where a definition would."""
        written = WORD.match(self.text, self.at)
        if not written:
            return None
        word, words = written[0], self.words
        if word in words.defined and self.text[self.dice_end : self.at].isspace():
            return self.error(f"dice that count `{word}` need brackets", f"write `(d4) {word}` or the like")
        if self.count_end < 0 or self.text[self.count_end : self.at].strip():
            return None
        if word in words.declared:
            return self.error(*not_a_definition(word))
        nearest = did_you_mean(word, words.defined)
        is_times_sign = re.match(r"x\s*[\w(]", self.text[self.at :]) and not word[1:].isalpha()
        if is_times_sign or (not nearest and did_you_mean(word, [*KEYWORDS, "for", "without"])):
            return None
        if word in words.given:
            nearest = f"`{word}` is given as a number; for a die, give it a rule such as `d6`"
        hint = nearest or f"to multiply, write `*`; for dice, start with `def {word} = ...;`"
        return self.error(f"there is no definition `{word}`", hint)


def not_a_definition(name: str) -> tuple[str, str]:
    """The problem with `3 x` where x is a named roll, and a hint."""
    hint = f"to multiply, write `*`; to roll it several times, write `def {name} = ...`"
    return f"`{name}` is one roll, and only a definition can follow a count of dice", hint
