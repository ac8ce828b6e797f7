"""The equations between the states of a game."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Law
from exactdice.algebra.outcomes import as_written
from exactdice.algebra.rationals import fraction, int_if_whole
from exactdice.engine.games.graph import CHANCE, END, PENDING, SUM, Graph
from exactdice.engine.games.plays import Play
from exactdice.engine.games.solving.means import find_means
from exactdice.engine.games.tallied_laws import TotalGiven
from exactdice.engine.planning.methods.games import Playing
from exactdice.engine.terms.played import Playable, Played
from exactdice.output.document import MathPiece, verbatim
from exactdice.output.working.context import StepContext
from exactdice.output.working.page import Page, enclosed, literal, power_of_x

_MOST_EQUATIONS = 12
_MOST_TERMS = 12
_LEFT, _RIGHT = MathPiece("(", "\\bigl("), MathPiece(")", "\\bigr)")


def _is_shown(graph: Graph, node: int) -> bool:
    """Whether the node has an equation of its own."""
    return node in graph.options or graph.is_named(node)


def _is_value(graph: Graph, node: int) -> bool:
    law = graph.laws[node] if graph.kinds[node] == END else None
    return isinstance(law, Counts) and len(law.ways) == 1


def _only_target(graph: Graph, node: int) -> int | None:
    """The one node that a state leads to, if it does nothing else."""
    targets = graph.targets_of(node)
    passes_on = graph.kinds[node] == CHANCE and node not in graph.options and node not in graph.repeats
    return targets[0] if passes_on and len(targets) == 1 else None


def _unfolded(graph: Graph, node: int) -> int:
    """A state that only leads to a final value, or a nameless one that leads to one node, is written as that."""
    while (target := _only_target(graph, node)) is not None and (_is_value(graph, target) or not graph.is_named(node)):
        node = target
    return node


def _sole_choice_or_state(graph: Graph, node: int) -> int:
    """The choice that is all that a state does, which needs no equation of its own; or else the state."""
    target = _only_target(graph, node)
    return target if target is not None and target in graph.options else node


def _moves(graph: Graph, node: int) -> list[tuple[Fraction, int]]:
    """Each target with its chance. The move that changes nothing, which the solver leaves out, is among them."""
    moves = list(graph.moves_of(node))
    if node in graph.repeats:
        moves.insert(0, (node, graph.repeats[node]))
    total = sum([ways for _, ways in moves])
    return [(fraction(ways, total), target) for target, ways in moves]


def _states(graph: Graph, root: int) -> Iterator[int]:
    """Breadth first, so that the first equations are those nearest the start."""
    seen, nodes = {root}, [root]
    for node in nodes:
        if graph.kinds[node] not in (PENDING, END) and (_is_shown(graph, node) or node == root):
            yield node
        node = _sole_choice_or_state(graph, node)
        targets = graph.options_of(node) if node in graph.options else graph.targets_of(node)
        following = [_unfolded(graph, target) for target in targets]
        nodes += [target for target in dict.fromkeys(following) if target not in seen]
        seen.update(following)


class _EquationWriter(NamedTuple):
    """The letter says what the equations are of: E for means, G for generating functions, P for laws."""

    page: Page
    letter: str
    graph: Graph

    def number(self, value: Any) -> MathPiece:
        above = self.page.numeral(abs(value.numerator))
        if value.denominator != 1:
            below = self.page.numeral(value.denominator)
            above = MathPiece(f"{above.text}/{below.text}", f"\\tfrac{{{above.latex}}}{{{below.latex}}}")
        return literal("-").then(above) if value < 0 else above

    def of(self, text: str) -> MathPiece:
        return MathPiece(f"{self.letter}[{text}]", f"{self.letter}[{verbatim(text)}]")

    def value(self, value: Any) -> MathPiece:
        """A final value: itself in a mean, [v] in a law, and x^v in a generating function."""
        if self.letter == "E":
            return self.number(value)
        if self.letter == "P":
            return MathPiece(f"[{as_written(value)}]", f"[{verbatim(as_written(value))}]")
        exponent = self.number(value)
        return power_of_x(exponent) if value else literal("1")

    def times(self, factor: Any, pieces: list[MathPiece]) -> list[MathPiece]:
        if factor == 1:
            return pieces
        if [piece.text for piece in pieces] == ["1"]:
            return [self.number(factor)]
        if len(pieces) > 1 or pieces[0].text.startswith("-"):
            pieces = enclosed(_LEFT, pieces, _RIGHT)
        first, *rest = pieces
        between = MathPiece(" * ", " \\cdot ") if first.text[0].isdigit() else MathPiece(" ", "\\,")
        return [self.number(factor).then(between).then(first), *rest]

    def added(self, terms: list[list[MathPiece]]) -> list[MathPiece]:
        terms = [term for term in terms if term[0].text != "0"] or [[literal("0")]]
        if len(terms) > _MOST_TERMS and not self.page.full:
            self.page.shortened = True
            terms = [*terms[:_MOST_TERMS], [MathPiece("...", "\\cdots")]]
        pieces = list(terms[0])
        for lead, *rest in terms[1:]:
            pieces += [literal("+ ").then(lead), *rest]
        return pieces

    def reference(self, node: int) -> list[MathPiece]:
        """A node within another's equation: by its name, or written out if it has none."""
        graph = self.graph
        node = _unfolded(graph, node)
        # A nameless node that is left unexpanded, or leads straight back to itself, cannot be written out.
        is_written_out = graph.kinds[node] != PENDING and node not in graph.repeats and not _is_shown(graph, node)
        return self.right_side(node) if is_written_out else [self.of(graph.described(node))]

    def right_side(self, node: int) -> list[MathPiece]:
        graph = self.graph
        if graph.kinds[node] == END:
            return self.ending(graph.laws[node])
        if graph.kinds[node] == SUM:
            return self.total(node)
        if node in graph.options and self.letter == "E":
            return self.choice(node)
        terms = []
        for chance, target in _moves(graph, node):
            pieces = self.reference(target)
            if len(pieces) > 1 or pieces[0].text != "0":
                terms.append(self.times(chance, pieces))
        return self.added(terms)

    def ending(self, law: Law) -> list[MathPiece]:
        if self.letter == "E":
            mean, _ = law.moments()
            return [self.number(int_if_whole(mean))]
        if not isinstance(law, Counts):
            return [self.of("an endless roll")]
        terms = [self.times(fraction(law.ways[value], law.total), [self.value(value)]) for value in sorted(law.ways)]
        return self.added(terms)

    def total(self, node: int) -> list[MathPiece]:
        """A sum of independent calls: their means add, and their generating functions multiply."""
        offset = self.graph.offsets[node]
        parts = [(factor, self.reference(target)) for target, factor in self.graph.moves_of(node)]
        if self.letter == "E":
            return self.added([[self.number(offset)], *[self.times(factor, pieces) for factor, pieces in parts]])
        product = [self.value(offset)] if offset else []
        for factor, pieces in parts:
            product += enclosed(_LEFT, pieces, _RIGHT) if len(pieces) > 1 else pieces
            if factor != 1:
                power = self.value(factor)
                product[-1] = product[-1].then(MathPiece(f"({power.text})", f"({power.latex})"))
        return product

    def choice(self, node: int) -> list[MathPiece]:
        offered = self.graph.options_of(node)
        options = [self.reference(option) for option in offered[: None if self.page.full else _MOST_TERMS]]
        if len(options) < len(offered):
            self.page.shortened = True
            options.append([MathPiece("...", "\\ldots")])
        *earlier, last = options
        pieces = []
        for *most, end in earlier:
            pieces += [*most, end.then(literal(","))]
        word = "min" if node in self.graph.minimizing else "max"
        return enclosed(MathPiece(word, f"\\{word}").then(_LEFT), [*pieces, *last], _RIGHT)

    def equations(self, root: int) -> list[int]:
        """Write the equations nearest the start, and give their states."""
        page, graph = self.page, self.graph
        is_finite = bool(graph.ready[root])
        if page.full and is_finite:
            shown = states = list(_states(graph, root))
        else:
            states = list(islice(_states(graph, root), _MOST_EQUATIONS + 1))
            shown = states[:_MOST_EQUATIONS]
        for state in shown:
            page.math(
                self.of(graph.described(state)), literal("="), *self.right_side(_sole_choice_or_state(graph, state))
            )
        if len(shown) < len(states):
            page.shortened |= is_finite
            page.say("The other states follow in the same way.")
        return shown


def _say_how(page: Page, play: Play) -> None:
    graph = play.graph
    states = list(_states(graph, play.root))
    if any(_sole_choice_or_state(graph, state) in graph.options for state in states):
        page.say("Each choice takes the option with the best mean; `strategy` lists them.")
    if any(node in graph.sources for state in states for node in (state, *graph.targets_of(state))):
        page.say(
            "Where the rule does more with the result of a call than add it, that result's chances are written in."
        )
    if play.order.loops:
        page.say("Some states lead back to themselves, so their equations are solved together, as a linear system.")
    else:
        page.say("Each equation is solved for its own state, from the end of the game back to its start.")


def law(page: Page, plan: Playing, context: StepContext) -> None:
    play = _as_play(plan.play)
    if play.outlook.endless:
        page.say("G[s] is the generating function of the result from the state s. Adding c multiplies it by x^c.")
    else:
        page.say("P[s] is the distribution of the result from the state s, and [v] is the certain result v.")
    letter = "G" if play.outlook.endless else "P"
    _EquationWriter(page, letter, play.graph).equations(play.root)
    if plan.cap is not None and play.needs_cap(plan.cap):
        page.say(f"Only the results below {plan.cap} matter, so each path is followed until it must reach {plan.cap}.")
    else:
        _say_how(page, play)


def _as_play(game: Playable) -> Play:
    play = game.play if isinstance(game, TotalGiven) else game
    assert isinstance(play, Play)
    return play


def moments(page: Page, term: Played, with_variance: bool) -> None:
    play = _as_play(term.play)
    graph = play.graph
    find_means(graph, [play.root])
    page.say("E[s] is the mean of the result from the state s.")
    states = _EquationWriter(page, "E", graph).equations(play.root)
    _say_how(page, play)
    find_means(graph, states)
    page.table(["state", "mean"], states, lambda state: [graph.described(state), graph.mean(state)])
    if with_variance:
        page.say("A state's variance is the mean of the variances that follow it, plus the variance of their means.")
