"""One written choice in all its states, as columns. Only the rows that are shown become Python objects."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exactdice.engine.games.decisions import Made, Offer, as_seen
from exactdice.engine.games.evaluation.rules import ChoiceRule
from exactdice.engine.games.large.codes import Codes
from exactdice.engine.games.large.storage import Array
from exactdice.engine.terms.known_pools import KnownPool


def _sorting_key(value: Any) -> tuple[bool, int, Any]:
    """Pools come after other values, and small pools before large ones."""
    if isinstance(value, KnownPool):
        return True, len(value), tuple(value)
    return False, 0, value


def ranked(values: Sequence[Any]) -> tuple[list[Any], Array]:
    """The distinct values in order, and the place of each value among those.

    >>> distinct, ranks = ranked([5, 2, 5])
    >>> distinct, ranks.tolist()
    ([2, 5], [1, 0, 1])
    """
    keys = list(map(_sorting_key, values))
    examples = dict(zip(keys, values))
    places = {key: place for place, key in enumerate(sorted(examples))}
    return [examples[key] for key in places], np.array([places[key] for key in keys], np.int64)


class ChoiceTable:
    """A row is a state. `columns` has the codes of each name's values, and the other arrays a truth for each row."""

    reached: Array  # By best play, or by play that the bounds cannot tell from it.
    tied: Array  # Another option is proved to be as good as the one that is taken.
    unsettled: Array  # The bounds cannot part the best options.

    def __init__(self, rule: ChoiceRule, codes: Codes, columns: Sequence[Array]) -> None:
        self.home, self.choice = rule.title, rule.form
        self.names = tuple([variable.name for variable in rule.variables])
        self.codes, self.columns = codes, columns

    def values_of(self, place: int, rows: Array) -> tuple[list[Any], Array]:
        """Those of one name, as `ranked` gives them."""
        codes, places = np.unique(self.columns[place][rows], return_inverse=True)
        values, ranks = ranked(list(map(as_seen, self.codes.decoded(codes))))
        return values, ranks[places]

    def option_count(self, rows: Array) -> int:
        raise NotImplementedError

    def taken(self, rows: Array) -> tuple[list[Offer], Array]:
        """The options that are taken in some rows, and the place of each row's among them."""
        raise NotImplementedError

    def made(self, rows: Array) -> list[Made]:
        raise NotImplementedError


def distinct_offers(offers: Sequence[Offer]) -> tuple[list[Offer], Array]:
    """Each once, and the place of each offer among those."""
    by_name = {offer.name: offer for offer in offers}
    places = {name: place for place, name in enumerate(by_name)}
    return list(by_name.values()), np.array([places[offer.name] for offer in offers], np.int64)


class ListedTable(ChoiceTable):
    """For states that are Python objects already."""

    def __init__(self, rule: ChoiceRule, states: list[Made]) -> None:
        codes = Codes()
        super().__init__(rule, codes, list(map(codes.encoded, zip(*[made.values for made in states]))))
        self.states = states
        self.reached = np.array([made.reached for made in states])
        self.unsettled = np.array([not made.is_settled for made in states])
        self.tied = np.array([made.is_settled and len(made.best) > 1 for made in states])

    def option_count(self, rows: Array) -> int:
        return sum([len(made.offers) for made in self.made(rows)])

    def taken(self, rows: Array) -> tuple[list[Offer], Array]:
        return distinct_offers([made.offers[made.best[0]] for made in self.made(rows)])

    def made(self, rows: Array) -> list[Made]:
        return [self.states[row] for row in rows.tolist()]
