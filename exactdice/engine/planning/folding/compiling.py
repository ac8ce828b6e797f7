"""Compiling a rule to a circuit: the gates that join the values of its probes and of its listed terms."""

from collections.abc import Iterator
from math import lcm
from operator import itemgetter, mul

from exactdice.algebra.ranges import compared, product_bounds
from exactdice.algebra.rationals import Number
from exactdice.engine.counting.sweep.circuit import LinearForm, alone
from exactdice.engine.counting.sweep.gates import Gate, UndefinedValue
from exactdice.engine.counting.sweep.sources import ListedTurn
from exactdice.engine.planning.folding import carrying
from exactdice.engine.planning.folding.probe_gates import Arrangement, ProbeGates
from exactdice.engine.planning.folding.probes import Duel
from exactdice.engine.planning.folding.survey import ListedTerms, Survey, adds_up
from exactdice.engine.terms.functions import Apply, Floor, Product
from exactdice.engine.terms.terms import ONE, ZERO, Const, Extreme, Fail, If, Linear, Named, Term, Test
from exactdice.engine.terms.values import BestTuple


class RuleCompiler:
    """Builds each term once: as a sum of gates, whose parts may still cancel, and as one gate where that is needed."""

    def __init__(self, survey: Survey, arrangement: Arrangement) -> None:
        self.survey = survey
        self.probes = ProbeGates(survey, arrangement)
        self.circuit = self.probes.circuit
        self.turns = list(self.probes.turns)
        self.sums: dict[Term, LinearForm] = {}
        self.gates: dict[Term, Gate] = {}
        self.carried: dict[Term, LinearForm] = {}
        if arrangement.carried:
            turn, self.carried = carrying.carry(self.probes, arrangement.carried)
            self.turns.append(turn)
        for listed in survey.listed:
            self._add_listed_turn(listed)

    def _add_listed_turn(self, listed: ListedTerms) -> None:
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

    def gate(self, term: Term) -> Gate:
        if term not in self.gates:
            gate = self.gates[term] = self.circuit.total(self.sum(term), term.high - term.low)
            gate.whole |= term.whole
            gate.bound(term.low, term.high)
        return self.gates[term]

    def sum(self, term: Term) -> LinearForm:
        if term in self.survey.listed_terms:
            return alone(self.gates[term])
        if term not in self.sums:
            self.sums[term] = self.carried.get(term) or self._compiled(term)
        return self.sums[term]

    def _compiled(self, term: Term) -> LinearForm:
        if self.survey.probe(term):
            return self.probes.sum([(1, term)])
        circuit = self.circuit
        match term:
            case Linear():
                return self._linear(term)
            case Const():
                return alone(circuit.constant(term.value))
            case Test():
                return alone(circuit.inside(self.gate(term.item), term.ranges))
            case Extreme():
                return alone(circuit.best(list(map(self.gate, self._flattened(term))), term.highest))
            case If():
                return alone(self._choice(term))
            case Named():
                return self.sum(term.inner)
            case Apply():
                return alone(self._applied(term))
            case Fail():
                return alone(circuit.constant(UndefinedValue(term.message)))
        raise AssertionError(f"a {type(term).__name__} cannot be folded")

    def _linear(self, term: Linear) -> LinearForm:
        """The probes that add up face by face are built as one sum, which may be carried."""
        linear = LinearForm(None, term.offset)
        if term in self.survey.portions:
            scale, total = self.survey.portions[term]
            linear.include(self.carried.get(total) or self.probes.sum(self.survey.totals[total]), scale)
        for factor, arg in term.pairs:
            probe = self.survey.probe(arg)
            if not probe or not adds_up(probe):
                linear.include(self.sum(arg), factor)
        return linear

    def _flattened(self, term: Extreme) -> Iterator[Term]:
        """The arguments of a maximum, with those of the maxima among them in their place. Likewise for a minimum."""
        for arg in term.args:
            if type(arg) is Extreme and arg.highest == term.highest and self.survey.is_join(arg):
                yield from self._flattened(arg)
            else:
                yield arg

    def _choice(self, term: If) -> Gate:
        for is_and in (True, False):
            events = self._chained_events(term, is_and)
            if len(events) > 1:
                return self._and_or(events, is_and)
        return self.circuit.choice(self.gate(term.event), self.gate(term.yes), self.gate(term.no))

    def _chained_events(self, term: Term, is_and: bool) -> list[Term]:
        """The events of a chain of `and`, or of `or`, if none can fail and so their order is free.

        `a and b` is the term `if a then b else 0`, and `a or b` is `if a then 1 else b`.
        """
        is_leaf: dict[Term, bool] = {}
        waiting = [term]
        while waiting:
            event = waiting.pop()
            if type(event) is If and event.safe and self.survey.is_join(event) and event not in is_leaf:
                if is_and:
                    second, is_link = event.yes, event.no is ZERO
                else:
                    second, is_link = event.no, event.yes is ONE
                if is_link and second.whole and second.low >= 0 and second.high <= 1:
                    is_leaf[event] = False
                    waiting += [second, event.event]
                    continue
            is_leaf.setdefault(event, True)
        return [event for event, leaf in is_leaf.items() if leaf]

    def _and_or(self, events: list[Term], is_and: bool) -> Gate:
        """`and` is the minimum of its events, and `or` their maximum."""
        duels = [event for event in events if isinstance(self.survey.probe(event), Duel)]
        if len(duels) < 2:
            return self.circuit.best(list(map(self.gate, events)), not is_and)
        # Duels share one count of wins, where each would need a flag.
        wins = self.circuit.total(self.probes.sum([(1, duel) for duel in duels]), len(duels))
        wins_needed = len(duels) if is_and else 1
        enough = self.circuit.inside(wins, compared(">=", wins_needed))
        others = [self.gate(event) for event in events if event not in duels]
        return self.circuit.best([enough, *others], not is_and)

    def _applied(self, term: Apply) -> Gate:
        circuit = self.circuit
        if isinstance(term, Floor):
            inner = self.sum(term.inner)
            if all(gate.whole and gate.safe for gate in inner.parts):
                # Whole numbers are far quicker than fractions.
                divisor = lcm(inner.offset.denominator, *[factor.denominator for factor in inner.parts.values()])
                parts: dict[Gate, Number] = {gate: int(factor * divisor) for gate, factor in inner.parts.items()}
                return circuit.quotient(circuit.total(LinearForm(parts, int(inner.offset * divisor))), divisor)
        gates = list(map(self.gate, term.args))
        if isinstance(term, BestTuple):
            return circuit.picked(term.of, gates)
        if isinstance(term, Product) and all(gate.safe and gate.whole for gate in gates):
            for event, other in (gates, gates[::-1]):
                if event.low >= 0 and event.high <= 1:
                    return circuit.choice(event, other, circuit.constant(0))
            product = circuit.call(mul, gates, whole=True)
            left, right = gates
            product.bound(*product_bounds((left.low, left.high), (right.low, right.high)))
            return product
        # A divisor that cannot be 0 may still be so in a branch that a forgotten register feeds.
        return circuit.call(term.of, gates, term.whole, safe=not term.can_fail)
