"""A search from its texts to its designs, and the figures that are shown beside them."""

from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple

from exactdice import limits
from exactdice.algebra.rationals import whole
from exactdice.design.searching.axes import Axis, axis_of
from exactdice.engine.planning.answer import checked_depth, parameter_values
from exactdice.errors import DiceError, LimitError, UndefinedError, pointing_at
from exactdice.language.given_rules import Faces
from exactdice.language.parsing import parse
from exactdice.language.question import Question
from exactdice.language.rule_files import Ruled
from exactdice.language.supplies import Supplier
from exactdice.language.syntax import nodes, outline, quoting
from exactdice.language.words import Kind

if TYPE_CHECKING:
    from exactdice.design.searching.scanning import Scan

TOP = 10
_RULES_SECONDS = 1e-3  # To read and lower the questions with one choice of the rules.

Design = tuple[int, ...]  # Its place on each axis.


class Aim(NamedTuple):
    text: str
    highest: bool

    @property
    def word(self) -> str:
        return "most" if self.highest else "least"


def _statements_of(text: str) -> str:
    """The definitions and names before a question."""
    *_, start = outline.statement_starts(quoting.masked(text)[0])
    return text[:start]


def _after(condition: str | None, aim: str) -> str:
    """An aim with no statements of its own sees those of the condition."""
    if not condition or not isinstance(aim, str) or _statements_of(aim) or not _statements_of(condition):
        return aim
    text = f"{_statements_of(condition)} {aim}"
    return aim.respelled(text) if isinstance(aim, Ruled) else text


def _checked(question: Question, what: str) -> Question:
    body = question.body
    if question.rolls or question.plays:
        word = "chance" if body.kind is Kind.EVENT else "mean"
        hint = "a design has it or not, so compare a figure, as in `chance(n d6 >= 10) >= 50%`"
        hint = hint if what == "the condition" else f"rank by a figure, as in `{word}(...)`"
        raise pointing_at(question.source, body.at, f"{what} still has dice or a game in it", hint)
    return question


class Search:
    """`designs` are those that meet the condition: in the order of the axes, or with an aim the best first."""

    def __init__(
        self, condition: str | None, aim: Aim | None, top: object, given: Mapping[str, Any], depth: object
    ) -> None:
        if condition is None and aim is None:
            raise DiceError("give a condition, or an aim with --least or --most (in Python, least= or most=)")
        self.condition_text, self.aim, self.depth = condition, aim, checked_depth(depth)
        self.top = TOP if aim else None
        if top is not None:
            self.top = whole(top, "the number of designs to keep", 1)
        self.supplies = {name: value for name, value in given.items() if isinstance(value, Supplier)}
        self.axes = [axis_of(name, value) for name, value in given.items() if name not in self.supplies]
        self.count = prod([axis.size for axis in self.axes])
        self.condition, self.aimed_at = self._read()
        self.failure: tuple[Design, str] | None = None
        try:
            self.designs = self._designs()
        except LimitError as error:
            raise self._refusal(error) from None
        self.in_all = len(self.designs)
        self.designs = self.designs[: self.top]

    def _read(self) -> tuple[Question | None, Question | None]:
        given = {**self.supplies, **{axis.name: axis.values for axis in self.axes}}
        dice = {axis.name: axis.values.labels for axis in self.axes if axis.is_dice}
        texts = [self.condition_text, self.aim and _after(self.condition_text, self.aim.text)]
        condition, aim = questions = [None if text is None else parse(text, given, dice) for text in texts]
        read = list(filter(None, questions))
        unused = [name for name in given if not any(one.takes(name) or name in one.supplies for one in read)]
        for question in read:
            parameter_values(question, {name: 0 for name in given if name in question.parameters or name in unused})
        if condition and condition.body.kind not in (Kind.EVENT, Kind.VALUE):
            hint = "compare it, as in `... >= 50%`; or rank by it, with --least or --most"
            raise pointing_at(
                condition.source,
                condition.body.at,
                f"a condition is an event, and this is a {condition.body.kind}",
                hint,
            )
        if aim and aim.body.kind in (Kind.LABEL, Kind.TUPLE, Kind.PATTERN):
            raise pointing_at(aim.source, aim.body.at, f"an aim is a number, and this is a {aim.body.kind}")
        return condition and condition._replace(ask="probability"), aim and aim._replace(ask="mean")

    def _refusal(self, error: LimitError) -> LimitError:
        sizes = " x ".join([f"{axis.size:,} for {axis.name}" for axis in self.axes if axis.size > 1])
        count = f"{self.count:,}" if self.count < 10**18 else f"about 1e{len(str(self.count >> 64)) + 18}"
        largest = max(self.axes, key=lambda axis: axis.size, default=None)
        if not largest or largest.size == 1:
            return error
        advice = f"give {largest.name} fewer {'faces or values' if largest.is_dice else 'values'}"
        if "designs that meet" in str(error):
            advice = "tighten the condition, or rank them with --least or --most"
        sizes = sizes if "e" not in count[5:] else ", ".join([axis.name for axis in self.axes])
        return LimitError(f"there are {count} candidates ({sizes}), and {error}; or to shrink the search, {advice}")

    def _with_rules(self, question: Question, choice: Mapping[int, int]) -> Question:
        rules = {self.axes[axis].name: self.axes[axis].values[place] for axis, place in choice.items()}
        return question.at(rules)[0]

    def _scans(self) -> Iterator[tuple[dict[int, int], "Scan"]]:
        """For each choice of the rules, by the place on each axis of rules."""
        from exactdice.design.searching.scanning import Scan  # It loads NumPy.

        ruled = [place for place, axis in enumerate(self.axes) if axis.is_rules]
        others = [axis for axis in self.axes if not axis.is_rules]
        limits.foresee(min(prod([self.axes[axis].size for axis in ruled]), 10**100) * _RULES_SECONDS)
        for places in product(*[range(self.axes[axis].size) for axis in ruled]):
            limits.spend(_RULES_SECONDS)
            choice = dict(zip(ruled, places))
            condition = self.condition and _checked(self._with_rules(self.condition, choice), "the condition")
            aim = self.aimed_at and _checked(self._with_rules(self.aimed_at, choice), "the aim")
            yield choice, Scan(condition, aim, others, self.depth)

    def _design(self, choice: Mapping[int, int], scan: "Scan", number: int) -> Design:
        others = iter([number // stride % axis.size for axis, stride in zip(scan.axes, scan.strides)])
        return tuple([choice[axis] if axis in choice else next(others) for axis in range(len(self.axes))])

    def _designs(self) -> list[Design]:
        from exactdice.design.searching.scanning import best_of  # It loads NumPy.

        aims: dict[Design, Any] = {}
        has_answer = False
        for choice, scan in self._scans():
            if self.aim and self.top:
                aims |= {
                    self._design(choice, scan, number): value for number, value in scan.best(self.top, self.aim.highest)
                }
            else:
                aims |= dict.fromkeys([self._design(choice, scan, number) for number in scan.all_that_meet()])
                limits.check(len(aims), limits.CELLS, "designs that meet the condition")
            has_answer |= scan.has_answer
            if scan.failure and not self.failure:
                self.failure = self._design(choice, scan, scan.failure[0]), scan.failure[1].message
        if self.failure and not has_answer:
            raise UndefinedError(f"at {self.text_of(self.failure[0])}: {self.failure[1]}".removeprefix("at : "))
        designs = sorted(aims)
        if not self.aim or not self.top:
            return designs
        return [designs[place] for place in best_of([aims[design] for design in designs], self.top, self.aim.highest)]

    @property
    def varied(self) -> list[tuple[int, Axis]]:
        return [(place, axis) for place, axis in enumerate(self.axes) if axis.is_varied]

    def text_of(self, design: Design) -> str:
        return ", ".join([f"{axis.name} = {axis.text_at(design[place])}" for place, axis in self.varied])

    def as_dict(self, design: Design) -> dict[str, Any]:
        return {
            axis.name: str(axis.values[design[place]]) if axis.is_rules else axis.values[design[place]]
            for place, axis in self.varied
        }

    def values_of(self, question: Question, part: int | None) -> list[Any]:
        """For each design, the value of a question, or that of one of its `figures_in`."""
        import numpy as np

        from exactdice.design.searching.evaluating import Evaluation

        groups: dict[tuple[tuple[int, int], ...], list[Design]] = {}
        for design in self.designs:
            groups.setdefault(tuple([pair for pair in enumerate(design) if self.axes[pair[0]].is_rules]), []).append(
                design
            )
        values: dict[Design, Any] = {}
        for choice, designs in groups.items():
            variant = self._with_rules(question, dict(choice))
            if part is not None:
                variant = variant._replace(body=figures_in(variant)[part][1], ask="distribution")
            evaluation = Evaluation(variant, [axis for axis in self.axes if not axis.is_rules], self.depth)
            places = {axis.name: np.array(column, np.int64) for axis, column in zip(self.axes, zip(*designs))}
            values |= zip(designs, evaluation.columns.listed(evaluation.codes_at(places, len(designs))))
        return [values[design] for design in self.designs]


def _text_of(question: Question, node: nodes.Node) -> str:
    """A word, with the brackets that follow it."""
    masked, _ = quoting.masked(question.source)
    word = outline.WORD.match(masked, node.at)
    end, depth = word.end() if word else node.at, 0
    if isinstance(node, nodes.Name) or (isinstance(node, nodes.Call) and not node.arguments):
        return question.source[node.at : end]
    for end in range(end, len(masked)):  # noqa: B020
        depth += (masked[end] in "([{") - (masked[end] in ")]}")
        if not depth and masked[end] in ")]}":
            break
    return " ".join(quoting.without_comments(question.source[node.at : end + 1]).split())


def figures_in(question: Question) -> list[tuple[str, nodes.Expression]]:
    """Each figure with its text. A name, a call or a `for` that has figures behind it counts as one."""
    rules = question.rules

    def has_figure(root: nodes.Node) -> bool:
        waiting = [root]
        for node in waiting:
            for part in node.walk():
                if isinstance(part, nodes.Figure):
                    return True
                behind = question.names.get(part.name) if isinstance(part, nodes.Name) else None
                behind = question.definitions[part.name].body if isinstance(part, nodes.Call) else behind
                waiting += [behind] if behind and behind not in waiting else []
        return False

    def within(node: nodes.Node) -> Iterator[nodes.Node]:
        if (isinstance(node, nodes.Call) and node.name in rules) or not has_figure(node):
            return
        if isinstance(node, nodes.Call) and node.kind is Kind.EVENT and not node.arguments:
            yield from within(question.definitions[node.name].body)
        elif isinstance(node, nodes.Name) and node.kind is Kind.EVENT:
            yield from within(question.names[node.name])
        elif isinstance(node, nodes.Figure | nodes.Name | nodes.Call | nodes.Let) or _has_loop(node):
            yield node
        else:
            for child in node.children():
                yield from within(child)

    nodes_by_text = {_text_of(question, node): node for node in within(question.body)}
    return list(nodes_by_text.items())  # type: ignore[arg-type]


def _has_loop(node: nodes.Node) -> bool:
    """Whether it is a function of the values of a `for`."""
    pool = node.pool if isinstance(node, nodes.Statistic | nodes.Rank | nodes.Quantifier) else node
    return any(isinstance(child, nodes.For) for child in pool.children())


def find(
    condition: str | None = None,
    /,
    *,
    least: str | None = None,
    most: str | None = None,
    top: int | None = None,
    depth: int | None = None,
    limit: float | None = None,
    **ranges: Any,
) -> list[dict[str, Any]]:
    """Every choice among the ranges that meets a condition; or with an aim, the best ten, or the best `top`.

    >>> from exactdice import every_die
    >>> find("chance(n d6 >= 10) > 80%", n=range(1, 6))
    [{'n': 4}, {'n': 5}]
    >>> find(least="abs(mean(die) - 3/4)", die=every_die(4, range(2)), top=1)
    [{'die': (0, 1, 1, 1)}]
    """
    with limits.Meter(limit):
        search = Search(condition, aim_among(least, most), top, ranges, depth)
        designs = map(search.as_dict, search.designs)
        return [
            {name: Faces(value) if type(value) is tuple else value for name, value in one.items()} for one in designs
        ]


def aim_among(least: str | None, most: str | None) -> Aim | None:
    if least is not None and most is not None:
        raise DiceError("give one aim: --least or --most (in Python, least= or most=)")
    if most is not None:
        return Aim(most, True)
    return None if least is None else Aim(least, False)
