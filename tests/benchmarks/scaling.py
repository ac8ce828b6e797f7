"""Each kernel at a size and at ten times that size: python tests/benchmarks/scaling.py

Beside each time stands the work that the limits were charged for it, which is how the estimates are calibrated.
"""

import json
import sys
import time

from measuring import duration, in_fresh_process, peak_megabytes, print_header, print_row

# The kernel, a question in n, the smaller size, and the method to force.
KERNELS = [
    ("sums, whole", "n d6", 1000, None),
    ("sums, one tail", "n d6 > 7*n/2", 1000, None),
    ("sums, weighted", "n d{1:1, 2:3, 5:2}", 1000, None),
    ("polynomial product", "n d6 + n d8", 200, None),
    ("binomial", "count(n d6, 1) >= n/6", 100_000, None),
    ("matching", "kind(n d365) >= n//222", 1000, None),
    ("matching, whole", "kind(n d20)", 50, None),
    ("surjections", "distinct(n d(n))", 200, None),
    ("straights", "straight(n d100)", 100, None),
    ("order statistics", "n d20kh(n/10)", 100, None),
    ("sweep", "t = n d6; if count(t, 1) >= 2 then -t else t", 40, None),
    ("series", "n d6! >= 5*n", 100, None),
    ("recursion", "n d6", 50, "recursion"),
    ("partitions", "pattern(n d6)", 10, "partitions"),
]


def work(question, size, method):
    from exactdice.engine.planning.answer import answer_to
    from exactdice.limits import Meter

    with Meter(10) as meter:
        start = time.perf_counter()
        answer = answer_to(question, "", {"n": int(size)}, method or None, None)
        (answer.law if answer.question.ask == "distribution" else answer.value)()
        print(json.dumps([time.perf_counter() - start, meter.spent, peak_megabytes()]))


def main():
    print_header("kernel", "question", "n", "time", "time at 10n", "estimate at 10n", "peak MB at 10n")
    for name, question, size, method in KERNELS:
        small, large = (in_fresh_process(__file__, question, n, method or "") for n in (size, 10 * size))
        print_row(name, f"`{question}`", f"{size:,}", *map(duration, (small[0], *large[:2])), f"{large[2]:.0f}")


if __name__ == "__main__":
    work(*sys.argv[2:]) if sys.argv[1:2] == ["--worker"] else main()
