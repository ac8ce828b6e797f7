"""The first layer of a rule's circuit: a turn for each class of faces, and the gates of the probes that read them."""

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple, assert_never

from exactdice.algebra.rationals import Number
from exactdice.engine.counting.sweep.circuit import Circuit, LinearForm
from exactdice.engine.counting.sweep.sources import ItemSource, Turn
from exactdice.engine.counting.sweep.spreads import KnownSpread, SourceSpread, Spread
from exactdice.engine.planning.folding import duels
from exactdice.engine.planning.folding.probes import Duel, Margin, Measure, Rivalry
from exactdice.engine.planning.folding.survey import Survey
from exactdice.engine.terms.pools import Operation, Pool, as_pool
from exactdice.engine.terms.terms import Term


class Arrangement(NamedTuple):
    """The choices that change how many states a rule needs, and never its law."""

    descending: bool
    carried: tuple[Term, ...] = ()  # The sums that stay out of the state: see `carrying`.
    backwards: bool = False  # At each face the last source goes first.
    one_by_one: bool = False  # Each source goes through all its faces before the next one starts.


class ProbeGates:
    """A new circuit with the turns of the surveyed dice, to which the gates of pools and probes are added on demand."""

    def __init__(self, survey: Survey, arrangement: Arrangement) -> None:
        self.survey = survey
        self.circuit = circuit = Circuit(arrangement.descending)
        self.sources: dict[Pool, ItemSource] = {}  # By the largest of its dice.
        self._spreads: dict[Pool, Spread] = {}
        order = []  # A face and a source for each turn.
        for (largest, *smaller), source in survey.sources(arrangement.descending, arrangement.carried):
            self.sources[largest] = source
            order += [(faces.face, source) for faces in source.classes]
            # The smaller dice count as none: they are in the same pools as the largest, whose source counts them all.
            self._spreads.update(dict.fromkeys(smaller, KnownSpread(circuit, [], 0)))
        if len(self.sources) > 1 and not arrangement.one_by_one:
            if arrangement.backwards:
                order.reverse()
            order.sort(key=itemgetter(0), reverse=arrangement.descending)
        self.turns: list[Turn] = [source.add_turn(circuit) for _, source in order]
        for pool, source in self.sources.items():
            self._spreads[pool] = SourceSpread(circuit, source)

    def spread(self, pool: Pool) -> Spread:
        """How many of the pool's dice show each face."""
        if pool not in self._spreads:
            if not pool.args:
                self._spreads[pool] = KnownSpread(self.circuit, self.survey.contents[pool].faces, pool.fewest)
            else:
                assert isinstance(pool, Operation)
                self._spreads[pool] = pool.spread(*[self.spread(as_pool(arg)) for arg in pool.args])
        return self._spreads[pool]

    def sum(self, parts: Sequence[tuple[Number, Term]]) -> LinearForm:
        """A sum of multiples of probes. Its duels are built together, as are its margins, so that they share gates."""
        total, comparisons, margins = LinearForm(), [], []
        for factor, term in parts:
            probe = self.survey.probe(term)
            assert probe and id(probe) in self.survey.observed
            match probe:
                case Measure(statistic, pool):
                    total.include(statistic.compiled(self.spread(pool)), factor)
                case Rivalry():
                    total.include(duels.rivalry(probe, self.spread), factor)
                case Duel():
                    comparisons.append((factor, probe))
                case Margin():
                    margins.append((factor, probe))
                case _:
                    assert_never(probe)
        if margins:
            total.include(duels.sum_of_margins(margins, self.spread))
        if comparisons:
            total.include(duels.sum_of_duels(comparisons, self.spread))
        return total
