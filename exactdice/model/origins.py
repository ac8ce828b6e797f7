"""Which written dice a reroll or an explosion rolls again."""

from exactdice.syntax import nodes
from exactdice.syntax.nodes import Expression, RollAgain
from exactdice.syntax.tree import Question


def unmodified(pool: Expression) -> tuple[Expression, list[RollAgain]]:
    """The pool under a run of rerolls and explosions, and those modifiers in the order written."""
    modifiers = []
    while isinstance(pool, RollAgain):
        modifiers.append(pool)
        pool = pool.pool
    modifiers.reverse()
    return pool, modifiers


def origin(question: Question, pool: Expression) -> tuple[nodes.Dice, list[RollAgain]] | None:
    """The written dice that a pool comes from through names and keeps, with every reroll and explosion on the way."""
    modifiers: list[RollAgain] = []
    while True:
        pool, earlier = unmodified(pool)
        modifiers = earlier + modifiers
        match pool:
            case nodes.Dice():
                return pool, modifiers
            case nodes.Name():
                pool = question.named(pool)
            case nodes.Keep(inner) | nodes.Drop(inner):
                pool = inner
            case nodes.PoolOf([first, *others]):
                own = origin(question, first)
                for other in (origin(question, member) for member in others):
                    if not own or not other or not nodes.same_die(own, other):
                        return None
                pool = first
            case _:
                return None
