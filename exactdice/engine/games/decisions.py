"""The choices that best play can reach, with the mean of each option."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.outcomes import imported
from exactdice.algebra.rationals import fraction
from exactdice.engine.games.evaluation.columns import tidy
from exactdice.engine.games.evaluation.rules import ChoiceRule, shown
from exactdice.engine.games.graph import Graph
from exactdice.engine.terms.terms import Fail
from exactdice.language.core import forms
from exactdice.language.syntax import quoting

_NODE_SECONDS = 2e-6
_OPTION_SECONDS = 2e-5
_LONGEST_NAME = 48


class Option(NamedTuple):
    name: str
    mean: Fraction


class Made(NamedTuple):
    """One choice in one state. The values are those of the names that its options use."""

    home: str  # The definition in which it stands.
    choice: forms.Choice
    names: tuple[str, ...]
    values: tuple[Any, ...]
    options: list[Option]
    taken: Option
    reached: bool  # By best play.


def _text(written: str) -> str:
    """An option's own text, on one line and without its outer brackets."""
    text = " ".join(quoting.without_comments(written).split())
    masked, _ = quoting.masked(text)
    depth = 0
    for sign in masked[:-1]:
        depth += (sign == "(") - (sign == ")")
        if not depth:
            break
    else:
        text = text[1:-1].strip() or text
    return text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 3].rstrip()}..."


def _written_names(choice: forms.Choice) -> list[str]:
    """A call without a `for` is named by its definition, if that tells it from the others."""
    texts, callees = list(map(_text, choice.wording.options)), choice.wording.callees
    names = [
        callee if callee and callees.count(callee) == 1 and callee not in texts else text
        for callee, text in zip(callees, texts)
    ]
    return [name if names.count(name) == 1 else f"{name} (option {place})" for place, name in enumerate(names, 1)]


def _option_names(rule: ChoiceRule, nodes: list[int]) -> list[list[str]]:
    """For each state, the name of each of its options."""
    rows = rule.rows_of(nodes)
    names: list[list[str]] = [[] for _ in nodes]
    several_loops = sum(bool(option.loops) for option in rule.options) > 1
    for written, option in zip(_written_names(rule.form), rule.options):
        for owner, values in option.items(rows, len(nodes)):
            settings = ", ".join([f"{name} = {shown(value)}" for name, value in values.items()])
            names[owner].append(f"{written} with {settings}" if settings and several_loops else settings or written)
    return names


def _as_seen(value: Any) -> Any:
    """A name that has failed, and that no option goes on to use, is shown as a label."""
    return imported(shown(value), [shown(value)]) if isinstance(value, Fail) else tidy(value)


def _reached(graph: Graph, roots: Iterable[int]) -> Iterator[int]:
    reached = list(dict.fromkeys(roots))
    seen = set(reached)
    for node in reached:
        if node in graph.options and graph.ready[node]:
            yield node
        following = graph.targets_of(node)
        if node in graph.sources:
            following.append(graph.sources[node])  # That is played too.
        limits.spend(_NODE_SECONDS)
        reached += [target for target in dict.fromkeys(following) if target not in seen]
        seen.update(following)


def decisions(graph: Graph, roots: Iterable[int]) -> list[Made]:
    """Also those of the same choices that only other play reaches."""
    reached = dict.fromkeys(_reached(graph, roots))
    made = []
    for rule in dict.fromkeys([graph.rules[node] for node in reached]):
        assert isinstance(rule, ChoiceRule)
        nodes = [node for node in rule.values() if graph.ready[node]]
        names = tuple([variable.name for variable in rule.variables])
        for node, option_names in zip(nodes, _option_names(rule, nodes)):
            targets = graph.options_of(node)
            bits = graph.worths[targets[0]].numerator.bit_length()
            limits.spend(len(targets) * (_OPTION_SECONDS + limits.reducing(bits)))
            options = [Option(name, fraction(graph.mean(target))) for name, target in zip(option_names, targets)]
            taken = options[graph.starts[node] - graph.options[node].start]
            values = tuple(map(_as_seen, graph.states[node]))
            made.append(Made(rule.title, rule.form, names, values, options, taken, node in reached))
    return made
