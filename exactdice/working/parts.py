"""The parts into which the planner splits a question, written in the notation as far as it reaches."""

from collections.abc import Callable, Sequence
from functools import partial

from exactdice.algebra.die import Die
from exactdice.algebra.endless import Endless
from exactdice.algebra.ranges import Ranges
from exactdice.algebra.rationals import magnitude, written
from exactdice.model import functions, pools, terms
from exactdice.model.deferred import Deferred
from exactdice.model.stats import Stat
from exactdice.model.terms import ONE, ZERO, Term
from exactdice.render.numbers import outcome_text, shortened
from exactdice.statistics import Total

_LISTED = 8
_LONGEST = 160


def _listed(items: Sequence[Term], write: Callable[[Term], str]) -> str:
    return ", ".join([*map(write, items[:_LISTED]), *["..."] * (len(items) > _LISTED)])


def _faces(die: Die) -> str:
    if die.is_run:
        return written(die.total) if die.faces[0] == 1 else f"{{{written(die.faces[0])}..{written(die.faces[-1])}}}"
    weights = [f":{shortened(written(weight), 20)}" for weight in (die.weights or ())[:_LISTED]] or [""] * _LISTED
    faces = [written(face) + weight for face, weight in zip(die.faces, weights)]
    return f"{{{', '.join(faces)}{', ...' * (die.sides > _LISTED)}}}"


def _die(die: Die | Endless) -> str:
    return (
        f"d{_faces(die)}" if isinstance(die, Die) else f" endless dice of mean {shortened(written(die.moments()[0]))}"
    )


def condition(ranges: Ranges) -> str:
    """A set of numbers as what follows a value in an event."""
    edges = ranges.edges
    if not edges:
        return "is anything" if ranges.below else "is nothing"
    if len(edges) == 1:
        signs = ("<", "<=") if ranges.below else (">=", ">")
        return f"{signs[edges[0][1]]} {written(edges[0][0])}"
    if len(edges) == 2 and edges[0][0] == edges[1][0]:
        return f"{'!=' if ranges.below else '=='} {written(edges[0][0])}"
    spans = []
    for (low, past), (high, through) in zip(edges[: 2 * _LISTED : 2], edges[1::2]):
        ends = f"{'above ' * past}{written(low)}", f"{'below ' * (not through)}{written(high)}"
        spans.append(ends[0] if low == high else (" to " if past or not through else "..").join(ends))
    if len(edges) > 2 * _LISTED:
        spans.append("...")
    elif len(edges) % 2:
        spans.append(condition(Ranges(False, edges[-1:])))
    return f"{'not ' * ranges.below}in [{', '.join(spans)}]"


def described(term: Term) -> str:
    """As much of a term as fits on a line or two."""
    text = "..."
    for depth in range(1, 9):
        longer = _written(term, depth)
        if len(longer) > _LONGEST and depth > 1:
            break
        text = longer
    return text


def _written(term: Term, depth: int) -> str:
    if isinstance(term, terms.Const):
        return shortened(outcome_text(term.value))
    if depth <= 0 and term.args:
        return "..."
    inner = partial(_written, depth=depth - 1)

    def tight(part: Term) -> str:
        loose = isinstance(part, terms.Linear | terms.Named | terms.Test | terms.If)
        return f"({inner(part)})" if loose else inner(part)

    if isinstance(term, pools.Pool):
        return _pool(term, inner)
    match term:
        case Stat(statistic=statistic, pool=pool):
            if isinstance(statistic, Total):
                return _written(pool, depth)
            setting = condition(statistic.setting).removeprefix("== ") if statistic.takes == "condition" else ""
            setting = setting or (str(statistic.setting) if statistic.takes else "")
            return f"{statistic.name}({_written(pool, depth)}{', ' * bool(setting)}{setting.removeprefix('in ')})"
        case terms.Linear():
            first = zip(term.factors[:20], term.args)
            pairs = [(f, f"{written(magnitude(f))} * " * (f not in (1, -1)) + tight(arg)) for f, arg in first]
            pairs += [(1, "...")] if len(term.args) > 20 else []
            pairs += [(term.offset, written(magnitude(term.offset)))] if term.offset else []
            return " ".join(f"{'-' if factor < 0 else '+'} {text}" for factor, text in pairs).removeprefix("+ ")
        case terms.Test(args=(arg,)):
            return f"{inner(arg) if isinstance(arg, terms.Linear) else tight(arg)} {condition(term.ranges)}"
        case terms.If(args=(event, yes, no)):
            if isinstance(yes, terms.Test | terms.If) and (yes.low, yes.high) == (0, 1) and no == ZERO:
                return f"{tight(event)} and {tight(yes)}"
            if isinstance(no, terms.Test | terms.If) and (no.low, no.high) == (0, 1) and yes == ONE:
                return f"{tight(event)} or {tight(no)}"
            return f"if {inner(event)} then {inner(yes)} else {inner(no)}"
        case terms.Extreme():
            return f"{'max' if term.highest else 'min'}({_listed(term.args, inner)})"
        case functions.Product():
            return " * ".join(map(tight, term.args))
        case functions.Reciprocal():
            return f"1/{tight(term.args[0])}"
        case functions.Among(choices=patterns):
            return f"{inner(term.args[0])} in [{', '.join(map(outcome_text, sorted(patterns)))}]"
        case functions.Floor():
            return f"floor({inner(term.inner)})"
        case functions.Absolute():
            return f"abs({inner(term.inner)})"
        case functions.Ordered():
            return f"{inner(term.left)} {term.sign} {inner(term.right)}"
        case terms.Named():
            return _written(term.args[0], depth)
        case pools.Tally():
            return f"(a number of extra dice of {inner(term.source)})"
    return "(no value)"


def _pool(pool: pools.Pool, inner: Callable[[Term], str]) -> str:
    match pool:
        case pools.Dice():
            return f"{pool.count}{_die(pool.die)}".removeprefix("1" if pool.count == 1 and pool.plain else "")
        case pools.Keep():
            return f"{inner(pool.pool)}{pool.mode}{pool.number}"
        case pools.Value():
            return f"{{{inner(pool.args[0])}}}"
        case pools.Repeat():
            return f"repeat({pool.count}, {inner(pool.args[0])})"
        case pools.Rolled():
            return f"({inner(pool.args[0])}){_die(pool.die)}"
        case pools.Exploding(explosion=explosion):
            again, stop = _faces(explosion.exploding), _faces(explosion.stopping)
            sides = explosion.exploding.faces[-1]
            if explosion.exploding.sides == 1 and stop == str(sides - 1) and explosion.chance * sides == 1:
                return f"{pool.count}d{sides}!"
            chance = written(explosion.chance)
            return f"({pool.count} dice that explode on a d{again} with chance {chance}, or stop on a d{stop})"
        case Deferred():
            return f"(dice that depend on {_listed(pool.deciding, inner)})"
    return f"pool({_listed(pool.args, inner)})"
