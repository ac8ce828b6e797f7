"""Real rules beside icepool: python tests/benchmarks/rules_beside_icepool.py [GROUP ...]

Each time is the least over fresh processes, from after the import until the whole distribution is there.
The exit status is 1 if two answers differ or a floor is missed.
"""

import gc
import hashlib
import json
import sys
import time
from fractions import Fraction
from statistics import geometric_mean

import game_rules
import pool_rules
import real_rules
from measuring import compile_package, duration, in_fresh_process, loaded, print_header, print_row

SIZES = ("as played", "larger")
RULES = [*real_rules.RULES, *pool_rules.RULES, *game_rules.RULES]
FLOORS = ((1, 0.25), (10, 2))  # For each size: of the geometric mean, and of the least.
STEP_FLOORS = ((0, 0), (3, 0))


def work(tool, place, size):
    rule, library = RULES[int(place)], loaded(tool)
    sizes = rule.sizes[int(size)]
    gc.collect()
    start = time.process_time()
    ask = rule.icepool if tool == "icepool" else rule.question
    answer = ask(library, **sizes) if callable(ask) else library.distribution(ask, **sizes)
    seconds = time.process_time() - start
    weights = dict(answer.items())
    total = sum(weights.values())
    chances = sorted((plain(outcome), Fraction(weight) / total) for outcome, weight in weights.items() if weight)
    digits = [(outcome, hex(chance.numerator), hex(chance.denominator)) for outcome, chance in chances]
    print(json.dumps([seconds, hashlib.sha256(repr(digits).encode()).hexdigest()]))


def plain(outcome):
    return int(outcome) if isinstance(outcome, int) else tuple(outcome)


def measure(tool, place, size):
    first = in_fresh_process(__file__, tool, place, size)
    return min([first, *(in_fresh_process(__file__, tool, place, size) for _ in range(4 if first[0] < 0.3 else 0))])


def race(group):
    """Print one group's table, and give its gains at each size and its faults."""
    gains, faults = ([], []), []
    print_header("rule", "sizes", "exactdice", "icepool", "times faster")
    for place, rule in enumerate(RULES):
        if rule.group != group:
            continue
        runs = [[measure(tool, place, size) for tool in ("exactdice", "icepool")] for size in (0, 1)]
        for gains_at_size, ((seconds, answer), (their_seconds, their_answer)) in zip(gains, runs):
            gains_at_size.append(their_seconds / seconds)
            if answer != their_answer:
                faults.append(f"{rule.name}: the answers differ")
        print_row(
            rule.name,
            "; ".join(", ".join(map(str, sizes.values())) for sizes in rule.sizes),
            *("; ".join(duration(seconds) for seconds, _ in tool) for tool in zip(*runs)),
            "; ".join(f"{latest:.{int(latest < 20)}f}" for *_, latest in gains),
        )
    print()
    for size, of_size, (mean_floor, least_floor) in zip(SIZES, gains, STEP_FLOORS if group == "steps" else FLOORS):
        print(f"{group}, {size}: geometric mean {geometric_mean(of_size):.1f}, least {min(of_size):.1f}")
        if geometric_mean(of_size) < mean_floor or min(of_size) < least_floor:
            faults.append(f"{group}, {size}: below its floor")
    return gains, faults


def main(groups):
    compile_package()
    races = [race(group) for group in groups or dict.fromkeys(rule.group for rule in RULES)]
    for place, size in enumerate(SIZES):
        every_gain = [gain for gains, _ in races for gain in gains[place]]
        print(f"all {len(every_gain)} rules, {size}: geometric mean {geometric_mean(every_gain):.1f}")
    return "\n".join(fault for _, faults in races for fault in faults) or 0


if __name__ == "__main__":
    sys.exit(work(*sys.argv[2:]) if sys.argv[1:2] == ["--worker"] else main(sys.argv[1:]))
