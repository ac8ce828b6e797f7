"""The processes that answer the page. Each of a page's lanes has one, which keeps its results and can be ended."""

import asyncio
import json
import multiprocessing
import signal
from collections.abc import AsyncIterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from anyio import to_thread

from exactdice.web.api import respond

_PULSE = 0.1  # Seconds. A page that has left is noticed at the next line that it is sent.
_IDLE_SECONDS = 600
_MOST_IDLE = 9
# A fork of a process that has loaded everything starts in milliseconds.
_CONTEXT: Any = multiprocessing.get_context("forkserver" if hasattr(signal, "SIGKILL") else "spawn")
if hasattr(signal, "SIGKILL"):
    _CONTEXT.set_forkserver_preload([__name__, "exactdice.web.warm"])


def _work(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The server ends it.
    with suppress(EOFError):
        while True:
            pipe.send({"answer": respond(pipe.recv(), lambda stage: pipe.send({"stage": stage}))})


class _Lane:
    def __init__(self) -> None:
        self.pipe, theirs = _CONTEXT.Pipe()
        self.process = _CONTEXT.Process(target=_work, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()
        self.expiry: asyncio.TimerHandle | None = None

    def end(self) -> None:
        self.process.kill()
        self.pipe.close()


_idle: dict[str, _Lane] = {}  # By the name that a page gave it, the longest idle first.


def _taken(name: str) -> _Lane | None:
    lane = _idle.pop(name, None)
    if lane and lane.expiry:
        lane.expiry.cancel()
    return lane


def _end(name: str) -> None:
    if lane := _taken(name):
        lane.end()


def _put_by(name: str, lane: _Lane) -> None:
    _end(name)
    if len(_idle) >= _MOST_IDLE:
        _end(next(iter(_idle)))
    lane.expiry = asyncio.get_running_loop().call_later(_IDLE_SECONDS, _end, name)
    _idle[name] = lane


async def lines_for(name: str, request: object) -> AsyncIterator[str]:
    """Lines of JSON: progress, and last the answer. The work ends when nobody reads on."""
    lane = _taken(name) or _Lane()
    message: dict[str, object] = {}
    try:
        await to_thread.run_sync(lane.pipe.send, request)
        while True:
            message = lane.pipe.recv() if await to_thread.run_sync(lane.pipe.poll, _PULSE) else {}
            if "answer" in message:
                break
            yield json.dumps(message) + "\n"
    except (EOFError, OSError):
        problem = {"message": "the work ended with no answer; the terminal of `exactdice serve` may say why"}
        yield json.dumps({"answer": {"problem": problem}}) + "\n"
        return
    finally:
        if "answer" not in message:
            lane.end()
    _put_by(name, lane)
    yield json.dumps(message) + "\n"
