"""The equations between the states of a game."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

from exactdice.algebra.counts import Counts
from exactdice.algebra.outcomes import as_written
from exactdice.algebra.rationals import fraction, plain
from exactdice.engine.games.graph import Chance, Choice, End, Known, Node, Sequel, State, Total
from exactdice.engine.games.means import find_means
from exactdice.engine.games.plays import Play
from exactdice.engine.planning.methods.games import Playing
from exactdice.engine.terms.played import Played
from exactdice.output.document import Signs, verbatim
from exactdice.output.working.context import Context
from exactdice.output.working.page import Page, enclosed, same

_MOST_EQUATIONS = 12
_MOST_TERMS = 12
_LEFT, _RIGHT = Signs("(", "\\bigl("), Signs(")", "\\bigr)")


def _is_shown(node: Node) -> bool:
    return isinstance(node, Choice) or (isinstance(node, State) and node.rule.named)


def _unfolded(node: Node) -> Node:
    """A state that only leads to one node, such as a final value or its own choice, is written as that."""
    while isinstance(node, State) and not isinstance(node, Choice) and len(node.targets) == 1:
        if node.rule.named and not isinstance(node.targets[0], End):
            break
        (node,) = node.targets
    return node


def _own_choice(node: Node) -> Choice | None:
    """The choice that is all that a state does. It needs no equation of its own."""
    if isinstance(node, State) and not isinstance(node, Choice) and len(node.targets) == 1:
        return node.targets[0] if isinstance(node.targets[0], Choice) else None
    return None


def _moves(node: Chance) -> list[tuple[Fraction, Node]]:
    """With the move that changes nothing, which the solver leaves out."""
    targets, ways, total = node.targets, node.ways, node.total
    if isinstance(node, State) and any(target is node for target in node.move()[0]):
        again, ways, total = node.move()
        rest = iter(targets)
        targets = [node if target is node else next(rest) for target in again]
    return [(fraction(count, total), target) for count, target in zip(ways, targets)]


def _states(root: Node) -> Iterator[State]:
    """Breadth first, so that the first equations are those nearest the start."""
    seen, nodes = {root}, [root]
    for node in nodes:
        if isinstance(node, State) and not node.pending and (_is_shown(node) or node is root):
            yield node
        node = _own_choice(node) or node
        following = [_unfolded(target) for target in (node.options if isinstance(node, Choice) else node.targets)]
        nodes += [target for target in dict.fromkeys(following) if target not in seen]
        seen.update(following)


class _Writer(NamedTuple):
    """The letter says what the equations are of: E for means, G for generating functions, P for laws."""

    page: Page
    letter: str

    def number(self, value: Any) -> Signs:
        above = self.page.signs(abs(value.numerator))
        if value.denominator != 1:
            below = self.page.signs(value.denominator)
            above = Signs(f"{above.text}/{below.text}", f"\\tfrac{{{above.latex}}}{{{below.latex}}}")
        return same("-").then(above) if value < 0 else above

    def of(self, text: str) -> Signs:
        return Signs(f"{self.letter}[{text}]", f"{self.letter}[{verbatim(text)}]")

    def value(self, value: Any) -> Signs:
        if self.letter == "E":
            return self.number(value)
        if self.letter == "P":
            return Signs(f"[{as_written(value)}]", f"[{verbatim(as_written(value))}]")
        exponent = self.number(value)
        if value in (0, 1):
            return same("x" if value else "1")
        return Signs(
            f"x^{exponent.text}" if exponent.text.isdigit() else f"x^({exponent.text})", f"x^{{{exponent.latex}}}"
        )

    def times(self, factor: Any, pieces: list[Signs]) -> list[Signs]:
        if factor == 1:
            return pieces
        if [piece.text for piece in pieces] == ["1"]:
            return [self.number(factor)]
        first, *rest = enclosed(_LEFT, pieces, _RIGHT) if pieces[1:] or pieces[0].text[0] == "-" else pieces
        between = Signs(" * ", " \\cdot ") if first.text[0].isdigit() else Signs(" ", "\\,")
        return [self.number(factor).then(between).then(first), *rest]

    def added(self, terms: list[list[Signs]]) -> list[Signs]:
        terms = [term for term in terms if term[0].text != "0"] or [[same("0")]]
        if len(terms) > _MOST_TERMS and not self.page.full:
            self.page.shortened = True
            terms = [*terms[:_MOST_TERMS], [Signs("...", "\\cdots")]]
        first, *others = terms
        return [*first, *[piece for lead, *rest in others for piece in (same("+ ").then(lead), *rest)]]

    def reference(self, node: Node) -> list[Signs]:
        node = _unfolded(node)
        return [self.of(str(node))] if _is_shown(node) else self.side(node)

    def side(self, node: Node) -> list[Signs]:
        if isinstance(node, End):
            return [self.value(node.value)]
        if isinstance(node, Known):
            return self.known(node)
        if isinstance(node, Total):
            return self.total(node)
        if isinstance(node, Choice) and self.letter == "E":
            return self.choice(node)
        assert isinstance(node, Chance)
        moves = [(Fraction(1), node.targets[0])] if isinstance(node, Choice) else _moves(node)
        terms = [(chance, self.reference(target)) for chance, target in moves]
        return self.added(
            [self.times(chance, pieces) for chance, pieces in terms if pieces[0].text != "0" or pieces[1:]]
        )

    def known(self, node: Known) -> list[Signs]:
        assert node.law
        if self.letter == "E":
            return [self.number(plain(node.law.moments()[0]))]
        if not isinstance(node.law, Counts):
            return [self.of("an endless roll")]
        law = node.law
        return self.added(
            [self.times(fraction(law.ways[own], law.total), [self.value(own)]) for own in sorted(law.ways)]
        )

    def total(self, node: Total) -> list[Signs]:
        parts = [(factor, self.reference(target)) for factor, target in zip(node.factors, node.targets)]
        if self.letter == "E":
            return self.added([[self.number(node.offset)], *[self.times(factor, pieces) for factor, pieces in parts]])
        found = [self.value(node.offset)] if node.offset else []
        for factor, pieces in parts:
            found += enclosed(_LEFT, pieces, _RIGHT) if pieces[1:] else pieces
            if factor != 1:
                power = self.value(factor)
                found[-1] = found[-1].then(Signs(f"({power.text})", f"({power.latex})"))
        return found

    def choice(self, node: Choice) -> list[Signs]:
        options = [self.reference(option) for option in node.options[: None if self.page.full else _MOST_TERMS]]
        if len(options) < len(node.options):
            self.page.shortened = True
            options.append([Signs("...", "\\ldots")])
        *earlier, last = options
        pieces = [piece for *most, end in earlier for piece in (*most, end.then(same(",")))]
        word = "max" if node.highest else "min"
        return enclosed(Signs(word, f"\\{word}").then(_LEFT), [*pieces, *last], _RIGHT)

    def equations(self, root: Node) -> list[State]:
        page = self.page
        states = list(islice(_states(root), None if page.full and root.ready else _MOST_EQUATIONS + 1))
        shown = states if page.full and root.ready else states[:_MOST_EQUATIONS]
        for state in shown:
            page.math(self.of(str(state)), same("="), *self.side(_own_choice(state) or state))
        if len(shown) < len(states):
            page.shortened |= root.ready
            page.say("The other states follow in the same way.")
        return shown


def _say_how(page: Page, play: Play) -> None:
    if any(isinstance(_own_choice(state) or state, Choice) for state in _states(play.root)):
        page.say("Each choice takes the option with the best mean; `strategy` lists them.")
    if any(isinstance(target, Sequel) for state in _states(play.root) for target in state.targets):
        page.say(
            "Where the rule does more with the result of a call than add it, that result's chances are written in."
        )
    if play.order.loops:
        page.say("Some states lead back to themselves, so their equations are solved together, as a linear system.")
    else:
        page.say("Each equation is solved for its own state, from the end of the game back to its start.")


def law(page: Page, plan: Playing, context: Context) -> None:
    play = plan.play
    assert isinstance(play, Play)
    if play.outlook.endless:
        page.say("G[s] is the generating function of the result from the state s. Adding c multiplies it by x^c.")
    else:
        page.say("P[s] is the distribution of the result from the state s, and [v] is the certain result v.")
    _Writer(page, "G" if play.outlook.endless else "P").equations(play.root)
    if plan.cap is not None and play.needs_cap(plan.cap):
        page.say(f"Only the results below {plan.cap} matter, so each path is followed until it must reach {plan.cap}.")
    else:
        _say_how(page, play)


def moments(page: Page, term: Played, spread: bool) -> None:
    play = term.play
    assert isinstance(play, Play)
    find_means([play.root])
    page.say("E[s] is the mean of the result from the state s.")
    states = _Writer(page, "E").equations(play.root)
    _say_how(page, play)
    find_means(states)
    page.table(["state", "mean"], states, lambda state: [str(state), state.mean])
    if spread:
        page.say("A state's variance is the mean of the variances that follow it, plus the variance of their means.")
