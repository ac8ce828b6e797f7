"""A program in any language, which reads a line of parameters for each point and writes a figure a line."""

import os
import re
import shlex
import signal
import subprocess
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Semaphore, Thread
from typing import Any

from exactdice import limits
from exactdice.algebra.rationals import DECIMAL, HEX_FLOAT, exact, from_hex, written
from exactdice.engine.planning.batch import point_text
from exactdice.errors import DiceError, LimitError
from exactdice.language.given_rules import Rule
from exactdice.verification.floats import nearest_double

_LONGEST_LINE = 100_000  # Bytes.
_LINES_AHEAD = 1000  # A program that prints without end fills no memory.
_SECONDS_TO_END = 1
_FULL_DIGITS = 15
_SPECIAL = re.compile(r"([-+]?(?:nan|inf|infinity))(?:\(\w*\))?", re.IGNORECASE)


class ProgramError(DiceError):
    """The program has not kept to its part, so that no later figure can be trusted."""


def _line_for(point: Mapping[str, Any]) -> bytes:
    texts = [value.heading if isinstance(value, Rule) else written(value) for value in point.values()]
    return f"{' '.join(texts)}\n".encode()


def _figure_in(text: str) -> Any:
    """A decimal is the double that it reads back as. None if the text is no number.

    >>> [_figure_in(text) for text in ("0.1", "1/6", "-Infinity", "undefined")]
    [0.1, Fraction(1, 6), -inf, None]
    """
    if special := _SPECIAL.fullmatch(text):
        return float(special[1])
    if re.fullmatch(DECIMAL, text):
        return float(text)
    if re.fullmatch(HEX_FLOAT, text):
        return nearest_double(from_hex(text))
    return exact(text, "a figure") if re.fullmatch(r"-?[0-9]+/0*[1-9][0-9]*", text) else None


class Program:
    """It runs from the first point to the end of its `with`. It has the part of a `Caller`."""

    def __init__(self, command: str, is_float32: bool) -> None:
        try:
            self.words = shlex.split(command, posix=os.name == "posix")
        except ValueError as error:
            raise DiceError(f"the command cannot be split into words: {str(error).lower()}") from None
        if not self.words:
            raise DiceError('--command takes a program and its arguments, such as "node odds.js"')
        self.is_float32, self.are_all_sent = is_float32, False
        self.most_digits = 0  # In any figure.
        self.lines: SimpleQueue[bytes] = SimpleQueue()
        self.room = Semaphore(_LINES_AHEAD)
        self.notes: dict[str, None] = {}

    def __enter__(self) -> "Program":
        try:
            # In a group of its own, so that all that it starts can be ended with it.
            self.process = subprocess.Popen(
                self.words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        except OSError as error:
            hint = "; give its interpreter first, or else its path, as in ./odds" * os.path.isfile(self.words[0])
            raise DiceError(f"`{self.words[0]}` cannot be started: {error.strerror}{hint}") from None
        Thread(target=self._read, daemon=True).start()
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        try:
            if kind is None:
                self._check_end()
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL) if os.name == "posix" else self.process.kill()
            self.process.wait()
            self._send([], is_last=True)

    def _read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as output:
            while self.room.acquire() and (line := output.readline(_LONGEST_LINE)):
                self.lines.put(line)
        self.lines.put(b"")

    def _send(self, lines: Iterable[bytes], is_last: bool = False) -> None:
        """That a program has stopped reading shows when its figure is due."""
        assert self.process.stdin
        with suppress(OSError, ValueError):
            self.process.stdin.writelines(lines)
            self.process.stdin.flush()
        if is_last:
            with suppress(OSError):
                self.process.stdin.close()

    def send_all(self, points: Iterable[Mapping[str, Any]]) -> None:
        """Then the program may read to the end before it answers."""
        self.are_all_sent = True
        Thread(target=self._send, args=(list(map(_line_for, points)), True), daemon=True).start()

    def _next_line(self, seconds: float) -> bytes:
        line = self.lines.get(timeout=seconds)
        self.room.release()
        return line

    def _ending(self) -> str:
        try:
            status = self.process.wait(_SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            return "closed its output"
        return f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"

    def _check_end(self) -> None:
        if not self.are_all_sent:
            self._send([], is_last=True)
        with suppress(Empty):
            while line := self._next_line(_SECONDS_TO_END):
                if text := line.decode(errors="replace").strip():
                    raise ProgramError(
                        f"the program printed more lines than there are points, beginning with {text[:60]!r}; "
                        "it must print one figure a line, and all else to standard error"
                    )
            if (ending := self._ending()) not in ("ended with status 0", "closed its output"):
                raise ProgramError(f"the program {ending} after its last figure")

    def __call__(self, point: Mapping[str, Any], finish: Callable[[Any], Any]) -> Any:
        at, seconds = f"at {point_text(point)}: " * bool(point), limits.PROGRAM_SECONDS * limits.factor()
        if not self.are_all_sent:
            # A program that does not read must not hold this one up.
            Thread(target=self._send, args=([_line_for(point)],), daemon=True).start()
        try:
            line = self._next_line(seconds)
        except Empty:
            cause = "" if self.are_all_sent else "In a search it must answer each line at once, and flush its output. "
            error = ProgramError(
                f"{at}the program printed no line within {seconds:g} s, and was ended. {cause}"
                "If it is only slow, --limit N multiplies that time"
            )
            error.exit_status = LimitError.exit_status
            raise error from None
        if not line:
            raise ProgramError(f"{at}the program {self._ending()} before it printed this figure")
        text = line.decode("utf-8-sig", errors="replace").strip()
        figure = _figure_in(text)
        if figure is None:
            raise ProgramError(f"{at}the program printed {text[:60]!r}, which is not one number, and was ended")
        digits = len(re.sub(r"e.*|\D", "", text.lower()).lstrip("0")) if re.fullmatch(DECIMAL, text) else _FULL_DIGITS
        self.most_digits = max(self.most_digits, digits)
        if self.is_float32:
            import numpy

            with numpy.errstate(over="ignore"):
                return numpy.float32(figure)
        return figure

    def advice(self) -> list[str]:
        """For a report of failure."""
        if self.is_float32 or not 1 < self.most_digits < _FULL_DIGITS:
            return []
        return [f"No figure has more than {self.most_digits} digits. Print each double in full, as C's %.17g does."]
