"""Which column of a file holds each parameter, the trials and the figures."""

import re
from collections.abc import Callable, Sequence

from exactdice.errors import DiceError, did_you_mean
from exactdice.verification.figures import is_count, read

# These stand beside the parameters' names, and no parameter can have a blank in its name.
OUTCOME, TRIALS, FIGURE = "the outcome", "the trials", "the figures"
OUT_OF = "the ways in all"
WAYS = re.compile(r"(?:(?:#|no\.?|number)(?: of)? )?(?:ways|combinations|combos|permutations)\b.*", re.IGNORECASE)
_LISTED = 12  # The columns that a message names.
_NUMBER_OF = r"((n|num|number|no|total)( of)? ?)?"
_HEADINGS = {
    OUTCOME: r"outcomes?|results?|totals?|sums?|rolls?|patterns?|x",
    TRIALS: _NUMBER_OF + r"(trials?|runs|samples|iterations|simulations|sims)",
    FIGURE: _NUMBER_OF + r"(counts?|hits|successes|occurrences|wins|observed|freq|frequency)",
}


def name_of(word: str, names: Sequence[str], flag: str) -> str:
    """The parameter, or the outcome, that a user's word stands for.

    >>> name_of("N", ["n", OUTCOME], "--rows"), name_of("outcome", ["n", OUTCOME], "--rows")
    ('n', 'the outcome')
    """
    spelt = {name.removeprefix("the "): name for name in reversed(names)}
    if word in spelt:
        return spelt[word]
    matches = [name for spelling, name in spelt.items() if spelling.casefold() == word.casefold()]
    if len(matches) != 1:
        raise DiceError(f"{flag} takes one of: {', '.join(reversed(spelt)) or 'nothing here'}; not `{word}`")
    return matches[0]


class ColumnRoles:
    """Gives each role a column: first as the user chose, then by heading, and last by what the cells hold.

    A role is the name of a parameter, or OUTCOME, TRIALS, OUT_OF or FIGURE.
    """

    def __init__(self, headings: Sequence[str], rows: Sequence[Sequence[str]], names: Sequence[str]) -> None:
        self.headings, self.names, self.cells = headings, names, list(zip(*rows))
        self.words = [" ".join(re.findall(r"[^\W_]+", heading.casefold())) for heading in headings]
        self.titles = [f"`{heading}`" if heading else f"column {i}" for i, heading in enumerate(headings, 1)]
        filled = [i for i, cells in enumerate(self.cells) if any(cells)]
        self.usable = filled if len(filled) > len(names) else list(range(len(headings)))
        self.column_of: dict[str, int] = {}
        self.counts = False  # The figures are numbers of hits.

    @property
    def free(self) -> list[int]:
        taken = set(self.column_of.values())
        return [i for i in self.usable if i not in taken]

    def listed(self, columns: Sequence[int]) -> str:
        titles = ", ".join(self.titles[i] for i in columns[:_LISTED])
        return f"{titles}, ..." if len(columns) > _LISTED else titles

    def take(self, name: str, matches: Sequence[int]) -> None:
        """Give a role that has no column yet the one that matches, if any. Several matches are an error."""
        if name not in self.column_of and len(matches) > 1:
            flag = "NUMBER" if name == FIGURE else f"{name.removeprefix('the ')}=NUMBER"
            raise DiceError(f"{self.listed(matches)} could each hold {name}; choose one with --column {flag}")
        if name not in self.column_of and matches:
            self.column_of[name] = matches[0]

    def headed(self, word: str, among: Sequence[int]) -> list[int]:
        exactly = [i for i in among if self.headings[i] == word]
        return exactly or [i for i in among if self.headings[i].casefold() == word.casefold()]

    def choose(self, choice: str) -> None:
        """Follow one --column: COLUMN for the figures, or NAME=COLUMN."""
        every, name, word = range(len(self.headings)), FIGURE, choice.strip()
        if "=" in word and not self.headed(word, every):
            name, _, word = map(str.strip, word.partition("="))
            name = name_of(name, [*self.names, TRIALS, "the count"], "--column NAME=COLUMN")
            self.counts |= name == "the count"
        matches = self.headed(word, every) or [i for i in every if str(i + 1) == word]
        if not matches:
            hint = did_you_mean(word, self.headings) or f"it has {self.listed(every)}"
            raise DiceError(f"the file has no column `{word}`; {hint}")
        self.take(FIGURE if name == "the count" else name, matches)

    def match_names(self, fixed: Sequence[str], is_whole: Callable[[str, str], bool]) -> None:
        """Find the column of every role but the figures."""
        named = [*self.names, *fixed]
        for name in sorted(named, key=lambda name: name not in self.headings):
            self.take(name, self.headed(name, self.free))
        self.take(TRIALS, [i for i in self.free if re.fullmatch(_HEADINGS[TRIALS], self.words[i])])
        if any(map(WAYS.fullmatch, self.headings)):
            self.take(OUT_OF, [i for i in self.free if re.fullmatch(r"(out )?of|total ways|all ways", self.words[i])])
        missing = [name for name in self.names if name not in self.column_of]
        wanted = 1 if FIGURE in self.column_of else 2
        remarks = [i for i in self.free if not any(re.search("[0-9]", cell) for cell in self.cells[i])]
        if len(missing) == 1 and len(self.free) in (wanted, wanted + len(remarks)):
            # With one name and two columns, the first that holds only whole numbers is the name's.
            wholes = [i for i in self.free if all(is_whole(cell, missing[0]) for cell in self.cells[i])]
            # Ways are whole too, but are never the name's.
            wholes = [i for i in wholes if not WAYS.fullmatch(self.headings[i])]
            named_so = [i for i in wholes if self.resembles(i, missing[0])]
            self.take(missing[0], (named_so or wholes or self.free)[:1])
        for name in missing:
            matches = [i for i in self.free if self.resembles(i, name)]
            self.take(name, matches if len(matches) == 1 else [])
        for name in missing:
            if name not in self.column_of:
                raise self.no_column_for(name)

    def no_column_for(self, name: str) -> DiceError:
        word = name.removeprefix("the ")
        advice = f"use --column {word}=COLUMN"
        if name != OUTCOME:
            advice += f" or --set {word}=VALUE"
        if len(self.names) > 1:
            advice += ", or for a grid --rows and --cols"
        return DiceError(f"no column is named `{word}` (the file has {self.listed(self.usable)}); {advice}")

    def resembles(self, column: int, name: str) -> bool:
        """Whether a heading is a usual one for this name, or begins or ends with it."""
        word = re.escape(name.casefold())
        pattern = _HEADINGS.get(name, f"{word} .*|.* {word}")
        return bool(re.fullmatch(pattern, self.words[column]))

    def match_figures(self, simulated: bool) -> None:
        """Find the free column with the figures. One with numbers, a heading and stored values is preferred."""
        rivals = [i for i in self.free if any(read(cell).value is not None for cell in self.cells[i])] or self.free
        rivals = [i for i in rivals if self.headings[i]] or rivals
        counted = [i for i in rivals if self.resembles(i, FIGURE)]
        stored = [i for i in rivals if not all(cell.startswith("=") for cell in self.cells[i] if cell)]
        rivals = stored or rivals
        self.take(FIGURE, counted if len(counted) == 1 and (simulated or TRIALS in self.column_of) else rivals)
        if FIGURE not in self.column_of:
            raise DiceError(f"the file has no column of figures beside {self.listed(self.usable)}")
        column = self.column_of[FIGURE]
        self.counts |= self.resembles(column, FIGURE) and all(map(is_count, filter(None, self.cells[column])))
