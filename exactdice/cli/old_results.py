"""Whether what stands between two marks may be replaced.

If one mark has lost its closing and the next its opening, the two look like a pair, with the author's text between
them. So `fill` replaces only a figure, a short placeholder, or blocks in an order in which a result has them.

The *shape* of a text is a letter for each of its blocks:

    T  the title of a section      P  a paragraph          G  a table      F  a list of fields
    H  a heading                   N  a fixed remark       M  mathematics  E  such a list that ends with the method
    S  the heading of a step       I  a picture            X  anything else
    W  a LaTeX table of the author's, which a first result may replace
"""

import re

from exactdice.cli.marks import LINE_END

_PLACEHOLDER_WORDS = 6

_BLOCKS = {
    "markdown": {
        "T": r"## .*",
        "H": r"\*\*.*\*\*$",
        "I": r"!\[.*\]\(.*\)$",
        "M": r"\$\$\n(?:.+\n)+?\$\$$",
        "G": r".*\|.*\n[-:| ]*-[-:| ]*$(?:\n.*\|.*)*",
        "F": r"[-*] .*: .*(?:\n[-*] .*: .*)*",
        "P": r".+(?:\n(?!\|).+)*",
    },
    "html": {
        "T": r"<h2>.*</h2>",
        "H": r"<p>\s*<strong>[^<]*(?:<math(?s:.*?)</math>[^<]*)*</strong>\s*</p>",
        "I": r"<p>\s*<img [^<>]*>\s*</p>",
        "M": r"<math\b(?s:.*?)</math>(?:\s*<math\b(?s:.*?)</math>)*",
        "G": r"<table\b(?s:.*?)</table>",
        "F": r"<dl>(?s:.*?)</dl>",
        "P": r"<p>(?s:.*?)</p>",
    },
    "latex": {
        "T": r"\\subsection\*\{.*\}$",
        "H": r"\\medskip\{\\noindent.*\\smallskip$",
        "I": r"\\begin\{center\}\\includegraphics.*\\end\{center\}",
        "M": r"\\\[\n(?s:.*?)\n\\\]|\{\\allowdisplaybreaks\n(?s:.*?)\\end\{align\*\}\}",
        "G": r"(?:\\begingroup.*\n)?\\begin\{(?P<table>longtable|tabular|table)\}(?s:.*?)\\end\{(?P=table)\}"
        r"(?:\n\\addtocounter\{table\}\{-1\})?(?:\n\\endgroup)?",
        "F": r"\\begin\{description\}\\raggedright(?s:.*?)\\end\{description\}",
        "P": r"\{\\noindent\\raggedright .*\\smallskip$",
    },
}
_REMARKS = (
    r"Shortened; \S+ shows all|The outcomes go on without end|It holds .*(?:checked against|for every|parameter)"
    r"|S\(n, k\) is a Stirling|By the Berry|Only states that best play|The empty die\.|Note: a character that pdflatex"
    r"|Note: (?:.*AnyDice|a function ended with no result)"
)
# Blocks that their words set apart from others of the same markup.
_BY_WORDS = {
    "P": ("N", rf"\A(?:<p>\s*|\{{\\noindent\\raggedright )?(?:{_REMARKS})"),
    "G": ("W", r"\A\\begin\{tab"),
    "H": ("S", r"[*>{](?:Step [0-9]+: |Answer[*<}]|Every roll, )"),
    "F": ("E", r"method(?:: |</dt>|\] ).*(?:\s*</dl>|\s*\\end\{description\})?\Z"),
}

# A table with its caption. Markdown sets that as a paragraph, and LaTeX splits a wide table.
_TABLE = {"markdown": "P?G", "html": "G", "latex": "G++"}
_STEPS = "[SPNGMF]*S"  # Of `explain`, up to the heading of the answer.
# These give way to any result, as they must when a mark's command is changed. Remarks may follow each shape.
_PLAIN_SHAPES = ["I", "W", "{table}", "HP(?:{steps})?(?:{table})*E"]
# An author's own text could have these shapes, so they give way only to a result that starts as they do.
_REPORT_SHAPES = [
    "HP(?:{steps}P)?MN+(?:PM)*",  # formula
    "HP[PN]*G+",  # verify, solve and relabel
    "HPP",  # relabel, with no other dice
    "HF(?:PF)?",  # same
    "HPG+FN",  # approx
    "HPF?(?:{table})*N(?:{table})*",  # strategy
    "(?:T(?:P?(?:{table})*F|{table}|N)N*)+",  # run
]

_NUMBER = r"[0-9][0-9.,/]*(?:e[-+]?[0-9]+)?"
_FIGURE = re.compile(rf"(?:all but )?{_NUMBER}(?: (?:in|to) (?:about )?{_NUMBER}(?: on| against)?)?")
# A second pair of dollar signs is part of a formula only within the braces of its text.
_FORMULA_IN_LINE = re.compile(r"\$(?:[^$]*|.*\\text.*)\$(?: \(Note: .*\))?")
_AUTHORS_SIGN = re.compile(
    r"[.!?]\s+\S|\S\s+\S*[\w%][.!?]\Z"  # The end of a sentence.
    r"|:\s*[0-9]"  # A name before a figure.
    r"|\||(?<!\\)&(?!#?\w+;)|\\\\"  # The border of a table cell.
    r"|\A#+ |\\(?:item|(?:sub)*section|chapter|input|include)|</?(?:p|div|li|img|t[dhr]|d[dt]|h[1-6])\b"  # A block.
)


def _lines(text: str) -> list[str]:
    """Without the margins of the list or the quotation in which they stand."""
    return [line.lstrip(" \t>").rstrip() for line in LINE_END.split(text)]


def shape_of(text: str, kind: str) -> str:
    r"""A letter for each block.

    >>> shape_of("\n\nCoin\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\nMy own words.\n", "markdown")
    'PGP'
    """
    pattern = "|".join(f"(?P<{letter}>{block})" for letter, block in _BLOCKS[kind].items())
    letters = []
    for block in re.finditer(rf"(?=\S)(?:{pattern}|(?P<X>.+))", "\n".join(_lines(text)), re.MULTILINE):
        letter = str(block.lastgroup)
        if letter in _BY_WORDS and re.search(_BY_WORDS[letter][1], block[0]):
            letter = _BY_WORDS[letter][0]
        letters.append(letter)
    return "".join(letters)


def holds_blocks(text: str, kind: str) -> bool:
    return bool(re.search("[GWIMFE]|[HT][PN]", shape_of(text, kind)))


def _is_figure_or_placeholder(line: str) -> bool:
    if _FORMULA_IN_LINE.fullmatch(line):
        return True
    words, figures = _FIGURE.subn("", line)
    return figures <= 1 and len(words.split()) <= _PLACEHOLDER_WORDS and not _AUTHORS_SIGN.search(line)


def is_replaceable(old: str, new: str, kind: str) -> bool:
    lines = _lines(old)
    filled_lines = list(filter(None, lines))
    if not filled_lines or old == new:
        return True
    if kind != "latex" and len(lines) > 1 and (lines[0] or lines[-1]):
        # What runs on from a mark's own line into others was not written by `fill`, unless it is one table.
        return kind == "html" and shape_of(old, kind) == "G"
    if not holds_blocks(old, kind):
        return len(filled_lines) == 1 and _is_figure_or_placeholder(filled_lines[0])
    old_shape, new_shape = shape_of(old, kind), shape_of(new, kind)
    shapes = _PLAIN_SHAPES + _REPORT_SHAPES if old_shape[0] == new_shape[0] else _PLAIN_SHAPES
    pattern = "|".join(shapes).format(table=_TABLE[kind], steps=_STEPS)
    return old_shape == new_shape or bool(re.fullmatch(f"(?:{pattern})N*", old_shape))
