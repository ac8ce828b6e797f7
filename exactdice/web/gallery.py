"""The cookbook's examples as rule files. `cookbook.md` here is a copy of the manual's page, held to it by a test."""

import ast
import doctest
import re
from collections.abc import Iterator, Mapping
from importlib.resources import files
from textwrap import dedent
from typing import NamedTuple

from exactdice.language.syntax import outline, quoting

_ASKING = ("probability", "distribution", "mean", "strategy", "table")


class GalleryFile(NamedTuple):
    title: str
    text: str


def _text_of(node: ast.expr, known: Mapping[str, str]) -> str | None:
    """The string that an expression of an example stands for: a literal, a known name, or a sum of those."""
    match node:
        case ast.Constant(value=str(text)):
            ending = "\n" if "\n" in text else ""
            return dedent(text).strip() + ending
        case ast.Name(id=name):
            return known.get(name)
        case ast.BinOp(left, ast.Add(), right):
            first, second = _text_of(left, known), _text_of(right, known)
            return None if first is None or second is None else first + second
    return None


def _range_of(keyword: ast.keyword) -> str | None:
    match keyword.value:
        case ast.Call(ast.Name("range"), [ast.Constant(int(first)), ast.Constant(int(stop))]):
            return f" for {keyword.arg} in {first}..{stop - 1}"
    return None


def _questions(section: str) -> Iterator[list[str]]:
    """The statements of each question that a section asks."""
    known: dict[str, str] = {}
    for example in doctest.DocTestParser().get_examples(section.replace("```", "\n")):
        for node in ast.walk(ast.parse(example.source)):
            match node:
                case ast.Assign([ast.Name(name)], value) if text := _text_of(value, known):
                    known[name] = text
                case ast.Call(ast.Attribute(ast.Name("xd"), asked), [argument], keywords) if asked in _ASKING:
                    text, ranges = _text_of(argument, known), list(map(_range_of, keywords))
                    if text is None or None in ranges:
                        continue
                    starts = list(outline.statement_starts(quoting.masked(text)[0]))
                    *earlier, last = (text[a:b].strip() for a, b in zip(starts, [*starts[1:], None]))
                    last = f"mean({last})" if asked in ("mean", "strategy") else last
                    yield [*earlier, last + "".join(filter(None, ranges))]


def _recipes(title: str, section: str) -> Iterator[GalleryFile]:
    """A question with definitions has a file of its own, and the others of a section share one."""
    files_by_definitions: dict[tuple[str, ...], dict[str, None]] = {}
    for statements in _questions(section):
        definitions = tuple(statement.removesuffix(";") for statement in statements if statement.startswith("def "))
        question = "\n    ".join(statement for statement in statements if not statement.startswith("def "))
        files_by_definitions.setdefault(definitions, {})[question] = None
    for number, (definitions, questions) in enumerate(files_by_definitions.items(), 1):
        name = title if number == 1 else f"{title} ({number})"
        statements = [re.sub(r"\n(?! )", "\n    ", statement) for statement in (*definitions, *questions)]
        yield GalleryFile(name, "\n".join([f"# {name}", *statements, ""]))


def recipes() -> list[GalleryFile]:
    cookbook = files("exactdice.web").joinpath("cookbook.md").read_text(encoding="utf-8")
    sections = re.findall(r"(?ms)^## (.+?)\n(.*?)(?=^## |\Z)", cookbook)
    return [recipe for title, section in sections for recipe in _recipes(title, section)]
