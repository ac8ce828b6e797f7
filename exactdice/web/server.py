"""The page over HTTP, for this machine alone."""

import json
import secrets
import socket
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from exactdice.errors import DiceError
from exactdice.web.lanes import lines_for
from exactdice.web.site import page_files

_LOOPBACK = "127.0.0.1"
_MOST_BYTES = 4_000_000
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "json": "application/json"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


async def _answer(request: Request) -> Response:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MOST_BYTES:
            return PlainTextResponse(f"a request has at most {_MOST_BYTES:,} bytes", 413)
    try:
        asked = json.loads(body)
    except (ValueError, RecursionError):
        return PlainTextResponse("a request is JSON", 400)
    return StreamingResponse(
        lines_for(request.query_params.get("lane", ""), asked), media_type="application/x-ndjson", headers=_HEADERS
    )


def _file(request: Request, served_file: dict[str, str] | None, key: str) -> Response:
    """Every user of this machine can reach the port, so the file is only for a page that has the key."""
    offered = request.headers.get("authorization", "")
    if served_file and not secrets.compare_digest(offered.encode(), f"Bearer {key}".encode()):
        return PlainTextResponse("the file is only for the address that `exactdice serve` printed", 403)
    return JSONResponse(served_file, headers=_HEADERS)


def application(port: int, served_file: dict[str, str] | None, key: str) -> Starlette:
    """`served_file` has the name and the text of the one file, which was read at the start. `key` unlocks it."""
    hosts = {f"{name}:{port}" for name in (_LOOPBACK, "localhost")}
    page = page_files()

    async def reply(request: Request) -> Response:
        # Another site may aim a browser here, by a form or by a name of its own that points at this machine.
        host = request.headers.get("host")
        if host not in hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("this server answers only its own page", 403)
        name = request.path_params["name"] or "index.html"
        if request.method == "POST" and name == "api":
            return await _answer(request)
        if name == "file":
            return _file(request, served_file, key)
        if name not in page:
            return PlainTextResponse("there is no such page", 404)
        return Response(page[name], media_type=_TYPES[name.rpartition(".")[2]], headers=_HEADERS)

    return Starlette(routes=[Route("/{name:path}", reply, methods=["GET", "POST"])])


def _forwarding_page(address: str, folder: str) -> str:
    """The address of a local file that leads on to `address`."""
    page = Path(folder, "exactdice.html")
    page.write_text(f'<!doctype html><meta http-equiv="refresh" content="0;url={address}">', encoding="utf-8")
    return page.as_uri()


def serve(port: int, served_file: dict[str, str] | None, browser: bool, announce: Callable[[str], None]) -> None:
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0].lower()
        raise DiceError(f"port {port} cannot be used: {reason}; choose another with --port") from None
    with listener, ExitStack() as cleanup:
        port = listener.getsockname()[1]
        address = f"http://{_LOOPBACK}:{port}/"
        key = secrets.token_urlsafe()
        if served_file:
            address += f"#key={key}"
        config = uvicorn.Config(application(port, served_file, key), log_level="warning", timeout_graceful_shutdown=1)
        announce(address)
        if browser and served_file:
            # Anyone can list the browser's arguments, but only this user can read the folder.
            folder = cleanup.enter_context(TemporaryDirectory(prefix="exactdice-"))
            webbrowser.open(_forwarding_page(address, folder))
        elif browser:
            webbrowser.open(address)
        uvicorn.Server(config).run([listener])
