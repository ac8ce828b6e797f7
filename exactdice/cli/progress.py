"""A line on the terminal that shows long work going on."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from exactdice.cli.streams import tell
from exactdice.limits import Meter

PATIENCE = 1.5  # Seconds before anything is shown.
REFRESH = 0.25


@contextmanager
def progress(meter: Meter) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from threading import Event, Thread

    finished, start = Event(), time.monotonic()

    def show() -> None:
        width = 0
        while not finished.wait(REFRESH if width else PATIENCE):
            share = f", {meter.done:,} of {meter.steps:,}" if meter.steps > 1 else ""
            stage = f", {meter.stage}" if meter.stage else ""
            line = f"working: {time.monotonic() - start:.0f} s{share}{stage} (Ctrl-C stops)".ljust(width)
            width = len(line)
            tell(f"\r{line}")
        if width:
            tell(f"\r{' ' * width}\r")

    thread = Thread(target=show, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
