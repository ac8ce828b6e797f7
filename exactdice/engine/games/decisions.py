"""The choices that best play can reach, with the mean of each option."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.intervals import Interval
from exactdice.algebra.outcomes import imported
from exactdice.algebra.rationals import fraction
from exactdice.engine.games.evaluation.columns import Column, tidy
from exactdice.engine.games.evaluation.rules import ChoiceRule, shown
from exactdice.engine.games.graph import Graph
from exactdice.engine.terms.terms import Fail
from exactdice.language.core import forms
from exactdice.language.syntax import quoting

_NODE_SECONDS = 2e-6
OPTION_SECONDS = 2e-5
_LONGEST_NAME = 48


class Offer(NamedTuple):
    """What an option is called. `item` is the value of its `for`, if that has one name."""

    name: str
    item: Any = None


class Made(NamedTuple):
    """One choice in one state. The values are those of the names that its options use."""

    values: tuple[Any, ...]
    offers: list[Offer]
    means: list[Interval]
    best: list[int]  # The places of the options that are not proved worse. The one that is taken comes first.
    is_settled: bool  # If not, the bounds cannot part those options, and none is known to be taken.
    reached: bool  # By best play.

    @property
    def best_names(self) -> tuple[str, ...]:
        return tuple([self.offers[place].name for place in self.best])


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


def offers_in(rule: ChoiceRule, nodes: Column) -> list[list[Offer]]:
    """For each state, each of its options."""
    rows = rule.rows_of(nodes)
    offers: list[list[Offer]] = [[] for _ in range(len(nodes))]
    several_loops = sum(bool(option.loops) for option in rule.options) > 1
    for written, option in zip(_written_names(rule.form), rule.options):
        for owner, values in option.items(rows, len(nodes)):
            settings = ", ".join([f"{name} = {shown(value)}" for name, value in values.items()])
            name = f"{written} with {settings}" if settings and several_loops else settings or written
            offers[owner].append(Offer(name, *values.values()) if len(values) == 1 else Offer(name))
    return offers


def as_seen(value: Any) -> Any:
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


def decisions(graph: Graph, roots: Iterable[int]) -> dict[ChoiceRule, list[Made]]:
    """Also those that only other play reaches."""
    reached = set(_reached(graph, roots))
    made: dict[ChoiceRule, list[Made]] = {}
    for rule in dict.fromkeys([graph.rules[node] for node in graph.options if graph.ready[node]]):
        assert isinstance(rule, ChoiceRule)
        nodes, made[rule] = [node for node in rule.values() if graph.ready[node]], []
        for node, offers in zip(nodes, offers_in(rule, nodes)):
            targets = graph.options_of(node)
            bits = graph.worths[targets[0]].numerator.bit_length()
            limits.spend(len(targets) * (OPTION_SECONDS + limits.reducing(bits)))
            means = [fraction(graph.mean(target)) for target in targets]
            taken = graph.starts[node] - graph.options[node].start
            ties = [place for place, mean in enumerate(means) if place != taken and mean == means[taken]]
            values, bounds = tuple(map(as_seen, graph.states[node])), list(map(Interval, means, means))
            made[rule].append(Made(values, offers, bounds, [taken, *ties], True, node in reached))
    return made
