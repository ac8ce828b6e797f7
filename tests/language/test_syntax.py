"""The syntax tree: its fields, its places in the text, walking and copying."""

from exactdice.language.parsing import parse
from exactdice.language.syntax import nodes
from exactdice.language.words import End, Relation


def test_a_node_has_named_fields_and_a_place():
    event = parse(" 1 + 4d6kl3 ≥ n").body
    total, bound = event.sides
    _, kept = total.terms
    assert event.relations == (Relation.AT_LEAST,)
    assert (type(kept), kept.end, kept.amount.value, kept.at) == (nodes.Keep, End.LOWEST, 3, 5)
    assert (kept.pool.count.value, kept.pool.sides.value, kept.pool.sides.at) == (4, 6, 7)
    assert (bound.name, bound.at) == ("n", 14)


def test_dice_written_twice_are_two_nodes():
    assert len(set(parse("d6 + d6").body.terms)) == 2


def test_a_walk_meets_each_node_once():
    """A single face is both ends of its range, so a careless walk would double at each level."""
    walked = list(parse("d{" * 30 + "1" + "}" * 30).body.walk())
    assert len(walked) == len(set(walked))
    assert sum(isinstance(node, nodes.Dice) for node in walked) == 30


def test_a_copy_keeps_a_single_value_single():
    (span,) = parse("count(3d6, d4)").body.setting.spans
    copy = span.with_children(lambda child: nodes.Literal(2, child.at))
    assert (copy.single, copy.low.value) == (True, 2)
