"""The page's one function: a request in, JSON out."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.rationals import written
from exactdice.api.distributions import Distribution, from_law
from exactdice.api.explaining import explained
from exactdice.api.formulas import Formula
from exactdice.design.strategies import Strategy
from exactdice.engine.bounds.reaching import Wanted
from exactdice.engine.planning.answer import answer_to
from exactdice.errors import DiceError
from exactdice.importers.anydice.running import outputs_of
from exactdice.language.parsing import parse
from exactdice.language.rule_files import Entry, Ruled, RuleFile
from exactdice.output.answers import DistributionAnswer, ValueAnswer, is_numeric
from exactdice.output.proved_answers import PartDistributionAnswer, ProvedAnswer
from exactdice.output.shown import Layout, Shown
from exactdice.output.tables import SHOWS, Table, cell_of, styled
from exactdice.rulebook import running
from exactdice.rulebook.reading import faults_of
from exactdice.web import cards
from exactdice.web.expressions import Expressions
from exactdice.web.gallery import recipes

Json = dict[str, Any]
Progress = Callable[[int, int], None]  # The questions that are done, and all of them.
_PLACE = re.compile(r"rules:([0-9]+):([0-9]+):? ?|line ([0-9]+), column ([0-9]+): ")
_STYLES = ("fraction", "percent", "odds")


@dataclass
class _PageRequest:
    action: str = "run"
    text: str = ""
    dialect: str = ""
    values: dict[str, str] = field(default_factory=dict)  # From the controls.
    show: str = "exactly"
    style: str = "percent"
    index: int = 0  # Of a result.
    format: str = "markdown"

    @property
    def view(self) -> cards.View:
        return cards.View(self.show, self.style)


def _checked(request: object) -> _PageRequest:
    defaults = vars(_PageRequest())
    refusal = DiceError(f"a request is an object with some of the keys {', '.join(defaults)}")
    if not isinstance(request, dict):
        raise refusal
    for key, value in request.items():
        if key not in defaults or type(value) is not type(defaults[key]):
            raise refusal
    checked = _PageRequest(**request)
    if checked.show not in SHOWS or checked.style not in _STYLES:
        raise DiceError(f"`show` is one of {', '.join(SHOWS)}, and `style` one of {', '.join(_STYLES)}")
    limits.check(len(checked.text), limits.RULE_FILE_LENGTH, "characters in a rule file")
    return checked


def _problem(error: DiceError) -> Json:
    """An error, with its place taken out of its message."""
    message = str(error)
    place = _PLACE.match(message)
    if not place:
        return {"message": message, "line": None, "column": None}
    line, column = map(int, filter(None, place.groups()))
    return {"message": message[place.end() :], "line": line, "column": column}


class _PageResult(NamedTuple):
    title: str
    shown: Shown
    reading: str = ""
    question: Ruled | None = None


class _EditorText:
    """The text of the editor, with the values of the controls."""

    def __init__(self, request: _PageRequest) -> None:
        self.request, self.notes = request, list[str]()
        self.is_program = request.dialect == "anydice"
        self.text = "" if self.is_program else request.text
        self.expressions: Expressions | None = None
        if request.dialect and not self.is_program:
            self.expressions = Expressions(request.text, request.dialect)
            self.text = self.expressions.text
        self.rules = RuleFile("rules", self.text)
        self.controls = {name: written(value) for name, value in self.rules.values.items()}
        if self.expressions:
            self.controls = self.expressions.controls

    def values_for(self, entry: Entry) -> dict[str, str]:
        typed = {name: text for name, text in self.request.values.items() if name in self.controls}
        return self.expressions.values_for(entry.statement.line, typed) if self.expressions else typed

    def entry(self, index: int) -> Entry:
        if not 0 <= index < len(self.rules.entries):
            raise DiceError("no such question")
        entry = self.rules.entries[index]
        if isinstance(entry, DiceError):
            raise entry
        if self.expressions and entry.statement.line in self.expressions.faults:
            raise self.expressions.faults[entry.statement.line]
        return entry

    def answered(self, index: int) -> _PageResult:
        entry = self.entry(index)
        if self.expressions:
            self.notes += self.expressions.lines[entry.statement.line].notes
        style, show = self.request.style, self.request.show
        # A copy is the whole report, with its fraction.
        wanted = Wanted.DIGITS if style == "percent" and self.request.action == "run" else Wanted.FRACTION_OR_DIGITS
        settings = running.RunSettings(self.values_for(entry), style=style, show=show, wanted=wanted)
        title, text, shown = running.result_of(self.rules, entry, settings)
        if isinstance(shown, DiceError):
            raise shown
        self.notes += [_PLACE.sub("", note) for note in running.notes_on(self.rules, entry)]
        asked = getattr(shown, "asked", None)
        if isinstance(shown, Table):
            _, asked = shown._contents.asked[0]
        reading = asked.caption if asked else ""
        if self.request.dialect:
            title, reading = self.request.text.split("\n")[entry.statement.line], f"Here that is {text}. {reading}"
        return _PageResult(title or " ".join(text.split()), shown, reading, Ruled(text, self.rules, entry.statement))

    def outputs(self) -> list[_PageResult]:
        outputs = outputs_of(self.request.text)
        self.notes += outputs.notes
        return [_PageResult(name, law) for name, law in outputs]

    def item(self, index: int) -> _PageResult:
        if not self.is_program:
            return self.answered(index)
        if not (outputs := self.outputs()[index : index + 1]):
            raise DiceError("no such output")
        return outputs[0]

    def finished(self, item: _PageResult) -> Shown:
        """The result in the view that is asked for."""
        if isinstance(item.shown, DistributionAnswer):
            return cards.as_table(item.title, from_law(item.shown.law, item.shown.asked), self.request.view)
        if isinstance(item.shown, PartDistributionAnswer) or (isinstance(item.shown, Distribution) and len(item.shown)):
            return cards.as_table(item.title, item.shown, self.request.view)
        return item.shown

    def card(self, item: _PageResult) -> Json:
        shown, question = self.finished(item), item.question
        details = ["formula", "working"] if question else []
        card: Json = {"title": item.title, "reading": item.reading, "details": details}
        if question and re.search(r"(?i)m(?:ax|in)imi[sz]e\b", self.rules.source_of(question, ())):
            details.append("strategy")
        if isinstance(shown, ValueAnswer | ProvedAnswer):
            return card | {"value": cards.of_value(shown, self.request.view)}
        if not isinstance(shown, Table):
            return card | {"reading": "The empty die."}
        # The chances of pairs are shown as a grid, which only the original answer has.
        is_grid = any(type(key) is tuple and len(key) == 2 for key in shown._contents.rows.keys[:1])
        keeps_grid = isinstance(item.shown, DistributionAnswer) and is_grid and self.request.show == "exactly"
        card |= {"table": cards.html_of(item.shown if keeps_grid else shown), "chart": cards.chart_of(shown)}
        if isinstance(item.shown, DistributionAnswer) and is_numeric(item.shown.law):
            with suppress(DiceError):
                card["mean"] = styled(item.shown.law.moments()[0], "decimal", 2, False)
        if isinstance(item.shown, PartDistributionAnswer) and "mean" in item.shown.moments:
            card["mean"] = cell_of(item.shown.moments["mean"], "decimal", 2, False)
        return card

    def results(self, problems: list[DiceError], progress: Progress) -> Iterator[Json | None]:
        """None stands for a question with an error, whose last good result the page keeps."""
        if self.is_program:
            yield from map(self.card, self.outputs())
        for index in range(len(self.rules.entries)):
            progress(index, len(self.rules.entries))
            try:
                with limits.Meter(1):
                    yield self.card(self.answered(index))
            except DiceError as error:
                problems.append(error)
                yield None

    def formula(self, index: int) -> Shown:
        """The formula with the file's values as symbols, or with their numbers if there is no such formula."""
        entry = self.entry(index)
        names = "|".join(map(re.escape, self.rules.values))
        with suppress(DiceError):
            free = RuleFile("rules", re.sub(rf"(?m)^(?:{names})\s*=[^;\n]*$", "", self.text))
            return Formula(Ruled(entry.statement.text, free, entry.statement), {}, None)
        return Formula(*self.question(index), None)

    def question(self, index: int) -> tuple[Ruled, Mapping[str, str]]:
        entry = self.entry(index)
        question = Ruled(entry.statement.text, self.rules, entry.statement)
        values = self.values_for(entry)
        parsed = parse(question, values)
        return question, {name: value for name, value in values.items() if parsed.takes(name)}


def _run(editor: _EditorText, progress: Progress) -> Json:
    problems = list(faults_of(editor.rules))
    results = list(editor.results(problems, progress))
    distinct_problems = {str(problem): problem for problem in problems}
    return {
        "results": results,
        "problems": list(map(_problem, distinct_problems.values())),
        "parameters": editor.controls,
        "notes": list(dict.fromkeys(editor.notes)),
    }


def _detail(editor: _EditorText, action: str, index: int) -> Shown:
    if action == "formula":
        return editor.formula(index)
    question, values = editor.question(index)
    if action == "working":
        return explained(question, values, None, None)
    return Strategy(answer_to(question, "", values, None, None))


def _start() -> Json:
    package = files("exactdice")
    return {
        "example": package.joinpath("web/example.dice").read_text(encoding="utf-8"),
        "guide": package.joinpath("cli/notation.txt").read_text(encoding="utf-8"),
        "gallery": [recipe._asdict() for recipe in recipes()],
    }


def respond(request: object, progress: Progress = lambda done, total: None) -> Json:
    """The actions are start, run, copy, formula, working and strategy. An answer with `problems` alone is a refusal."""
    try:
        with limits.Meter(1):
            asked = _checked(request)
            match asked.action:
                case "start":
                    return _start()
                case "run":
                    return _run(_EditorText(asked), progress)
                case "copy":
                    editor = _EditorText(asked)
                    return {"text": editor.finished(editor.item(asked.index)).render(asked.format)}
                case "formula" | "working" | "strategy":
                    detail = _detail(_EditorText(asked), asked.action, asked.index)
                    return {"html": detail._written(Layout("html", screen=True))}
            raise DiceError(f"there is no action `{asked.action}`")
    except DiceError as error:
        return {"problems": [_problem(error)]}
