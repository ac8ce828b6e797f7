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
from exactdice.engine.planning.answer import answer_to
from exactdice.errors import DiceError
from exactdice.importers.anydice.running import outputs_of
from exactdice.language.parsing import parse
from exactdice.language.rule_files import Entry, Ruled, RuleFile
from exactdice.output.answers import DistributionAnswer, ValueAnswer, is_numeric
from exactdice.output.shown import Layout, Shown
from exactdice.output.tables import SHOWS, Table, styled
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
class _Request:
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


def _checked(request: object) -> _Request:
    defaults = vars(_Request())
    if not isinstance(request, dict) or any(
        type(own) is not type(defaults.get(key, ...)) for key, own in request.items()
    ):
        raise DiceError(f"a request is an object with some of the keys {', '.join(defaults)}")
    found = _Request(**request)
    if found.show not in SHOWS or found.style not in _STYLES:
        raise DiceError(f"`show` is one of {', '.join(SHOWS)}, and `style` one of {', '.join(_STYLES)}")
    limits.check(len(found.text), limits.RULE_FILE_LENGTH, "characters in a rule file")
    return found


def _problem(error: DiceError) -> Json:
    found = _PLACE.match(str(error))
    line, column = map(int, filter(None, found.groups())) if found else (None, None)
    return {"message": str(error)[found.end() if found else 0 :], "line": line, "column": column}


class _Item(NamedTuple):
    title: str
    shown: Shown
    reading: str = ""
    question: Ruled | None = None


class _Sheet:
    """The text of the editor, with the values of the controls."""

    def __init__(self, request: _Request) -> None:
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
        entry = self.rules.entries[index] if 0 <= index < len(self.rules.entries) else DiceError("no such question")
        if isinstance(entry, DiceError):
            raise entry
        if self.expressions and entry.statement.line in self.expressions.faults:
            raise self.expressions.faults[entry.statement.line]
        return entry

    def answered(self, index: int) -> _Item:
        entry = self.entry(index)
        if self.expressions:
            self.notes += self.expressions.lines[entry.statement.line].notes
        settings = running.Settings(self.values_for(entry), style=self.request.style, show=self.request.show)
        title, text, shown = running.result_of(self.rules, entry, settings)
        if isinstance(shown, DiceError):
            raise shown
        self.notes += [_PLACE.sub("", note) for note in running.notes_on(self.rules, entry)]
        asked = shown._contents.asked[0][1] if isinstance(shown, Table) else getattr(shown, "asked", None)
        reading = asked.caption if asked else ""
        if self.request.dialect:
            title, reading = self.request.text.split("\n")[entry.statement.line], f"Here that is {text}. {reading}"
        return _Item(title or " ".join(text.split()), shown, reading, Ruled(text, self.rules, entry.statement))

    def outputs(self) -> list[_Item]:
        outputs = outputs_of(self.request.text)
        self.notes += outputs.notes
        return [_Item(name, law) for name, law in outputs]

    def item(self, index: int) -> _Item:
        if not self.is_program:
            return self.answered(index)
        if not (found := self.outputs()[index : index + 1]):
            raise DiceError("no such output")
        return found[0]

    def finished(self, item: _Item) -> Shown:
        """The result in the view that is asked for."""
        if isinstance(item.shown, DistributionAnswer):
            return cards.as_table(item.title, from_law(item.shown.law, item.shown.asked), self.request.view)
        if isinstance(item.shown, Distribution) and len(item.shown):
            return cards.as_table(item.title, item.shown, self.request.view)
        return item.shown

    def card(self, item: _Item) -> Json:
        shown, question = self.finished(item), item.question
        card: Json = {"title": item.title, "reading": item.reading, "details": ["formula", "working"] * bool(question)}
        if question and re.search(r"(?i)m(?:ax|in)imi[sz]e\b", parse(question).source):
            card["details"].append("strategy")
        if isinstance(shown, ValueAnswer):
            return card | {"value": cards.of_value(shown, self.request.view)}
        if not isinstance(shown, Table):
            return card | {"reading": "The empty die."}
        is_grid = any(type(key) is tuple and len(key) == 2 for key in shown._contents.rows.keys[:1])
        has_own = isinstance(item.shown, DistributionAnswer) and is_grid and self.request.show == "exactly"
        card |= {"table": cards.html_of(item.shown if has_own else shown), "chart": cards.chart_of(shown)}
        if isinstance(item.shown, DistributionAnswer) and is_numeric(item.shown.law):
            with suppress(DiceError):
                card["mean"] = styled(item.shown.law.moments()[0], "decimal", 2, False)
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
        """In the file's values as symbols, where there is such a formula."""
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
        used = parse(question, values).parameters
        return question, {name: value for name, value in values.items() if name in used}


def _run(sheet: _Sheet, progress: Progress) -> Json:
    problems = list(faults_of(sheet.rules))
    results = list(sheet.results(problems, progress))
    return {
        "results": results,
        "problems": list(map(_problem, {str(own): own for own in problems}.values())),
        "parameters": sheet.controls,
        "notes": list(dict.fromkeys(sheet.notes)),
    }


def _detail(sheet: _Sheet, action: str, index: int) -> Shown:
    if action == "formula":
        return sheet.formula(index)
    question, values = sheet.question(index)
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
                    return _run(_Sheet(asked), progress)
                case "copy":
                    sheet = _Sheet(asked)
                    return {"text": sheet.finished(sheet.item(asked.index)).render(asked.format)}
                case "formula" | "working" | "strategy":
                    return {
                        "html": _detail(_Sheet(asked), asked.action, asked.index)._written(Layout("html", screen=True))
                    }
            raise DiceError(f"there is no action `{asked.action}`")
    except DiceError as error:
        return {"problems": [_problem(error)]}
