"""Where a result goes: standard output, or a file that is replaced only once the new one is whole."""

import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from exactdice.decoding import bytes_of
from exactdice.errors import DiceError, did_you_mean
from exactdice.render.shown import FORMATS, Layout

_ENDINGS = {"txt": "text", "md": "markdown", "htm": "html", "tex": "latex", "py": "python"}


def format_for(asked: str | None, path: str | None, default: str) -> str:
    known = {**{name: name for name in (*FORMATS, "python")}, **_ENDINGS}
    if asked is not None:
        if asked.lower() not in known:
            raise DiceError(
                f"there is no format `{asked}`; {did_you_mean(asked, FORMATS) or 'use ' + ', '.join(FORMATS)}"
            )
        return known[asked.lower()]
    ending = os.path.splitext(path or "")[1][1:].lower()
    if ending and ending not in known:
        advice = "for a picture, use --plot" if ending in ("png", "svg", "pdf") else "name one with --format"
        raise DiceError(f"the ending of `{path}` names no format; {advice}")
    return known.get(ending, default)


def layout_for(format: str, full: bool, standalone: bool, to_file: bool) -> Layout:
    if standalone and format not in ("latex", "html"):
        raise DiceError("--standalone gives a whole LaTeX or HTML document; add --format latex or --format html")
    if to_file or format != "text" or not sys.stdout.isatty():
        return Layout(format, full, standalone)
    width = 80
    with suppress(OSError, ValueError):
        width = os.get_terminal_size(sys.stdout.fileno()).columns or width
    return Layout(format, full, standalone, True, (sys.stdout.encoding or "").lower().startswith("utf"), width)


def check_folder(path: str) -> None:
    """Before the work, not after it."""
    if os.path.isdir(path) or not path:
        raise DiceError(f"`{path}` cannot be written: it is not the name of a file")
    if not os.path.isdir(os.path.dirname(os.path.realpath(path))):
        raise DiceError(f"`{path}` cannot be written: its folder does not exist")


@contextmanager
def _drafted(path: str, pieces: Iterable[bytes]) -> Iterator[Callable[[], None]]:
    """Write a draft beside a file, and give the step that puts it in the file's place."""
    # Through a link, the file that it points to is the one replaced.
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".exactdice-{os.urandom(6).hex()}")
    try:
        with open(draft, "xb") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        if os.path.exists(target):
            os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
        yield partial(os.replace, draft, target)
    except OSError as error:
        raise DiceError(f"`{path}` cannot be written: {error.strerror}") from None
    finally:
        with suppress(OSError):
            os.unlink(draft)


def replace(path: str, pieces: Iterable[bytes]) -> None:
    if not os.path.exists(path) or os.path.isfile(path):
        with _drafted(path, pieces) as put_in_place:
            put_in_place()
        return
    try:
        with open(path, "wb") as device:
            device.writelines(pieces)
    except OSError as error:
        raise DiceError(f"`{path}` cannot be written: {error.strerror}") from None


def replace_all(files: Mapping[str, bytes]) -> None:
    """All of them, or after an error or Ctrl-C none."""
    with ExitStack() as drafts:
        steps, undoing = [], []
        for path, data in files.items():
            steps.append(drafts.enter_context(_drafted(path, [data])))
            if os.path.exists(path):
                undoing.append(drafts.enter_context(_drafted(path, [bytes_of(path)])))
            else:
                undoing.append(partial(os.unlink, path))
        try:
            for step in steps:
                step()
        except BaseException:
            for undo in undoing:
                with suppress(OSError):
                    undo()
            raise
