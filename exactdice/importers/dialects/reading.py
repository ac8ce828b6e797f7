"""The arithmetic, brackets and dice terms that the tools share. A dialect adds its modifiers."""

import re
from collections.abc import Iterator, Mapping
from itertools import count
from typing import ClassVar, NamedTuple

from exactdice import limits
from exactdice.errors import DiceError, pointing_at
from exactdice.importers.dialects.parameters import Parameters
from exactdice.importers.dialects.pools import Die, Point, Pool, Size, UnsayableError

SUM, PRODUCT, SIGNED, ATOM = range(4)
_NUMBER = r"[0-9]+(?:\.[0-9]+)?|\.[0-9]+"
_DIE_SIGN = r"d(?=[0-9%fFcC(\[@?])"
# Nothing, or words that start neither a die nor a function.
_BEFORE_INLINE_ROLL = r"\s*+(?:(?!d[0-9f%(\[@?])(?![a-z]+\()[^\W\d][^\[]*)?(?=\[\[)"
_TYPOGRAPHY = str.maketrans("−–×\u00a0", "--* ")


class Value(NamedTuple):
    text: str
    level: int = ATOM
    pool: Pool | None = None  # If it is one term of dice.
    summands: "tuple[tuple[str, Value], ...]" = ()  # With their signs, if it is a sum.
    rolls: bool = False
    whole: bool = True
    is_inline: bool = False  # All its dice are in inline rolls, so the roll around it sees only a number.

    @property
    def has_dice(self) -> bool:
        return self.rolls and not self.is_inline

    def at(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"

    @property
    def as_number(self) -> str:
        """For an argument, where our notation would look into a pool."""
        return f"sum({self.text})" if self.pool else self.text

    @property
    def as_setting(self) -> str:
        return self.text if self.text.isdigit() else f"({self.text})"

    @property
    def parts(self) -> "tuple[tuple[str, Value], ...]":
        return self.summands or (("+", self),)


def joined(text: str, level: int, *values: Value) -> Value:
    return Value(
        text,
        level,
        rolls=any(value.rolls for value in values),
        whole=all(value.whole for value in values),
        is_inline=not any(value.has_dice for value in values),
    )


class Reader:
    name: ClassVar[str]
    prefix: ClassVar[str] = "(?!)"
    label: ClassVar[str] = r"\[(?!\[)[^\[\]]*\]"
    comment: ClassVar[str] = "(?!)"  # What may follow the roll.
    attribute: ClassVar[str] = "(?!)"
    products: ClassVar[str] = r"\*(?!\*)|/|%"
    powers: ClassVar[str] = "(?!)"
    modifier_number: ClassVar[str] = "-?[0-9]+"
    braces: ClassVar[bool] = True
    inline: ClassVar[bool] = True
    computed_dice: ClassVar[bool] = True
    flags: ClassVar[int] = re.IGNORECASE
    functions: ClassVar[Mapping[str, str]] = {}

    def __init__(self, source: str) -> None:
        self.source, self.at, self.depth = source.translate(_TYPOGRAPHY), 0, 0
        self.notes: list[str] = []
        self.parameters = Parameters()
        self.names = self._names()

    def _names(self) -> Iterator[str]:
        taken = {*re.findall(r"\w+", self.source), *re.findall(r"[^\W_]+", self.source)}
        return (name for number in count() for letter in "xyzuvw" if (name := letter + "_" * number) not in taken)

    def error(self, problem: str, hint: str = "", at: int | None = None) -> DiceError:
        return pointing_at(self.source, self.at if at is None else at, problem, hint)

    def unconfirmed(self, what: str, hint: str = "") -> DiceError:
        return self.error(f"{what} has no confirmed meaning in {self.name}", hint, max(self.at - 1, 0))

    def take(self, pattern: str) -> re.Match[str] | None:
        """Just here, with no blank before it."""
        found = re.compile(pattern, self.flags | re.DOTALL).match(self.source, self.at)
        self.at = found.end() if found else self.at
        return found

    def next(self, pattern: str) -> re.Match[str] | None:
        """After any blanks and labels."""
        start = self.at
        self.take(rf"(?:\s|{self.label})*+")
        if not (found := self.take(pattern)):
            self.at = start
        return found

    def expect(self, text: str) -> None:
        if not self.next(re.escape(text)):
            self.next("")
            raise self.error(f"`{text}` is expected here, in {self.name}'s notation")

    def translated(self) -> str:
        try:
            is_command = self.take(rf"\s*(?:{self.prefix})")
            could_be_chat = self.inline and not is_command and "[[" in self.source
            value = self._message() if could_be_chat else self._whole_roll()
        except UnsayableError as error:
            raise self.error(f"this cannot be translated: {error}", at=max(self.at - 1, 0)) from None
        return self.finished(value)

    def _message(self) -> Value:
        """Without a command such as /r, the chat rolls only what is inside an inline roll. The rest is text."""
        start = self.take(_BEFORE_INLINE_ROLL)
        if start:
            value = self.atom()
            before, after = start[0].strip(), self.source[self.at :]
            # `[[1d4]]d6` is dice, and is read as any roll without its command is.
            if before or not re.match(_DIE_SIGN, after, self.flags):
                return self._only_roll(value, before, after.strip())
            self.at = 0
        value = self._whole_roll()
        if any(part.rolls and part.is_inline for _, part in value.parts):
            problem = f"in {self.name}'s chat, the text outside an inline roll is not added to it"
            raise self.error(problem, self._as_command(), self.source.index("[["))
        return value

    def _only_roll(self, value: Value, before: str, after: str) -> Value:
        if "[[" in after:
            raise self.error("this text has several inline rolls; give one at a time", self._as_command())
        if not before and re.match("[-+*/%<>=]", after):
            self.notes.append(f"`{after}` is outside the inline roll, so it is only text; {self._as_command()}")
        elif before or after:
            self.notes.append(f"only the inline roll is read, and not the words around it, from `{before or after}` on")
        return value

    def _as_command(self) -> str:
        is_sentence = re.match(r"\s*[^\W\d]{2,}\b(?!\()", self.source)
        return "" if is_sentence else f"for one roll of it all, write `/r {self.source.strip()}`"

    def _whole_roll(self) -> Value:
        value = self.expression()
        if (words := self.take(rf"(?:\s*{self.label})*+(?:{self.comment})")) and "[[" not in words[0]:
            self.on_comment(words[0].strip())
        elif words or not self.next(r"\Z"):
            self.at = words.start() if words else self.at
            self.next("")
            raise self.error(f"{self.name} has no notation for this")
        return value

    def on_comment(self, words: str) -> None:
        if (
            re.search(r"(?i)\b[0-9]*d[0-9]|^(?:[kd][hl]?|ro?)[<>]?[0-9]+$", re.sub(self.label, "", words))
            and words[0] != "#"
        ):
            raise self.error(
                f"`{words}` would be a comment in {self.name}, but looks like part of the roll",
                "join it to the roll, or leave it out",
                self.at - len(words),
            )
        self.notes.append(f"`{words}` is a comment in {self.name}")

    def finished(self, value: Value) -> str:
        return value.text

    def expression(self) -> Value:
        self.depth += 1
        limits.check_nesting(self.depth, "the expression")
        summands = [("+", self.product())]
        while sign := self.next("[-+]"):
            summands.append((sign[0], self.product()))
        self.depth -= 1
        (_, first), *others = summands
        if not others:
            return first
        text = " ".join([first.at(SUM), *(f"{sign} {own.at(PRODUCT)}" for sign, own in others)])
        return joined(text, SUM, *(own for _, own in summands))._replace(summands=tuple(summands))

    def product(self) -> Value:
        left = self.power()
        while sign := self.next(self.products):
            left = self.multiplied(left, sign[0], self.power())
        return left

    def multiplied(self, left: Value, sign: str, right: Value) -> Value:
        value = joined(f"{left.at(PRODUCT)} {sign} {right.at(SIGNED)}", PRODUCT, left, right)
        return value._replace(whole=value.whole and sign != "/")

    def remainder_with_sign(self, left: Value, right: Value) -> Value:
        """JavaScript's remainder has the sign of what is divided."""
        if re.fullmatch(r"[0-9d+* ()]+", left.text + right.text):
            return Reader.multiplied(self, left, "%", right)
        a, b = next(self.names), next(self.names)
        body = f"if {a} < 0 then -(-{a} % {b}) else {a} % {b}"
        return joined(f"({a} = {left.text}; {b} = abs({right.text}); {body})", ATOM, left, right)

    def power(self) -> Value:
        signs = self.next(r"[-+][-+\s]*")
        value = self.term()
        is_bracketed = self.source.endswith(")", 0, self.at)
        if self.next(self.powers):
            if signs:
                raise self.unconfirmed("a sign before a power", "put the power or its base in brackets")
            exponent = self.term()
            if self.next(self.powers):
                raise self.unconfirmed("a power of a power", "use brackets")
            return self.raised(value, exponent, is_bracketed)._replace(whole=value.whole and exponent.text.isdigit())
        return joined(f"-{value.at(ATOM)}", SIGNED, value) if signs and signs[0].count("-") % 2 else value

    def raised(self, base: Value, exponent: Value, is_bracketed: bool) -> Value:
        return joined(f"{base.at(ATOM)} ^ {exponent.at(ATOM)}", SIGNED, base, exponent)

    def term(self) -> Value:
        self.next("")
        start = self.at
        number = None if re.compile("d(?![a-z]{2})", self.flags).match(self.source, self.at) else self.atom()
        if not self.take(_DIE_SIGN):
            if number is None:
                raise self.error(f"a number of sides is expected, in {self.name}'s notation", at=self.at + 1)
            return number
        if number and (number.rolls or not number.whole or number.text[0] == "(") and not self.computed_dice:
            raise self.error(f"{self.name} has no rolled number of dice", at=start)
        how_many = self.dice_count(number).as_setting if number else "1"
        if how_many.isdigit():
            self.check_count(int(how_many), start)
        die = self.die()
        pool = Pool(how_many + die.text, self.names, die, how_many)
        return self.modified(pool)

    def check_count(self, number: int, at: int) -> None:
        """Some tools limit the dice of a term."""

    def dice_count(self, number: Value) -> Value:
        if not number.whole:
            raise self.unconfirmed("a number of dice that is not whole", "round it")
        return number

    def die(self) -> Die:
        if sides := self.take("[0-9]+"):
            return Die(f"d{int(sides[0])}", range(1, int(sides[0]) + 1)) if int(sides[0]) else self._no_sides()
        if special := self.special_die():
            return special
        if not self.computed_dice and not self.source.startswith("(", self.at):
            raise self.error(f"{self.name} has no such die")
        computed = self.dice_count(self.atom())
        if computed.rolls:
            # Rerolls and explosions must see the same sides, so those are refused; a plain term rolls them once.
            if re.match(r"[!rxe]", self.source[self.at :], self.flags):
                raise UnsayableError("a die with rolled sides is neither rerolled nor exploded")
        elif computed.text.isdigit():
            return Die(f"d{computed.text}", range(1, int(computed.text) + 1))
        return Die(f"d({computed.text})", None)

    def _no_sides(self) -> Die:
        if re.search(r"(?<![0-9])0d0+$", self.source[: self.at], self.flags):
            return Die("d1", range(1, 2))  # None is rolled, so its sides do not matter.
        raise self.unconfirmed("a die with no sides")

    def special_die(self) -> Die | None:
        raise NotImplementedError

    def modified(self, pool: Pool) -> Value:
        """A term with the modifiers that follow it."""
        raise NotImplementedError

    def grouped(self, parts: list[Value]) -> Value:
        raise NotImplementedError

    def of_pool(self, pool: Pool) -> Value:
        return Value(pool.total or pool.text, pool=pool, rolls=True)

    def group_of(self, parts: list[Value]) -> Pool:
        return Pool(f"{{{', '.join(part.text for part in parts)}}}", self.names, count=str(len(parts)))

    def single_dice(self, part: Value) -> tuple[Pool, Value | None]:
        """The dice of a sum as one pool, and the sum of its other terms, as text that starts with a sign."""
        dice = [(sign, term) for sign, term in part.parts if term.has_dice]
        pools = [term.pool for sign, term in dice if term.pool and sign == "+"]
        if not dice or len(pools) < len(dice):
            raise self.unconfirmed("a group of one part that is no plain sum of dice")
        texts = [pool.text for pool in pools]
        together = Pool(f"pool({', '.join(texts)})" if texts[1:] else texts[0], self.names)
        together.size = Size(sum(pool.size.least for pool in pools), all(pool.size.is_exact for pool in pools))
        others = [(sign, term) for sign, term in part.parts if not term.has_dice]
        if not others:
            return together, None
        text = " ".join(f"{sign} {term.at(PRODUCT)}" for sign, term in others)
        return together, joined(text, SUM, *(term for _, term in others))

    def listed(self, closing: str) -> list[Value]:
        parts = [self.expression()]
        while self.next(","):
            parts.append(self.expression())
        self.expect(closing)
        return parts

    def bracketed(self) -> Value:
        value = self.expression()
        self.expect(")")
        return value._replace(text=value.at(ATOM), level=ATOM)

    def atom(self) -> Value:
        if number := self.next(_NUMBER):
            whole = number[0].isdigit()
            return Value(str(int(number[0])) if whole else "0" * number[0].startswith(".") + number[0], whole=whole)
        if self.inline and self.next(r"\[\["):
            self.take(rf"\s*(?:{self.prefix})")
            value = self.expression()
            self.expect("]]")
            total = value.as_number if value.pool else value.at(ATOM)
            return Value(total, rolls=value.rolls, whole=value.whole, is_inline=True)
        if self.next(r"\("):
            return self.bracketed()
        if self.braces and self.next(r"\{"):
            return self.grouped(self.listed("}"))
        if attribute := self.next(self.attribute):
            return Value(self.parameter(attribute))
        if (call := self.next(r"(?:Math\.)?([a-z0-9]+)\(")) and call[1].lower() in self.functions:
            return self.called(call[1].lower(), self.listed(")"))
        if call:
            raise self.error(f"`{call[1]}` is no function of {self.name} that has an exact value", at=call.start())
        self.next("")
        raise self.error(f"a number or a die is expected here, in {self.name}'s notation")

    def called(self, name: str, arguments: list[Value]) -> Value:
        form = self.functions[name]
        if "{all}" not in form and len(arguments) != form.count("{}"):
            raise self.error(f"`{name}` takes {form.count('{}')} argument(s)", at=self.at - 1)
        level = ATOM if "^" in form else SUM
        numbers = [own.as_number if "{all}" in form else own.at(level) for own in arguments]
        value = joined(form.format(*numbers, all=", ".join(numbers), x=next(self.names)), ATOM, *arguments)
        if name == "pow" and not arguments[1].text.isdigit():
            return value._replace(whole=False)
        return value._replace(whole=value.whole or name in ("floor", "ceil", "round", "trunc", "sign"))

    def parameter(self, attribute: re.Match[str]) -> str:
        return self.parameters.name_for(next(filter(None, attribute.groups())))

    def setting(self) -> str | None:
        """The number of a modifier: written out, or where the tool allows it a sheet's or an inline roll's."""
        if number := self.take(self.modifier_number + r"(?![0-9]*\.[0-9])"):
            return str(int(number[0]))
        if not re.compile(rf"{self.attribute}|\[\[" if self.inline else "(?!)").match(self.source, self.at):
            return None
        value = self.atom()
        if value.rolls:
            raise UnsayableError("a roll decides the number of a modifier")
        return value.as_setting

    def point(self, signs: Mapping[str, str]) -> Point | None:
        """`signs` has ours for each of the tool's, and "" if a bare number is allowed."""
        start = self.at
        sign = self.take("|".join(map(re.escape, sorted(signs, key=len, reverse=True))))
        if sign and not (sign[0] == "" and self.source.startswith("-", self.at)) and (value := self.setting()):
            return Point(signs[sign[0]], value)
        self.at = start
        return None


STRICT = {"=": "==", "<": "<", ">": ">", "<=": "<=", ">=": ">="}
ROUNDING = {"floor": "floor({})", "ceil": "ceil({})", "abs": "abs({})", "round": "floor({} + 1/2)"}
MATH = {
    "min": "min({all})",
    "max": "max({all})",
    "pow": "({} ^ {})",
    "sign": "({x} = {}; ({x} > 0) - ({x} < 0))",
}
TOWARD_ZERO = "({x} = {}; if {x} < 0 then ceil({x}) else floor({x}))"
