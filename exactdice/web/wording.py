"""The engine's messages speak of the command line and of Python. Here they come to speak of the page."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from exactdice.output.document import Block, Grid, Paragraph

Json = dict[str, Any]

DIALECTS = {
    "anydice": "AnyDice",
    "roll20": "Roll20",
    "foundry": "Foundry",
    "avrae": "Avrae",
    "rpg-dice-roller": "rpg-dice-roller",
}
_PLACE = re.compile(r"rules:([0-9]+):([0-9]+):? ?|line ([0-9]+), column ([0-9]+): ")
_HIGHER_LIMIT = re.compile(r"use --limit ([0-9.e+]+)")
_MOST_OFFERED = 100  # Times the limits. That is over an hour of work, or more memory than a machine has.
ABSENT = "which was not published with this page"
_ON_THE_PAGE = {
    r" \(in Python, (?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)": "",
    r", or in Python `[^`]*`": "",
    r"; to raise the limit, use --limit [0-9]+": "",
    r"--limit N multiplies the limits by N, but this is out of reach: ": "",
    r"; or to shrink": "; to shrink",
    r"use --limit \S+": "allow more work",
    r"; to allow each die at most N explosions, use --depth N": "",
    r"use --as decimal": "choose Percent",
    r"use --set (\w+)=5": r"type a value into its field, or add a line such as `\1 = 5`",
    r" with --set": "",
    r"for a label, write \w+=\"('.*')\"": r"for a label, type \1",
    r"; for several, use `table`": "; for several, make a table, as in `n d6 for n in 1..4`",
    r"; `table` gives its exact values over a range": "",
    r"add --dialect (\S+) or --dialect (\S+)": r"choose <\1> or <\2> under Notation",
    r"(?:add|(or)) --dialect (\S+)": r"\1 choose <\2> under Notation",
    **{f"<{dialect}>": name for dialect, name in DIALECTS.items()},
    r",  choose": ", choose",
    r"`exactdice help notation`": "the Guide",
    r"ask `exactdice run \S+`": "use Open",
    r"to bring a document up to date, ask `exactdice fill \S+`": "the page reads only rules",
    r", or raise sys.setrecursionlimit": "",
    r"with --least or --most": "under Aim",
    r", and --plot draws them": "",
    r"--full (shows|lists)": r"“Show all” \1",
    r"“Show all” shows all": "“Show all” has the rest",
    r"--at \"([^\"]*)\"": r"the state “\1”",
    r"give --at": "type into the field for a state",
    r"with --at": "in the field for a state",
}


def reworded(message: str) -> str:
    """An indented line quotes the user's own text, and stays as it is.

    >>> reworded("the parameter `n` has no value\\n  n --set\\n  ^\\nuse --set n=5 (in Python, n=5)").split("\\n")[1::2]
    ['  n --set', 'type a value into its field, or add a line such as `n = 5`']
    """
    lines = []
    for line in message.split("\n"):
        for pattern, replacement in () if line.startswith("  ") else _ON_THE_PAGE.items():
            line = re.sub(pattern, replacement, line)
        lines.append(line)
    return "\n".join(lines)


def without_place(message: str) -> str:
    return _PLACE.sub("", message, count=1)


def higher_limit(error: object) -> int | None:
    """The factor on the limits that a refusal asks for."""
    advice = _HIGHER_LIMIT.search(str(error).partition("\n")[0])
    factor = round(float(advice[1])) if advice and ABSENT not in str(error) else 0
    return factor if 0 < factor <= _MOST_OFFERED else None


def problem(error: Exception, line: int | None = None) -> Json:
    """An error, with its place taken out of its message. `line` is where it stands if it does not say."""
    message, column = str(error), None
    if place := _PLACE.search(message.partition("\n")[0]):
        line, column = map(int, filter(None, place.groups()))
        message = without_place(message)
    return {"message": reworded(message), "line": line, "column": column, "limit": higher_limit(error)}


def reworded_blocks(blocks: Iterable[Block]) -> Iterator[Block]:
    """A report speaks of flags in its paragraphs, its captions, and the rows that span a table."""
    for block in blocks:
        if isinstance(block, Paragraph) and "--" in block.text:
            yield Paragraph(reworded(block.text))
        elif isinstance(block, Grid):
            rows = [row if len(row) > 1 or "--full" not in row[0] else [reworded(row[0])] for row in block.rows]
            caption = reworded(block.caption) if "--full" in block.caption else block.caption
            yield block._replace(rows=rows, caption=caption)
        else:
            yield block
