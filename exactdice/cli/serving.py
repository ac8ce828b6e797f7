"""The commands `serve` and `publish`."""

import os
import re
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from exactdice.algebra.rationals import whole
from exactdice.cli.streams import tell
from exactdice.decoding import bytes_of, decoded
from exactdice.errors import DiceError

if TYPE_CHECKING:
    from exactdice.web.site import TitledRules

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


def _calculator(path: str) -> "TitledRules":
    """A file with a mistake in its text is refused, since a reader of the page could not mend it."""
    from exactdice.language.rule_files import Entry
    from exactdice.rulebook.reading import checked_rules
    from exactdice.rulebook.running import parsed_entry
    from exactdice.web.site import titled

    rules = checked_rules(path)
    if not rules.entries:
        raise DiceError(f"`{path}` has no question, so its page would show nothing")
    for entry in rules.entries:
        if not isinstance(entry, Entry):
            raise entry
        parsed_entry(rules, entry)
    return titled(os.path.basename(path), decoded(bytes_of(path), f"`{path}`"))


def publish(operands: Sequence[str], options: Namespace) -> int:
    from exactdice.web import publishing

    if not options.output or options.output == "-":
        raise DiceError("name the folder to write, as in `exactdice publish -o site`")
    try:
        calculator = _calculator(operands[0]) if operands else None
    except DiceError as error:
        error.args = (
            re.sub(r"(?:add|or) --dialect .*", "a calculator is written in exactdice's own notation", str(error)),
        )
        raise
    site = publishing.site_of(calculator, None if options.runtime is None else Path(options.runtime))
    publishing.write(site, Path(options.output))
    if site.absent:
        tell(f"note: `{options.runtime}` has no wheel of {' or '.join(site.absent)}, so the page must do without\n")
    print(f"Wrote {options.output}, for any static host.")
    print(f"To try it: python -m http.server -b 127.0.0.1 -d {options.output}")
    return 0
