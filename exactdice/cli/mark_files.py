"""Which files a mark may read and write. A document may come from anyone, so its marks stay below its folder.

The one exception is a rule file, which several rulebooks may share. Each check runs in the document's folder.
"""

import os
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from exactdice.cli import output
from exactdice.decoding import bytes_of, decoded
from exactdice.errors import DiceError, LimitError
from exactdice.rulebook.reading import faults_of, read_rules
from exactdice.rulebook.running import parsed_entry


def _is_below(path: str) -> bool:
    """Whether the path lies below the current folder, after every link is followed."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath("."))


def _is_rule_file(path: str, with_questions: bool) -> bool:
    """An error quotes its line, so no line that will be read may have one."""
    rules = read_rules(path)
    # Without a definition, lines such as `pin = 1234` could be any program's settings.
    if not rules.definitions and not os.path.realpath(path).lower().endswith(".dice"):
        return False
    for entry in rules.entries if with_questions else ():
        if isinstance(entry, DiceError):
            return False
        parsed_entry(rules, entry)
    return not any(faults_of(rules))


def _is_anydice_program(path: str) -> bool:
    from exactdice.importers.anydice.running import outputs_of

    text = decoded(bytes_of(path), f"`{path}`")
    return "output" in text and len(outputs_of(text)) > 0


def _check_shared_rules(path: str, is_run: bool, is_anydice: bool) -> None:
    try:
        if os.path.isfile(path):
            holds_rules = _is_anydice_program(path) if is_anydice else _is_rule_file(path, is_run)
            if holds_rules:
                return
    except LimitError:
        raise
    except DiceError:
        pass  # Its message may quote the file.
    raise DiceError(
        f"outside the document's folder a mark reads only a rule file, and `{path}` is missing, has an error, "
        "or has neither a `def` nor the ending .dice; `exactdice run` on it shows its errors"
    )


def check_reading(name: str, operands: Sequence[str], options: Namespace) -> None:
    if name == "verify" and not _is_below(operands[1]):
        raise DiceError(f"a mark reads only below the document's folder, and `{operands[1]}` is not")
    if name == "run" and not _is_below(operands[0]):
        _check_shared_rules(operands[0], is_run=True, is_anydice=(options.dialect or "").lower() == "anydice")
    if name != "run" and options.rules is not None and not _is_below(options.rules):
        _check_shared_rules(options.rules, is_run=False, is_anydice=False)


def check_plot(path: str) -> None:
    if not _is_below(path):
        raise DiceError(f"a mark writes a plot only below the document's folder, and `{path}` is not")
    output.check_folder(path)
