"""A file of figures held against the exact answer."""

from collections.abc import Container, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from exactdice import limits
from exactdice.algebra.laws import Endless
from exactdice.algebra.rationals import whole
from exactdice.engine.planning.answer import checked_depth, parameter_values
from exactdice.errors import DiceError
from exactdice.language.parsing import parse
from exactdice.language.question import Question
from exactdice.output.answers import Asked
from exactdice.verification import samples
from exactdice.verification.axis_labels import ParameterUses
from exactdice.verification.claims import as_ways, claims_of, in_float32, tail_in, with_each_figure
from exactdice.verification.columns import OUTCOME, name_of
from exactdice.verification.distribution_shapes import unlisted
from exactdice.verification.exact_answers import ExactAnswers
from exactdice.verification.figures import StatedFigure, read, whole_number
from exactdice.verification.files import sheet_of, text_of
from exactdice.verification.function_checks import MISSING
from exactdice.verification.judging import Claim, Tolerances
from exactdice.verification.layouts import LayoutReader
from exactdice.verification.lines import TextSheet
from exactdice.verification.report import Report
from exactdice.verification.spellings import Spellings
from exactdice.verification.tables import chosen_table

_ENDLESS = "The outcomes are endless; those beyond the file's last are not checked."


class FileOptions(NamedTuple):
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


def _left_out(claims: Sequence[Claim], exact_answers: ExactAnswers, notes: list[str]) -> Iterator[Claim]:
    """An outcome that a file leaves out counts as 0, to the finest digit that the file shows."""
    groups: dict[str, list[Claim]] = {}
    for claim in claims:
        groups.setdefault(str(claim.point), []).append(claim)
    for group, truth in zip(groups.values(), exact_answers.at([group[0].point for group in groups.values()])):
        if any(claim.tail for claim in group):
            continue  # Running totals may be given for any outcomes.
        point, trials = group[0].point, group[0].trials
        figures = [claim.stated for claim in group]
        rounded = [stated for stated in figures if stated.rule == "digits" and stated.text[0] not in "<>"]
        half = min((stated.high - stated.low for stated in rounded), default=0) / Fraction(2)
        zero = MISSING
        if half and not trials:
            zero = MISSING._replace(rule="digits", high=half)
        for outcome in unlisted(truth, (claim.outcome for claim in group), exact_answers.may_go_on(point)):
            yield Claim(point, zero, outcome, "", trials)
        if (isinstance(truth._law, Endless) or exact_answers.may_go_on(point)) and _ENDLESS not in notes:
            notes.append(_ENDLESS)


def _defaults_of(question: Question, given: Container[str]) -> list[str]:
    """The names that the question takes from a rule file, for which a table may have values of its own."""
    rules = [name for name, rule in question.definitions.items() if name in question.declared and not rule.parameters]
    return [name for name in dict.fromkeys([*question.settled, *rules]) if name not in given]


def _is_varied(name: str, question: Question, sheet: TextSheet, layout: FileOptions) -> bool:
    """Whether a flag or a heading names it. A definition may also head its own figures, which are numbers."""
    flagged = [layout.rows, layout.cols, *[choice.partition("=")[0] for choice in layout.columns if "=" in choice]]
    if name.casefold() in [word.strip().casefold() for word in flagged if word]:
        return True
    for line, below in pairwise(sheet.lines):
        for heading, cell in zip(line.cells, below.cells):
            if heading.casefold() != name.casefold() or len(line.filled) < 2:
                continue
            # Beside a figure, a definition's name is the label of a row.
            if name in question.settled or all(read(text).value is None for text in [cell, *line.filled]):
                return True
    return False


def _with_values_of(claims: Sequence[Claim], asked: Asked, text: str, given: Mapping[str, object]) -> Asked:
    """The question in which each name has the values that the file gives it, be they numbers or rules."""
    varied = {name: [claim.point[name] for claim in claims] for name in claims[0].point if name not in given}
    varied = {name: list(dict.fromkeys(values)) for name, values in varied.items()}
    return asked._replace(question=parse(text, {**given, **varied}))


def _reader_of(
    sheet: TextSheet, layout: FileOptions, asked: Asked, spellings: Spellings, given: Container[str]
) -> LayoutReader:
    """A reader of the one table that is meant."""
    question, fixed = asked.question, asked.values
    # A grid of pairs is followed by tables of its margins, and says itself which lines it reads.
    if layout.table or not spellings.heads_a_grid(sheet):
        sheet = chosen_table(sheet, layout.table, spellings.is_outcome)
    if not layout.cols:
        sheet = spellings.with_whole_tuples(sheet, list(question.parameters))
    names = [name for name in question.parameters if name not in fixed]
    names += [name for name in _defaults_of(question, given) if _is_varied(name, question, sheet, layout)]
    if question.ask == "distribution":
        names.append(OUTCOME)
    return LayoutReader(sheet, names, fixed, spellings, ParameterUses(question, fixed))


def _is_grid(reader: LayoutReader, layout: FileOptions) -> bool:
    announced = bool(layout.cols or (layout.rows and len(reader.names) > 1))
    if announced and layout.columns:
        raise DiceError("--column picks a column of a file with a row a point; a grid needs only --rows and --cols")
    if layout.rows and not announced:
        name_of(layout.rows, reader.names, "--rows")  # It has no effect, but must be a name.
    return announced and not reader.names_columns()


def _claims_in(
    reader: LayoutReader, layout: FileOptions, ask: str, rules: Tolerances, trials: int | None
) -> list[Claim]:
    """What the cells of a table claim."""
    is_grid = _is_grid(reader, layout)
    entries = reader.grid(layout.rows, layout.cols) if is_grid else reader.listing(layout.columns, bool(trials))
    if not any(entry.text for entry in entries):
        raise DiceError("the file has no rows of figures, so there is nothing to verify")
    limits.check(len(entries), limits.CELLS, "figures")
    tail = layout.tail
    if not tail and ask == "distribution":
        tail = tail_in(entries[0].heading)
    if tail:
        reader.notes.append(f"Each figure is read as the chance of {tail} its outcome.")
    entries = [entry._replace(tail=entry.tail or tail) for entry in with_each_figure(entries)]
    if not trials and not entries[0].trials:
        entries = as_ways(entries, reader, ask)
    claims = list(claims_of(entries, reader, ask, trials, rules.log))
    simulated = bool(claims[0].trials)
    if rules.log and simulated:
        raise DiceError("--log does not apply to a simulation")
    claims = in_float32(claims, layout.float32, reader.notes)
    if all(claim.stated.problem in ("not a number", "no figure") for claim in claims):
        raise DiceError(
            f"none of the figures can be read as a number; the first is `{entries[0].text[:40]}`, on {entries[0].place}"
        )
    if rules.chosen and simulated:
        raise DiceError("a simulation is judged by --alpha, and not by --ulps, --rel or --abs")
    if rules.alpha_chosen and not simulated:
        raise DiceError("--alpha applies to a simulation; give its size with --trials N")
    if is_grid and not rules.log:
        blank = StatedFigure("", Fraction(0), "exact", problem="empty cell, read as 0")
        claims = [claim if claim.stated.text else claim._replace(stated=blank) for claim in claims]
    return claims


def verified_file(
    data: bytes,
    text: str,
    given: Mapping[str, object],
    layout: FileOptions,
    rules: Tolerances,
    method: str | None,
    depth: int | None,
) -> Report:
    """The report on a file of figures or of rolls, for the question `text` with the `given` parameters."""
    question = parse(text, given)
    fixed = parameter_values(question, given, complete=False)
    trials = None
    if layout.trials is not None:
        trials = whole(whole_number(layout.trials) or layout.trials, "the number of trials", 1)
    spellings = Spellings(question)
    exact_answers = ExactAnswers(question, method, checked_depth(depth))
    asked, contents = Asked(question, fixed, exact_answers.depth), text_of(data)
    rules.check_ask(question.ask, layout.tail)
    may_be_rolls = not rules.chosen and all(name in fixed for name in question.parameters)
    if layout.samples or (may_be_rolls and contents and samples.has_one_roll_a_line(contents, spellings)):
        if contents is None:
            raise DiceError("--samples reads text, and not a workbook")
        parameter_values(question, given)  # Refuses a parameter that has no value.
        notes: list[str] = []
        tally = samples.tally_in(contents, spellings, notes)
        if trials not in (None, sum(tally.values())):
            raise DiceError(f"there are {sum(tally.values()):,} rolls, but --trials is {trials:,}")
        return samples.report_on(asked, exact_answers, rules, [(fixed, tally)], notes)
    sheet = sheet_of(data, contents, layout.sheet, spellings.is_outcome)
    reader = _reader_of(sheet, layout, asked, spellings, given)
    claims = _claims_in(reader, layout, question.ask, rules, trials)
    asked = _with_values_of(claims, asked, text, given)
    are_floats = all(rules.rule(claim) == "tolerance" for claim in claims)
    exact_answers = ExactAnswers(asked.question, method, asked.depth, are_floats)
    notes = reader.all_notes()
    if question.ask == "distribution" and not rules.log:
        claims += list(_left_out(claims, exact_answers, notes))
    limits.check(len(claims), 2 * limits.CELLS, "figures")
    return Report(asked, exact_answers, rules, claims, notes)
