"""A short cut for a rule that asks only which faces of fair dice show at all, as one over `runs(r)` does.

Each face is then swept as a coin, whatever the number of dice. The rolls that show just some given faces depend only on
how many those are, so that number is carried along, and the dice come in at the end.
"""

from operator import mul, sub

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import big, power, unpack
from exactdice.algebra.ranges import compared
from exactdice.engine.planning.folding.single_faces import SingleFaces
from exactdice.engine.planning.folding.survey import ListedTerms
from exactdice.engine.planning.methods.sweep import Swept
from exactdice.engine.planning.plans import Cuts, Solver
from exactdice.engine.terms.pools import Dice
from exactdice.engine.terms.terms import ZERO, Term, Test, any_of, choice, test


def law_by_faces_shown(
    solver: Solver, root: Term, cuts: Cuts, looks: SingleFaces, parents: dict[Term, list[Term]]
) -> Counts | None:
    """None if the rule asks more than that, or if the dice are too few to show all its faces at once."""
    dice, faces = looks.pool, len(looks.places)
    if type(dice) is not Dice or set(looks.weights) != {1} or dice.count < faces:
        return None
    if len(set(looks.places.values())) < faces or set(looks.each.values()) != {1}:
        return None
    slot = faces + 1  # A slot counts sets of faces, which are at most 2**faces.
    coin = Counts({0: 1, 1: 1 << slot}, 1 + (1 << slot))
    # From the highest face down, which is the way that runs are built.
    probes = sorted(looks.places, key=looks.places.__getitem__, reverse=True)
    for probe in probes:
        if not all(type(user) is Test and user.ranges.verdict(1, dice.count) is not None for user in parents[probe]):
            return None
    others = len(looks.weights) - faces
    if not others and not root.safe:
        # The coins may all be 0, which no roll is, so the rule must not fail there.
        root = choice(any_of([test(probe, compared(">=", 1)) for probe in probes]), root, ZERO)
    sets_by_result = Swept([root], [cuts], [ListedTerms([probe], coin) for probe in probes]).run(solver).ways
    solver.use("sweep")
    bits = dice.count * len(looks.weights).bit_length()
    limits.spend(faces * (limits.multiplying(bits, bits) + (faces + len(sets_by_result)) * limits.adding(bits)))
    rolls = _rolls_showing(dice.count, faces, others)
    ways = {result: sum(map(mul, unpack(sets, slot), rolls)) for result, sets in sets_by_result.items()}
    total = power(big(len(looks.weights)), dice.count)
    return Counts({result: count for result, count in ways.items() if count}, total)


def _rolls_showing(dice: int, faces: int, others: int) -> list[int]:
    """For j from 0 to `faces`: the rolls that show each of j given faces, and otherwise only the `others`.

    By inclusion and exclusion, that is the j-th difference of (others + j)**dice.

    >>> _rolls_showing(3, 3, 0) == [0, 1, 6, 6]
    True
    """
    differences = [power(big(others + given), dice) for given in range(faces + 1)]
    rolls = []
    while differences:
        rolls.append(differences[0])
        differences = list(map(sub, differences[1:], differences))
    return rolls
