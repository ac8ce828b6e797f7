"""The `exactdice` command: results to standard output, all else to standard error, and never a traceback."""

import io
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext, suppress

from exactdice.algebra.rationals import exact
from exactdice.cli import commands, output
from exactdice.cli.arguments import parsed
from exactdice.cli.progress import progress
from exactdice.errors import DiceError, LimitError, NoSolutionError
from exactdice.limits import Meter
from exactdice.syntax.parser import parse


def _run(arguments: Sequence[str]) -> int:
    name, operands, options = parsed(arguments)
    path = None if options.output == "-" else options.output
    options.format = output.format_for(options.format, path, "json" if name == "vectors" else "text")
    layout = output.layout_for(
        options.format, getattr(options, "full", False), getattr(options, "standalone", False), path is not None
    )
    for file in (path, getattr(options, "plot", None)):
        if file is not None:
            output.check_folder(file)
    limit = None if options.limit is None else float(min(exact(options.limit, "the limit"), 10**12))
    with Meter(limit) as meter:
        for text in operands[:1] if name == "verify" else operands:
            with suppress(DiceError):
                sys.stderr.writelines(f"note: {note}\n" for note in parse(text).notes)
        with progress(meter):
            result: commands.Result = getattr(commands, name or "ask")(operands, options)
            pieces = result.shown._pieces(layout)
        if getattr(options, "depth", None) is not None and options.format == "csv":
            print(f"note: this is cut off at depth {options.depth}", file=sys.stderr)
        with progress(meter) if path or not sys.stdout.isatty() else nullcontext():
            if path is not None:
                output.replace(path, (piece.encode("utf-8", "backslashreplace") for piece in pieces))
            if result.picture is not None:
                output.replace(options.plot, [result.picture])
            if path is None:
                sys.stdout.writelines(pieces)
                sys.stdout.flush()
    return result.status


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except DiceError as error:
        print(f"exactdice: {error}", file=sys.stderr)
        return 3 if isinstance(error, LimitError) else 1 if isinstance(error, NoSolutionError) else 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Python flushes standard output once more as it ends, which must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 141
        print(f"exactdice: the result cannot be written: {error.strerror}", file=sys.stderr)
        return 2
