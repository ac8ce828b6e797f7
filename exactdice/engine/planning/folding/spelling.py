"""Spelling a rule out in gates, over the number of dice that show each face."""

from collections.abc import Iterator, Sequence
from math import lcm
from operator import itemgetter, mul
from typing import NamedTuple, assert_never

from exactdice.algebra.ranges import compared, product_bounds
from exactdice.algebra.rationals import Number
from exactdice.engine.counting.sweep.circuit import Circuit, Sum, alone
from exactdice.engine.counting.sweep.gates import Failure, Gate
from exactdice.engine.counting.sweep.sources import ListedTurn, Source, Turn
from exactdice.engine.counting.sweep.spreads import Lying, Rolling, Spread
from exactdice.engine.planning.folding import carrying, duels
from exactdice.engine.planning.folding.probes import Duel, Margin, Measure, Rivalry
from exactdice.engine.planning.folding.survey import Listed, Survey, adds_up
from exactdice.engine.terms.functions import Apply, Floor, Product
from exactdice.engine.terms.pools import Operation, Pool, as_pool
from exactdice.engine.terms.terms import ONE, ZERO, Const, Extreme, Fail, If, Linear, Named, Term, Test
from exactdice.engine.terms.values import BestTuple


class Arrangement(NamedTuple):
    """The choices that change how many states a rule needs, and never its law."""

    descending: bool
    carried: tuple[Term, ...] = ()
    backwards: bool = False  # At each face the last source goes first.
    one_by_one: bool = False  # Each source goes through all its faces before the next one starts.


class Speller:
    def __init__(self, survey: Survey, arrangement: Arrangement) -> None:
        self.survey = survey
        self.circuit = Circuit(arrangement.descending)
        self.turns: list[Turn] = []
        self.sums: dict[Term, Sum] = {}
        self.gates: dict[Term, Gate] = {}
        self.spreads: dict[Pool, Spread] = {}
        self.carried: dict[Term, Sum] = {}
        self.sources: dict[Pool, Source] = {}  # By the largest of its dice.
        self._take_turns(arrangement)
        if arrangement.carried:
            turn, self.carried = carrying.carry(self, arrangement.carried)
            self.turns.append(turn)
        for listed in survey.listed:
            self._list(listed)

    def _take_turns(self, arrangement: Arrangement) -> None:
        circuit, waiting = self.circuit, []
        for (lead, *smaller), source in self.survey.sources(arrangement.descending, arrangement.carried):
            self.sources[lead] = source
            waiting += [(faces.face, source) for faces in source.classes]
            # They are in the same pools as the largest, which counts them all.
            self.spreads.update(dict.fromkeys(smaller, Lying(circuit, [], 0)))
        if len(self.sources) > 1 and not arrangement.one_by_one:
            if arrangement.backwards:
                waiting.reverse()
            waiting.sort(key=itemgetter(0), reverse=arrangement.descending)
        self.turns += [source.add_turn(circuit) for _, source in waiting]
        for pool, source in self.sources.items():
            self.spreads[pool] = Rolling(circuit, source)

    def _list(self, listed: Listed) -> None:
        turn = ListedTurn(self.circuit, listed.law)
        self.turns.append(turn)
        for place, term in enumerate(listed.terms):
            gate: Gate = turn.input
            values = turn.values
            if len(listed.terms) > 1:
                gate = self.circuit.call(itemgetter(place), [gate])
                values = list(map(itemgetter(place), values))
            # A value may stand for its class, so the term's own bounds need not hold.
            gate.take_only(values)
            self.gates[term] = gate

    def spread(self, pool: Pool) -> Spread:
        if pool not in self.spreads:
            if not pool.args:
                self.spreads[pool] = Lying(self.circuit, self.survey.shapes[pool].faces, pool.fewest)
            else:
                assert isinstance(pool, Operation)
                self.spreads[pool] = pool.spread(*[self.spread(as_pool(arg)) for arg in pool.args])
        return self.spreads[pool]

    def gate(self, term: Term) -> Gate:
        if term not in self.gates:
            found = self.gates[term] = self.circuit.total(self.sum(term), term.high - term.low)
            found.whole |= term.whole
            found.bound(term.low, term.high)
        return self.gates[term]

    def sum(self, term: Term) -> Sum:
        if term in self.survey.known:
            return alone(self.gates[term])
        if term not in self.sums:
            self.sums[term] = self.carried.get(term) or self._spelled(term)
        return self.sums[term]

    def probes(self, parts: Sequence[tuple[Number, Term]]) -> Sum:
        """A sum of multiples of probes."""
        found, fights, margins = Sum(), [], []
        for factor, term in parts:
            probe = self.survey.probe(term)
            assert probe
            match probe:
                case Measure(statistic, pool):
                    found.include(statistic.spelled(self.spread(pool)), factor)
                case Rivalry():
                    found.include(duels.rivalry(probe, self.spread), factor)
                case Duel():
                    fights.append((factor, probe))
                case Margin():
                    margins.append((factor, probe))
                case _:
                    assert_never(probe)
        if margins:
            found.include(duels.sum_of_margins(margins, self.spread))
        if fights:
            found.include(duels.sum_of(fights, self.spread))
        return found

    def _spelled(self, term: Term) -> Sum:
        if self.survey.probe(term):
            return self.probes([(1, term)])
        circuit = self.circuit
        match term:
            case Linear():
                return self._linear(term)
            case Const():
                return alone(circuit.constant(term.value))
            case Test():
                return alone(circuit.inside(self.gate(term.item), term.ranges))
            case Extreme():
                return alone(circuit.best(list(map(self.gate, self._rivals(term))), term.highest))
            case If():
                return alone(self._choice(term))
            case Named():
                return self.sum(term.inner)
            case Apply():
                return alone(self._applied(term))
            case Fail():
                return alone(circuit.constant(Failure(term.message)))
        raise AssertionError(f"a {type(term).__name__} cannot be folded")

    def _linear(self, term: Linear) -> Sum:
        found = Sum(None, term.offset)
        if term in self.survey.portions:
            scale, total = self.survey.portions[term]
            found.include(self.carried.get(total) or self.probes(self.survey.totals[total]), scale)
        for factor, arg in term.pairs:
            probe = self.survey.probe(arg)
            if not probe or not adds_up(probe):
                found.include(self.sum(arg), factor)
        return found

    def _rivals(self, term: Extreme) -> Iterator[Term]:
        for arg in term.args:
            if type(arg) is Extreme and arg.highest == term.highest and arg not in self.survey.known:
                yield from self._rivals(arg)
            else:
                yield arg

    def _choice(self, term: If) -> Gate:
        for every in (True, False):
            events = self._joined(term, every)
            if len(events) > 1:
                return self._logic(events, every)
        return self.circuit.choice(self.gate(term.event), self.gate(term.yes), self.gate(term.no))

    def _joined(self, term: Term, every: bool) -> list[Term]:
        """The events of a run of `and`, or of `or`, if none can fail and so their order is free."""
        found: dict[Term, bool] = {}
        waiting = [term]
        while waiting:
            event = waiting.pop()
            if type(event) is If and event.safe and event not in self.survey.known and event not in found:
                other, decided = (event.yes, event.no is ZERO) if every else (event.no, event.yes is ONE)
                if decided and other.whole and other.low >= 0 and other.high <= 1:
                    found[event] = False
                    waiting += [other, event.event]
                    continue
            found.setdefault(event, True)
        return [event for event, is_part in found.items() if is_part]

    def _logic(self, events: list[Term], every: bool) -> Gate:
        fights = [event for event in events if isinstance(self.survey.probe(event), Duel)]
        if len(fights) < 2:
            return self.circuit.best(list(map(self.gate, events)), not every)
        # Duels share one count of wins, where each would need a flag.
        wins = self.circuit.total(self.probes([(1, fight) for fight in fights]), len(fights))
        enough = self.circuit.inside(wins, compared(">=", len(fights) if every else 1))
        return self.circuit.best([enough, *[self.gate(event) for event in events if event not in fights]], not every)

    def _applied(self, term: Apply) -> Gate:
        circuit = self.circuit
        if isinstance(term, Floor):
            inner = self.sum(term.inner)
            if all(gate.whole and gate.safe for gate in inner.parts):
                # Whole numbers are far quicker than fractions.
                divisor = lcm(inner.offset.denominator, *[factor.denominator for factor in inner.parts.values()])
                parts: dict[Gate, Number] = {gate: int(factor * divisor) for gate, factor in inner.parts.items()}
                return circuit.quotient(circuit.total(Sum(parts, int(inner.offset * divisor))), divisor)
        gates = list(map(self.gate, term.args))
        if isinstance(term, BestTuple):
            return circuit.picked(term.of, gates)
        if isinstance(term, Product) and all(gate.safe and gate.whole for gate in gates):
            for event, other in (gates, gates[::-1]):
                if event.low >= 0 and event.high <= 1:
                    return circuit.choice(event, other, circuit.constant(0))
            found = circuit.call(mul, gates, whole=True)
            left, right = gates
            found.bound(*product_bounds((left.low, left.high), (right.low, right.high)))
            return found
        # A divisor that cannot be 0 may still be so in a branch that a forgotten register feeds.
        return circuit.call(term.of, gates, term.whole, safe=not term.can_fail)
