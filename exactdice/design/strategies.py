"""What to do in each state of a game."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from exactdice import limits
from exactdice.algebra.intervals import Interval
from exactdice.algebra.outcomes import exported
from exactdice.algebra.rationals import written
from exactdice.api.questions import Value, asked_in
from exactdice.design.policies import solutions
from exactdice.design.policies.listings import Listing, made_in
from exactdice.design.policies.maps import map_of
from exactdice.design.policies.ranges import cell
from exactdice.design.policies.solutions import Solution
from exactdice.design.policies.summaries import Policy
from exactdice.design.policies.wanted_states import Wanted, as_text, rows_wanted, wanted_in
from exactdice.engine.bounds import proved
from exactdice.engine.games.choice_tables import ChoiceTable
from exactdice.engine.games.decisions import OPTION_SECONDS, Made
from exactdice.engine.games.large.storage import Array
from exactdice.engine.planning.answer import Answer, answer_to
from exactdice.engine.terms.known_pools import KnownPool
from exactdice.errors import DiceError, LimitError
from exactdice.output import plots
from exactdice.output.answers import shortening_note
from exactdice.output.choice_maps import ChoiceMap, draw_map
from exactdice.output.document import Block, Fields, Figure, Lazy, Paragraph
from exactdice.output.outcomes import structured
from exactdice.output.proved_answers import proof_note
from exactdice.output.shown import Layout, Shown

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_OPTIONS = 60  # The usual report lists each option only if there are no more in all.
_LISTED_OPTION_SECONDS = 1.1 * OPTION_SECONDS
_LATER_TURNS = "Only the first turn is within the limits; for a later state, give --at all of its names."

Given = str | Mapping[str, Any]


class Decision(NamedTuple):
    """One choice in one state. `ties` are the other options that are as good, and `means` is by option."""

    definition: str
    state: dict[str, Any]
    choice: str
    ties: tuple[str, ...]
    means: dict[str, Fraction]


class BoundedDecision(NamedTuple):
    """The same with `bounds` on each mean. Where they cannot part the best options, those are `unsettled`."""

    definition: str
    state: dict[str, Any]
    choice: str | None
    ties: tuple[str, ...]
    bounds: dict[str, Interval]
    unsettled: tuple[str, ...]


def _for_users(value: Any) -> Any:
    return tuple(map(exported, value)) if isinstance(value, KnownPool) else exported(value)


def _solved_at(answer: Answer, wanted: Wanted, may_bound: bool) -> tuple[Solution, dict[ChoiceTable, Array]]:
    """The states with some values. One state of a long game is solved alone."""
    entry = solutions.entry_at(answer, wanted)
    if entry and solutions.is_long_from_start(answer):
        solution = solutions.from_state(answer, entry, may_bound)
    else:
        solution = solutions.from_start(answer, may_bound)
        if not solution.tables:
            raise solutions.no_choice()
        try:
            return solution, rows_wanted(solution.tables, wanted)
        except DiceError as error:
            if not solution.has_all_turns:
                raise LimitError(f"{_LATER_TURNS} In the first turn, {error}") from None
            # They may be the arguments of a definition whose choice has other names.
            if not entry or entry.wanted.keys() == wanted.keys():
                raise
    tables = [table for table in solution.tables if table.choice.at == entry.rule.form.at]
    return solution, rows_wanted(tables or solution.tables, entry.wanted)


def _policies(tables: Sequence[ChoiceTable], rows: Mapping[ChoiceTable, Array]) -> list[Policy]:
    """In the order of the text."""
    policies = []
    for table in sorted(rows, key=lambda table: (table.choice.at, table.names)):
        at_home = [other for other in tables if other.home == table.home]
        places, home = sorted({other.choice.at for other in at_home}), table.home
        if len(places) > 1:
            home = f"{home}, number {places.index(table.choice.at) + 1}"
        siblings = [other for other in at_home if other is not table and other.names == table.names]
        policies.append(Policy(table, rows[table], home, siblings))
    return policies


class Strategy(Shown):
    """`.decisions` has each state that best play can reach, and `.value` the mean or chance under best play.

    Where the fractions are out of reach, there are `.bounds` on that value, and each decision has `bounds` too.
    """

    def __init__(
        self, answer: Answer, given: Given | None = None, style: str | None = None, digits: int | None = None
    ) -> None:
        self._asked, ask = asked_in(answer), answer.question.ask
        self._measure = "mean" if ask == "distribution" else ask
        self._factor = max(limits.factor(), 1)  # For the listing, which is made when it is asked for.
        self._listing = Listing.checked(style, digits, self._measure)
        self._wanted = {} if given is None else wanted_in(given, answer.question.labels)
        if self._wanted:
            solution, rows = _solved_at(answer, self._wanted, self._listing.may_round)
        else:
            solution = solutions.from_start(answer, self._listing.may_round)
            rows = {table: np.arange(len(table.reached)) for table in solution.tables}
        reached = {table: some[table.reached[some]] for table, some in rows.items() if table.reached[some].any()}
        if not reached and not self._wanted:
            raise solutions.no_choice()
        self._solution, self._is_reached = solution, bool(reached)
        self._policies = _policies(solution.tables, reached or rows)
        self._is_one_state = all(len(policy.rows) == 1 for policy in self._policies) and bool(self._wanted)
        self._options = sum([policy.table.option_count(policy.rows) for policy in self._policies])
        self._is_short = self._options <= _MOST_OPTIONS or self._is_one_state
        if solution.refusal:
            self._listing = self._listing._replace(is_bounded=True)
            self._settle_figures()

    def _settle_figures(self) -> None:
        """Refine the bounds for the figures of the usual report, as far as that goes."""
        if self._solution.value is not None:
            self._listing.value_text(self._solution.value, Layout())
        with limits.for_bounds():
            for _ in range(self._listing.most_refinements if self._is_short else 0):
                if all(map(self._listing.is_proved, self._policies)) or not self._solution.refine():
                    break

    @property
    def value(self) -> Fraction | None:
        value = self._solution.value
        if not self._solution.is_from_start:
            raise LimitError("this game was solved only from the given state on; for its value, leave out `given`")
        if isinstance(value, proved.Proved) and not value.bounds.is_exact:
            raise LimitError("the fraction of this game is out of reach; `.bounds` has bounds on its value")
        return None if value is None else proved.exactly(value)

    @property
    def bounds(self) -> Interval | None:
        value = self._solution.value
        return None if value is None else proved.bounds_of(value)

    def _decision(self, policy: Policy, made: Made) -> Decision | BoundedDecision:
        state = dict(zip(policy.table.names, map(_for_users, made.values)))
        best, means = made.best_names, {offer.name: mean for offer, mean in zip(made.offers, made.means)}
        if not self._listing.is_bounded:
            return Decision(policy.home, state, best[0], best[1:], {name: mean.low for name, mean in means.items()})
        if made.is_settled:
            return BoundedDecision(policy.home, state, best[0], best[1:], means, ())
        return BoundedDecision(policy.home, state, None, (), means, best)

    def _foresee_listing(self, is_explained: bool = False) -> None:
        """A listing that is past the limits is refused before its first row. So is a part that would pass for all."""
        if not (self._solution.has_all_turns or self._wanted or is_explained):
            raise LimitError(f"{_LATER_TURNS} To list the first turn, give --at some of its names")
        if self._listing.is_bounded:
            limits.foresee(self._options * _LISTED_OPTION_SECONDS)

    def _decisions(self) -> Iterator[Decision | BoundedDecision]:
        return (self._decision(policy, made) for policy in self._policies for made in made_in(policy))

    @property
    def decisions(self) -> list[Any]:
        """Each is a `Decision`, or a `BoundedDecision` where the fractions are out of reach."""
        with limits.Meter(self._factor):
            self._foresee_listing()
            return list(self._decisions())

    # The report.

    def _scope(self) -> str:
        if not self._solution.is_from_start:
            return "The game is solved only from this state on, so it is not checked that play can come to it."
        if not self._is_reached:
            return f"Best play does not come to {as_text(self._wanted)}."
        if self._is_one_state:
            return ""
        scope = f" with {as_text(self._wanted)}" if self._wanted else ""
        return f"Only states{scope} that best play can reach are listed, and a range may skip others."

    def _note_on_options(self) -> Paragraph:
        states, largest = sum([len(policy.rows) for policy in self._policies]), self._largest()
        example = largest.state_at(largest.rows[len(largest.rows) // 2])
        note = f"The options of the {states:,} states are left out; --full lists them"
        return Paragraph(f'{note}, and --at "{example}" gives those of one state.' if example else f"{note}.")

    def _blocks(self, layout: Layout) -> list[Block]:
        blocks, value = self._asked.blocks(), self._solution.value
        figure = "" if value is None else self._listing.value_text(value, layout)
        if figure:
            blocks.append(Fields([(f"{self._measure} with best play", figure)]))
        if not self._is_one_state:
            blocks += [block for policy in self._policies for block in policy.summary(layout.full)]
            blocks.append(Paragraph(self._scope()))
        details = []
        if self._is_short or layout.full:
            self._foresee_listing(is_explained=True)
            grid = partial(self._listing.grid, layout=layout, with_states=not self._is_one_state)
            details = [grid(policy, self._caption(policy)) for policy in self._policies]
        blocks += details or [self._note_on_options()]
        if self._is_one_state and self._scope():
            blocks.append(Paragraph(self._scope()))
        if details and any(len(policy.settled) < len(policy.rows) for policy in self._policies):
            blocks.append(Paragraph("The bounds cannot part the unsettled options of a state. They may be tied."))
        if not self._solution.has_all_turns and not self._is_one_state:
            blocks.append(Paragraph(_LATER_TURNS))
        if self._solution.refusal:
            blocks.append(proof_note(self._solution.refusal))
        figures = [figure, *[row[-1] for grid in details for row in grid.rows]]
        return [*blocks, *shortening_note(any("digits)" in text for text in figures))]

    def _caption(self, policy: Policy) -> str:
        if self._is_one_state:
            return ", at ".join(filter(None, [policy.title, policy.state_at(policy.rows[0])]))
        return f"{policy.title}: each option" if len(self._policies) > 1 else "Each option"

    def _rows(self) -> Iterable[Sequence[str]]:
        self._foresee_listing()
        is_bounded = self._listing.is_bounded
        names = list(dict.fromkeys([name for policy in self._policies for name in policy.table.names]))
        means = ["low", "high"] if is_bounded else ["mean"]
        first, *others = fixed = ["definition", "option", *means, "best", "chosen"]
        yield [first, *[f"{name} (state)" if name in fixed else name for name in names], *others]
        for policy in self._policies:
            for made in made_in(policy):
                cells = {name: cell(value, value) for name, value in zip(policy.table.names, made.values)}
                state = [cells.get(name, "") for name in names]
                for place, (offer, mean) in enumerate(zip(made.offers, made.means)):
                    marks = ["yes" if holds else "no" for holds in (place in made.best, place == made.best[0])]
                    if place in made.best and not made.is_settled:
                        marks = ["unsettled", "unsettled"]
                    figures = self._listing.ends(mean) if is_bounded else [written(mean.low)]
                    yield [policy.home, *state, offer.name, *map(Figure, figures), *marks]

    def _data(self) -> Mapping[str, object]:
        def record(decision: Decision | BoundedDecision) -> dict[str, object]:
            state = {name: structured(value) for name, value in decision.state.items()}
            fields = {**decision._asdict(), "state": state}
            if isinstance(decision, Decision):
                return {**fields, "means": {name: written(mean) for name, mean in decision.means.items()}}
            return {**fields, "bounds": {name: list(map(written, mean)) for name, mean in decision.bounds.items()}}

        self._foresee_listing()
        value = self._solution.value
        data: dict[str, object] = dict(self._asked.data())
        if value is not None and (self._listing.style or self._listing.is_bounded):
            data["figure"] = self._listing.value_figure(value)
        if isinstance(value, proved.Proved):
            data["bounds"] = list(map(written, value.bounds))
        else:
            data["value"] = None if value is None else written(value)
        return {**data, "decisions": Lazy(lambda: map(record, self._decisions()))}

    # The map.

    def _largest(self) -> Policy:
        return max(self._policies, key=lambda policy: len(policy.rows))

    def _drawn(self) -> Policy:
        """The largest of the choices that a map can show whole, if there are any."""
        fitting = [policy for policy in self._policies if len(policy.settled) and policy.fits_a_grid]
        return max(fitting or self._policies, key=lambda policy: len(policy.rows))

    def _map(self) -> ChoiceMap:
        policy = self._drawn()
        return map_of(policy, ", at ".join(filter(None, [policy.title, as_text(self._wanted)])))

    def _picture(self, ending: str) -> plots.Picture:
        picture = plots.picture_of(partial(draw_map, chart=self._map()), ending)
        if len(self._policies) > 1:
            picture.notes.append(f"the plot shows the choice in {self._drawn().home}; the names in --at pick another")
        if unsettled := len(self._drawn().rows) - len(self._drawn().settled):
            picture.notes.append(f"the plot leaves out {unsettled:,} states whose best options the bounds cannot part")
        return picture

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the choice as a map, onto `ax` or onto a new figure, and return the axes."""
        plots.require_matplotlib()
        with limits.Meter(self._factor):
            chart = self._map()
        ax = ax or plots.new_axes()
        draw_map(ax, chart)
        return ax

    def __repr__(self) -> str:
        return str(self)


def strategy(
    question: str,
    /,
    *,
    given: Given | None = None,
    depth: int | None = None,
    limit: float | None = None,
    **values: Value,
) -> Strategy:
    """The best choice, and each option's mean, in each state that best play can reach. Print it, or `render` it.

    `given` keeps only the states with some values, as text such as "mine=41, t=22" or as a mapping.

    >>> [decision.choice for decision in strategy("r = d6; maximize(r, d6)").decisions]
    ['d6', 'd6', 'd6', 'r', 'r', 'r']
    """
    with limits.Meter(limit):
        return Strategy(answer_to(question, "", values, None, depth), given)
