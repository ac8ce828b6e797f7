"""The answer to one question: a probability, a mean or variance, or a distribution."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from math import ceil, inf
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import big, ratio
from exactdice.algebra.laws import Endless, Law
from exactdice.algebra.quantiles import any_label, listing
from exactdice.algebra.rationals import Number, written
from exactdice.errors import LimitError
from exactdice.language.parsing import parse
from exactdice.language.question import Question
from exactdice.language.reading import reading
from exactdice.language.shares import is_share
from exactdice.language.syntax.quoting import without_comments
from exactdice.output import numbers
from exactdice.output.document import Bar, Block, Fields, Figure, Grid, Heading, Lazy, Paragraph
from exactdice.output.numbers import exact_text, outcome_text, share, shortened
from exactdice.output.outcomes import (
    common_length,
    gives_lists,
    member_names,
    need_structure,
    outcome_cell,
    structured,
)
from exactdice.output.shown import Layout, Shown, in_text

_OUTCOME_WRITTEN = 1.3e-5  # Seconds for a row with short numbers.
_TUPLE_ITEMS_PER_OUTCOME = 10  # So many items of a tuple take as long to write as one more outcome.
# Writing long numbers in decimal takes about so many products of their length.
_OUTCOME_WRITTEN_PRODUCTS = 6
_CHANCE_WRITTEN_PRODUCTS = 30  # As a fraction, a percentage, odds and one in so many.

_ROWS = 60  # In a shortened listing. One of up to twice as many is shown whole.
_LONGEST_CAPTION = 300
_BAR = 24  # Characters in the longest bar.
_UNLIKELY = 2000  # A shortened listing leaves out outcomes this many times rarer than the likeliest.
_MOST_WAYS_DIGITS = 100  # Longer ways are printed only where they are asked for in full.
_MEASURED_ROWS = 2000  # Up to so many, every row is measured for the widths of the columns.


class Asked(NamedTuple):
    """What a result answers."""

    question: Question
    values: Mapping[str, Number]
    depth: int | None = None

    @property
    def reading(self) -> str:
        return reading(self.question, self.values, self.depth)

    @property
    def settings(self) -> Mapping[str, Number | str]:
        return {**self.question.settled, **self.question.rules, **self.values}

    @property
    def caption(self) -> str:
        """The sentence, unless it is harder to read than the notation."""
        sentence = self.sentence
        if "(1 if " not in sentence and len(sentence) <= _LONGEST_CAPTION:
            return sentence
        words = {"probability": "The chance of ", "distribution": "The distribution of "}.get(self.question.ask, "")
        return words + self.title.replace("  (", " (")

    @property
    def title(self) -> str:
        settings = [f"{name} = {written(value)}" for name, value in self.settings.items()]
        if self.depth is not None:
            settings.append(f"depth {self.depth}")
        # On one line, a comment would seem to swallow the lines after it.
        text = without_comments(self.question.text)
        title = " ".join(text.split())
        return f"{title}  ({', '.join(settings)})" if settings else title

    @property
    def sentence(self) -> str:
        words = self.reading
        return f"{words[0].upper()}{words[1:]}."

    def blocks(self) -> list[Block]:
        return [Heading(self.title), Paragraph(self.sentence)]

    def data(self) -> dict[str, object]:
        values = {name: written(value) for name, value in self.settings.items()}
        return {"query": self.question.text, "reading": self.reading, "parameters": values, "depth": self.depth}

    def __reduce__(self) -> tuple[Any, ...]:
        # By its text, since the tree of a deep question would overflow the stack of `pickle` or `deepcopy`.
        question = self.question
        return _asked_again, (
            question.text,
            {**dict.fromkeys(question.parameters), **question.rules},
            question.ask,
            self.values,
            self.depth,
        )


def _asked_again(
    text: str, parameters: Mapping[str, object], ask: Any, values: Mapping[str, Number], depth: int | None
) -> Asked:
    with limits.Meter(inf):  # It was read once, under whatever limit its caller set.
        question = parse(text, parameters)
        return Asked(question if ask == question.ask else question._replace(ask=ask, figure=""), values, depth)


def chance_fields(chance: Fraction, whole: bool) -> list[tuple[str, str]]:
    """A chance as a fraction, a percentage, odds, and one in so many.

    >>> [text for _, text in chance_fields(Fraction(2, 5), True)]
    ['2/5', '40.00%', '3 to 2 against', 'about 1 in 2.50']
    """
    chance = ratio(chance)  # Python's own fractions take quadratic time on long numbers.
    bits = chance.denominator.bit_length()
    limits.spend(_CHANCE_WRITTEN_PRODUCTS * limits.multiplying(bits, bits))
    pairs = [("probability", exact_text(chance, whole)), ("percent", numbers.percent(chance))]
    if chance.denominator < 10**12 or not 0 < chance < 1:
        pairs.append(("odds", numbers.odds(chance)))
    else:
        larger = 1 / min(chance, 1 - chance) - 1
        side = "on" if 2 * chance > 1 else "against"
        pairs.append(("odds", f"about {numbers.significant(larger)} to 1 {side}"))
    if chance:
        rounded = numbers.one_in(chance) if chance * 10**12 > 1 else f"1 in {numbers.significant(1 / chance)}"
        is_exact = chance.numerator == 1 and "e" not in rounded
        pairs.append(("that is", rounded if is_exact or rounded.startswith("all") else f"about {rounded}"))
    return pairs


class ValueAnswer(Shown):
    def __init__(self, asked: Asked, method: str, value: Fraction) -> None:
        self.asked, self.method, self.value = asked, method, value

    def _blocks(self, layout: Layout) -> list[Block]:
        question, whole = self.asked.question, layout.whole_numbers
        if question.ask != "probability":
            pairs = [(question.measure, numbers.with_decimal(self.value, whole))]
        elif question.rolls or question.figure:
            pairs = chance_fields(self.value, whole)
        else:
            pairs = [("value", "1, so it holds" if self.value else "0, so it does not hold")]
        if is_share(question):
            pairs.append(("percent", f"{numbers.decimal(100 * self.value, 2)}%"))
        _, exact = pairs[0]
        return [*self.asked.blocks(), Fields([*pairs, ("method", self.method)]), *shortening_note("digits)" in exact)]

    def _inline(self, layout: Layout) -> str:
        return in_text(Figure(written(self.value)), layout)

    def _data(self) -> Mapping[str, object]:
        return {**self.asked.data(), "method": self.method, "value": written(self.value)}

    def _rows(self) -> Iterable[Sequence[str]]:
        return [
            ["query", "reading", "value"],
            [self.asked.question.text, self.asked.reading, Figure(written(self.value))],
        ]


def shortening_note(shortened: bool) -> list[Block]:
    return [Paragraph("Shortened; --full shows all.")] if shortened else []


def is_numeric(law: Law) -> bool:
    return isinstance(law, Endless) or all(isinstance(outcome, int | Fraction) for outcome in law.ways)


def moments_within_limits(law: Law) -> tuple[Fraction, Fraction] | None:
    """The mean and variance. Those of a ranked endless die can be out of reach where all its chances are not."""
    try:
        return law.moments()
    except LimitError:
        if isinstance(law, Counts):
            raise
        return None


class DistributionAnswer(Shown):
    def __init__(self, asked: Asked | None, method: str, law: Law, lists: bool = False) -> None:
        """`lists` says that the outcomes are patterns or rolls, where there is no question to say so."""
        self.asked, self.method, self.law = asked, method, law
        self.listed = listing(law)
        self.remainder = ratio(self.listed.total - sum(self.listed.ways.values()), self.listed.total)
        self.numeric = is_numeric(law)
        self.moments = moments_within_limits(law) if self.numeric else None
        self.lists = gives_lists(asked.question) if asked else lists
        outcomes = self.listed.ways
        self.has_structure = not self.numeric and need_structure(outcomes, self.lists)
        # Only outcomes that have an order get a column for "at least".
        if self.lists:
            self.has_tails = not any_label(outcomes)
        else:
            self.has_tails = self.numeric or all(isinstance(outcome, int | Fraction | float) for outcome in outcomes)
        self.headings = ["outcome"]
        if self.has_structure and not self.lists and (length := common_length(outcomes)):
            # Tuples of one length have a column for each member.
            self.headings = member_names(asked.question if asked else None, length)

    def _cells(self, outcome: Any) -> list[str]:
        if self.numeric:
            return [Figure(outcome_text(outcome))]
        if len(self.headings) > 1:
            return list(map(outcome_cell, outcome))
        return [outcome_cell(outcome, self.lists)]

    def _with_tails(self) -> Iterator[tuple[object, int, int]]:
        """Each outcome with its ways, and the ways to reach at least it."""
        listed, law = self.listed, self.law
        tail: int = listed.total
        if isinstance(law, Endless):
            tail = law.beyond(next(iter(listed.ways)), False) * ratio(tail)  # type: ignore[assignment]
        for outcome, ways in listed.ways.items():
            yield outcome, ways, tail
            tail -= ways

    def _charge(self, fractions: bool) -> None:
        """Pay for writing every row, with its chance reduced if `fractions` are written."""
        bits, first = self.listed.bits, next(iter(self.listed.ways))
        label = _OUTCOME_WRITTEN
        if type(first) is tuple:
            label *= 1 + len(first) / _TUPLE_ITEMS_PER_OUTCOME
        digits = _OUTCOME_WRITTEN_PRODUCTS * limits.multiplying(bits, bits)
        if fractions:
            digits += limits.reducing(bits)
        limits.spend(len(self.listed.ways) * (label + digits))

    def _hides_ways(self, layout: Layout) -> bool:
        return not layout.full and self.listed.total >= 10**_MOST_WAYS_DIGITS

    def _grid(self, layout: Layout) -> tuple[Grid, bool]:
        """A row for each outcome, or for a sample of them; and whether its numbers are shortened."""
        listed, endless = self.listed, isinstance(self.law, Endless)
        total, most, count = listed.total, max(listed.ways.values()), len(listed.ways)
        hides_ways = self._hides_ways(layout)
        short = hides_ways or (not layout.whole_numbers and total.bit_length() > 100)
        shown: range | set[int] = range(count)
        which = ""
        if count <= 2 * _ROWS or layout.whole_tables:
            self._charge(endless or hides_ways)
        elif self.has_tails:
            # Evenly spaced rows of the likely part show the shape, and the first and last show the range.
            likely = [i for i, ways in enumerate(listed.ways.values()) if ways * _UNLIKELY > most]
            shown = {0, count - 1, *likely[:: ceil(len(likely) / _ROWS)]}
        else:
            # Without an order there is no shape to sample.
            by_ways = sorted(range(count), key=list(listed.ways.values()).__getitem__, reverse=True)
            shown, which = set(by_ways[:_ROWS]), "The likeliest "

        def size(ways: int) -> str:
            if hides_ways:
                return numbers.significant(ratio(ways, total), numbers.PROVED_DIGITS)
            exact = str(ratio(ways, total) if endless else big(ways))
            return shortened(exact, 30) if short else exact

        def rows(places: range | set[int]) -> Iterator[Sequence[str]]:
            for place, (outcome, ways, tail) in enumerate(self._with_tails()):
                if place in places:
                    row = [*self._cells(outcome), Figure(size(ways)), Figure(share(ways, total, 2, True))]
                    if self.has_tails:
                        row.append(Figure(share(tail.numerator, total * tail.denominator, 2, True)))
                    eighths = (16 * _BAR * ways + most) // (2 * most)  # Rounded to the nearest.
                    yield [*row, Bar("#" * int(eighths))]

        header = [*self.headings, "probability" if endless or hides_ways else "ways", "exactly"]
        header += ["at least", ""] if self.has_tails else [""]
        caption = ""
        if len(shown) < count:
            caption = f"{which}{len(shown)} of the {count:,} rows (--full shows all):"
        widest = shown
        if len(shown) > _MEASURED_ROWS and self.has_tails:
            # The longest cells are those of the first, last and likeliest outcomes.
            widest = {0, count - 1, list(listed.ways.values()).index(most)}
        return Grid(header, Lazy(lambda: rows(shown)), caption, Lazy(lambda: rows(widest))), short

    def _grids(self, layout: Layout) -> tuple[list[Grid], bool]:
        """The outcomes set out, and whether anything is shortened."""
        if len(self.headings) == 2:
            from exactdice.output import pairs  # Few questions need it at start-up.

            labels = self.asked.question.labels if self.asked else ()
            if paired := pairs.as_grid(self.listed, self.headings, labels):
                self._charge(False)
                ways = paired.ways()
                if (layout.whole_numbers and not self._hides_ways(layout)) or pairs.fits(ways):
                    return [paired.chances(), ways], False
                return [paired.chances()], True
        grid, short = self._grid(layout)
        return [grid], short

    def _blocks(self, layout: Layout) -> list[Block]:
        if self.asked and not self.asked.question.rolls and "figure" in self.asked.question.words:
            (outcome,) = self.listed.ways
            return [
                *self.asked.blocks(),
                Fields([("value", outcome_cell(outcome, self.lists)), ("method", self.method)]),
            ]
        grids, short = self._grids(layout)
        whole = layout.whole_numbers and not self._hides_ways(layout)
        if isinstance(self.law, Counts):
            pairs = [("ways in all", exact_text(self.law.total, whole))]
        else:
            exact = str(self.remainder) if whole else shortened(str(self.remainder))
            pairs = [("remainder", f"{exact} ({numbers.percent(self.remainder)}) for the endless outcomes not listed")]
        if self.moments:
            mean, variance = self.moments
            pairs += [("mean", numbers.with_decimal(mean, whole)), ("variance", numbers.with_decimal(variance, whole))]
            pairs.append(("standard deviation", f"about {shortened(numbers.square_root(variance))}"))
        elif self.numeric:
            pairs.append(("mean and variance", "left out, because their exact values are past the limits"))
        if self.method:
            pairs.append(("method", self.method))
        short |= any("digits)" in value for _, value in pairs)
        return [*(self.asked.blocks() if self.asked else []), *grids, Fields(pairs), *shortening_note(short)]

    def _data(self) -> Mapping[str, object]:
        self._charge(True)
        listed = self.listed
        mean, variance = map(written, self.moments) if self.moments else (None, None)
        structure = {"structured": Lazy(lambda: map(structured, listed.ways))} if self.has_structure else {}
        return {
            **({**self.asked.data(), "method": self.method} if self.asked else {}),
            "distribution": Lazy(
                lambda: (
                    [outcome_text(outcome), str(ratio(ways, listed.total))] for outcome, ways in listed.ways.items()
                )
            ),
            **structure,
            "mean": mean,
            "variance": variance,
            "remainder": str(self.remainder),
        }

    def _rows(self) -> Iterator[Sequence[str]]:
        self._charge(True)
        yield [*self.headings, "probability"]
        for outcome, ways in self.listed.ways.items():
            yield [*self._cells(outcome), Figure(ratio(ways, self.listed.total))]
        if self.remainder:
            yield ["remainder", Figure(self.remainder)]
