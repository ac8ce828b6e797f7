"""A user's function, called in the form that it takes."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from importlib.util import find_spec
from typing import Any

from exactdice.errors import DiceError

Arguments = dict[str, Any]
_WRONG_FORM = (TypeError, AttributeError, IndexError)


def _forms(arguments: Arguments) -> Iterator[tuple[Arguments, str]]:
    """Other forms of the same arguments, each with the note that says so."""
    floats = {name: float(value) if isinstance(value, Fraction) else value for name, value in arguments.items()}
    if any(isinstance(value, Fraction) for value in arguments.values()):
        yield floats, "The function takes no Fraction, so it was given the nearest float."
    if arguments and find_spec("numpy"):
        import numpy

        arrays = {name: numpy.array([value]) for name, value in floats.items()}
        for name in reversed(arrays):
            yield floats | {name: arrays[name]}, f"The function was given `{name}` as an array of one value."
        yield arrays, "The function was given arrays of one value."


class Caller:
    """Calls a function by name or by position, and with floats or arrays if it refuses exact numbers.

    >>> caller = Caller(lambda k, n, /: (k, n), names=["n", "k"], fixed=[])
    >>> caller.call_unconverted({"n": 5, "k": 2})
    (2, 5)
    """

    def __init__(self, function: Callable[..., Any], names: Iterable[str], fixed: Iterable[str]) -> None:
        """All names are passed, less the fixed ones that the function does not take."""
        self.function, self.passed = function, list(names)
        self.by_position = type(function).__name__ == "ufunc"
        self.notes: dict[str, None] = {}
        try:
            signature = inspect.signature(function)
        except (TypeError, ValueError):
            self.by_position = self.by_position or inspect.isbuiltin(function)
            return
        kinds = {parameter.kind for parameter in signature.parameters.values()}
        if kinds == {inspect.Parameter.VAR_POSITIONAL} or inspect.Parameter.POSITIONAL_ONLY in kinds:
            self.by_position = True
        takes_any = inspect.Parameter.VAR_KEYWORD in kinds
        declared = [name for name in signature.parameters if name in self.passed]
        needed = [name for name in self.passed if takes_any or name in declared or name not in fixed]
        if not self.by_position:
            self.passed = needed
        elif declared and set(declared) == set(needed):
            self.passed = declared  # The function's own order.
        try:
            self._applied(signature.bind, dict.fromkeys(self.passed))
        except TypeError as error:
            way = "in that order" if self.by_position else "by name"
            raise DiceError(
                f"the function is called with {', '.join(self.passed) or 'no arguments'} {way}, but: {error}"
            ) from None

    def _applied(self, function: Callable[..., Any], arguments: Arguments) -> Any:
        return function(*arguments.values()) if self.by_position else function(**arguments)

    def call_unconverted(self, values: Mapping[str, Any]) -> Any:
        return self._applied(self.function, {name: values[name] for name in self.passed})

    def __call__(self, values: Mapping[str, Any], finish: Callable[[Any], Any]) -> Any:
        """The result, after `finish` has run whatever is lazy in it: a lazy result may refuse its arguments late."""
        try:
            return finish(self.call_unconverted(values))
        except _WRONG_FORM:
            for arguments, note in _forms({name: values[name] for name in self.passed}):
                try:
                    result = finish(self._applied(self.function, arguments))
                except Exception:  # It is the first failure that the user must hear of.
                    continue
                self.notes[note] = None
                return result
            raise
