"""A short cut for a rule that scores each face by the size of its set, and adds the scores or takes the best.

Both `sum(f * count(r, f) for f in 1..6 if count(r, f) >= 3)` and `max((count(r, f), f) for f in faces(r))` are such.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf
from operator import add, le
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts, gather
from exactdice.engine.counting import face_scores
from exactdice.engine.counting.sweep.gates import Column, UndefinedValue
from exactdice.engine.planning.folding.single_faces import SingleFaces, TermColumns
from exactdice.engine.planning.plans import Solver
from exactdice.engine.terms.hands import Hand
from exactdice.engine.terms.terms import ONE, ZERO, Extreme, If, Linear, Term, Test, linear
from exactdice.engine.terms.values import BestTuple
from exactdice.errors import UndefinedError

_MOST_SCORES = 15_000  # Of all folds, faces and sizes of sets. They are listed before the plan has a price.
_MOST_SLOTS = 1_000_000  # A sum with more values than this is too sparse to pack.


class _Places(dict[Term, frozenset[int]]):
    """The places of the faces on which each term depends."""

    def __missing__(self, term: Term) -> frozenset[int]:
        places = self[term] = frozenset().union(*[self[arg] for arg in term.args])
        return places


class _Best(NamedTuple):
    """A term that is the highest or the lowest of its rivals."""

    rivals: Sequence[Term]
    highest: bool
    of_tuples: bool = False  # A rival that is 0 then stands for no tuple, and always loses.

    def from_worst(self, values: set[Any]) -> list[Any]:
        if not self.of_tuples:
            return sorted(values, reverse=not self.highest)
        return [0, *sorted(filter(None, values), key=tuple, reverse=not self.highest)]


def _is_event(term: Term) -> bool:
    return term.whole and term.low >= 0 and term.high <= 1


def _as_best(term: Term) -> _Best | None:
    """A maximum or a minimum in any of its guises: `or`, `and`, and whether a sum of counts is 0."""
    match term:
        case Extreme():
            return _Best(term.args, term.highest)
        case BestTuple():
            return _Best(term.args, term.setting, of_tuples=True)
        case If() if term.yes is ONE and _is_event(term.no):
            return _Best([term.event, term.no], True)
        case If() if term.no is ZERO and _is_event(term.yes):
            return _Best([term.event, term.yes], False)
        case Test(item=Linear(offset=0, whole=True) as total) if term.ranges.verdict(1, inf) is not None:
            if all(factor > 0 and arg.low >= 0 for factor, arg in total.pairs):
                return _Best([Test(arg, term.ranges) for arg in total.args], term.ranges.holds(1))
    return None


class _Rule:
    """A rule as a function of its folds: the sums and the maxima whose parts each depend on at most one face."""

    def __init__(self, root: Term, looks: SingleFaces) -> None:
        self.places = _Places({probe: frozenset([place]) for probe, place in looks.places.items()})
        self.sums: list[Linear] = []
        self.bests: dict[Term, _Best] = {}
        seen, waiting = set(), [root]
        for term in waiting:
            if term in seen or not term.rolls:
                continue
            seen.add(term)
            if best := self._flattened(term):
                self.bests[term] = best
            elif type(term) is Linear and term.whole and all(map(self._is_part, term.args)):
                self.sums.append(term)
            elif term in looks.places:
                self.bests[term] = _Best([term], True)
            else:
                waiting += term.args
        # The faces that no probe counts are taken as one, which has no place.
        counted = sorted(set(looks.places.values()), reverse=True)
        weights = [looks.weights[place] for place in counted]
        if others := sum(looks.weights) - sum(weights):
            weights.append(others)
        self.order = {place: turn for turn, place in enumerate(counted)}
        self.shown = face_scores.Shown(looks.pool.count, weights, type(looks.pool) is Hand)
        self.sizes = [self.shown.most_on(weight) + 1 for weight in weights]
        self.looks = looks

    def _is_part(self, term: Term) -> bool:
        return len(self.places[term]) <= 1

    def _flattened(self, term: Term) -> _Best | None:
        """The term as the best of parts with one face each, if it is that."""
        best = _as_best(term)
        if not best:
            return None
        parts, seen, waiting = [], set(), list(best.rivals)
        for rival in waiting:
            if rival in seen:
                continue
            seen.add(rival)
            if self._is_part(rival):
                parts.append(rival)
                continue
            inner = _as_best(rival)
            if not inner or (inner.highest, inner.of_tuples) != (best.highest, best.of_tuples):
                return None
            waiting += inner.rivals
        return best._replace(rivals=parts)

    def tables(self) -> list[TermColumns]:
        """For each face, the values of its parts for each size of its set."""
        tables = [TermColumns({}, size) for size in self.sizes]
        for probe, place in self.looks.places.items():
            table = tables[self.order[place]]
            table[probe] = [self.looks.each[probe] * size for size in range(table.rows)]
        return tables

    def scores(self, parts: Sequence[Term], tables: list[TermColumns]) -> Iterator[tuple[int, Column]]:
        """The turn of each part's face, with the part's values. A constant goes with the first face."""
        for part in parts:
            turn = min([self.order[place] for place in self.places[part]], default=0)
            column = tables[turn][part]
            if not part.safe:
                _refuse_failures(column)
            yield turn, column


def _refuse_failures(column: Column) -> None:
    for value in column:
        if type(value) is UndefinedValue:
            raise UndefinedError(value.message)


class FaceScores:
    """The law of the folds, and from that the rule's."""

    def __init__(self, root: Term, shown: face_scores.Shown, scores: face_scores.Scores, slots: int) -> None:
        self.seconds, self.memory = face_scores.price(shown, slots)
        self.root, self.shown, self.scores = root, shown, scores

    def folds(self) -> tuple[Counts, dict[Term, Column]]:
        """The law of the scores' result, and the value of each fold for each of its outcomes."""
        raise NotImplementedError

    def run(self, solver: Solver) -> Counts:
        solver.use("sweep")
        limits.spend(self.seconds, self.memory)
        law, folds = self.folds()
        results = TermColumns(folds, len(law.ways))[self.root]
        _refuse_failures(results)
        return Counts(gather(zip(results, law.ways.values())), law.total)


class SummedScores(FaceScores):
    def __init__(self, root: Term, rule: _Rule) -> None:
        (self.total,) = rule.sums
        scores = [[0] * size for size in rule.sizes]
        parts = [linear([pair]) for pair in self.total.pairs]
        for turn, column in rule.scores(parts, rule.tables()):
            scores[turn] = list(map(add, scores[turn], column))
        slots = face_scores.slots_of_sum(rule.shown.items, scores)
        super().__init__(root, rule.shown, scores, min(slots, _MOST_SLOTS))
        if slots > _MOST_SLOTS:
            self.seconds = inf

    def folds(self) -> tuple[Counts, dict[Term, Column]]:
        law = face_scores.summed(self.shown, self.scores)
        return law, {self.total: [score + self.total.offset for score in law.ways]}


class BestScores(FaceScores):
    """Several maxima are one if they rise together, as do "there is a pair" and "the face of the highest pair"."""

    def __init__(self, root: Term, rule: _Rule) -> None:
        tables = rule.tables()
        self.values: dict[Term, list[Any]] = {}  # Of each fold, from the worst.
        ranks = [self._ranks(term, rule, tables) for term in rule.bests]
        by_face = [list(zip(*of_face)) for of_face in zip(*ranks)]
        self.levels = sorted({level for of_face in by_face for level in of_face})
        number_of = {level: number for number, level in enumerate(self.levels)}
        scores = [[number_of[level] for level in of_face] for of_face in by_face]
        super().__init__(root, rule.shown, scores, len(self.levels))
        if not all(all(map(le, lower, higher)) for lower, higher in pairwise(self.levels)):
            self.seconds = inf

    def _ranks(self, term: Term, rule: _Rule, tables: list[TermColumns]) -> list[list[int]]:
        """For each face and size of its set, the rank of what it offers to one fold."""
        best = rule.bests[term]
        offered = list(rule.scores(best.rivals, tables))
        values = self.values[term] = best.from_worst({value for _, column in offered for value in column})
        rank_of = {value: rank for rank, value in enumerate(values)}
        ranks = [[0] * size for size in rule.sizes]
        for turn, column in offered:
            ranks[turn] = list(map(max, ranks[turn], [rank_of.get(value, 0) for value in column]))
        return ranks

    def folds(self) -> tuple[Counts, dict[Term, Column]]:
        law = face_scores.highest(self.shown, self.scores)
        ranks = zip(*[self.levels[number] for number in law.ways])
        return law, {term: [self.values[term][rank] for rank in column] for term, column in zip(self.values, ranks)}


def offer(root: Term, looks: SingleFaces) -> FaceScores | None:
    """None unless the rule follows from one sum, or from maxima that rise together."""
    rule = _Rule(root, looks)
    if sum(rule.sizes) * max(len(rule.bests), 1) > _MOST_SCORES or len(rule.sums) + bool(rule.bests) != 1:
        return None
    try:
        plan = SummedScores(root, rule) if rule.sums else BestScores(root, rule)
    except UndefinedError:
        return None  # The rule may never reach the part that fails, which the sweep can tell.
    return plan if plan.seconds < inf else None
