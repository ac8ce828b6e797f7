"""What one run of a program keeps beside its variables."""

from dataclasses import dataclass, field

from exactdice.importers.anydice.ranks import RankTotals


@dataclass
class RunState:
    """The first three fields are the settings that `set` changes."""

    highest_first: bool = True
    explode_depth: int = 2
    function_depth: int = 10
    notes: dict[str, None] = field(default_factory=dict)  # A set that keeps its order.
    rank_totals: RankTotals = field(default_factory=RankTotals)
