"""The chance to win a battle of Risk, beside Storm's exact mode: python tests/benchmarks/storm.py

It needs `stormpy` 2. Each time is the least CPU time over fresh processes, from after the import.
"""

import json
import sys
import tempfile
import time
from collections import Counter
from itertools import product
from pathlib import Path

from game_rules import RISK
from measuring import compile_package, duration, in_fresh_process, loaded, print_header, print_row


def risk_model(attackers, defenders):
    """One command for each number of dice on either side, with the chances found by listing the rolls."""
    lines = [
        "dtmc",
        "module risk",
        f"a : [0..{attackers}] init {attackers};",
        f"b : [0..{defenders}] init {defenders};",
    ]
    for mine, theirs in product((1, 2, 3), (1, 2)):
        lost = Counter()
        for roll in product(range(6), repeat=mine + theirs):
            pairs = zip(sorted(roll[:mine], reverse=True), sorted(roll[mine:], reverse=True))
            lost[sum(x > y for x, y in pairs)] += 1
        moves = [
            f"{ways}/{lost.total()} : (a'=a-{min(mine, theirs) - won}) & (b'=b-{won})" for won, ways in lost.items()
        ]
        lines.append(f"[] min(a, 3) = {mine} & min(b, 2) = {theirs} -> {' + '.join(moves)};")
    return "\n".join([*lines, "[] a = 0 | b = 0 -> true;", "endmodule"])


def with_storm(stormpy, path):
    program = stormpy.parse_prism_program(path)
    formula = stormpy.parse_property("P=? [F b=0]", program)
    model = stormpy.build_model[stormpy.numbers.Rational](program, formula)
    return stormpy.model_checking(model, formula, only_initial_states=True).get_value(model.initial_states[0])


def work(tool, armies):
    library = loaded(tool)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "risk.pm")
        path.write_text(risk_model(armies, armies))
        start = time.process_time()
        if tool == "stormpy":
            chance = with_storm(library, str(path))
        else:
            chance = library.probability(RISK.format("b == 0"), n=int(armies))
        print(json.dumps([time.process_time() - start, str(chance)]))


def main():
    compile_package()
    print_header("armies on each side", "exactdice", "Storm")
    for armies in (30, 150):
        runs = [min(in_fresh_process(__file__, tool, armies) for _ in range(7)) for tool in ("exactdice", "stormpy")]
        print_row(armies, *(duration(seconds) for seconds, _ in runs))
        if len({answer for _, answer in runs}) > 1:
            return "the answers differ"
    return 0


if __name__ == "__main__":
    sys.exit(work(*sys.argv[2:]) if sys.argv[1:2] == ["--worker"] else main())
