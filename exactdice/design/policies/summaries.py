"""One written choice in some states, in the shortest form that is true in all of them."""

from collections.abc import Sequence
from functools import cached_property, partial
from string import ascii_uppercase

import numpy as np

from exactdice.design.policies.features import Feature, examples_of, needed
from exactdice.design.policies.grids import MOST_ROWS, grid_over
from exactdice.design.policies.kept_dice import kept_dice
from exactdice.design.policies.ranges import Point, Region, cell, regions_of
from exactdice.design.policies.thresholds import Threshold, rough_threshold, whole_threshold
from exactdice.engine.games.choice_tables import ChoiceTable
from exactdice.engine.games.decisions import Made, Offer
from exactdice.engine.games.evaluation.lists import keys_in
from exactdice.engine.games.evaluation.rules import shown
from exactdice.engine.games.large.storage import Array
from exactdice.output.document import Block, Grid, Paragraph

_FEW_RANGES = 8  # So many are easier to read than a grid.
_MOST_POINTS = 1500  # More are not joined into ranges for the usual report.
_MOST_IN_GRID = 3  # Features.
_LONGEST_IN_CELL = 8  # Characters of an option's name.
_MOST_SHARES = 6
_FIRST_RANGES = 12  # Of a list that is too long to show.


def listed(words: Sequence[str]) -> str:
    """
    >>> listed(["a", "b", "c"])
    'a, b and c'
    """
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def advice(made: Made) -> str:
    taken, *others = made.best_names
    if not made.is_settled:
        return f"{' or '.join(made.best_names)} (the bounds cannot part them)"
    return f"{taken} (as good: {'; '.join(others)})" if others else taken


def _points(features: Sequence[Feature], rows: Array) -> list[Point]:
    columns = [[feature.values[rank] for rank in feature.ranks[rows].tolist()] for feature in features]
    return list(keys_in(columns, len(rows)))


def _states(count: int) -> str:
    return f"{count:,} state{'s' * (count != 1)}"


class Policy:
    """Some rows of a table, in the order of their states. `siblings` are the other choices of the same definition."""

    def __init__(self, table: ChoiceTable, rows: Array, home: str, siblings: Sequence[ChoiceTable]) -> None:
        self.table, self.home, self.siblings = table, home, siblings
        self.rows = rows[examples_of(self._features(rows), len(rows))]
        self.settled = self.rows[~table.unsettled[self.rows]]

    @property
    def measure(self) -> str:
        return "chance" if self.table.choice.is_event else "mean"

    @property
    def title(self) -> str:
        aim = "highest" if self.table.choice.highest else "lowest"
        return f"The choice in {self.home}, for the {aim} {self.measure}"

    def state_at(self, row: int) -> str:
        """As `--at` takes it."""
        (made,) = self.table.made(np.array([row]))
        return ", ".join([f"{name}={shown(value)}" for name, value in zip(self.table.names, made.values)])

    def _features(self, rows: Array) -> list[Feature]:
        return [Feature(name, name, *self.table.values_of(place, rows)) for place, name in enumerate(self.table.names)]

    # The option that is taken, in the states where that is settled.

    @cached_property
    def features(self) -> list[Feature]:
        return self._features(self.settled)

    @cached_property
    def taken(self) -> tuple[list[Offer], Array]:
        return self.table.taken(self.settled)

    @cached_property
    def deciding(self) -> list[Feature]:
        return needed(self.features, self.taken[1])

    @cached_property
    def plain_features(self) -> list[Feature]:
        """Those that vary, with a pool or a tuple as its parts."""
        return [part for feature in self.features if feature.values[1:] for part in feature.parts or [feature]]

    @cached_property
    def fits_a_grid(self) -> bool:
        deciding = self.deciding
        has_many_pools = any(feature.is_pool and len(feature.values) > MOST_ROWS for feature in deciding)
        return len(deciding) <= _MOST_IN_GRID and not has_many_pools

    @cached_property
    def threshold(self) -> Threshold | None:
        offers, labels = self.taken
        if len(offers) != 2:
            return None
        if self.fits_a_grid:
            return whole_threshold(self.deciding, labels)
        return rough_threshold(self.plain_features, labels)

    # The forms of a summary.

    def summary(self, full: bool) -> list[Block]:
        if len(self.rows) <= _MOST_POINTS or not len(self.settled):
            # Ranges have room for the ties too.
            wordings, labels = np.unique(np.array(list(map(advice, self.table.made(self.rows))), object), False, True)
            features = needed(self._features(self.rows), labels)
            if self.siblings and not features:
                features = self._features(self.rows)  # They tell where it is this choice that comes up.
            regions = self._regions(features, list(wordings), labels, np.arange(len(labels)))
            if len(regions) <= _FEW_RANGES or not len(self.settled):
                return self._ranges(features, regions, full)
        return [*self._taken_summary(full), *self._notes_on_rivals()]

    def _taken_summary(self, full: bool) -> list[Block]:
        features, (offers, labels) = self.deciding, self.taken
        rows = examples_of(features, len(labels))
        shown_rows = rows if full and not (self.fits_a_grid and features[1:]) else self._corner(rows)
        regions = self._regions(features, [offer.name for offer in offers], labels, shown_rows)
        is_whole = len(shown_rows) == len(rows)
        ranges = self._ranges(features, regions, full, is_whole)
        if is_whole and len(regions) <= _FEW_RANGES:
            return ranges
        if self.threshold and self.threshold.is_whole and self.threshold.others:
            return self._threshold_grid(self.threshold, full)
        if self.fits_a_grid and len(features) > 1:
            return self._option_grid(full)
        kept = kept_dice(self.features, offers, labels, self.title)
        rough: list[Block] = [kept] if kept else []
        if is_whole and len(regions) <= MOST_ROWS:
            return [*rough, *ranges]
        if self.threshold and not self.threshold.is_whole:
            rough += self._threshold_grid(self.threshold, full)
        if rough and not full:
            return rough
        return [*rough, *ranges] if rough else [*ranges, self._note_on_shares()]

    def _corner(self, rows: Array) -> Array:
        """A box of few enough states. A range within a box speaks of no state outside it."""
        for feature in sorted(self.deciding, key=lambda feature: feature.is_number):
            while len(rows) > _MOST_POINTS and len(ranks := np.unique(feature.ranks[rows])) > 1:
                rows = rows[feature.ranks[rows] < ranks[len(ranks) // 2]]
        return rows

    def _regions(self, features: list[Feature], words: list[str], labels: Array, rows: Array) -> list[Region]:
        reached = dict(zip(_points(features, rows), [words[label] for label in labels[rows].tolist()]))
        others: dict[Point, str] = {}
        for table in (self.table, *self.siblings):
            if len(table.reached) <= _MOST_POINTS and all(feature.title in table.names for feature in features):
                places = [table.names.index(feature.title) for feature in features]
                for made in table.made(np.arange(len(table.reached))):
                    point = tuple([made.values[place] for place in places])
                    others.setdefault(point, advice(made) if table is self.table else "")
        return regions_of(reached, others)

    def _ranges(self, features: list[Feature], regions: list[Region], full: bool, is_whole: bool = True) -> list[Block]:
        rows = [[*[cell(*ends) for ends in region.ends], region.advice] for region in regions]
        if not is_whole or (len(rows) > MOST_ROWS and not full):
            rows = [*rows[:_FIRST_RANGES], ["... the other states are left out (--full shows all) ..."]]
        if not features:
            return [Paragraph(f"{self.title}: always {regions[0].advice}.")]
        header = [*[feature.title for feature in features], "choice"]
        return [Grid(header, rows, self.title, flush_left=(len(features),)), *self._note_on_spared(features)]

    def _note_on_spared(self, features: Sequence[Feature]) -> list[Block]:
        used = {feature.name for feature in features}
        spared = [feature.name for feature in self.features if feature.values[1:]]
        spared = [name for name in spared if name not in used]
        return [Paragraph(f"This holds whatever the value of {listed(spared)}.")] if spared else []

    def _grid(self, grid: Grid, is_thinned: bool, caption: str, key: list[str]) -> list[Block]:
        if any("--" in row for row in grid.rows):
            key.append("A dash marks states that do not come up.")
        if is_thinned:
            key.append("Only some rows and columns are shown; --full shows all, and --plot draws them.")
        return [grid._replace(caption=f"{self.title}: {caption}"), *[Paragraph(" ".join(key))] * bool(key)]

    def _threshold_grid(self, threshold: Threshold, full: bool) -> list[Block]:
        offers, labels = self.taken
        axis = threshold.axis.title
        later, earlier = [f"`{offers[place].name}`" for place in (threshold.later, 1 - threshold.later)]
        words = partial(threshold.cell, labels=labels)
        grid, is_thinned = grid_over(threshold.others, len(labels), words, f"from {axis}", full)
        cells = [text for row in grid.rows for text in row[max(len(threshold.others) - 1, 1) :]]
        key = [f"Below that, take {earlier}."]
        if threshold.is_whole:
            if any(".." in text for text in cells):
                key.append(f"A cell with ranges has the only values of {axis} for {later}.")
        else:
            left_open = threshold.open_states(labels, np.arange(len(labels)))
            hidden = {feature.name for feature in self.deciding if feature not in (threshold.axis, *threshold.others)}
            names = listed([name for name in self.table.names if name in hidden])
            if left_open:
                key.append(f'In a cell such as "2 to 4", the choice from 2 until 4 depends on {names},')
                key.append('and with "?" it does so from there on.')
                key.append(f"The grid decides {len(labels) - left_open:,} of the {_states(len(labels))}.")
        blocks = self._grid(grid, is_thinned, f"take {later} from this value of {axis} on", key)
        return blocks + (self._note_on_spared(self.deciding) if threshold.is_whole else [])

    def _option_grid(self, full: bool) -> list[Block]:
        offers, labels = self.taken
        names, caption = [offer.name for offer in offers], "the option to take"
        loops = {name.partition(" = ")[0] for name in names}
        if len(loops) == 1 and all(offer.item is not None for offer in offers):
            names, caption = [shown(offer.item) for offer in offers], f"the value of {loops.pop()} to take"
        key = []
        if max(map(len, names)) > _LONGEST_IN_CELL and len(names) <= len(ascii_uppercase):
            key = [f"{letter} is `{name}`." for letter, name in zip(ascii_uppercase, names)]
            names = list(ascii_uppercase)
        grid, is_thinned = grid_over(self.deciding, len(labels), lambda rows: names[labels[rows[0]]], "choice", full)
        return self._grid(grid, is_thinned, caption, key) + self._note_on_spared(self.deciding)

    def _note_on_shares(self) -> Paragraph:
        offers, labels = self.taken
        counts = np.bincount(labels)
        shares = [f"`{offers[place].name}` in {counts[place]:,}" for place in np.argsort(-counts, kind="stable")]
        if len(shares) > _MOST_SHARES:
            shares[_MOST_SHARES - 1 :] = ["other options in the rest"]
        names = listed(list(dict.fromkeys([feature.name for feature in self.deciding])))
        return Paragraph(
            f"No short rule in {names} was found. Of {_states(len(labels))}, best play takes {listed(shares)}."
        )

    def _notes_on_rivals(self) -> list[Block]:
        notes: list[Block] = []
        if len(tied := self.rows[self.table.tied[self.rows]]):
            where = f"{_states(len(tied))}, such as {self.state_at(tied[0])}"
            notes.append(Paragraph(f"Another option is just as good in {where}."))
        if len(unsettled := self.rows[self.table.unsettled[self.rows]]):
            where = f"{_states(len(unsettled))}, such as {self.state_at(unsettled[0])}"
            notes.append(Paragraph(f"This leaves out {where}, whose best options the bounds cannot part."))
        return notes
