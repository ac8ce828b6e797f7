"""`plot`: work out the table for some questions, and have it drawn."""

from typing import TYPE_CHECKING

from exactdice import limits
from exactdice.api.spans import Span
from exactdice.design.tables import CellNeeds, Items, contents_of, trimmings_among
from exactdice.engine.bounds.reaching import Wanted
from exactdice.errors import DiceError
from exactdice.output.plots import draw_table, new_axes, require_matplotlib
from exactdice.output.tables import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot(
    subject: Items | Table,
    /,
    ax: "Axes | None" = None,
    *,
    show: str = "exactly",
    caption: str | None = None,
    depth: int | None = None,
    limit: float | None = None,
    **ranges: Span,
) -> "Axes":
    """Draw a table, or whatever `table` takes, onto `ax` or onto a new figure, and return the axes."""
    require_matplotlib()
    with limits.Meter(limit):
        if not isinstance(subject, Table):
            trimmings = trimmings_among(subject, ranges)
            contents = contents_of(subject, ranges, show, None, depth, (), CellNeeds(wanted=Wanted.DIGITS), trimmings)
            subject = Table(contents, "fraction", None, caption)
        elif ranges or show != "exactly" or depth is not None:
            raise DiceError("a table is plotted as it is; give ranges, `show` and `depth` to `table`")
        elif caption is not None:
            subject = Table(subject._contents, "fraction", None, caption)
        if ax is None:
            ax = new_axes()
        draw_table(ax, subject)
        return ax
