"""Each request is worked out in a process of its own, so that it can be ended at any moment."""

import json
import multiprocessing
import signal
from collections.abc import AsyncIterator
from multiprocessing.connection import Connection
from typing import Any

from anyio import to_thread

from exactdice.web.api import respond

_PULSE = 0.1  # Seconds. A page that has left is noticed at the next line that it is sent.
# A fork of a process that has loaded everything starts in milliseconds.
_CONTEXT: Any = multiprocessing.get_context("forkserver" if hasattr(signal, "SIGKILL") else "spawn")
if hasattr(signal, "SIGKILL"):
    _CONTEXT.set_forkserver_preload([__name__, "exactdice.web.warm"])


def _work(request: object, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The server ends it.
    pipe.send({"answer": respond(request, lambda done, total: pipe.send({"progress": [done, total]}))})


async def lines_for(request: object) -> AsyncIterator[str]:
    """Lines of JSON: progress, and last the answer. The work ends when nobody reads on."""
    ours, theirs = _CONTEXT.Pipe(duplex=False)
    process = _CONTEXT.Process(target=_work, args=(request, theirs), daemon=True)
    process.start()
    theirs.close()
    try:
        message: dict[str, object] = {}
        while "answer" not in message:
            message = ours.recv() if await to_thread.run_sync(ours.poll, _PULSE) else {}
            yield json.dumps(message) + "\n"
    except EOFError:
        problem = {"message": "the work ended with no answer; the terminal of `exactdice serve` may say why"}
        yield json.dumps({"answer": {"problems": [problem]}}) + "\n"
    finally:
        process.kill()
        ours.close()
