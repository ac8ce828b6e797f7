"""Every measured constant, by name."""

from exactdice.costs.algebra import *  # noqa: F403
from exactdice.costs.counting import *  # noqa: F403
from exactdice.costs.formulas import *  # noqa: F403
from exactdice.costs.output import *  # noqa: F403
from exactdice.costs.reference import *  # noqa: F403
from exactdice.costs.solver import *  # noqa: F403
from exactdice.costs.sweep import *  # noqa: F403
