"""The labels of a question, and those among them that no roll can show, which are most likely misspelt."""

from collections.abc import Iterable, Iterator

from exactdice.errors import did_you_mean, pointing_at
from exactdice.language.question import Question
from exactdice.language.supplies import labels_in
from exactdice.language.syntax import nodes
from exactdice.language.syntax.quoting import quoted


def with_labels(question: Question, written: Iterable[str], elsewhere: Iterable[str] = ()) -> Question:
    """The question with its labels, and with a note on each that is only ever compared with."""
    outcomes = [outcome for supply in question.supplies.values() for outcome in supply.weights or ()]
    supplied = [label for outcome in outcomes for label in labels_in(outcome)]
    every_node = [node for root in question.roots for node in root.walk()]
    sought = [label for node in every_node for label in _labels_of(_sought_by(node))]
    compared = [label for node in every_node for label in _labels_of(_compared_by(node))]
    tested = {*sought, *compared}
    values = {node.text for node in every_node if isinstance(node, nodes.Label) and node not in tested}
    values.update(supplied)
    # In a rule file, a rule for all its dice may look for a symbol that this question's dice lack.
    values.update(elsewhere)
    for label in sought:
        if label.text not in values:
            hint = _nearest(label.text, values) or "write it on a face, as in `d{'hit', 'miss'}`"
            raise pointing_at(question.source, label.at, f"no face or value has the symbol {quoted(label.text)}", hint)
    notes = []
    for text in dict.fromkeys(label.text for label in compared if label.text not in values):
        note = f"the label {quoted(text)} is only compared with, and no face or value has it"
        notes.append("; ".join(filter(None, [note, _nearest(text, values)])))
    return question._replace(labels=tuple(dict.fromkeys([*written, *supplied])), notes=(*question.notes, *notes))


def _nearest(label: str, values: set[str]) -> str:
    return did_you_mean(quoted(label), map(quoted, sorted(values)))


def _sought_by(node: nodes.Node) -> list[nodes.Expression]:
    """The values in the condition of a `count` or a modifier."""
    if isinstance(node, nodes.Statistic) and isinstance(node.setting, nodes.Condition):
        return node.setting.numbers
    if isinstance(node, nodes.RollAgain | nodes.Streak) and node.condition:
        return node.condition.numbers
    return []


def _compared_by(node: nodes.Node) -> list[nodes.Expression]:
    if isinstance(node, nodes.Compare):
        return list(node.sides)
    if isinstance(node, nodes.Case):
        return node.condition.numbers
    if isinstance(node, nodes.In):
        return [node.item, *node.condition.numbers]
    return []


def _labels_of(values: Iterable[nodes.Node]) -> Iterator[nodes.Label]:
    """The labels that are written in these values, alone or within tuples, sums and products."""
    for value in values:
        if isinstance(value, nodes.Label):
            yield value
        elif isinstance(value, nodes.TupleOf | nodes.Sum | nodes.Product):
            yield from _labels_of(value.children())
