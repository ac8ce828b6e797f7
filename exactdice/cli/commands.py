"""What each command does. Each imports only what it needs, so that a plain question starts fast."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.errors import DiceError
from exactdice.render.answers import Asked, DistributionAnswer, ValueAnswer
from exactdice.render.shown import Shown
from exactdice.solver.answer import answer_to


class Result(NamedTuple):
    shown: Shown
    status: int = 0
    picture: bytes | None = None


def _assignments(pairs: Iterable[str | None], flag: str = "--set") -> dict[str, Any]:
    found: dict[str, Any] = {}
    for pair in filter(None, pairs):
        name, equals, value = map(str.strip, pair.partition("="))
        if not (name and equals and value):
            raise DiceError(
                f"{flag} takes a name and its value, such as n={'5' if flag == '--set' else '2..10'}, not `{pair}`"
            )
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
    if questions[1:] or ranged or options.at_least or options.at_most or options.label or options.caption:
        return table(questions, options)
    picture = table(questions, options).picture if options.plot else None
    answer = answer_to(questions[0], "", _values(options), options.method, options.depth)
    asked = Asked(answer.question, answer.values, answer.depth)
    if answer.question.ask == "distribution":
        law = answer.law()
        return Result(DistributionAnswer(asked, answer.method, law), 0, picture)
    value = answer.value()
    return Result(ValueAnswer(asked, answer.method, value), 0, picture)


def table(questions: Sequence[str], options: Namespace) -> Result:
    from exactdice.design import plots, tables

    ending = (options.plot or "").rpartition(".")[2].lower()
    if options.plot is not None:
        if ending not in plots.ENDINGS:
            raise DiceError(f"a plot is a .png, .svg or .pdf file, not `{options.plot}`")
        plots.require_matplotlib()
    if options.at_least and options.at_most:
        raise DiceError("give --at-least or --at-most, not both")
    labels = options.label or questions
    if len(labels) != len(questions) or len(set(labels)) < len(labels):
        raise DiceError("give each question its own --label, in the order of the questions")
    rows, cols = _axis_name(options, "rows"), _axis_name(options, "cols")
    show = "exactly"
    if options.at_least:
        show = "at-least"
    elif options.at_most:
        show = "at-most"
    digits = getattr(options, "digits", None)
    style, digits = tables.checked_style(getattr(options, "as", None) or "fraction", digits)
    items = dict(zip(labels, questions))
    contents = tables.contents_of(items, _ranges(options), show, options.method, options.depth, (rows, cols), style)
    down, across = contents.rows, contents.columns
    if (across.kind == "parameter" and across.name == rows) or (down.kind == "parameter" and down.name == cols):
        contents = contents.transposed()
    # Without the word `table` there is no --as, and people read percentages more easily.
    for_people = options.format in ("text", "markdown", "html", "latex")
    if not hasattr(options, "as") and for_people and contents.measure == "probability":
        style = "percent"
    found = tables.finished(contents, style, digits, options.caption)
    return Result(found, 0, plots.picture(found, ending) if ending else None)


def formula(operands: Sequence[str], options: Namespace) -> Result:
    from exactdice.api.formulas import Formula

    return Result(Formula(operands[0], _values(options), options.depth))


def explain(operands: Sequence[str], options: Namespace) -> Result:
    from exactdice.api.explanations import Explanation

    return Result(Explanation(operands[0], _values(options), options.method, options.depth))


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

    return Result(Approximation(answer_to(operands[0], "", _values(options), None, options.depth)))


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

    rules = judging.Rules(options.ulps, options.rel, options.abs, options.alpha)
    if options.function:
        if operands[1:] or options.column or options.sheet or options.trials or options.alpha:
            raise DiceError(
                "--function takes ranges, such as --set n=2..50, and no file, --column, --sheet, --trials or --alpha"
            )
        with redirect_stdout(sys.stderr):  # What the function prints is no part of the result.
            function = _imported(options.function)
            report = functions.verified(function, operands[0], _ranges(options), rules, options.method, options.depth)
    else:
        if not operands[1:] and (not sys.stdin or sys.stdin.isatty()):
            raise DiceError("give a file of figures, or `-` for standard input, or --function module:name")
        data = _contents(operands[1] if operands[1:] else "-")
        layout = sheets.Arrangement(options.rows, options.cols, options.column or (), options.sheet, options.trials)
        report = sheets.verified_file(data, operands[0], _values(options), layout, rules, options.method, options.depth)
    return Result(report, int(not report.ok))
