"""A program's outputs, as our distributions."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.api.distributions import Distribution, from_law
from exactdice.errors import DiceError, Excerpt, LimitError, Located
from exactdice.importers.anydice.interpreter import Interpreter
from exactdice.importers.anydice.parser import Parser
from exactdice.output.answers import DistributionAnswer
from exactdice.output.document import Block, Lazy, Paragraph, Title
from exactdice.output.shown import Layout, Shown

_FRAMES = 20_000  # Calls between Python functions take no room on the C stack.
_LONGEST_PROGRAM = 1_000_000


@contextmanager
def _deep_stack() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _FRAMES))
    try:
        yield
    except RecursionError:
        raise LimitError("the program's calls or operators nest too deeply; lower its function depth") from None
    finally:
        sys.setrecursionlimit(before)


class _Source(Located):
    def excerpt(self, at: int) -> Excerpt:
        start, line = self.rfind("\n", 0, at) + 1, self.count("\n", 0, at) + 1
        return Excerpt(f"line {line}, column {at - start + 1}: ", self[start:].partition("\n")[0], at - start)


class Outputs(list[tuple[str, Distribution]]):
    """Pairs of a name and a distribution. `.notes` says where a depth limit cut something off, or AnyDice differs."""

    notes: list[str]


def outputs_of(text: str) -> Outputs:
    if not isinstance(text, str):
        raise DiceError(f"a program is text such as 'output 3d6', not {type(text).__name__}")
    limits.check(len(text), _LONGEST_PROGRAM, "characters in the program")
    parser, interpreter = Parser(_Source(text)), Interpreter(_Source(text))
    with _deep_stack():
        interpreter.block(parser.program())({})
    found = Outputs(
        (name, from_law(Counts(dict(sorted(law.ways.items())), law.total))) for name, law in interpreter.outputs
    )
    found.notes = list(interpreter.settings.notes)
    return found


def anydice(text: str, /, *, limit: float | None = None) -> Outputs:
    """Run an AnyDice program. The empty die is a distribution with no outcomes.

    >>> [(name, law[3]) for name, law in anydice('output 3d6 named "plain"')]
    [('plain', Fraction(1, 216))]
    """
    with limits.Meter(limit):
        return outputs_of(text)


def _answer(law: Distribution) -> DistributionAnswer:
    return DistributionAnswer(None, "", law._law)


class Printout(Shown):
    def __init__(self, outputs: Outputs) -> None:
        if not outputs:
            raise DiceError("the program has no `output`")
        self.outputs = outputs

    def _blocks(self, layout: Layout) -> list[Block]:
        blocks: list[Block] = []
        for name, law in self.outputs:
            blocks += [Title(name), *(_answer(law)._blocks(layout) if len(law) else [Paragraph("The empty die.")])]
        return [*blocks, *(Paragraph(f"Note: {note}.") for note in self.outputs.notes if layout.format != "text")]

    def _rows(self) -> Iterator[Sequence[str]]:
        for name, law in self.outputs:
            yield from ([name], *(_answer(law)._rows() if len(law) else []), [])

    def _data(self) -> Mapping[str, object]:
        def record(output: tuple[str, Distribution]) -> dict[str, object]:
            name, law = output
            data = _answer(law)._data() if len(law) else {"kind": "distribution", "outcomes": []}
            return {"title": name, **{key: list(own) if isinstance(own, Lazy) else own for key, own in data.items()}}

        return {"results": Lazy(lambda: map(record, self.outputs)), "notes": self.outputs.notes}
