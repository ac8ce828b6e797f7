"""`find` among the 5,005 dice with six faces from 0 to 9, beside a plain loop over icepool; and a circle of dice.

python tests/benchmarks/searching.py
"""

import json
import os
import sys
import time
from fractions import Fraction
from itertools import combinations_with_replacement

from measuring import compile_package, duration, in_fresh_process, print_header, print_row

FLOOR, RUNS = 3, 5
TARGETS = {8: Fraction(80, 100), 14: Fraction(40, 100), 20: Fraction(10, 100)}
AIM = f"max({', '.join(f'abs(chance(3 die >= {total}) - {share})' for total, share in TARGETS.items())})"
CIRCLE = "min(chance(a > b), chance(b > c), chance(c > a))"


def with_icepool(values):
    import icepool

    def miss(faces):
        three = 3 @ icepool.Die(faces)
        return max(abs(three.probability(">=", total) - share) for total, share in TARGETS.items())

    return min(combinations_with_replacement(range(values), 6), key=miss)


def with_exactdice(values):
    import exactdice as xd

    return xd.find(least=AIM, die=xd.every_die(6, range(values)))[0]["die"]


def circle(values):
    import exactdice as xd

    return list(xd.find(most=CIRCLE, **dict.fromkeys("abc", xd.every_die(6, range(values))))[0].values())


def work(name, values):
    """The time with the imports, and that of the same search again."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    search, times = {"icepool": with_icepool, "exactdice": with_exactdice, "circle": circle}[name], []
    for _ in range(1 if name == "circle" else 2):
        start = time.process_time()
        best = search(int(values))
        times.append(time.process_time() - start)
    print(json.dumps([times, best]))


def main():
    compile_package()
    times, bests = {}, {}
    for tool in ("exactdice", "icepool"):
        runs = [in_fresh_process(__file__, tool, 10) for _ in range(RUNS)]
        times[tool], bests[tool] = list(map(min, zip(*[run[0] for run in runs]))), runs[0][1]
    print_header("5,005 dice", "exactdice", "icepool", "times faster")
    for name, ours, theirs in zip(("the first search, with the imports", "a later search"), *times.values()):
        print_row(name, duration(ours), duration(theirs), f"{theirs / ours:.1f}")
    (seconds,), dice = in_fresh_process(__file__, "circle", 6)
    print(f"\nThe best circle among 98,611,128 choices of three dice takes {duration(seconds)}: {dice}.")
    if bests["exactdice"] != bests["icepool"]:
        return f"the best dice differ: {bests}"
    return int(times["icepool"][0] < FLOOR * times["exactdice"][0])


if __name__ == "__main__":
    sys.exit(work(*sys.argv[2:]) if sys.argv[1:2] == ["--worker"] else main())
