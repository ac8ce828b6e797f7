"""What stands behind a result: its formula, its working and its strategy."""

import re
from collections.abc import Mapping
from contextlib import suppress
from importlib.util import find_spec
from math import isnan
from typing import TYPE_CHECKING

from exactdice import limits
from exactdice.errors import DiceError, LimitError, NoFormulaError
from exactdice.language.given_rules import Rule, rules_of
from exactdice.language.rule_files import Ruled
from exactdice.language.words import Kind
from exactdice.output import formats
from exactdice.output.document import Heading
from exactdice.output.shown import Layout, Shown
from exactdice.rulebook.running import Posed, style_for
from exactdice.web.results import Laws, Result, Values
from exactdice.web.wording import Json, reworded_blocks

if TYPE_CHECKING:
    from exactdice.api.formulas import Formula
    from exactdice.output.choice_maps import ChoiceMap

_TRIAL_SECONDS = 2  # Of work, to see whether there is a formula.
_MOST_MAP_CELLS = 250_000
# Without SymPy there can be no trial, and these words show that a formula is unlikely.
_SELDOM_IN_FORMULAS = re.compile(
    r"(?i)\b(?:draw|pairs|without|for|longrun|streak|median|quantile|repeat)\b|!.*(\*|d[0-9(].*!)"
)


def html_of(shown: Shown, full: bool = False) -> Json:
    """Without its heading, for the page has the title. HTML comes only from here, and every user's text is escaped."""
    blocks = list(reworded_blocks(shown._blocks(Layout("html", full, screen=True))))
    html = "".join(formats.html(blocks[1:] if isinstance(blocks[0], Heading) else blocks))
    return {"html": html, "isShortened": "“Show all”" in html}


def formula_of(question: Posed) -> "Formula":
    """With the file's values as symbols, or with their numbers if there is no such formula."""
    from exactdice.api.formulas import Formula  # It loads SymPy.

    if any(type(value) is Rule for values in question.ranges.values() for value in values):
        raise NoFormulaError("its table runs over rules")
    text = question.question
    rules = {name: value for name, value in question.values.items() if rules_of(name, value)}
    if question.parsed.settled or len(rules) < len(question.values):
        with suppress(DiceError):
            return Formula(Ruled(text, text.rules.without_values(), text.statement), rules, None)
    return Formula(text, question.values, None)


def may_have_formula(question: Posed) -> bool:
    """A browser fetches SymPy only for a formula that someone asks for, so until then this is a guess."""
    parsed = question.parsed
    if not (parsed.parameters or parsed.settled or parsed.ask == "distribution"):
        return False  # It would only be the number.
    if not find_spec("sympy"):
        has_labels = parsed.ask == "distribution" and (parsed.labels or parsed.body.kind in (Kind.TUPLE, Kind.PATTERN))
        return not (parsed.plays or has_labels or parsed.variants or _SELDOM_IN_FORMULAS.search(parsed.source))
    try:
        with limits.within(_TRIAL_SECONDS):
            return bool(formula_of(question)._derived.domain.symbols)
    except DiceError as error:
        return isinstance(error, LimitError) and limits.can_be_raised(error) and not parsed.plays


def point_of(result: Result, row: int, column: int) -> dict[str, object]:
    """The values of the parameters at one cell of a table."""
    if isinstance(result, Values):
        rows, columns = result.contents.rows, result.contents.columns
        return {axis.name: axis.keys[place] for axis, place in ((rows, row), (columns, column)) if axis.name}
    return {result.across.name: result.across.keys[column]} if isinstance(result, Laws) and result.across else {}


def working_of(question: Posed, point: Mapping[str, object]) -> Shown:
    from exactdice.api.explaining import explained

    return explained(question.question, {**question.values, **point}, None, None)


def _map_data(chart: "ChoiceMap") -> Json:
    data = {
        "title": chart.title,
        "across": chart.across._asdict(),
        "up": chart.up._asdict(),
        "kinds": chart.kinds.tolist(),
        "options": list(chart.options),
        "remarks": list(chart.remarks),
        "blank": chart.blank,
    }
    if not chart.scale:
        return data
    heights = [[None if isnan(height) else height for height in row] for row in chart.scale.heights.tolist()]
    return data | {"scale": {**chart.scale._asdict(), "heights": heights, "marked": chart.scale.marked.tolist()}}


def strategy_of(question: Posed, point: Mapping[str, object], state: str, style: str, full: bool) -> Json:
    from exactdice.design.strategies import Strategy  # It loads NumPy.
    from exactdice.engine.planning.answer import answer_to

    answer = answer_to(question.question, "", {**question.values, **point}, None, None)
    of_means = answer.question._replace(ask="mean") if answer.question.ask == "distribution" else answer.question
    strategy = Strategy(answer, state.strip() or None, style_for(of_means, style) if style == "percent" else None)
    report = html_of(strategy, full)
    with suppress(DiceError):
        chart = strategy._map()
        if 1 < chart.kinds.size <= _MOST_MAP_CELLS:
            return report | {"map": _map_data(chart)}
    return report
