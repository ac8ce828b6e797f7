"""Best play in a loop, by policy iteration: fix every choice, find the means, and change the choices that do better.

It starts from play that ends. Each change is a strict gain, so if play then no longer ends, the gain has no bound.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

from exactdice.engine.games import problems
from exactdice.engine.games.endings import ways_out
from exactdice.engine.games.graph import Choice, Node, Total
from exactdice.engine.games.ordering import Loop, parts_among


def best_option(choice: Choice) -> Node:
    """The first of those with the best mean. All must have their worth at one scale."""
    best = choice.options[0]
    for option in choice.options:
        if choice.prefers(option.worth, best.worth):
            best = option
    return best


def tied_options(choice: Choice) -> list[Node]:
    (taken,) = choice.targets
    return [option for option in choice.options if option.mean == taken.mean]


def _trapped(members: Loop) -> Loop:
    ending = ways_out(members)
    return [member for member in members if member not in ending]


def _let_out(trapped: Loop, choices: Iterable[Choice]) -> bool:
    """Turn some choices towards the way out, if that frees all the trapped nodes."""
    inside = set(trapped)
    turning = [choice for choice in choices if choice in inside]
    ending = ways_out(trapped, {choice: choice.options for choice in turning})
    if len(ending) < len(trapped):
        return False
    for choice in turning:
        choice.targets = (ending[choice],)
    return True


def _check_stand_off(members: Loop, tied: Mapping[Choice, Sequence[Node]]) -> None:
    """If play can circle for ever at no loss and only one player is content to end it, the other could be as well."""
    circling, looped = set(members), set(members)

    def stays(node: Node) -> bool:
        if isinstance(node, Choice) and node in tied:
            return not circling.isdisjoint(tied[node])
        return circling.issuperset(looped.intersection(node.targets) if isinstance(node, Total) else node.targets)

    while leaving := [node for node in circling if not stays(node)]:
        circling.difference_update(leaving)
    choices = [choice for choice in tied if choice in circling]
    can_end = {choice.highest for choice in choices if not circling.issuperset(choice.options)}
    content = {choice.highest for choice in choices if not circling.issuperset(tied[choice])}
    if len(can_end) > 1 and len(content) == 1:
        raise problems.stand_off([member for member in members if member in circling])


def _break_ties(members: Loop, choices: Sequence[Choice]) -> None:
    """Each tie goes to the first option that lets the game end."""
    tied = {choice: tied_options(choice) for choice in choices}
    if len({choice.highest for choice in choices}) > 1:
        _check_stand_off(members, tied)
    for choice, options in tied.items():
        choice.targets = options[:1]
    while trapped := _trapped(members):
        inside = set(trapped)
        # A choice that only leads into a trap is freed with the trap, so the innermost ones go first.
        for part in reversed(parts_among(trapped, inside)):
            own = [node for node in (part if isinstance(part, list) else [part]) if isinstance(node, Choice)]
            exits = [(choice, option) for choice in own for option in tied.get(choice, ()) if option not in inside]
            if exits:
                choice, option = exits[0]
                choice.targets = (option,)
                break


def _change(members: Loop, choices: Sequence[Choice], changing: Sequence[Choice]) -> None:
    """Give these choices their best options, as far as the game then still ends."""
    before = {choice: choice.targets for choice in changing}
    for choice in changing:
        choice.targets = (best_option(choice),)
    trapped = _trapped(members)
    if not trapped:
        return
    if len(changing) > 1:
        # In `1 - win(...)` one choice serves both players, who may each gain by passing if the other does not.
        inside = set(trapped)
        for choice in changing:
            if choice in inside:
                choice.targets = before[choice]
        if inside.issuperset(changing):
            _change(members, choices, changing[:1])
    elif not _let_out(trapped, [choice for choice in choices if choice.highest != changing[0].highest]):
        raise problems.unbounded_gain(trapped)


def _improve(members: Loop, choices: Sequence[Choice], evaluate: Callable[[Loop], None]) -> None:
    if not _let_out(members, choices):
        ending = ways_out(members)
        raise problems.never_ends([member for member in members if member not in ending])
    tried: set[tuple[Node, ...]] = set()
    one_at_a_time = False
    while True:
        # Between two players, changing all at once can go round in circles. Changing only the first cannot (Murty).
        policy = tuple([choice.targets[0] for choice in choices])
        if policy in tried:
            if one_at_a_time:
                raise problems.no_best_play(members)
            one_at_a_time, tried = True, set()
        tried.add(policy)
        evaluate(members)
        better = [
            choice for choice, taken in zip(choices, policy) if choice.prefers(best_option(choice).worth, taken.worth)
        ]
        if not better:
            return
        # The player who minimizes replies in full before the other moves again (Hoffman and Karp).
        highest = all(choice.highest for choice in better)
        changing = better[:1] if one_at_a_time else [choice for choice in better if choice.highest == highest]
        _change(members, choices, changing)


def play_best(members: Loop, evaluate: Callable[[Loop], None]) -> None:
    """Make the choices of a loop. `evaluate` gives every member its mean under the choices as they stand."""
    choices = [member for member in members if isinstance(member, Choice) and member.undecided]
    try:
        _improve(members, choices, evaluate)
        _break_ties(members, choices)
    except BaseException:
        # The graph may be asked again, at another point of a table or search.
        for choice in choices:
            choice.targets = choice.options
        for member in members:
            member.worth = member.law = None
        raise
    for choice in choices:
        choice.undecided = False
