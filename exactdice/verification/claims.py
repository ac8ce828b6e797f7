"""What the cells of a file claim, each read in the light of its heading and of the others."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from exactdice.errors import DiceError
from exactdice.verification.columns import OUTCOME, WAYS
from exactdice.verification.figures import Stated, figures_in, is_count, read, whole_number
from exactdice.verification.files import check_stored
from exactdice.verification.floats import SINGLE
from exactdice.verification.judging import AT_LEAST, AT_MOST, Claim
from exactdice.verification.layouts import Entry, Reader
from exactdice.verification.rounding import with_precision_settled

_PAST_ROUNDING = Fraction(101, 100)


def _only_as_percentages(figures: Sequence[Stated], bare: Sequence[bool]) -> bool:
    """One slip above 1 among many chances does not make them all percentages."""
    sizes = [stated.value for stated, own in zip(figures, bare) if own and stated.value]
    marked = any(stated.value and not own and stated.rule != "exact" for stated, own in zip(figures, bare))
    return (
        bool(sizes)
        and not marked
        and max(sizes) <= 100
        and 3 * sum(size > _PAST_ROUNDING for size in sizes) > len(sizes)
    )


def with_each_figure(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Both figures of a cell such as `1/6 (16.67%)` are judged."""
    for entry in entries:
        check_stored(entry.text)
        yield from (entry._replace(text=text) for text in figures_in(entry.text))


def tail_in(heading: str) -> str:
    if re.search(r"at.?least|or (more|higher|better)|≥|>=|survival", heading, re.IGNORECASE):
        return AT_LEAST
    return AT_MOST if re.search(r"at.?most|or (less|lower|fewer)|≤|<=|cdf|cumul", heading, re.IGNORECASE) else ""


def as_ways(entries: Sequence[Entry], reader: Reader, ask: str) -> list[Entry]:
    """A column of ways as fractions: out of a stated number, or for a distribution out of their sum."""
    heading = entries[0].heading
    if not WAYS.fullmatch(heading) or not all(whole_number(entry.text) is not None for entry in entries):
        return list(entries)

    def point(entry: Entry) -> str:
        return str([value for name, value in entry.keys.items() if name != OUTCOME])

    stated = re.search(r"(?:of|in|/) ?([0-9][0-9,]*)", heading)
    sums: Counter[str] = Counter()
    for entry in entries:
        ways = whole_number(entry.text) or 0
        sums[point(entry)] = max(sums[point(entry)], ways) if entry.tail else sums[point(entry)] + ways
    if not stated and not entries[0].out_of:
        if ask != "distribution":
            raise DiceError(f"`{heading}` are out of how many? Head it `ways of 36`, or add a column `out of`")
        reader.notes.append("The figures are read as ways, out of their sum.")
    totals = [entry.out_of or (stated and whole_number(stated[1])) or sums[point(entry)] for entry in entries]
    return [entry._replace(text=f"{whole_number(entry.text)}/{total}") for entry, total in zip(entries, totals)]


def in_float32(claims: list[Claim], asked: bool, notes: list[str]) -> list[Claim]:
    """Doubles in full that all have 24 bits were float32. Shorter figures cannot show that, so the user says it."""
    long = [own.stated.value for own in claims if own.stated.rule == "tolerance" and own.stated.value]
    rich = [value for value in long if 1e-30 < abs(value) < 1e30 and value.denominator.bit_count() > 1]
    if not asked and (len(rich) < 2 or any(Fraction(float(own)) % SINGLE.spacing(own) for own in rich)):
        return claims
    notes.append("The figures are judged as float32.")
    single = {"rule": "tolerance", "precision": SINGLE, "low": 0, "high": 0}
    return [own._replace(stated=own.stated._replace(**single)) for own in claims]  # type: ignore[arg-type]


def _printed(entries: Sequence[Entry], reader: Reader, chances: bool) -> list[Stated]:
    """Each figure, read in the light of the others."""
    found = [read(entry.text, reader.sheet.decimal_commas or (chances and "in" not in entry.text)) for entry in entries]
    found = with_precision_settled(found, reader.sheet.decimal_commas)
    bare = [bool(re.fullmatch(r"[<>]?[-+0-9.,eE]*[0-9]", entry.text)) for entry in entries]
    marked = re.search(r"%|per ?cent|pct", entries[0].heading, re.IGNORECASE)
    if chances and (marked or (not reader.counts and _only_as_percentages(found, bare))):
        found = [stated.scaled(Fraction(1, 100)) if own else stated for stated, own in zip(found, bare)]
        why = f"under `{entries[0].heading}`" if marked else "go above 1, so they"
        if any(bare):
            reader.notes.append(f"The figures {why} are read as percentages.")
    elif chances:
        # Every probability rounds to 0 or 1, so those alone claim as many decimals as the other figures show.
        units = [s.high - s.low for s in found if s.rule != "exact" and s.value is not None and 0 < s.high - s.low < 1]
        half = Fraction(max(units, default=0)) / 2
        ends = [s.value if s.rule == "digits" and s.text in ("0", "1") else None for s in found]
        found = [s if end is None else s._replace(low=end - half, high=end + half) for s, end in zip(found, ends)]
    return found


def _counted(entry: Entry, trials: int) -> Stated:
    hits = whole_number(entry.text)
    if hits is None or hits > trials:
        return Stated(entry.text, None, problem="not a count" if hits is None else "more hits than trials")
    return Stated(entry.text, Fraction(hits, trials), "exact")


def claims_of(entries: Sequence[Entry], reader: Reader, ask: str, trials: int | None, log: bool) -> Iterator[Claim]:
    def point(entry: Entry) -> dict[str, Any]:
        return {**reader.fixed, **{name: value for name, value in entry.keys.items() if name != OUTCOME}}

    if trials and entries[0].trials:
        raise DiceError("the file has a column of trials, so leave out --trials")
    simulated = bool(trials or entries[0].trials)
    filled = [entry.text for entry in entries if entry.text]
    counts = reader.counts or (
        simulated
        and all(map(is_count, filled))
        and any(text not in "01" for text in filled)
        and "%" not in entries[0].heading
    )
    if (simulated or counts) and ask in ("mean", "variance"):
        raise DiceError(f"the binomial test applies to probabilities; for a simulated {ask}, give --rel or --abs")
    if counts and not simulated and ask != "distribution":
        raise DiceError(
            f"`{entries[0].heading}` holds counts; say out of how many with --trials N, or in a column `trials`"
        )
    totals: dict[str, int] = {}
    for entry in entries if counts and not simulated else ():
        totals[str(point(entry))] = totals.get(str(point(entry)), 0) + (whole_number(entry.text) or 0)
    if counts:
        reader.notes.append(
            "The figures are read as counts" + ("." if simulated else ", and their sum as the number of trials.")
        )
    reader.counts = counts
    chances = ask in ("probability", "distribution") and not log
    for entry, stated in zip(entries, _printed(entries, reader, chances)):
        own = trials or entry.trials or totals.get(str(point(entry)))
        if own == 0:
            raise DiceError(f"{entry.place}: the counts add up to 0, so there were no trials")
        stated = _counted(entry, own) if counts and own and entry.text else stated
        yield Claim(point(entry), stated, entry.keys.get(OUTCOME), entry.place, own, entry.tail)
