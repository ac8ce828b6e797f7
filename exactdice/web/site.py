"""The files of the page, and what it shows before any engine runs."""

import json
from importlib.resources import files
from typing import NamedTuple

_WEB = files("exactdice.web")


class TitledRules(NamedTuple):
    """A rule file. Its first comment is its title, and the comments straight after it describe it."""

    name: str
    title: str
    about: str
    text: str


def titled(name: str, text: str) -> TitledRules:
    """
    >>> titled("pig.dice", "# Pig\\n# Roll until\\n# you stop.\\n\\n# The rules.")[1:3]
    ('Pig', 'Roll until you stop.')
    """
    comments = []
    for line in text.strip().splitlines():
        if not line.startswith("#"):
            break
        comments.append(line.lstrip("#").strip())
    title, *about = list(filter(None, comments)) or [name.removesuffix(".dice")]
    return TitledRules(name, title, " ".join(about), text)


def example() -> str:
    return _WEB.joinpath("example.dice").read_text(encoding="utf-8")


def gallery() -> list[TitledRules]:
    entries = [titled(file.name, file.read_text(encoding="utf-8")) for file in _WEB.joinpath("gallery").iterdir()]
    return sorted(entries, key=lambda entry: entry.title.casefold())


def page_files(**more: object) -> dict[str, bytes]:
    """By name. `more` goes into site.json."""
    notation = files("exactdice").joinpath("cli/notation.txt").read_text(encoding="utf-8")
    site = {
        "example": example(),
        "notation": notation.partition("PARAMETERS")[0],  # The Guide has its own words on those.
        "gallery": [entry._asdict() for entry in gallery()],
        **more,
    }
    page = {file.name: file.read_bytes() for file in _WEB.joinpath("page").iterdir() if file.is_file()}
    return page | {"site.json": json.dumps(site).encode()}
