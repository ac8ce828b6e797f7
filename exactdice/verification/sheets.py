"""A file of figures held against the exact answer."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from exactdice import limits
from exactdice.algebra.laws import Endless
from exactdice.algebra.rationals import whole
from exactdice.engine.planning.answer import checked_depth, parameter_values
from exactdice.errors import DiceError
from exactdice.language.parsing import parse
from exactdice.output.answers import Asked
from exactdice.verification import samples
from exactdice.verification.claims import as_ways, claims_of, in_float32, tail_in, with_each_figure
from exactdice.verification.columns import OUTCOME, name_of
from exactdice.verification.figures import Stated, whole_number
from exactdice.verification.files import sheet_of, text_of
from exactdice.verification.functions import MISSING
from exactdice.verification.judging import Claim, Rules
from exactdice.verification.labels import Uses
from exactdice.verification.layouts import Reader
from exactdice.verification.report import Report
from exactdice.verification.results import unlisted
from exactdice.verification.several import chosen_table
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
    table: str | None = None
    tail: str = ""
    samples: bool = False
    float32: bool = False


def _left_out(claims: Sequence[Claim], truths: Truths, notes: list[str]) -> Iterator[Claim]:
    """An outcome that a file leaves out counts as 0, to the finest digit that the file shows."""
    groups: dict[str, list[Claim]] = {}
    for claim in claims:
        groups.setdefault(str(claim.point), []).append(claim)
    for group, truth in zip(groups.values(), truths.at([group[0].point for group in groups.values()])):
        if any(claim.tail for claim in group):
            continue  # Running totals may be given for any outcomes.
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
    truths = Truths(question, method, checked_depth(depth))
    asked, contents = Asked(question, fixed, truths.depth), text_of(data)
    rules.check_ask(question.ask, layout.tail)
    if layout.samples or (contents and not names and not rules.chosen and samples.is_raw(contents, spellings)):
        if contents is None:
            raise DiceError("--samples reads text, and not a workbook")
        parameter_values(question, given)
        notes: list[str] = []
        tally = samples.tally_in(contents, spellings, notes)
        if trials not in (None, sum(tally.values())):
            raise DiceError(f"there are {sum(tally.values()):,} rolls, but --trials is {trials:,}")
        return samples.report_on(asked, truths, rules, [(fixed, tally)], notes)
    sheet = sheet_of(data, contents, layout.sheet, spellings.is_outcome)
    # A grid of pairs is followed by tables of its margins, and says itself which lines it reads.
    if layout.table or not spellings.heads_a_grid(sheet):
        sheet = chosen_table(sheet, layout.table, spellings.is_outcome)
    if not layout.cols:
        sheet = spellings.with_whole_tuples(sheet, list(question.parameters))
    reader = Reader(sheet, [*names, OUTCOME] if outcomes else names, fixed, spellings, Uses(question, fixed))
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
    tail = layout.tail or (tail_in(entries[0].heading) if outcomes else "")
    if tail:
        reader.notes.append(f"Each figure is read as the chance of {tail} its outcome.")
    entries = [entry._replace(tail=entry.tail or tail) for entry in with_each_figure(entries)]
    if not trials and not entries[0].trials:
        entries = as_ways(entries, reader, question.ask)
    claims = list(claims_of(entries, reader, question.ask, trials, rules.log))
    if rules.log and claims[0].trials:
        raise DiceError("--log does not apply to a simulation")
    claims = in_float32(claims, layout.float32, reader.notes)
    if all(claim.stated.problem in ("not a number", "no figure") for claim in claims):
        raise DiceError(
            f"none of the figures can be read as a number; the first is `{entries[0].text[:40]}`, on {entries[0].place}"
        )
    if rules.chosen and claims[0].trials:
        raise DiceError("a simulation is judged by --alpha, and not by --ulps, --rel or --abs")
    if rules.alpha_chosen and not claims[0].trials:
        raise DiceError("--alpha applies to a simulation; give its size with --trials N")
    if grid and not rules.log:
        blank = Stated("", Fraction(0), "exact", problem="empty cell, read as 0")
        claims = [claim if claim.stated.text else claim._replace(stated=blank) for claim in claims]
    notes = reader.all_notes()
    if outcomes and not rules.log:
        claims += list(_left_out(claims, truths, notes))
    limits.check(len(claims), 2 * limits.CELLS, "figures")
    return Report(asked, truths, rules, claims, notes)
