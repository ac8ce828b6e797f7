"""The part of the grammar between operators: brackets, names, calls and choices."""

from collections.abc import Callable, Container
from functools import reduce

from exactdice.errors import did_you_mean
from exactdice.language.hints import notes
from exactdice.language.syntax import nodes, quoting
from exactdice.language.syntax.dice import DIE, WORD
from exactdice.language.syntax.members import MemberParser
from exactdice.language.syntax.nodes import Expression, Literal
from exactdice.language.words import KEYWORDS, STATISTICS, End, FunctionName, Kind, either, of_choice


class OperandParser(MemberParser):
    def __init__(self, text: str, known: Container[str]) -> None:
        super().__init__(text, known)
        self.notes: list[str] = []
        self.choices_met = 0

    def negation(self, at: int) -> nodes.Not:
        raise NotImplementedError

    def signed(self) -> nodes.Sum:
        raise NotImplementedError

    def operand(self) -> Expression:
        """The first character says which kind of operand this is."""
        first = self.peek()
        if self.at in self.loops:
            raise self.misplaced_loop(self.loops[self.at])
        if "." <= first <= "9" and (number := self.literal()):
            return self.dice_after(number)
        if first == "(":
            return self.dice_after(self.bracketed())
        if first == "{":
            return self.modified(self.group())
        if first == "[":
            return self.sizes()
        if first in ("-", "+"):
            return self.signed()
        if first == quoting.MARK:
            return self.label()
        at = self.at
        if first in ("d", "D") and DIE.match(self.text, at):
            return self.dice_after(Literal(1, at))
        if first in ("n", "N") and self.keyword("not"):
            return self.negation(at)
        if first in ("i", "I") and self.keyword("if"):
            return self.choice(at)
        return self.dice_after(self.name_or_call())

    def bracketed(self) -> Expression:
        start, outer = self.at, self.locals
        self.at += 1
        bindings = self.local_bindings() if ";" in self.text else ()
        inner = self.expression()
        if self.accept(","):
            members = [inner, *self.separated(self.expression)]
            inner = nodes.TupleOf(tuple(map(self.as_value, members)), start)
        if self.peek() != ")" and self.keyword("given"):
            at = self.at - len("given")
            raise self.error("`given` applies to the whole question, and cannot stand in brackets", at=at)
        self.expect(")", "to close the bracket")
        self.locals = outer
        return nodes.Let(bindings, inner, inner.kind, start) if bindings else inner

    def sizes(self) -> nodes.Sizes:
        at = self.at
        self.expect("[", "to open a pattern such as [3,2]")
        parts = () if self.accept("]") else self.listed(self.expression, "]")
        sizes = []
        for part in parts:
            if not isinstance(part, Literal) or not isinstance(part.value, int) or part.value < 1:
                problem = "a pattern lists the sizes of matching sets as whole numbers from 1, such as [3,2]"
                raise self.error(problem, at=at)
            sizes.append(part.value)
        if sizes != sorted(sizes, reverse=True):
            raise self.error("a pattern lists its largest set first", "for a full house, write [3,2]", at)
        return nodes.Sizes(tuple(sizes), at)

    def choice(self, at: int) -> nodes.If:
        event = self.as_event(self.expression(), "if")
        yes, no = self.branch("then"), self.branch("else")
        kind = either(yes.kind, no.kind)
        if kind in (Kind.NUMBER, Kind.VALUE):
            yes, no = self.as_value(yes), self.as_value(no)
        return nodes.If(event, yes, no, kind, at)

    def branch(self, word: str) -> Expression:
        if not self.keyword(word):
            raise self.unexpected(f"`{word}`", "write `if a then b else c`")
        return self.expression()

    def name_or_call(self) -> Expression:
        at = self.at
        found = WORD.match(self.text, at)
        word = found[0] if found else ""
        lowered = word.lower()
        if not word or lowered in KEYWORDS:
            raise self.unexpected("dice, a number or a name")
        self.at += len(word)
        called = self.peek() == "("
        if called and self.is_function(word):
            self.at += 1
            return _CALLS.get(lowered, OperandParser.statistic)(self, lowered, at)
        name = word if self.is_familiar(word) else self.unglued(word, at)
        self.at = at + len(name)
        if called and name == word and (word not in self.signatures or word in self.locals):
            hint = (
                did_you_mean(word, [*STATISTICS, *_CALLS, *self.signatures, *self.further_names])
                or "`exactdice help notation` lists the functions"
            )
            raise self.error(f"there is no function `{word}`", hint, at)
        if name in ("d", "D") and not self.is_familiar(name):
            raise self.no_sides()
        return self.reference(name, at)

    def is_function(self, word: str) -> bool:
        lowered = word.lower()
        if lowered in RESERVED_FUNCTIONS:
            return True
        counts_dice = lowered.endswith("d") and self.is_familiar(word[:-1])
        return (
            (lowered in _YIELDING_FUNCTIONS or lowered in STATISTICS)
            and word not in self.signatures
            and not counts_dice
        )

    # Each of the calls starts after its opening bracket, and passes its closing one.

    def statistic(self, name: str, at: int) -> nodes.Statistic:
        words = STATISTICS[name]
        pool = self.counted() if name == "count" else self.pool_argument(name)
        setting: Expression | nodes.Condition | None = None
        if words.takes == "condition":
            self.expect(",", f"and then the condition for `{name}`")
            setting = self.condition(self.arithmetic)
        elif words.takes:
            setting = self.second_number(name, words.takes)
        self.close(name)
        return nodes.Statistic(name, pool, setting, words.gives, at)

    def counted(self) -> Expression:
        """The first argument of `count`: a pool, or a value that may be symbols."""
        first = self.member()
        if isinstance(first, nodes.For):
            return nodes.Group((first,), first.at)
        may_have_labels = self.quoted or self.signatures
        if may_have_labels and first.kind in (Kind.LABEL, Kind.VALUE, Kind.NUMBER) and not isinstance(first, Literal):
            return first
        return self.as_pool(first, "count")

    def extreme(self, name: str, at: int) -> nodes.Rank:
        """`max` or `min`, of one pool or of several values."""
        members = self.listed(self.member, ")")
        first = members[0]
        if len(members) == 1 and not isinstance(first, nodes.For):
            pool = self.as_pool(first, name)
        else:
            pool = nodes.Group(members, at)
            for member in members:
                if isinstance(member, nodes.Label):
                    raise self.not_a_number(member, f"`{name}`")
        return nodes.Rank(pool, End.HIGHEST if name == "max" else End.LOWEST, Literal(1, at), at)

    def rank(self, name: str, at: int) -> nodes.Rank:
        pool = self.pool_argument(name)
        place = self.second_number(name, "rank") if self.peek() == "," else Literal(1, at)
        self.close(name)
        return nodes.Rank(pool, End(name), place, at)

    def function(self, name: str, at: int) -> nodes.Function:
        argument = self.as_number(self.expression(), f"`{name}`")
        self.close(name)
        return nodes.Function(FunctionName(name), argument, at)

    def pool_of(self, name: str, at: int) -> nodes.PoolOf:
        return nodes.PoolOf(self.listed(self.member, ")"), at)

    def repeat(self, name: str, at: int) -> nodes.Repeat:
        count = self.as_number(self.expression(), "`repeat`")
        self.expect(",", "and then the expression for `repeat`")
        node = nodes.Repeat(count, self.as_value(self.expression()), at)
        self.close(name)
        if self.rolled_names:
            self.notes += notes.on_repeat(node)
        return node

    def quantifier(self, name: str, at: int) -> nodes.Quantifier:
        """`any` or `all`, of events and pools of events."""
        members = self.listed(self.member, ")")
        for member in members:
            event = member.body if isinstance(member, nodes.For) else member
            if event.kind is not Kind.POOL:
                self.as_event(event, name)
        first = members[0]
        if len(members) == 1 and not isinstance(first, nodes.For) and nodes.is_pool(first):
            return nodes.Quantifier(name == "all", first, at)
        values = [member.body if isinstance(member, nodes.For) else member for member in members]
        has_pools = any(nodes.may_be_pool(value.kind) for value in values)
        return nodes.Quantifier(name == "all", nodes.PoolOf(members, at) if has_pools else nodes.Group(members, at), at)

    def faces(self, name: str, at: int) -> nodes.FacesOf:
        pool = self.pool_argument(name)
        self.close(name)
        return nodes.FacesOf(pool, at)

    def pairs(self, name: str, at: int) -> nodes.Pairs:
        left = self.pool_argument(name)
        self.expect(",", "and then the second pool for `pairs`")
        right = self.pool_argument(name)
        self.close(name)
        return nodes.Pairs(left, right, at)

    def draw(self, name: str, at: int) -> nodes.Draw:
        count = self.as_number(self.expression(), "`draw`")
        self.expect(",", "and then the pool for `draw`")
        pool = self.pool_argument(name)
        self.close(name)
        self.rolls_met += 1
        return nodes.Draw(count, pool, at)

    def player_choice(self, name: str, at: int) -> nodes.Choice:
        options, texts = zip(*self.listed(self.option, ")"))
        values = [option.body if isinstance(option, nodes.For) else option for option in options]
        if len(options) == 1 and values[0] is options[0]:
            hint = f"write `{name}(a, b)`, or `{name}(... for x in p)`; for the best die of a pool, `{name[:3]}(p)`"
            raise self.error(f"`{name}` is a player's choice, so it needs several options", hint, at)
        for value in values:
            self.as_number(value, f"`{name}`")
        self.choices_met += 1
        self.rolls_met += 1
        kind = of_choice(reduce(either, [value.kind for value in values]))
        return nodes.Choice(options, name.startswith("max"), texts, kind, at)

    def option(self) -> tuple[Expression | nodes.For, str]:
        self.peek()
        start = self.at
        found = self.member()
        return found, self.original[start : found.clauses[0].at if isinstance(found, nodes.For) else self.at]

    def misplaced_source(self, name: str, at: int) -> Expression:
        hint = f"write `max(sum(x) for x in {name}(p))` or the like"
        raise self.error(f"`{name}(...)` gives several pools, so it stands only after the `in` of a `for`", hint, at)

    def misplaced_moment(self, name: str, at: int) -> Expression:
        raise self.error(f"`{name}(...)` must be the whole question, after any named rolls", at=at)

    def second_number(self, function: str, what: str) -> Expression:
        self.expect(",", f"and then the {what} for `{function}`")
        return self.as_number(self.expression(), f"the {what} for `{function}`")


_CHOICES = ("maximize", "minimize", "maximise", "minimise")
# The functions that are not statistics.
_CALLS: dict[str, Callable[[OperandParser, str, int], Expression]] = {
    **dict.fromkeys(["max", "min"], OperandParser.extreme),
    **{end.value: OperandParser.rank for end in End},
    **{name.value: OperandParser.function for name in FunctionName},
    "pool": OperandParser.pool_of,
    "repeat": OperandParser.repeat,
    **dict.fromkeys(["mean", "variance"], OperandParser.misplaced_moment),
    **dict.fromkeys(["any", "all"], OperandParser.quantifier),
    "faces": OperandParser.faces,
    "pairs": OperandParser.pairs,
    "draw": OperandParser.draw,
    **dict.fromkeys(["runs", "subsets"], OperandParser.misplaced_source),
    **dict.fromkeys(_CHOICES, OperandParser.player_choice),
}
# A definition may take the name of one of these, and then hides it.
_YIELDING_FUNCTIONS = frozenset(["size", "round", "any", "all", "faces", "pairs", "draw", "runs", "subsets", *_CHOICES])
RESERVED_FUNCTIONS = frozenset([*STATISTICS, *_CALLS]) - _YIELDING_FUNCTIONS
