"""What the cells of a file claim, each read in the light of its heading and of the others."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from exactdice.errors import DiceError
from exactdice.verification.columns import OUTCOME, WAYS
from exactdice.verification.figures import StatedFigure, figures_in, is_count, read, whole_number
from exactdice.verification.floats import SINGLE
from exactdice.verification.judging import AT_LEAST, AT_MOST, Claim
from exactdice.verification.layouts import FigureCell, LayoutReader
from exactdice.verification.rounding import with_precision_settled
from exactdice.verification.xlsx import check_stored

_PAST_ROUNDING = Fraction(101, 100)  # No rounding takes a chance above this.


def _only_as_percentages(figures: Sequence[StatedFigure], bare: Sequence[bool]) -> bool:
    """Whether the figures without a unit must be percentages. One slip above 1 among many chances is not enough."""
    sizes = []
    for stated, is_bare in zip(figures, bare):
        if stated.value and is_bare:
            sizes.append(stated.value)
        elif stated.value and stated.rule != "exact":
            return False  # This file marks its units.
    if not sizes or max(sizes) > 100:
        return False
    return 3 * sum(size > _PAST_ROUNDING for size in sizes) > len(sizes)


def with_each_figure(entries: Sequence[FigureCell]) -> Iterator[FigureCell]:
    """Both figures of a cell such as `1/6 (16.67%)` are judged."""
    for entry in entries:
        check_stored(entry.text)
        yield from (entry._replace(text=text) for text in figures_in(entry.text))


def tail_in(heading: str) -> str:
    """AT_LEAST or AT_MOST if a heading announces cumulative chances, and else nothing."""
    if re.search(r"at.?least|or (more|higher|better)|≥|>=|survival", heading, re.IGNORECASE):
        return AT_LEAST
    if re.search(r"at.?most|or (less|lower|fewer)|≤|<=|cdf|cumul", heading, re.IGNORECASE):
        return AT_MOST
    return ""


def _parameters(entry: FigureCell) -> dict[str, Any]:
    return {name: value for name, value in entry.keys.items() if name != OUTCOME}


def _distribution_key(entry: FigureCell) -> str:
    """The same for all entries of one distribution."""
    return str(_parameters(entry))


def as_ways(entries: Sequence[FigureCell], reader: LayoutReader, ask: str) -> list[FigureCell]:
    """A column of ways as fractions: out of a stated number, or for a distribution out of their sum."""
    heading = entries[0].heading
    if not WAYS.fullmatch(heading) or not all(whole_number(entry.text) is not None for entry in entries):
        return list(entries)
    in_heading = re.search(r"(?:of|in|/) ?([0-9][0-9,]*)", heading)
    if not in_heading and not entries[0].out_of:
        if ask != "distribution":
            raise DiceError(f"`{heading}` are out of how many? Head it `ways of 36`, or add a column `out of`")
        reader.notes.append("The figures are read as ways, out of their sum.")
    sums: Counter[str] = Counter()
    for entry in entries:
        ways, key = whole_number(entry.text) or 0, _distribution_key(entry)
        if entry.tail:
            sums[key] = max(sums[key], ways)  # The largest running total has them all.
        else:
            sums[key] += ways
    fractions = []
    for entry in entries:
        total = entry.out_of or (in_heading and whole_number(in_heading[1])) or sums[_distribution_key(entry)]
        fractions.append(entry._replace(text=f"{whole_number(entry.text)}/{total}"))
    return fractions


def _were_float32(claims: Sequence[Claim]) -> bool:
    """Whether the doubles in full all fit into 24 bits. A short binary fraction such as 0.25 is no evidence."""
    doubles = [claim.stated.value for claim in claims if claim.stated.rule == "tolerance" and claim.stated.value]
    telling = [value for value in doubles if 1e-30 < abs(value) < 1e30 and value.denominator.bit_count() > 1]
    return len(telling) > 1 and all(Fraction(float(value)) % SINGLE.spacing(value) == 0 for value in telling)


def in_float32(claims: list[Claim], asked: bool, notes: list[str]) -> list[Claim]:
    """The claims, as float32 if the user says so or their digits show it."""
    if not asked and not _were_float32(claims):
        return claims
    notes.append("The figures are judged as float32.")
    return [
        claim._replace(stated=claim.stated._replace(rule="tolerance", precision=SINGLE, low=0, high=0))
        for claim in claims
    ]


def _with_zero_and_one_narrowed(figures: Sequence[StatedFigure]) -> list[StatedFigure]:
    """Every probability rounds to 0 or 1, so those alone claim as many decimals as the other figures show."""
    widths = [stated.high - stated.low for stated in figures if stated.rule != "exact" and stated.value is not None]
    half = Fraction(max((width for width in widths if 0 < width < 1), default=0)) / 2
    narrowed = []
    for stated in figures:
        if stated.rule == "digits" and stated.text in ("0", "1") and stated.value is not None:
            stated = stated._replace(low=stated.value - half, high=stated.value + half)
        narrowed.append(stated)
    return narrowed


def _printed(entries: Sequence[FigureCell], reader: LayoutReader, are_chances: bool) -> list[StatedFigure]:
    """Each figure, read in the light of the others."""
    decimal_commas, heading = reader.sheet.decimal_commas, entries[0].heading
    # A chance has no thousands, except as in `1 in 1,296`.
    figures = [read(entry.text, decimal_commas or (are_chances and "in" not in entry.text)) for entry in entries]
    figures = with_precision_settled(figures, decimal_commas)
    if not are_chances:
        return figures
    bare = [bool(re.fullmatch(r"[<>]?[-+0-9.,eE]*[0-9]", entry.text)) for entry in entries]
    if re.search(r"%|per ?cent|pct", heading, re.IGNORECASE):
        why = f"under `{heading}`"
    elif not reader.counts and _only_as_percentages(figures, bare):
        why = "go above 1, so they"
    else:
        return _with_zero_and_one_narrowed(figures)
    if any(bare):
        reader.notes.append(f"The figures {why} are read as percentages.")
    return [stated.scaled(Fraction(1, 100)) if is_bare else stated for stated, is_bare in zip(figures, bare)]


def _counted(entry: FigureCell, trials: int) -> StatedFigure:
    hits = whole_number(entry.text)
    if hits is None:
        return StatedFigure(entry.text, None, problem="not a count")
    if hits > trials:
        return StatedFigure(entry.text, None, problem="more hits than trials")
    return StatedFigure(entry.text, Fraction(hits, trials), "exact")


def _look_like_counts(entries: Sequence[FigureCell]) -> bool:
    """Whether a simulation's figures are numbers of hits. Zeros and ones alone may be shares."""
    filled = [entry.text for entry in entries if entry.text]
    return all(map(is_count, filled)) and any(text not in "01" for text in filled) and "%" not in entries[0].heading


def claims_of(
    entries: Sequence[FigureCell], reader: LayoutReader, ask: str, trials: int | None, log: bool
) -> Iterator[Claim]:
    """One claim for each entry: a printed figure, or in a simulation a share or a count of its trials."""
    if trials and entries[0].trials:
        raise DiceError("the file has a column of trials, so leave out --trials")
    simulated = bool(trials or entries[0].trials)
    counts = reader.counts or (simulated and _look_like_counts(entries))
    if (simulated or counts) and ask in ("mean", "variance"):
        raise DiceError(f"the binomial test applies to probabilities; for a simulated {ask}, give --rel or --abs")
    sums: dict[str, int] = {}
    if counts and simulated:
        reader.notes.append("The figures are read as counts.")
    elif counts:
        if ask != "distribution":
            raise DiceError(
                f"`{entries[0].heading}` holds counts; say out of how many with --trials N, or in a column `trials`"
            )
        for entry in entries:
            key = _distribution_key(entry)
            sums[key] = sums.get(key, 0) + (whole_number(entry.text) or 0)
        reader.notes.append("The figures are read as counts, and their sum as the number of trials.")
    reader.counts = counts
    are_chances = ask in ("probability", "distribution") and not log
    for entry, stated in zip(entries, _printed(entries, reader, are_chances)):
        entry_trials = trials or entry.trials or sums.get(_distribution_key(entry))
        if entry_trials == 0:
            raise DiceError(f"{entry.place}: the counts add up to 0, so there were no trials")
        if counts and entry_trials and entry.text:
            stated = _counted(entry, entry_trials)
        point = {**reader.fixed, **_parameters(entry)}
        yield Claim(point, stated, entry.keys.get(OUTCOME), entry.place, entry_trials, entry.tail)
