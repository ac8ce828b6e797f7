"""The standard streams, any of which may be closed, full, or a pipe whose reader has left."""

import errno
import io
import os
import sys
from contextlib import suppress
from typing import TextIO

from exactdice.errors import DiceError


def prepare() -> None:
    if sys.stderr is None:
        # Otherwise `print` would send notes and errors to standard output.
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def write_as_utf8() -> None:
    """For a document that states its own encoding."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def require_output() -> None:
    if sys.stdout is None:
        raise DiceError("the result cannot be written: standard output is closed; name a file with -o")


def tell(text: str) -> None:
    """Write to standard error. If nobody can read it, the result and the exit status still stand."""
    try:
        sys.stderr.write(text)
        sys.stderr.flush()
    except OSError:
        abandon(sys.stderr)


def abandon(stream: TextIO | None) -> None:
    """Python flushes a stream once more as it ends, which must not fail again."""
    if stream is not None:
        with suppress(OSError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())


def is_closed_pipe(error: OSError) -> bool:
    if sys.platform == "win32" and error.errno == errno.EINVAL:
        return True
    return isinstance(error, BrokenPipeError)
