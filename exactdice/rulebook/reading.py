"""Reading a rule file, and finding the faults in its text."""

from collections.abc import Iterator

from exactdice import limits
from exactdice.decoding import bytes_of, decoded
from exactdice.errors import DiceError
from exactdice.language.parsing import parse
from exactdice.language.rule_files import Ruled, RuleFile


def read_rules(path: str) -> RuleFile:
    text = decoded(bytes_of(path), f"`{path}`")
    limits.check(len(text), limits.RULE_FILE_LENGTH, "characters in a rule file")
    return RuleFile(path, text)


def faults_of(rules: RuleFile) -> Iterator[DiceError]:
    """The errors in the text of its definitions and values, whether or not a question uses them."""
    yield from rules.broken.values()
    for name in (*rules.definitions, *rules.declared):
        try:
            parse(Ruled("0", rules, also=name))
        except DiceError as error:
            yield error


def checked_rules(path: str) -> RuleFile:
    rules = read_rules(path)
    for fault in faults_of(rules):
        raise fault
    return rules
