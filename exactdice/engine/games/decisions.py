"""The choices that best play can reach, with the mean of each option."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from exactdice import costs, limits
from exactdice.algebra.rationals import fraction
from exactdice.engine.games.compiling.rules import Choosing
from exactdice.engine.games.compiling.runtime import shown, tidy
from exactdice.engine.games.compiling.shapes import plain_name
from exactdice.engine.games.graph import Choice, Node, Sequel
from exactdice.language.syntax import nodes, quoting

_LONGEST_NAME = 48


class Option(NamedTuple):
    name: str
    mean: Fraction


class Made(NamedTuple):
    """One choice in one state. The values are those of the names that its options use."""

    home: str  # The definition in which it stands.
    node: nodes.Choice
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


def _names_of(node: nodes.Choice) -> list[str]:
    """A call without a `for` is named by its definition, if that tells it from the others."""
    texts = list(map(_text, node.texts))
    calls = [option.name if isinstance(option, nodes.Call) else None for option in node.options]
    names = [
        call if call and calls.count(call) == 1 and call not in texts else text for call, text in zip(calls, texts)
    ]
    return [name if names.count(name) == 1 else f"{name} (option {place})" for place, name in enumerate(names, 1)]


def _name(node: nodes.Choice, names: list[str], place: int, values: tuple[Any, ...]) -> str:
    option = node.options[place]
    if not isinstance(option, nodes.For):
        return names[place]
    loops = [name for clause in option.clauses if isinstance(clause, nodes.Loop) for name in clause.names]
    settings = ", ".join([f"{plain_name(name)} = {shown(value)}" for name, value in zip(loops, values)])
    several = sum([isinstance(own, nodes.For) for own in node.options]) > 1
    return f"{names[place]} with {settings}" if several else settings


def _reached(roots: Iterable[Node]) -> Iterator[Choice]:
    reached = list(dict.fromkeys(roots))
    seen = set(reached)
    for node in reached:
        if isinstance(node, Choice):
            yield node
        # The source of a sequel is played too.
        following = [*node.targets, *([node.source] if isinstance(node, Sequel) else [])]
        limits.spend(costs.GAME_NODE_ORDERED + len(following) * costs.GAME_MOVE_ORDERED)
        reached += [target for target in dict.fromkeys(following) if target not in seen]
        seen.update(following)


def decisions(roots: Iterable[Node]) -> list[Made]:
    """Also those of the same choices that only other play reaches."""
    reached = dict.fromkeys(_reached(roots))
    rules = {id(choice.rule): choice.rule for choice in reached}
    others = [
        state for rule in rules.values() for state in rule.states.values() if state.ready and state not in reached
    ]
    found, names = [], dict[nodes.Choice, list[str]]()
    for choice in (*reached, *others):
        rule = choice.rule
        assert isinstance(rule, Choosing) and isinstance(choice, Choice)
        if rule.body not in names:
            names[rule.body] = _names_of(rule.body)
        options = []
        for (place, values, _), node in zip(choice.move(), choice.options):
            limits.spend(costs.GAME_OPTION_LISTED + limits.reducing(node.worth.numerator.bit_length()))
            options.append(Option(_name(rule.body, names[rule.body], place, values), fraction(node.mean)))
        taken = options[choice.options.index(choice.targets[0])]
        own = tuple(map(plain_name, rule.names))
        found.append(
            Made(rule.title, rule.body, own, tuple(map(tidy, choice.arguments)), options, taken, choice in reached)
        )
    return found
