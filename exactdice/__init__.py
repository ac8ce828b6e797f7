"""Exact answers to dice questions. The names in `__all__` are the public interface; the modules are not.

>>> probability("kind(5d6) >= 3")
Fraction(23, 108)
"""

import os
import sys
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
    "distribution",
    "explain",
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

# Each name loads on first use.
_HOMES = {
    "Distribution": "api.distributions",
    "distribution": "api.questions",
    "mean": "api.questions",
    "probability": "api.questions",
    "rolls": "api.questions",
    "variance": "api.questions",
    "process": "api.processes",
    "sweep": "api.sweeps",
    "strategy": "design.strategies",
    "formula": "api.formulas",
    "explain": "api.explanations",
    "load": "rulebook.loading",
    "table": "design.tables",
    "plot": "design.plots",
    "solve": "design.solving",
    "relabel": "design.relabelling",
    "translate": "importers.dialects.translation",
    "anydice": "importers.anydice.running",
    "vectors": "verification.vectors",
    "verify": "verification.functions",
    "assert_matches": "verification.functions",
}

if TYPE_CHECKING:
    from exactdice.api.distributions import Distribution
    from exactdice.api.explanations import explain
    from exactdice.api.formulas import formula
    from exactdice.api.processes import process
    from exactdice.api.questions import distribution, mean, probability, rolls, variance
    from exactdice.api.sweeps import sweep
    from exactdice.design.plots import plot
    from exactdice.design.relabelling import relabel
    from exactdice.design.solving import solve
    from exactdice.design.strategies import strategy
    from exactdice.design.tables import table
    from exactdice.importers.anydice.running import anydice
    from exactdice.importers.dialects.translation import translate
    from exactdice.rulebook.loading import load
    from exactdice.verification.functions import assert_matches, verify
    from exactdice.verification.vectors import vectors
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'exactdice' has no attribute {name!r}")
        found = globals()[name] = getattr(import_module(f"exactdice.{_HOMES[name]}"), name)
        return found

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]

    # The command loads only what its one question needs. A program starts once, and then no question should wait.
    if os.path.basename("".join(sys.argv[:1])) not in ("exactdice", "exactdice.exe", "-m"):
        __getattr__("distribution")
        __getattr__("sweep")
