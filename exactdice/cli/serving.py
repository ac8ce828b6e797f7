"""The command `serve`."""

import os
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec

from exactdice.algebra.rationals import whole
from exactdice.decoding import bytes_of, decoded
from exactdice.errors import DiceError

_PORT = 8642  # Always the same, so that bookmarks keep working.
_HIGHEST_PORT = 65535


def serve(operands: Sequence[str], options: Namespace) -> int:
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise DiceError('the page needs a web server, the extra `web`: pip install "starlette>=0.40" "uvicorn>=0.30"')
    from exactdice.web import server

    port = _PORT if options.port is None else whole(options.port, "the port", 0)
    if port > _HIGHEST_PORT:
        raise DiceError(f"the port is at most {_HIGHEST_PORT}")
    served_file = None
    for path in operands:
        served_file = {"name": os.path.basename(path), "text": decoded(bytes_of(path), f"`{path}`")}
    with suppress(KeyboardInterrupt):
        server.serve(
            port, served_file, not options.no_browser, lambda at: print(f"Open {at} (Ctrl+C stops it)", flush=True)
        )
    return 0
