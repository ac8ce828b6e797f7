"""The parts into which the planner splits a question, written in the notation as far as it reaches."""

from collections.abc import Sequence
from itertools import islice

from exactdice.algebra.die import Die
from exactdice.algebra.laws import Endless
from exactdice.algebra.outcomes import NUMBERS, as_written
from exactdice.algebra.ranges import Edge, Ranges
from exactdice.algebra.rationals import Number, magnitude, written
from exactdice.engine.terms import functions, pools, terms, values
from exactdice.engine.terms.deferred import Deferred
from exactdice.engine.terms.hands import Hand
from exactdice.engine.terms.operations import Different, Filter, Relabelled, Without
from exactdice.engine.terms.played import Played
from exactdice.engine.terms.recipes import CountRecipe
from exactdice.engine.terms.settings import Comparing
from exactdice.engine.terms.statistic_terms import Stat
from exactdice.engine.terms.statistics import Total
from exactdice.engine.terms.symbol_statistics import Heap, Scoring, SortCount, SymbolCount
from exactdice.engine.terms.terms import ONE, ZERO, Term
from exactdice.output.numbers import shortened

_CHANGES_LISTED = 3
_MOST_LISTED = 8
_MOST_SUMMANDS = 20
_WEIGHT_DIGITS = 20
_LONGEST = 160  # In characters.
_DEEPEST = 8  # In levels of a term.
_OPERATORS = {functions.Remainder: "%", functions.Power: "^", values.Added: "+", values.Multiplied: "*"}


def described(term: Term) -> str:
    """As much of a term as fits on a line or two."""
    text = _written(term, 1)
    for depth in range(2, _DEEPEST + 1):
        longer = _written(term, depth)
        if len(longer) > _LONGEST:
            break
        text = longer
    return text


def _written(term: Term, depth: int) -> str:
    """The term, with what lies more than `depth` levels down left out."""
    if depth <= 0 and term.args:
        return "..."
    below = depth - 1
    match term:
        case terms.Const():
            return shortened(as_written(term.value))
        case pools.Pool():
            return _pool(term, below)
        case Stat():
            return _statistic(term, depth)
        case terms.Named():
            return _written(term.inner, depth)
        case terms.Linear():
            return _sum(term, below)
        case terms.Test():
            item = _written(term.item, below) if isinstance(term.item, terms.Linear) else _operand(term.item, below)
            return f"{item} {condition(term.ranges)}"
        case terms.If():
            return _choice(term, below)
        case terms.Extreme():
            name = "max" if term.highest else "min"
            return f"{name}({_listed(term.args, below)})"
        case functions.Product():
            return f"{_operand(term.left, below)} * {_operand(term.right, below)}"
        case functions.Reciprocal():
            return f"1/{_operand(term.divisor, below)}"
        case functions.Among():
            choices = ", ".join(map(as_written, sorted(term.choices)))
            return f"{_written(term.item, below)} in [{choices}]"
        case functions.Floor():
            return f"floor({_written(term.inner, below)})"
        case functions.Absolute():
            return f"abs({_written(term.inner, below)})"
        case functions.Ordered():
            return f"{_written(term.left, below)} {term.sign} {_written(term.right, below)}"
        case pools.Tally():
            return f"(a number of extra dice of {_written(term.source, below)})"
        case terms.Fail():
            return "(no value)"
        case Played():
            return str(term.play) if term.cap is None else f"min({term.play}, {term.cap})"
        case terms.Fresh():
            return _operand(term.body, depth)
        case functions.Simple():
            return _function(term, below)
    raise AssertionError(f"a {type(term).__name__} has no words")


def _function(term: functions.Simple, depth: int) -> str:
    operands = [_operand(arg, depth) for arg in term.args]
    match term:
        case values.Tupled():
            return f"({_listed(term.args, depth)})"
        case values.Numeric() | values.CheckedEvent():
            return operands[0]
        case values.MemberOf(setting=(index, _, _)):
            return f"(member {index + 1} of {operands[0]})"
        case values.Gathered():
            return " + ".join(f"{count} * {symbol.text!r}" for count, symbol in zip(operands, term.setting))
        case values.Compared(setting=(relation, _, _)):
            return f" {relation} ".join(operands)
        case functions.Chosen():
            return f"C({operands[0]}, {term.setting})"
        case functions.LookedUp():
            return f"(a value for each {operands[0]})"
        case values.BestTuple():
            name = "max" if term.setting else "min"
            return f"{name}({_listed(term.args, depth)})"
        case values.Unmet():
            return "(no value)"
        case values.OfSort():
            return f"({operands[0]} is a number)"
    operator = f" {_OPERATORS[type(term)]} "
    return f"({operator.join(operands)})"


def _operand(term: Term, depth: int) -> str:
    """The term, in brackets unless it binds tightly."""
    if isinstance(term, terms.Linear | terms.Named | terms.Test | terms.If):
        return f"({_written(term, depth)})"
    return _written(term, depth)


def _listed(items: Sequence[Term], depth: int) -> str:
    shown = [_written(item, depth) for item in items[:_MOST_LISTED]]
    if len(items) > _MOST_LISTED:
        shown.append("...")
    return ", ".join(shown)


def _statistic(term: Stat, depth: int) -> str:
    statistic, pool = term.statistic, _written(term.pool, depth)
    if isinstance(statistic, Total | Heap):
        return pool
    if isinstance(statistic, SymbolCount):
        wanted, _ = statistic.setting
        symbols = ", ".join(repr(symbol.text) for symbol in sorted(wanted.symbols))
        return f"count({pool}, {symbols or _faces_wanted(wanted.ranges)})"
    if isinstance(statistic, Scoring):
        return f"(the scores of {pool})"
    if isinstance(statistic, SortCount):
        return f"(the labels and tuples among {pool})"
    if not statistic.takes:
        return f"{statistic.name}({pool})"
    if statistic.takes == "condition":
        return f"{statistic.name}({pool}, {_faces_wanted(statistic.setting)})"
    return f"{statistic.name}({pool}, {statistic.setting})"


def _faces_wanted(ranges: Ranges) -> str:
    """The condition of a statistic, such as the 6 of `count(5d6, 6)`."""
    return condition(ranges).removeprefix("== ").removeprefix("in ")


def _sum(term: terms.Linear, depth: int) -> str:
    def sign(number: Number) -> str:
        return "-" if number < 0 else "+"

    pieces = []
    for factor, part in term.pairs[:_MOST_SUMMANDS]:
        times = "" if factor in (1, -1) else f"{written(magnitude(factor))} * "
        pieces.append(f"{sign(factor)} {times}{_operand(part, depth)}")
    if len(term.args) > _MOST_SUMMANDS:
        pieces.append("+ ...")
    if term.offset:
        pieces.append(f"{sign(term.offset)} {written(magnitude(term.offset))}")
    return " ".join(pieces).removeprefix("+ ")


def _choice(term: terms.If, depth: int) -> str:
    def is_event(branch: Term) -> bool:
        return isinstance(branch, terms.Test | terms.If) and branch.low == 0 and branch.high == 1

    if is_event(term.yes) and term.no is ZERO:
        return f"{_operand(term.event, depth)} and {_operand(term.yes, depth)}"
    if is_event(term.no) and term.yes is ONE:
        return f"{_operand(term.event, depth)} or {_operand(term.no, depth)}"
    return f"if {_written(term.event, depth)} then {_written(term.yes, depth)} else {_written(term.no, depth)}"


def _pool(pool: pools.Pool, depth: int) -> str:
    match pool:
        case pools.Dice():
            if pool.count == 1 and pool.sweepable:
                return _die(pool.die)
            return f"{pool.count}{_die(pool.die)}"
        case pools.Keep():
            return f"{_written(pool.pool, depth)}{pool.mode}{pool.number}"
        case pools.Value():
            return f"{{{_written(pool.inner, depth)}}}"
        case pools.Several():
            return f"{{{_operand(pool.inner, depth)}:{_operand(pool.count, depth)}}}"
        case Hand():
            return _hand(pool)
        case Without():
            return f"({_written(pool.pool, depth)} without {_written(pool.cancelling, depth)})"
        case Different():
            return f"faces({_written(pool.pool, depth)})"
        case pools.Repeat():
            return f"repeat({pool.count}, {_written(pool.body, depth)})"
        case pools.Rolled():
            return f"({_written(pool.number, depth)}){_die(pool.die)}"
        case pools.Exploding():
            return _exploding(pool.count, pool.explosion)
        case Filter():
            return f"{{x for x in {_written(pool.pool, depth)} if x {condition(pool.ranges)}}}"
        case Relabelled():
            changes = [
                f"{as_written(old)} as {as_written(new)}" for old, new in islice(pool.table.items(), _CHANGES_LISTED)
            ]
            return f"({_written(pool.pool, depth)}, reading {', '.join(changes)}, ...)"
        case Deferred(recipe=CountRecipe(condition=wanted), held=[held]):
            sign = wanted.sign if isinstance(wanted, Comparing) else ""
            bounds = _listed(list(dict.fromkeys(pool.deciding)), depth)
            return f"count({_written(held, depth)}, {sign}{bounds})"
        case Deferred():
            return f"(dice that depend on {_listed(pool.deciding, depth)})"
        case pools.Union():
            return f"pool({_listed(pool.members, depth)})"
    raise AssertionError(f"a {type(pool).__name__} has no words")


def _hand(hand: Hand) -> str:
    cards = [f"{as_written(face)}:{copies}" for face, copies in hand.cards[:_MOST_LISTED]]
    if len(hand.cards) > _MOST_LISTED:
        cards.append("...")
    drawn = sum(earlier.count for earlier in hand.earlier)
    without = f" without {drawn} drawn before" if drawn else ""
    return f"draw({hand.count}, {{{', '.join(cards)}}}{without})"


def _exploding(count: int, explosion: pools.Explosion) -> str:
    """As `3d6!` or `3d6!>=5` if the dice are that simple, and otherwise in words."""
    exploding, stopping = _faces(explosion.exploding), _faces(explosion.stopping)
    sides = explosion.exploding.faces[-1]
    only_highest_face = explosion.exploding.sides == 1 and type(sides) is int and stopping == str(sides - 1)
    if only_highest_face and explosion.chance * sides == 1:
        return f"{count}d{sides}!"
    faces, first = explosion.exploding, explosion.exploding.faces[0]
    if faces.is_run and stopping == str(first - 1) and explosion.chance * sides == faces.sides:
        return f"{count}d{sides}!>={first}"
    chance = written(explosion.chance)
    return f"({count} dice that explode on a d{exploding} with chance {chance}, or stop on a d{stopping})"


def _die(die: Die | Endless) -> str:
    if isinstance(die, Die):
        return f"d{_faces(die)}"
    mean, _ = die.moments()
    return f" endless dice of mean {shortened(written(mean))}"


def _faces(die: Die) -> str:
    if die.is_run and die.faces[0] == 1:
        return written(die.total)
    if die.is_run:
        return f"{{{written(die.faces[0])}..{written(die.faces[-1])}}}"
    faces = [as_written(face) for face in die.faces[:_MOST_LISTED]]
    if die.weights:
        faces = [f"{face}:{shortened(written(weight), _WEIGHT_DIGITS)}" for face, weight in zip(faces, die.weights)]
    if die.sides > _MOST_LISTED:
        faces.append("...")
    return f"{{{', '.join(faces)}}}"


def condition(ranges: Ranges) -> str:
    """A set of numbers as what follows a value in an event."""
    if ranges == NUMBERS:
        return "is a number"
    match ranges.edges:
        case []:
            return "is anything" if ranges.below else "is nothing"
        case [edge]:
            return _below(edge) if ranges.below else _above(edge)
        case [(low, _), (high, _)] if low == high:
            return f"!= {as_written(low)}" if ranges.below else f"== {as_written(low)}"
    edges = ranges.edges
    starts, ends = edges[0::2], edges[1::2]
    spans = list(map(_span, starts[:_MOST_LISTED], ends))
    if len(starts) > _MOST_LISTED:
        spans.append("...")
    elif len(starts) > len(ends):
        spans.append(_above(starts[-1]))
    word = "not in" if ranges.below else "in"
    return f"{word} [{', '.join(spans)}]"


def _below(edge: Edge) -> str:
    value, past_value = edge
    return f"<= {as_written(value)}" if past_value else f"< {as_written(value)}"


def _above(edge: Edge) -> str:
    value, past_value = edge
    return f"> {as_written(value)}" if past_value else f">= {as_written(value)}"


def _span(start: Edge, end: Edge) -> str:
    low, past_low = start
    high, past_high = end
    if low == high:
        return as_written(low)
    if past_high and not past_low:
        return f"{as_written(low)}..{as_written(high)}"
    first = f"above {as_written(low)}" if past_low else as_written(low)
    last = as_written(high) if past_high else f"below {as_written(high)}"
    return f"{first} to {last}"
