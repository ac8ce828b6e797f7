"""Exact answers to dice questions. The names in `__all__` are the public interface; the modules are not.

>>> import exactdice as xd
>>> xd.probability("kind(5d6) >= 3")
Fraction(23, 108)
"""

from importlib import import_module
from typing import TYPE_CHECKING

from exactdice.errors import DiceError, LimitError

__version__ = "0.1.0"
__all__ = [
    "DiceError",
    "Distribution",
    "LimitError",
    "anydice",
    "assert_matches",
    "between",
    "bounds",
    "distribution",
    "every_die",
    "explain",
    "find",
    "formula",
    "load",
    "mean",
    "plot",
    "probability",
    "process",
    "relabel",
    "rolls",
    "solve",
    "strategy",
    "sweep",
    "table",
    "translate",
    "variance",
    "vectors",
    "verify",
]

# Each name loads on first use, so that the command loads only what its one question needs.
_HOMES = {
    "Distribution": "api.distributions",
    "bounds": "api.questions",
    "distribution": "api.questions",
    "mean": "api.questions",
    "probability": "api.questions",
    "rolls": "api.questions",
    "variance": "api.questions",
    "process": "api.processes",
    "sweep": "api.sweeps",
    "strategy": "design.strategies",
    "formula": "api.formulas",
    "explain": "api.explaining",
    "load": "rulebook.loading",
    "table": "design.tables",
    "plot": "design.plots",
    "solve": "design.solving",
    "find": "design.searching.search",
    "every_die": "design.searching.axes",
    "relabel": "design.relabelling",
    "translate": "importers.dialects.translation",
    "anydice": "importers.anydice.running",
    "between": "verification.points",
    "vectors": "verification.vectors",
    "verify": "verification.functions",
    "assert_matches": "verification.functions",
}

if TYPE_CHECKING:
    from exactdice.api.distributions import Distribution
    from exactdice.api.explaining import explain
    from exactdice.api.formulas import formula
    from exactdice.api.processes import process
    from exactdice.api.questions import bounds, distribution, mean, probability, rolls, variance
    from exactdice.api.sweeps import sweep
    from exactdice.design.plots import plot
    from exactdice.design.relabelling import relabel
    from exactdice.design.searching.axes import every_die
    from exactdice.design.searching.search import find
    from exactdice.design.solving import solve
    from exactdice.design.strategies import strategy
    from exactdice.design.tables import table
    from exactdice.importers.anydice.running import anydice
    from exactdice.importers.dialects.translation import translate
    from exactdice.rulebook.loading import load
    from exactdice.verification.functions import assert_matches, verify
    from exactdice.verification.points import between
    from exactdice.verification.vectors import vectors
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'exactdice' has no attribute {name!r}")
        public = getattr(import_module(f"exactdice.{_HOMES[name]}"), name)
        globals()[name] = public  # Later uses find it without this function.
        return public

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
