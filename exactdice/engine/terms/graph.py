"""Walks over the graph of a term."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from exactdice import limits
from exactdice.engine.terms.terms import Const, If, Term

_REBUILT_TERM_SECONDS = 9e-6
_VISITED_TERM_SECONDS = 2e-6


def substituted(root: Term, changes: Mapping[Term, Term]) -> Term:
    """The term with some of its rolled nodes or parameters replaced, and simplified again.

    >>> from exactdice.engine.terms.terms import Const, Parameter, linear
    >>> n = Parameter("n")
    >>> substituted(linear([(2, n)], 1), {n: Const(3)}).value
    7
    """
    touched = 0
    for old in changes:
        touched |= old.rolls
    any_free = any(old.free for old in changes)
    any_unexplored = any(old.unexplored for old in changes)
    done = dict(changes)

    def visit(term: Term) -> Term:
        new = done.get(term)
        if new is not None:
            return new
        if not term.rolls & touched and not (any_free and term.free) and not (any_unexplored and term.unexplored):
            return term
        if type(term) is If and type(event := visit(term.event)) is Const:
            # The other branch may hold a figure that is out of reach for these values.
            new = done[term] = visit(term.yes if event.value else term.no)
            return new
        args = tuple([visit(arg) for arg in term.args])
        new = done[term] = term if args == term.args else term.rebuilt(args)
        return new

    result = visit(root)
    limits.spend(len(done) * _REBUILT_TERM_SECONDS)
    return result


def parents_in(root: Term) -> dict[Term, list[Term]]:
    """Every node of the graph, from the root outwards, with the nodes that use it."""
    parents: dict[Term, list[Term]] = {root: []}
    order = [root]
    for term in order:
        for arg in term.args:
            if arg not in parents:
                parents[arg] = []
                order.append(arg)
            parents[arg].append(term)
    limits.spend(len(order) * _VISITED_TERM_SECONDS)
    return parents


def independent_groups(terms: Sequence[Term]) -> list[list[int]]:
    """The places of the terms, grouped so that no two groups share a roll.

    >>> from exactdice.engine.terms.terms import Unknown
    >>> independent_groups([Unknown(rolls, 1, 6, True) for rolls in (0b001, 0b100, 0b011)])
    [[1], [0, 2]]
    """
    groups: list[tuple[int, list[int]]] = []
    seen = 0
    for place, term in enumerate(terms):
        rolls, members = term.rolls, [place]
        if rolls & seen:
            linked = [(others, places) for others, places in groups if others & term.rolls]
            for others, places in linked:
                groups.remove((others, places))
                rolls, members = rolls | others, places + members
        groups.append((rolls, members))
        seen |= rolls
    return [members for _, members in groups]


def rolls_of(terms: Iterable[Term]) -> int:
    rolls = 0
    for term in terms:
        rolls |= term.rolls
    return rolls


def shared_rolls(terms: Iterable[Term]) -> int:
    """The rolls on which at least two of the terms depend."""
    seen = shared = 0
    for term in terms:
        shared |= seen & term.rolls
        seen |= term.rolls
    return shared


def each_roll(rolls: int) -> Iterator[int]:
    """The bits, from the lowest."""
    while rolls:
        yield rolls & -rolls
        rolls &= rolls - 1
