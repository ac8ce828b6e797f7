"""What each command does. Each imports only what it needs, so that a plain question starts fast."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.rationals import exact
from exactdice.cli import streams
from exactdice.engine.planning.answer import answer_to
from exactdice.errors import DiceError
from exactdice.language.parsing import parse
from exactdice.output.answers import Asked, DistributionAnswer, ValueAnswer
from exactdice.output.figures import BareFigure, ShownPlot
from exactdice.output.shown import Shown

_HIGHEST_LIMIT = 10**12


class Result(NamedTuple):
    shown: Shown
    status: int = 0
    picture: bytes | None = None
    errors: Sequence[DiceError] = ()  # Of the parts that have no answer.


def limit_of(options: Namespace) -> float | None:
    return None if options.limit is None else float(min(exact(options.limit, "the limit"), _HIGHEST_LIMIT))


def files_read(name: str, operands: Sequence[str], options: Namespace) -> list[str]:
    """The paths of a command's inputs, as the user wrote them."""
    paths = list({"run": operands, "verify": operands[1:]}.get(name, ()))
    if getattr(options, "rules", None) is not None:
        paths.append(options.rules)
    return paths


def reads_standard_input(name: str, operands: Sequence[str], options: Namespace) -> bool:
    if name == "verify":
        return not options.function and list(operands[1:]) in ([], ["-"])
    return name == "run" and operands[0] == "-"


def _tell_notes(questions: Iterable[str], options: Namespace) -> None:
    for text in questions:
        # A question that cannot be read is reported by the command itself.
        with suppress(DiceError):
            for note in parse(text, _assignments(options.set or ())).notes:
                streams.tell(f"note: {note}\n")


def carried_out(name: str, operands: Sequence[str], options: Namespace) -> Result:
    if (options.dialect or "").lower() == "anydice":
        return _anydice(name, operands, options)
    if name == "run":
        return run(operands, options)
    count = 1 if name == "verify" else len(operands)
    questions = list(operands[:count])
    if options.dialect is not None:
        from exactdice.cli.dialects import translated

        questions = [translated(question, options.dialect) for question in questions]
    if options.rules is not None:
        from exactdice.rulebook.reading import checked_rules

        rules = checked_rules(options.rules)
        questions = [rules.question(question) for question in questions]
    if name in ("", "table") and questions[1:] and not options.dialect:
        from exactdice.cli.splitting import rejoined

        questions = rejoined(questions, _ranges(options))
    _tell_notes(questions, options)
    command: Callable[[Sequence[str], Namespace], Result] = globals()[name or "ask"]
    result = command([*questions, *operands[count:]], options)
    if getattr(options, "depth", None) is not None and (
        options.format in ("csv", "xlsx") or isinstance(result.shown, BareFigure)
    ):
        streams.tell(f"note: this is cut off at depth {options.depth}\n")
    return result


def _anydice(name: str, operands: Sequence[str], options: Namespace) -> Result:
    from exactdice.cli.dialects import program
    from exactdice.decoding import decoded

    if name not in ("", "table", "run"):
        raise DiceError(f"`{name}` takes our notation; an AnyDice program goes to `exactdice run FILE`")
    texts = [decoded(_contents(operands[0]), "the program")] if name == "run" else operands
    shown, picture = program(texts, options, _show(options), _plot_ending(options.plot))
    return Result(shown, 0, picture)


def _assignments(pairs: Iterable[str | None], flag: str = "--set") -> dict[str, Any]:
    found: dict[str, Any] = {}
    for pair in filter(None, pairs):
        name, equals, value = map(str.strip, pair.partition("="))
        if not (name and equals and value):
            example = {"--set": "n=5", "--heading": "outcome=Wounds"}.get(flag, "n=2..10")
            raise DiceError(f"{flag} takes a name and its value, such as {example}, not `{pair}`")
        if name in found:
            raise DiceError(f"`{name}` is given twice")
        found[name] = value
    return found


def _values(options: Namespace) -> dict[str, Any]:
    values = _assignments(options.set or ())
    if ranged := [name for name, value in values.items() if ".." in value]:
        raise DiceError(f"`{ranged[0]}` needs one value here; for a range, use `exactdice table` with --rows")
    return values


def _ranges(options: Namespace) -> dict[str, Any]:
    axes = [getattr(options, axis, None) for axis in ("rows", "cols")]
    _assignments(axes, "--rows or --cols")
    return _assignments([*axes, *(options.set or ())])


def _axis_name(options: Namespace, axis: str) -> str:
    """The parameter that --rows or --cols names, if any."""
    return next(iter(_assignments([getattr(options, axis, None)], f"--{axis}")), "")


def ask(questions: Sequence[str], options: Namespace) -> Result:
    ranged = any(".." in pair or "," in pair for pair in options.set or ())
    trimmed = options.heading or options.fold or options.with_mean or options.skip_certain or options.show_plot
    # Without the word `table`, people read percentages more easily.
    default = "percent" if options.format in ("text", "markdown", "html", "latex") else "fraction"
    if questions[1:] or ranged or trimmed or options.at_least or options.at_most or options.label or options.caption:
        return table(questions, options, default)
    answer = answer_to(questions[0], "", _values(options), options.method, options.depth)
    style = getattr(options, "as")
    if answer.question.ask == "distribution" and (style or options.digits):
        return table(questions, options, default)
    picture = table(questions, options, default).picture if options.plot else None
    asked = Asked(answer.question, answer.values, answer.depth)
    if answer.question.ask == "distribution":
        law = answer.law()
        return Result(DistributionAnswer(asked, answer.method, law), 0, picture)
    value = answer.value()
    found = ValueAnswer(asked, answer.method, value)
    return Result(_bare(found, options) if style or options.digits else found, 0, picture)


def _bare(answer: ValueAnswer, options: Namespace) -> BareFigure:
    from exactdice.design.tables import check_measure, checked_style
    from exactdice.engine.planning.batch import ways_in_all
    from exactdice.output.tables import styled

    style, digits = checked_style(getattr(options, "as") or "fraction", options.digits)
    check_measure(answer.asked.question.ask, style)
    total = ways_in_all(*answer.asked) if style == "ways" else 1
    is_chance = answer.asked.question.ask == "probability"
    return BareFigure(answer, styled(answer.value, style, digits, is_chance, total, dash=False))


def table(questions: Sequence[str], options: Namespace, default_style: str = "fraction") -> Result:
    from exactdice.design import tables
    from exactdice.design.trimming import Trimmings
    from exactdice.output import plots

    ending = _plot_ending(options.plot)
    if options.show_plot and not ending:
        raise DiceError("--show-plot needs --plot FILE")
    show = _show(options)
    labels = options.label or questions
    if len(labels) != len(questions) or len(set(labels)) < len(labels):
        raise DiceError("give each question its own --label, in the order of the questions")
    rows, cols = _axis_name(options, "rows"), _axis_name(options, "cols")
    asked_style = getattr(options, "as")
    style, digits = tables.checked_style(asked_style or default_style, options.digits)
    headings = _assignments(options.heading, "--heading") if options.heading else None
    trimmings = Trimmings(headings, options.fold, options.with_mean, options.skip_certain)
    items = dict(zip(labels, questions))
    contents = tables.contents_of(
        items, _ranges(options), show, options.method, options.depth, (rows, cols), style, trimmings
    )
    down, across = contents.rows, contents.columns
    if (across.kind == "parameter" and across.name == rows) or (down.kind == "parameter" and down.name == cols):
        contents = contents.transposed()
    if not asked_style and contents.measure != "probability":
        style = "fraction" if digits is None else "decimal"
    found = tables.finished(contents, style, digits, options.caption)
    if not ending:
        return Result(found)
    picture = plots.picture(found, ending)
    for note in picture.notes:
        streams.tell(f"note: {note}\n")
    return Result(ShownPlot(options.plot, found._title()) if options.show_plot else found, 0, picture.data)


def _show(options: Namespace) -> str:
    if options.at_least and options.at_most:
        raise DiceError("give --at-least or --at-most, not both")
    if options.at_least:
        return "at-least"
    return "at-most" if options.at_most else "exactly"


def _plot_ending(path: str | None) -> str:
    """Empty if no plot is asked for."""
    if path is None:
        return ""
    from exactdice.output import plots

    ending = path.rpartition(".")[2].lower()
    if ending not in plots.ENDINGS:
        raise DiceError(f"a plot is a .png, .svg or .pdf file, not `{path}`")
    plots.require_matplotlib()
    return ending


def run(operands: Sequence[str], options: Namespace) -> Result:
    from exactdice.design.tables import checked_style
    from exactdice.rulebook.reading import read_rules
    from exactdice.rulebook.running import Appendix, Settings

    if options.dialect:
        raise DiceError("a rule file is in our notation; `run` takes only the dialect anydice")
    if options.plot or options.at_least or options.at_most:
        raise DiceError("with `run`, --plot, --at-least and --at-most are for AnyDice programs")
    style, digits = checked_style(getattr(options, "as") or "fraction", options.digits)
    found = Appendix.of_file(read_rules(operands[0]), Settings(_values(options), options.depth, style, digits))
    for note in found.notes:
        streams.tell(f"note: {note}\n")
    return Result(found, max([error.exit_status for error in found.errors], default=0), None, found.errors)


def formula(operands: Sequence[str], options: Namespace) -> Result:
    from exactdice.api.formulas import Formula

    return Result(Formula(operands[0], _values(options), options.depth))


def explain(operands: Sequence[str], options: Namespace) -> Result:
    from exactdice.api.explaining import explained

    return Result(explained(operands[0], _values(options), options.method, options.depth))


def solve(operands: Sequence[str], options: Namespace) -> Result:
    from exactdice.design.solving import Solution

    name, within, targets = getattr(options, "for"), getattr(options, "in"), (options.at_least, options.at_most)
    return Result(Solution(operands[0], name, *targets, within, _values(options), options.method, options.depth))


def strategy(operands: Sequence[str], options: Namespace) -> Result:
    from exactdice.design.strategies import Strategy

    return Result(Strategy(answer_to(operands[0], "", _values(options), None, options.depth)))


def relabel(operands: Sequence[str], options: Namespace) -> Result:
    from exactdice.design.relabelling import Relabelling

    found = Relabelling(operands[0], options.sides, _values(options))
    return Result(found, int(not found.sets))


def same(operands: Sequence[str], options: Namespace) -> Result:
    from exactdice.design.sameness import Sameness

    found = Sameness((operands[0], operands[1]), _values(options), options.method, options.depth)
    return Result(found, int(not found.same))


def approx(operands: Sequence[str], options: Namespace) -> Result:
    from exactdice.design.approximation import Approximation

    ending = _plot_ending(options.plot)
    found = Approximation(answer_to(operands[0], "", _values(options), None, options.depth))
    if not ending:
        return Result(found)
    from exactdice.design.approximation import picture

    return Result(found, 0, picture(found, ending))


def vectors(operands: Sequence[str], options: Namespace) -> Result:
    from exactdice.verification.vectors import Vectors

    return Result(Vectors(operands[0], _ranges(options), options.method, options.depth))


def _imported(target: str) -> Callable[..., Any]:
    """A function from `module:name`, where the module may be in the current folder, or from `file.py:name`."""
    import importlib
    import os
    from functools import reduce

    module, _, name = target.rpartition(":")
    if not module or not name:
        raise DiceError(f"--function takes module:name, such as tower:chance, not `{target}`")
    folder, module = os.path.split(module[:-3]) if module.endswith(".py") else ("", module)
    sys.path.insert(0, os.path.abspath(folder))
    try:
        found: Any = reduce(getattr, name.split("."), importlib.import_module(module))
    except (Exception, SystemExit) as error:
        raise DiceError(f"`{target}` cannot be loaded: {type(error).__name__}: {error}") from None
    if not callable(found):
        raise DiceError(f"`{target}` is not a function")
    return found  # type: ignore[no-any-return]


def _contents(path: str) -> bytes:
    most = int(limits.FILE_BYTES * limits.factor()) + 1
    try:
        if path == "-":
            if sys.stdin is None:
                raise DiceError("`-` cannot be read: standard input is closed")
            return sys.stdin.buffer.read(most)
        with open(path, "rb") as file:
            return file.read(most)
    except OSError as error:
        raise DiceError(f"`{path}` cannot be read: {error.strerror}") from None


def verify(operands: Sequence[str], options: Namespace) -> Result:
    from contextlib import redirect_stdout

    from exactdice.verification import functions, judging, sheets

    rules = judging.Rules(options.ulps, options.rel, options.abs, options.alpha, options.log)
    tail = functions.tail_for(_show(options))
    if options.function:
        if operands[1:] or options.column or options.sheet or options.table or options.samples or options.float32:
            raise DiceError("--function takes ranges, such as --set n=2..50, and no file or flag that describes one")
        task = functions.Task(rules, options.method, options.depth, options.trials, tail)
        with redirect_stdout(sys.stderr):  # What the function prints is no part of the result.
            report = functions.verified(_imported(options.function), operands[0], _ranges(options), task)
    else:
        if not operands[1:] and (not sys.stdin or sys.stdin.isatty()):
            raise DiceError("give a file of figures, or `-` for standard input, or --function module:name")
        data = _contents(operands[1] if operands[1:] else "-")
        layout = sheets.Arrangement(
            options.rows,
            options.cols,
            options.column or (),
            options.sheet,
            options.trials,
            options.table,
            tail,
            options.samples,
            options.float32,
        )
        report = sheets.verified_file(data, operands[0], _values(options), layout, rules, options.method, options.depth)
    return Result(report, int(not report.ok))
