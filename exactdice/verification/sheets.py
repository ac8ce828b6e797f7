"""A file of figures held against the exact answer."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.laws import Endless
from exactdice.algebra.rationals import whole
from exactdice.errors import DiceError
from exactdice.render.answers import Asked
from exactdice.solver.answer import checked_depth, parameter_values
from exactdice.syntax.parser import parse
from exactdice.verification.columns import OUTCOME, name_of
from exactdice.verification.figures import Stated, is_count, read, whole_number, without_noise
from exactdice.verification.files import sheet_of
from exactdice.verification.functions import MISSING, unlisted
from exactdice.verification.judging import Claim, Rules
from exactdice.verification.layouts import Entry, Reader
from exactdice.verification.report import Report
from exactdice.verification.spellings import Spellings
from exactdice.verification.truths import Truths

_ENDLESS = "The outcomes are endless; those beyond the file's last are not checked."


class Arrangement(NamedTuple):
    """What the caller says about the file."""

    rows: str | None = None
    cols: str | None = None
    columns: Sequence[str] = ()
    sheet: str | None = None
    trials: str | None = None


def _printed(entries: Sequence[Entry], reader: Reader, chances: bool) -> list[Stated]:
    """Each figure, read in the light of the others."""
    found = [read(entry.text, reader.sheet.decimal_commas or (chances and "in" not in entry.text)) for entry in entries]
    found = _with_doubles_settled(found, reader.sheet.decimal_commas)
    if chances and re.search(r"%|per ?cent|pct", entries[0].heading, re.IGNORECASE):
        bare = [bool(re.fullmatch(r"[<>]?[-+0-9.,eE]*[0-9]", entry.text)) for entry in entries]
        found = [stated.scaled(Fraction(1, 100)) if own else stated for stated, own in zip(found, bare)]
        if any(bare):
            reader.notes.append(f"The figures under `{entries[0].heading}` are read as percentages.")
    elif chances:
        # Every probability rounds to 0 or 1, so those alone claim as many decimals as the other figures show.
        units = [s.high - s.low for s in found if s.rule != "exact" and s.value is not None and 0 < s.high - s.low < 1]
        half = Fraction(max(units, default=0)) / 2
        ends = [s.value if s.rule == "digits" and s.text in ("0", "1") else None for s in found]
        found = [s if end is None else s._replace(low=end - half, high=end + half) for s, end in zip(found, ends)]
    return found


def _with_doubles_settled(figures: list[Stated], decimal_commas: bool) -> list[Stated]:
    """Tell a file of doubles, in which some happen to be short, from one of rounded figures with binary noise."""
    quiet = [
        read(without_noise(stated.text), decimal_commas) if stated.rule == "tolerance" else stated for stated in figures
    ]
    rules = [stated.rule for stated in quiet if stated.value is not None]
    rounded, doubles = rules.count("digits"), rules.count("tolerance")
    if rounded > 1 and rounded > 2 * doubles:
        return [stated._replace(text=own.text) for stated, own in zip(quiet, figures)]
    if not any(stated.rule == "tolerance" and stated.value is not None for stated in figures):
        return figures
    return list(map(_among_doubles, figures))


def _among_doubles(stated: Stated) -> Stated:
    """0.0, 0.5 or 1.0 is a double printed in full. Any other short decimal may be one too, or may be rounded."""
    if stated.value is None or not re.fullmatch(r"-?[0-9]+([.,][0-9]+)?(e[-+]?[0-9]+)?", stated.text, re.IGNORECASE):
        return stated
    padded = re.search("[0-9]0$", stated.text)
    whole = stated.value.denominator.bit_count() == 1 and not padded
    return Stated(stated.text, stated.value) if whole else stated._replace(or_tolerance=True)


def _counted(entry: Entry, trials: int) -> Stated:
    hits = whole_number(entry.text)
    if hits is None or hits > trials:
        return Stated(entry.text, None, problem="not a count" if hits is None else "more hits than trials")
    return Stated(entry.text, Fraction(hits, trials), "exact")


def _claims(entries: Sequence[Entry], reader: Reader, ask: str, trials: int | None) -> Iterator[Claim]:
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
    for entry, stated in zip(entries, _printed(entries, reader, ask in ("probability", "distribution"))):
        own = trials or entry.trials or totals.get(str(point(entry)))
        if own == 0:
            raise DiceError(f"{entry.place}: the counts add up to 0, so there were no trials")
        stated = _counted(entry, own) if counts and own and entry.text else stated
        yield Claim(point(entry), stated, entry.keys.get(OUTCOME), entry.place, own)


def _left_out(claims: Sequence[Claim], truths: Truths, notes: list[str]) -> Iterator[Claim]:
    """An outcome that a file leaves out counts as 0, to the finest digit that the file shows."""
    groups: dict[str, list[Claim]] = {}
    for claim in claims:
        groups.setdefault(str(claim.point), []).append(claim)
    for group, truth in zip(groups.values(), truths.at([group[0].point for group in groups.values()])):
        printed = [c.stated for c in group if c.stated.rule == "digits" and c.stated.text[0] not in "<>"]
        half = min((stated.high - stated.low for stated in printed), default=0) / Fraction(2)
        zero = MISSING._replace(rule="digits", high=half) if half and not group[0].trials else MISSING
        yield from (
            Claim(group[0].point, zero, o, "", group[0].trials) for o in unlisted(truth, (c.outcome for c in group))
        )
        if isinstance(truth._law, Endless) and _ENDLESS not in notes:
            notes.append(_ENDLESS)


def verified_file(
    data: bytes,
    text: str,
    given: Mapping[str, object],
    layout: Arrangement,
    rules: Rules,
    method: str | None,
    depth: int | None,
) -> Report:
    question = parse(text, given)
    fixed = parameter_values(question, given, complete=False)
    trials = None
    if layout.trials is not None:
        trials = whole(whole_number(layout.trials) or layout.trials, "the number of trials", 1)
    names, outcomes = [name for name in question.parameters if name not in fixed], question.ask == "distribution"
    spellings = Spellings(question)
    sheet = sheet_of(data, layout.sheet, spellings.is_outcome)
    if not layout.cols:
        sheet = spellings.with_whole_tuples(sheet, list(question.parameters))
    reader = Reader(sheet, [*names, OUTCOME] if outcomes else names, fixed, spellings)
    grid = bool(layout.cols or (layout.rows and len(reader.names) > 1))
    if grid and layout.columns:
        raise DiceError("--column picks a column of a file with a row a point; a grid needs only --rows and --cols")
    if layout.rows and not grid:
        name_of(layout.rows, reader.names, "--rows")
    grid = grid and not reader.names_columns()
    entries = reader.grid(layout.rows, layout.cols) if grid else reader.listing(layout.columns, bool(trials))
    if not any(entry.text for entry in entries):
        raise DiceError("the file has no rows of figures, so there is nothing to verify")
    limits.check(len(entries), limits.CELLS, "figures")
    claims = list(_claims(entries, reader, question.ask, trials))
    if all(claim.stated.problem in ("not a number", "no figure") for claim in claims):
        raise DiceError(
            f"none of the figures can be read as a number; the first is `{entries[0].text[:40]}`, on {entries[0].place}"
        )
    if rules.chosen and claims[0].trials:
        raise DiceError("a simulation is judged by --alpha, and not by --ulps, --rel or --abs")
    if rules.alpha_chosen and not claims[0].trials:
        raise DiceError("--alpha applies to a simulation; give its size with --trials N")
    truths = Truths(question, method, checked_depth(depth))
    if grid:
        blank = Stated("", Fraction(0), "exact", problem="empty cell, read as 0")
        claims = [claim if claim.stated.text else claim._replace(stated=blank) for claim in claims]
    notes = reader.all_notes()
    if outcomes:
        claims += list(_left_out(claims, truths, notes))
    limits.check(len(claims), 2 * limits.CELLS, "figures")
    return Report(Asked(question, fixed, truths.depth), truths, rules, claims, notes)
