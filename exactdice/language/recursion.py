"""What each definition leads to through its calls: dice, parameters, a choice, or back to itself."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from exactdice.algebra.components import strongly_connected
from exactdice.language.syntax import nodes

ROLLING = (nodes.Dice, nodes.Draw, nodes.Supplied, nodes.Candidate, nodes.RollAgain, nodes.Choice, nodes.LongRun)


class Traits(NamedTuple):
    """A definition is a *game* if it leads to a choice, or to a definition that calls itself.

    Games that can call one another form a *circle*, which has a bit of its own. Any other definition has the bit 0.
    What a figure calls is played apart from all this, and only its parameters count.
    """

    circle: int
    rolls: bool
    endless: bool  # Its outcomes may have no end.
    parameters: frozenset[str]


def traits_of(definitions: Mapping[str, nodes.Definition]) -> dict[str, Traits]:
    """The traits of each definition, from those that it calls. The members of a circle have the same traits."""
    if not definitions:
        return {}
    parts = {name: list(definition.body.own_parts()) for name, definition in definitions.items()}
    calls = {name: [part.name for part in parts[name] if isinstance(part, nodes.Call)] for name in definitions}
    parameters = _parameters_of(definitions)
    traits: dict[str, Traits] = {}
    for number, members in enumerate(reversed(strongly_connected(definitions, calls.__getitem__))):
        written = [part for name in members for part in parts[name]]
        called = [callee for name in members for callee in calls[name]]
        inherited = [traits[callee] for callee in called if callee in traits]
        returning = len(called) - len(inherited)
        chooses = any(isinstance(part, nodes.Choice) for part in written)
        is_game = returning or chooses or any(callee.circle for callee in inherited)
        # A circle that only hands on the results of its calls has no other outcomes than those of its ends.
        handed_on = sum(call.name in members for name in members for call in _last_calls(definitions[name].body))
        shared = Traits(
            circle=1 << number if is_game else 0,
            rolls=any(isinstance(part, ROLLING) for part in written) or any(callee.rolls for callee in inherited),
            endless=handed_on < returning
            or any(map(_is_endless, written))
            or any(callee.endless for callee in inherited),
            parameters=parameters[members[0]],
        )
        traits.update(dict.fromkeys(members, shared))
    return traits


def _parameters_of(definitions: Mapping[str, nodes.Definition]) -> dict[str, frozenset[str]]:
    parts = {name: list(definition.body.walk()) for name, definition in definitions.items()}
    uses = {name: [part.name for part in parts[name] if isinstance(part, nodes.Use)] for name in definitions}
    parameters: dict[str, frozenset[str]] = {}
    for members in reversed(strongly_connected(definitions, uses.__getitem__)):
        written = [part.name for name in members for part in parts[name] if isinstance(part, nodes.Parameter)]
        inherited = [parameters.get(used, ()) for name in members for used in uses[name]]
        parameters.update(dict.fromkeys(members, frozenset(written).union(*inherited)))
    return parameters


def figures_recur(definitions: Mapping[str, nodes.Definition]) -> bool:
    """Whether some figure calls the definition in which it stands, directly or by way of others."""

    def uses(root: nodes.Node) -> set[str]:
        return {part.name for part in root.walk() if isinstance(part, nodes.Use)}

    for members in strongly_connected(definitions, lambda name: uses(definitions[name])):
        parts = [part for name in members for part in definitions[name].walk()]
        if any(not uses(part).isdisjoint(members) for part in parts if isinstance(part, nodes.Figure)):
            return True
    return False


def _is_endless(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Explode) or (isinstance(node, nodes.Supplied) and node.weights is None)


def _last_calls(node: nodes.Node) -> Iterator[nodes.Call]:
    """The calls whose result is the result of the whole expression."""
    match node:
        case nodes.Call():
            yield node
        case nodes.If() | nodes.Lookup():
            for branch in node.branches:
                yield from _last_calls(branch)
        case nodes.Let() | nodes.For():
            yield from _last_calls(node.body)
        case nodes.Choice(options):
            for option in options:
                yield from _last_calls(option)
