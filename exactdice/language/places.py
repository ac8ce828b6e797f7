"""The wording of errors that show only once numbers are known. Whoever evaluates a question decides when they arise."""

from typing import NamedTuple

from exactdice.algebra.rationals import Number, abridged
from exactdice.errors import DiceError, EndlessRollError, ImpossibleGivenError, UndefinedError, pointing_at


class Place(NamedTuple):
    """A place in the text of a question, and the errors whose caret points at it."""

    text: str
    at: int

    def undefined(self, problem: str, hint: str = "") -> UndefinedError:
        return UndefinedError(str(pointing_at(self.text, self.at, problem, hint)))

    def not_whole(self, value: Number, what: str, least: int) -> UndefinedError:
        return self.undefined(f"{what} must be a whole number, {least} or more, not {abridged(value)}")

    def negative_weight(self, weight: Number) -> UndefinedError:
        return self.undefined(f"a weight cannot be negative, and this is {abridged(weight)}")

    def bad_range(self) -> UndefinedError:
        return self.undefined("a range of faces runs from a whole number up to another, as in `0..9`")

    def no_faces(self) -> UndefinedError:
        return self.undefined("a die needs at least one face with a weight above 0")

    def too_few(self, end: str, rank: int) -> UndefinedError:
        if rank == 1:
            hint = f"give it a value to fall back on, as in `{'max' if end == 'highest' else 'min'}(0, x for x in p)`"
            return self.undefined(f"a pool with no dice has no {end} die, and this pool can be empty", hint)
        return self.undefined(f"die number {rank} from the {end} needs {rank} dice, and this pool can have fewer")

    def division_by_zero(self) -> UndefinedError:
        return self.undefined("division by zero: this divisor can be 0", "rule that out with `if` or `given`")

    def not_a_number(self, shown: str, user: str) -> UndefinedError:
        """`shown` is a label or a tuple as it is written, and `user` what needs a number, such as "`+`" or "a mean"."""
        return self.undefined(f"{user} needs a number, and this can be {shown}")

    def not_an_event(self, shown: str, user: str) -> UndefinedError:
        return self.undefined(f"`{user}` needs an event, and this can be {shown}", "compare it: `... >= 1`")

    def not_a_pool(self, user: str) -> UndefinedError:
        hint = "join dice with `pool(2d6, d8)`, or values with `{2d6 + 1, d8}`"
        return self.undefined(f"`{user}` needs a pool of dice, and this is a single value", hint)

    def not_a_tuple(self, shown: str, length: int) -> UndefinedError:
        return self.undefined(
            f"this is taken apart into {length} names, so it must be a tuple of {length}, not {shown}",
            "a pool stands for its total here; for separate dice, write `(d6, d6)`" if shown[0] != "(" else "",
        )

    def no_order(self, shown: str, user: str) -> UndefinedError:
        hint = "labels have `==`, `!=` and `in`; give them numbers to rank them"
        return self.undefined(f"{user} needs an order, and the label {shown} has none", hint)

    def overdrawn(self, wanted: int, there: int) -> UndefinedError:
        return self.undefined(f"this draws {wanted} from a pool that can have only {there}")

    def bad_power(self, exponent: Number) -> UndefinedError:
        return self.undefined(f"an exponent must be a whole number, not {abridged(exponent)}")

    def bad_loop_range(self) -> UndefinedError:
        return self.undefined("a range runs from one whole number to another, as in `1..10`")

    def endless_in_game(self) -> EndlessRollError:
        problem = "this can have endlessly many values, and in a game each would lead to a state of its own"
        hint = "bound it where the game stops telling them apart, as in `min(d6!, 20)`"
        return EndlessRollError(str(pointing_at(self.text, self.at, problem, hint)))

    def unmet(self, shown: str) -> UndefinedError:
        return self.undefined(
            f"this `lookup` has no result for {shown}", f"add `{shown}: ...`, or end it with `else: ...`"
        )

    def bad_level(self, level: Number) -> UndefinedError:
        shown = abridged(level)
        return self.undefined(
            f"the level of a quantile lies from 0 to 1, not at {shown}", "for a percentage, write `90%`"
        )

    def no_options(self) -> UndefinedError:
        return self.undefined("this choice can be left with no option", "give it one to fall back on")

    def whole(self, value: Number, what: str, least: int = 0) -> int:
        """The value that was written here, which must be a whole number."""
        if type(value) is not int or value < least:
            raise self.not_whole(value, what, least)
        return value

    def not_like_dice(self, modifier: str) -> DiceError:
        problem = f"`{modifier}` rolls dice again, so it needs dice, and after a keep or a name, dice of one kind"
        return pointing_at(self.text, self.at, problem, "put it on the dice themselves, as in `pool(d6ro1, d8ro1)kh1`")

    def impossible_given(self) -> ImpossibleGivenError:
        return ImpossibleGivenError(str(pointing_at(self.text, self.at, "the event after `given` cannot happen")))


def second_explosion() -> DiceError:
    return DiceError("a die can explode only one way; list all the faces in one `!`, as in `d6![1,6]`")
