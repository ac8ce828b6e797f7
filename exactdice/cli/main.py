"""The `exactdice` command: results to standard output, all else to standard error, and never a traceback."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress

from exactdice.cli import commands, output, streams
from exactdice.cli.arguments import help_on, parsed
from exactdice.cli.progress import progress
from exactdice.errors import DiceError, InternalError
from exactdice.limits import Meter
from exactdice.output.shown import Layout, Shown

# As a shell reports a program that SIGINT or SIGPIPE has ended.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def _checked_layout(name: str, path: str | None, options: Namespace) -> Layout:
    """How the result is to be written. Whatever would stop that is refused now, before the work."""
    if path is None:
        streams.require_output()
    options.format = output.format_for(options.format, path, "json" if name == "vectors" else "text")
    full, standalone = getattr(options, "full", False), getattr(options, "standalone", False)
    layout = output.layout_for(options.format, full, standalone, to_file=path is not None)
    if name == "run" and path is not None:
        return layout._replace(standalone=layout.standalone or layout.format == "html", either_way=True)
    return layout


def _files_read(name: str, operands: Sequence[str], options: Namespace) -> Iterator[str | int]:
    yield from commands.files_read(name, operands, options)
    if commands.reads_standard_input(name, operands, options) and sys.stdin is not None:
        with suppress(OSError):  # It may be no file of the system's.
            yield sys.stdin.fileno()


def _check_outputs(path: str | None, plot: str | None, sources: Sequence[str | int]) -> None:
    for file in (path, plot):
        if file is not None:
            output.check_folder(file)
            output.check_apart(file, sources)
    if path is not None and plot is not None and output.is_same_file(path, plot):
        raise DiceError(f"-o and --plot both name `{plot}`; give each a file of its own")


def _loaded_modules() -> list[str]:
    """The files of the function that --function names, and of all that it has imported, are among these."""
    files = [getattr(module, "__file__", None) for module in list(sys.modules.values())]
    return [file for file in files if isinstance(file, str)]


def _encoded(shown: Shown, layout: Layout) -> Iterable[bytes]:
    if layout.format == "xlsx":
        from exactdice.output.workbooks import workbook

        return [workbook(shown)]
    return (piece.encode("utf-8", "backslashreplace") for piece in shown._pieces(layout))


def _run(arguments: Sequence[str]) -> int:
    name, operands, options = parsed(arguments)
    if name == "help":
        streams.require_output()
        sys.stdout.write(help_on("".join(operands)))
        return 0
    if name in ("serve", "publish"):
        from exactdice.cli import serving

        return (serving.serve if name == "serve" else serving.publish)(operands, options)
    if name == "fill":
        from exactdice.cli.filling import fill

        with Meter(commands.limit_of(options)) as meter, progress(meter):
            return fill(operands, options.check)
    return _answer(name, operands, options)


def _answer(name: str, operands: Sequence[str], options: Namespace) -> int:
    """Carry out a command that has a result, and write that."""
    path = None if options.output == "-" else options.output
    layout = _checked_layout(name, path, options)
    _check_outputs(path, getattr(options, "plot", None), list(_files_read(name, operands, options)))
    with Meter(commands.limit_of(options)) as meter:
        with progress(meter):
            result = commands.carried_out(name, operands, options)
            pieces = result.shown._pieces(layout) if path is None else iter(())
        # On a terminal, a line of progress would run into the result.
        to_terminal = path is None and sys.stdout.isatty()
        with nullcontext() if to_terminal else progress(meter):
            if path is not None:
                if getattr(options, "function", None):
                    output.check_apart(path, _loaded_modules())
                output.replace(path, _encoded(result.shown, layout))
            if result.picture is not None:
                output.replace(options.plot, [result.picture])
            if path is None:
                if layout.standalone and layout.format == "html":
                    streams.write_as_utf8()
                sys.stdout.writelines(pieces)
    for error in result.errors:
        streams.tell(f"exactdice: {error}\n")
    return result.status


def main(arguments: Sequence[str] | None = None) -> int:
    streams.prepare()
    try:
        try:
            return _run(sys.argv[1:] if arguments is None else arguments)
        finally:
            # Also after --help, which leaves by SystemExit.
            if sys.stdout is not None:
                sys.stdout.flush()
    except (DiceError, InternalError) as error:
        streams.tell(f"exactdice: {error}\n")
        return error.exit_status
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        streams.abandon(sys.stdout)
        if streams.is_closed_pipe(error):
            return _PIPE_CLOSED
        streams.tell(f"exactdice: the result cannot be written: {error.strerror}\n")
        return DiceError.exit_status
