"""Bounds on a question with endless dice, or with games as its parts: cut them off, and keep the chance of the rest.

Each cut roll shows each outcome at most 1 / (1 - e) times as often as the true roll does. If the question makes at
most n such rolls, then 1 - n * e times its law lies below the true law, and only the chance n * e is unknown.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from math import floor, inf
from typing import TYPE_CHECKING

from exactdice import limits
from exactdice.algebra import endless
from exactdice.algebra.counts import Counts
from exactdice.algebra.intervals import Interval
from exactdice.algebra.laws import Law
from exactdice.algebra.outcomes import exported_ways
from exactdice.algebra.ranges import Bound
from exactdice.engine.bounds.cut_rolls import Cutter
from exactdice.engine.bounds.failures import check_defined, not_ruled_out
from exactdice.engine.bounds.growth import LEVEL, UNIT, Growth, constant, share_of_mean
from exactdice.engine.bounds.reach import Reach, Reaches, is_wrapper
from exactdice.engine.lowering.expressions import lowered
from exactdice.engine.planning.answer import Answer
from exactdice.engine.planning.moments import moments
from exactdice.engine.planning.planner import Planner
from exactdice.engine.planning.plans import finite
from exactdice.engine.terms.functions import Power
from exactdice.engine.terms.graph import parents_in, substituted
from exactdice.engine.terms.played import explored
from exactdice.engine.terms.terms import ONE, ZERO, Term, Unknown, choice
from exactdice.errors import DiceError, UndefinedError
from exactdice.language.core import forms
from exactdice.language.core.forms import Form, Program

if TYPE_CHECKING:
    from exactdice.engine.bounds.cut_games import CutGame
    from exactdice.engine.bounds.game_dice import GameDice

_CHANCE_BITS = 26  # Of the first round. Each further one has twice as many.
_MEAN_BITS = 52
_MOST_BITS = 4_000
_BLIND_SECONDS = 2  # The work on a chance that seems to be 0 or 1.


class UnboundedError(DiceError):
    """A question for which cutting off its rolls proves nothing, or nothing more."""


def _height_by_bounds(term: Term) -> Bound:
    """The size that a term's own bounds allow. A power of a small base stays small, whatever its exponent."""
    small: dict[Term, Term] = {}
    for part in parents_in(term):
        if isinstance(part, Power):
            base, exponent = part.args
            if -1 <= base.low <= base.high <= 1 and exponent.low >= 0:
                small[part] = Unknown(part.rolls, -1, 1, False)
    bounded = substituted(term, small)
    return max(-bounded.low, bounded.high)


class _Round:
    """The question with its rolls cut off at one precision. A game has the law that `law_of` gives it."""

    def __init__(self, source: "_Source", bits: int, law_of: "Callable[[CutGame], Counts] | None" = None) -> None:
        self.source, self.cutter, self.planner = source, Cutter(bits), Planner()
        self.has_cut_definitions = False
        answer, cut = source.answer, self.cutter.terms
        if source.dice:
            source.dice.roll_as(law_of or (lambda game: self.cutter.completed(game.known_law(bits))))
        body, given, _ = lowered(source.program, answer.values, answer.depth, self._law_of_definition, source.dice)
        self.uncut = choice(given or ONE, body, ZERO)
        self.given = explored(cut[given or ONE])
        self.body = choice(self.given, explored(cut[body]), ZERO)
        self.chance_of_given = finite(self.planner.solve(self.given)).chance(bool)

    def _law_of_definition(self, term: Term) -> Law:
        self.has_cut_definitions |= bool(term.endless)
        return self.planner.solve(self.cutter.terms[term])

    @cached_property
    def law(self) -> Counts:
        """Under the `given`."""
        return finite(endless.without_excluded(self.planner.solve(self.body), self.chance_of_given))

    @property
    def unknown(self) -> Fraction:
        """It counts the rolls that have been cut so far, so it is asked for last."""
        if not self.cutter.lost:
            return Fraction(0)
        rolls = self.source.cut_rolls
        if not rolls.is_bounded:
            raise UnboundedError("no digits can be proved, since the number of endless rolls here has no known bound")
        return min(rolls.at(self.cutter.longest + 1) * self.cutter.lost, Fraction(1))

    def known_share(self) -> Fraction:
        """Of the law under the `given`. At worst, all that is unknown meets the `given`."""
        unknown = self.unknown
        known = (1 - unknown) * self.chance_of_given
        return known / (known + unknown)

    @cached_property
    def _reach(self) -> Reach:
        """Of the true question."""
        source, dice = self.source, self.source.dice

        def of_game(game: Form, arguments: Sequence[Reach]) -> Reach:
            assert dice and isinstance(game, forms.Call | forms.Choice)
            return dice.reach_of(game, arguments, are_all_met=not self.has_cut_definitions)

        if not self.has_cut_definitions and (height := _height_by_bounds(self.uncut)) < inf:
            return Reach(constant(height))
        return Reaches(source.answer.values, of_game, are_cut=False).of_question(source.program)

    def mean_of_power(self, power: int, cut_mean: Fraction) -> Interval:
        """Under the `given`, from the mean of that power of the cut body."""
        unknown = self.unknown
        known = Interval.of((1 - unknown) * cut_mean)
        chance = (1 - unknown) * self.chance_of_given
        if not unknown:
            return known.over(Interval.of(chance))
        reach = self._reach
        size = reach.height if power == 1 else reach.height.times(reach.height)
        if not size.is_bounded or not reach.rolls.is_bounded:
            raise UnboundedError(
                f"no digits of this {self.source.answer.question.ask} can be proved: no bound is known on what its "
                "rarest outcomes add, and that may be infinite; a chance, or a bounded value such as "
                "`min(..., 1000)`, needs none"
            )
        rest = share_of_mean(size, reach.rolls, unknown)
        return known.plus(Interval(-rest, rest)).over(Interval(chance, min(chance + unknown, Fraction(1))))


class _Source:
    def __init__(self, answer: Answer) -> None:
        self.answer = answer
        self.program: Program = answer.games.program if answer.games else answer.program()
        self.dice: GameDice | None = None
        if answer.games:
            from exactdice.engine.bounds import game_dice  # A question about one roll needs no games.

            self.dice = game_dice.GameDice(answer.games)

    @property
    def applies(self) -> bool:
        if self.answer.planner.method:
            return False
        has_endless_dice = self.answer.depth is None and any(root.endless for root in self.program.roots)
        return has_endless_dice or bool(self.dice)

    @cached_property
    def cut_rolls(self) -> Growth:
        of_game = Reach(LEVEL, LEVEL, denominator=0, rolls=UNIT)
        return Reaches(self.answer.values, lambda *_: of_game, True).of_question(self.program).rolls

    def rounds(self, bits: int) -> Iterator[_Round]:
        """Each has met the `given`. They end once nothing is unknown."""
        lost_before, start = Fraction(1), limits.spent()
        while bits <= _MOST_BITS * max(limits.factor(), 1):
            limits.report(f"cutting off all but 2^-{bits} of each roll")
            cut = _Round(self, bits)
            if lost_before == 1:
                self._check_defined(cut)
            if cut.chance_of_given:
                yield cut
            elif not cut.cutter.lost:
                assert self.answer.question.given
                raise self.answer.question.place(self.answer.question.given).impossible_given()
            elif limits.spent() - start > _BLIND_SECONDS * limits.factor():
                break
            if not cut.cutter.lost:
                return
            if 2 * cut.cutter.lost > lost_before:
                raise UnboundedError("no more digits can be proved: the games here are solved in floating point")
            lost_before, bits = cut.cutter.lost, 2 * bits
        raise _too_rare(cut, "meets the `given`" if not cut.chance_of_given else "would settle the digits")

    def _check_defined(self, cut: _Round) -> None:
        """A game that has been cut off may come to more than is known, so it is tried with all that it might."""
        check_defined(cut.uncut)
        if not self.dice or not cut.cutter.lost or not any(map(_can_fail, self.program.roots)):
            return
        usual = self.dice.games, self.dice.calls
        self.dice.roll_as(lambda game: game.possible_law())
        try:
            body, given, _ = lowered(self.program, self.answer.values, self.answer.depth, Planner().solve, self.dice)
            check_defined(explored(choice(given or ONE, body, ZERO)))
        except UndefinedError as error:
            raise not_ruled_out(str(error)) from None
        finally:
            self.dice.games, self.dice.calls = usual

    def is_sure(self, cut: _Round) -> bool:
        """Whether an event that the cut rolls decide stays decided, when each game may come to all its outcomes."""
        if not self.dice or cut.cutter.has_cut_dice or not all(game.outcomes for game in self.dice.cut_games.values()):
            return False
        try:
            widened = _Round(self, cut.cutter.bits, _any_outcome)
            return len(widened.law.ways) == 1 and not widened.cutter.has_cut_dice
        except DiceError:
            return False


def _can_fail(form: Form) -> bool:
    """Whether it, or a definition that it calls for this question alone, divides by or rolls with an unknown number."""
    if isinstance(form, forms.Call) and is_wrapper(form.definition) and _can_fail(form.definition.body.form):
        return True
    takes_numbers = isinstance(form, forms.Product | forms.Roll | forms.Function | forms.PoolFunction)
    return (takes_numbers and bool(form.reads or form.plays)) or any(map(_can_fail, form.parts))


def _any_outcome(game: "CutGame") -> Counts:
    if not game.outcomes:
        raise UnboundedError("the outcomes of this game are not known")
    return Counts(dict.fromkeys(game.outcomes, 1), len(game.outcomes))


def _too_rare(cut: _Round, what: str) -> UnboundedError:
    return UnboundedError(
        f"no more digits can be proved: the endless rolls were followed until about 2^-{cut.cutter.bits} of each was "
        f"left, and whether some rarer roll {what} is not known"
    )


def _chances(source: _Source) -> Iterator[Interval]:
    start = limits.spent()
    for cut in source.rounds(_CHANCE_BITS):
        chance = cut.law.chance(bool)
        share = cut.known_share()
        if chance in (0, 1) and source.is_sure(cut):
            share = Fraction(1)
        yield Interval(chance * share, chance * share + 1 - share)
        if share == 1:
            return
        if chance in (0, 1) and limits.spent() - start > _BLIND_SECONDS * limits.factor():
            raise _too_rare(cut, "makes the event fail" if chance else "makes the event happen")


def _moments(source: _Source, spread: bool) -> Iterator[Interval]:
    for cut in source.rounds(_MEAN_BITS):
        of_cut = moments(cut.planner, cut.body, spread)
        if not cut.known_share():
            continue
        mean = cut.mean_of_power(1, of_cut.mean)
        if spread:
            low, high = cut.mean_of_power(2, of_cut.mean_square).minus(mean.squared())
            yield Interval(max(low, Fraction(0)), high)
        else:
            yield mean


def has_endless_states(answer: Answer) -> bool:
    """Whether it calls a game whose states seem to have no end. No other source need then try to list them."""
    if not answer.games:
        return False
    from exactdice.engine.bounds.cut_games import calls_endless_game

    return calls_endless_game(answer.games, answer.values)


def narrowing(answer: Answer) -> Iterator[Interval]:
    source = _Source(answer)
    if source.applies and answer.question.ask == "probability":
        yield from _chances(source)
    elif source.applies:
        yield from _moments(source, answer.question.ask == "variance")


def known_laws(answer: Answer) -> Iterator[Counts]:
    source = _Source(answer)
    for cut in source.rounds(_CHANCE_BITS) if source.applies else ():
        law = cut.law
        scale = 4**cut.cutter.bits
        share = floor(cut.known_share() * scale)
        if share:
            yield Counts(
                exported_ways({outcome: ways * share for outcome, ways in law.ways.items()}), law.total * scale
            )
