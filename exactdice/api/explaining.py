"""Ask for the working behind an answer or a formula."""

from collections.abc import Mapping

from exactdice.api.explanations import Explanation
from exactdice.api.questions import Value
from exactdice.language.parsing import parse
from exactdice.limits import Meter


def explained(text: str, values: Mapping[str, object], method: str | None, depth: int | None) -> Explanation:
    """A question with free parameters has a formula, unless a method is named for counting it in numbers."""
    if method is None and not parse(text, values).parameters.keys() <= values.keys():
        from exactdice.api.derivations import Derivation  # It loads SymPy.

        return Derivation(text, values, depth)
    return Explanation(text, values, method, depth)


def explain(
    question: str,
    /,
    *,
    method: str | None = None,
    depth: int | None = None,
    limit: float | None = None,
    **values: Value,
) -> Explanation:
    """The steps to an answer, with this question's own numbers. Print it, or `render` it.

    >>> explain("5d6 == 12", method="partitions").value
    Fraction(305, 7776)
    """
    with Meter(limit):
        return explained(question, values, method, depth)
