"""A document as plain text, Markdown or HTML; rows as CSV; data as JSON. Each writer yields its text in pieces."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import assert_never

from exactdice.output.document import (
    Bar,
    Block,
    Fields,
    Figure,
    Grid,
    Heading,
    Image,
    LabelCell,
    Lazy,
    Math,
    Paragraph,
    Title,
    Typeset,
    one_line,
    without_bars,
)
from exactdice.output.mathml import mathml

_WIDEST = 100  # A longer cell is not padded to.
_EIGHTHS = " ▏▎▍▌▋▊▉"


def _widths(grid: Grid) -> list[int]:
    widths = [len(cell) for cell in grid.header]
    for row in grid.widest or grid.rows:
        if len(row) == 1:
            continue  # It spans the table.
        for column, cell in enumerate(row):
            if widths[column] < len(cell) <= _WIDEST and type(cell) is not Bar:
                widths[column] = len(cell)
    return widths


def _wrapped(text: str, width: int, indent: int = 0) -> str:
    if not width or len(text) + indent <= width:
        return text
    from textwrap import wrap

    lines = wrap(text, max(width - indent, 20), break_long_words=False, break_on_hyphens=False)
    return ("\n" + " " * indent).join(lines)


def text(blocks: Sequence[Block], unicode: bool = False, width: int = 0) -> Iterator[str]:
    """`width` is that of the terminal, or 0 for lines of any length."""

    def cell(content: str, size: int) -> str:
        """A size below 0 sets it flush left."""
        if type(content) is not Bar:
            return one_line(content).rjust(size) if size >= 0 else one_line(content).ljust(-size)
        if not unicode:
            return "#" * ((len(content) + 4) // 8)
        whole, eighths = divmod(len(content), 8)
        return "█" * whole + _EIGHTHS[eighths]

    for number, block in enumerate(blocks):
        if number and not isinstance(blocks[number - 1], Heading | Title):
            yield "\n"
        if isinstance(block, Fields):
            size = max(len(name) for name, _ in block.pairs) + 2
            for name, value in block.pairs:
                yield f"  {one_line(name).ljust(size)}{_wrapped(one_line(value), width, size + 2)}\n"
        elif isinstance(block, Math):
            yield from (f"  {line}\n" for line in block.text)
        elif isinstance(block, Grid):
            widths = [-size if place in block.flush_left else size for place, size in enumerate(_widths(block))]
            if block.caption:
                yield f"{one_line(block.caption)}\n\n"
            for rows in ([block.header], block.rows):
                for row in rows:
                    yield "  " + "  ".join(map(cell, row, widths if len(row) > 1 else [0])).rstrip() + "\n"
        elif isinstance(block, Title):
            yield f"{one_line(block.text)}\n{'-' * min(len(block.text), width or _WIDEST)}\n"
        elif isinstance(block, Image):
            yield f"{block.path}\n"
        elif isinstance(block, Heading | Paragraph):
            yield _wrapped(one_line(block.text), width) + "\n"
        else:
            assert_never(block)


def _markdown_words(words: str) -> str:
    return re.sub(r"[\\`*_\[\]|$~&#]|<(?![ =0-9])", r"\\\g<0>", one_line(words))


def _markdown_text(content: str) -> str:
    if type(content) is Figure:
        return content
    if isinstance(content, Typeset):
        from exactdice.output.markdown_math import inline_math  # Few answers hold mathematics.

        return content.written(_markdown_words, inline_math)
    # At the start of a line, these signs and a number such as `1.` would open a list, a quotation or a heading.
    marked = re.sub(r"^[-+>=]", r"\\\g<0>", _markdown_words(content).strip())
    return re.sub(r"^([0-9]+)([.)])(?= |$)", r"\1\\\2", marked)


def _markdown_table(grid: Grid) -> Iterator[str]:
    if grid.caption:
        yield f"{_markdown_text(grid.caption)}\n\n"
    rules = "".join([":---|" if place in grid.flush_left else "---:|" for place in range(len(grid.header))])
    yield f"| {' | '.join(map(_markdown_text, grid.header))} |\n|{rules}\n"
    for row in grid.rows:
        padding = " |" * (len(grid.header) - len(row))
        yield f"| {' | '.join(map(_markdown_text, row))} |{padding}\n"


def markdown(blocks: Sequence[Block]) -> Iterator[str]:
    for number, block in enumerate(blocks):
        if number:
            yield "\n"
        match block:
            case Title(words):
                yield f"## {_markdown_text(words)}\n"
            case Image(path, words):
                yield f"![{_markdown_text(words)}]({path})\n"
            case Heading(words):
                yield f"**{_markdown_text(words)}**\n"
            case Paragraph(words):
                yield f"{_markdown_text(words)}\n"
            case Fields(pairs):
                yield from (f"- {_markdown_text(name)}: {_markdown_text(value)}\n" for name, value in pairs)
            case Math():
                from exactdice.output.markdown_math import displayed_math

                yield displayed_math(block.latex)
            case Grid():
                yield from _markdown_table(without_bars(block))
            case _:
                assert_never(block)


def html(blocks: Sequence[Block], standalone: bool = False) -> Iterator[str]:
    from html import escape

    def tag(name: str, content: str, attributes: str = "") -> str:
        inner = content.written(escape, mathml) if isinstance(content, Typeset) else escape(one_line(content))
        return f"<{name}{attributes}>{inner}</{name}>"

    def table(grid: Grid) -> Iterator[str]:
        yield '<table style="text-align: right">\n'
        if grid.caption:
            yield tag("caption", grid.caption) + "\n"
        styles = [' style="text-align: left"' if place in grid.flush_left else "" for place in range(len(grid.header))]
        yield f"<thead><tr>{''.join(map(partial(tag, 'th'), grid.header, styles))}</tr></thead>\n<tbody>\n"
        for row in grid.rows:
            attributes = [f' colspan="{len(grid.header)}"'] if len(row) == 1 else styles
            yield f"<tr>{''.join(map(partial(tag, 'td'), row, attributes))}</tr>\n"
        yield "</tbody>\n</table>\n"

    if standalone:
        yield '<!DOCTYPE html>\n<html>\n<head>\n<meta charset="utf-8">\n<title>exactdice</title>\n'
        yield "<style>th, td { padding: 0.1em 0.6em }</style>\n</head>\n<body>\n"
    for block in blocks:
        match block:
            case Title(words):
                yield tag("h2", words) + "\n"
            case Image(path, words):
                yield f'<p><img src="{path}" alt="{escape(one_line(words))}" style="max-width: 100%"></p>\n'
            case Heading(words):
                yield f"<p>{tag('strong', words)}</p>\n"
            case Paragraph(words):
                yield tag("p", words) + "\n"
            case Fields(pairs):
                yield "<dl>\n"
                yield from (tag("dt", name) + tag("dd", value) + "\n" for name, value in pairs)
                yield "</dl>\n"
            case Math():
                yield from (mathml(line, "block") + "\n" for line in block.latex)
            case Grid():
                yield from table(without_bars(block))
            case _:
                assert_never(block)
    if standalone:
        yield "</body>\n</html>\n"


def _inert(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula, or from making a date of 7-9."""
    if type(cell) is Figure:
        return cell
    like_formula = cell.lstrip()[:1] in tuple("=+-@") or cell[:1] in ("\t", "\r")
    like_value = type(cell) is LabelCell and re.fullmatch(r"[$.]?[0-9][-0-9.,:/% ]*", cell)
    return "'" + cell if like_formula or like_value else cell


def csv(rows: Iterable[Sequence[str]]) -> Iterator[str]:
    from csv import QUOTE_ALL, QUOTE_MINIMAL, writer
    from io import StringIO

    for row in rows:
        # Some spreadsheets split at semicolons and tabs too, unless those stand in quotation marks.
        splits = any(type(cell) is not Figure and re.search(r"[;\t\r]", cell) for cell in row)
        line = StringIO()
        writer(line, lineterminator="\n", quoting=QUOTE_ALL if splits else QUOTE_MINIMAL).writerow(map(_inert, row))
        yield line.getvalue()


def json(data: Mapping[str, object]) -> Iterator[str]:
    """An object with a key a line; each item of a `Lazy` list has its own line."""
    from json import dumps

    for number, (key, value) in enumerate(data.items()):
        before = "," if number else "{"
        yield f"{before}\n  {dumps(key)}: "
        if isinstance(value, Lazy):
            yield "["
            for place, item in enumerate(value):
                yield f"{',' if place else ''}\n    {dumps(item, allow_nan=False)}"
            yield "\n  ]"
        else:
            yield dumps(value, allow_nan=False)
    yield "\n}\n"
