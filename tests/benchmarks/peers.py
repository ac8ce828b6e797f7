"""exactdice beside icepool and dyce: python tests/benchmarks/peers.py [TEXT IN A QUESTION ...]

Each time is the median over fresh processes, from after the import until the whole distribution is there.
The exit status is 1 if two answers differ or a floor is missed.
"""

import gc
import hashlib
import json
import subprocess
import sys
import time
from fractions import Fraction
from statistics import geometric_mean, median

from measuring import compile_package, duration, in_fresh_process, loaded, peak_megabytes, print_header, print_row
from workloads import LARGE, WORKLOADS

TIMEOUT = 10
PEERS = ("icepool", "dyce")


def work(tool, place, way):
    workload, library = WORKLOADS[int(place)], loaded(tool)
    ask = getattr(workload, tool)[int(way)] if tool in PEERS else lambda xd: xd.distribution(workload.question)
    gc.collect(0)  # The import's young objects belong to the import.
    start = time.perf_counter()
    answer = ask(library)
    seconds, peak = time.perf_counter() - start, peak_megabytes()
    weights = dict(answer.items())
    total = sum(weights.values())
    chances = sorted((outcome, Fraction(weight) / total) for outcome, weight in weights.items() if weight)
    print(json.dumps([seconds, peak, hashlib.sha256(repr(chances).encode()).hexdigest()]))


def measure(tool, place, ways):
    """The median time of the tool's fastest way, its peak memory, and the answers that it gave."""
    first = {way: in_fresh_process(__file__, tool, place, way, timeout=TIMEOUT) for way in range(ways)}
    finished = {way: run for way, run in first.items() if run}
    if not finished:
        return float("inf"), 0, set()
    way = min(finished, key=finished.get)
    runs = [in_fresh_process(__file__, tool, place, way) for _ in range(3 if finished[way][0] > 0.2 else 31)]
    return median(run[0] for run in runs), runs[0][1], {run[2] for run in (*runs, *finished.values())}


def whole_command(*arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def main(words):
    compile_package()
    gains, faults = [], []
    print_header("question", "exactdice", "icepool", "dyce", "times faster", "floor", "peak MB (ours, faster peer)")
    for place, workload in enumerate(WORKLOADS):
        if words and not any(word in workload.question for word in words):
            continue
        ours = measure("exactdice", place, 1)
        peers = [measure(tool, place, len(getattr(workload, tool))) for tool in PEERS]
        best = min(peers)
        gain = min(best[0], TIMEOUT) / ours[0]
        gains += [gain] * (workload in LARGE)
        faults += [f"{workload.question}: the answers differ"] * any(peer[2] - ours[2] for peer in peers)
        faults += [f"{workload.question}: below its floor"] * (gain < workload.floor)
        times = [duration(run[0]) if run[2] else f"over {TIMEOUT} s" for run in (ours, *peers)]
        print_row(
            f"`{workload.question}`",
            *times,
            f"{gain:.{int(gain < 20)}f}",
            workload.floor,
            f"{ours[1]:.0f}, {best[1]:.0f}",
        )
    if gains:
        print(f"\nGeometric mean over the {len(gains)} large workloads: {geometric_mean(gains):.0f} times faster.")
    script = "import icepool; print((icepool.d6.pool(5).largest_count() >= 3).probability(True))"
    runs = [(whole_command("-m", "exactdice", "kind(5d6) >= 3"), whole_command("-c", script)) for _ in range(31)]
    ours, theirs = map(median, zip(*runs))
    print(f"The whole command: {duration(ours)}, against {duration(theirs)} for a script on icepool.")
    faults += ["the whole command takes more than twice as long"] * (ours > 2 * theirs)
    return "\n".join(faults) or 0


if __name__ == "__main__":
    sys.exit(work(*sys.argv[2:]) if sys.argv[1:2] == ["--worker"] else main(sys.argv[1:]))
