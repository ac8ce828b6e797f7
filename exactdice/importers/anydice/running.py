"""A program's outputs, as our distributions."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.api.distributions import Distribution, from_law
from exactdice.errors import DiceError, Excerpt, LimitError, Located
from exactdice.importers.anydice.interpreter import Interpreter
from exactdice.importers.anydice.parser import ProgramParser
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


class _ProgramText(Located):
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
    parser, interpreter = ProgramParser(_ProgramText(text)), Interpreter(_ProgramText(text))
    with _deep_stack():
        interpreter.block(parser.program())({})
    outputs = Outputs()
    for name, law in interpreter.outputs:
        in_order = Counts(dict(sorted(law.ways.items())), law.total)
        outputs.append((name, from_law(in_order)))
    outputs.notes = list(interpreter.state.notes)
    return outputs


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
    """The outputs one after the other, each under its name."""

    def __init__(self, outputs: Outputs) -> None:
        if not outputs:
            raise DiceError("the program has no `output`")
        self.outputs = outputs

    def _blocks(self, layout: Layout) -> list[Block]:
        blocks: list[Block] = []
        for name, law in self.outputs:
            blocks.append(Title(name))
            if len(law):
                blocks += _answer(law)._blocks(layout)
            else:
                blocks.append(Paragraph("The empty die."))
        if layout.format != "text":  # Beside text, the notes on standard error are enough.
            blocks += [Paragraph(f"Note: {note}.") for note in self.outputs.notes]
        return blocks

    def _rows(self) -> Iterator[Sequence[str]]:
        for name, law in self.outputs:
            yield [name]
            if len(law):
                yield from _answer(law)._rows()
            yield []

    def _data(self) -> Mapping[str, object]:
        def record(output: tuple[str, Distribution]) -> dict[str, object]:
            name, law = output
            if not len(law):
                return {"title": name, "kind": "distribution", "outcomes": []}
            fields: dict[str, object] = {"title": name}
            for key, value in _answer(law)._data().items():
                fields[key] = list(value) if isinstance(value, Lazy) else value
            return fields

        return {"results": Lazy(lambda: map(record, self.outputs)), "notes": self.outputs.notes}
