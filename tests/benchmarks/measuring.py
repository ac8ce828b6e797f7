"""One measurement in a fresh process, so that no cache is warm."""

import compileall
import importlib.util
import json
import resource
import subprocess
import sys


def compile_package():
    """pip compiles what it installs, so the checkout is compiled too."""
    compileall.compile_dir(importlib.util.find_spec("exactdice").submodule_search_locations[0], quiet=1)


def loaded(tool):
    """The library with its code loaded. exactdice has answered no question yet, and a peer has answered a tiny one."""
    library = importlib.import_module(tool)
    if tool == "exactdice":
        library.distribution, library.sweep  # noqa: B018
    elif tool == "icepool":
        2 @ library.d2
    elif tool == "dyce":
        2 @ library.H(2)
    return library


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def in_fresh_process(script, *arguments, timeout=None):
    """What the script prints as JSON; None if it runs out of time."""
    command = [sys.executable, "-W", "ignore", script, "--worker", *map(str, arguments)]
    try:
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=timeout).stdout)
    except subprocess.TimeoutExpired:
        return None


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print("|---" + "|---:" * (len(cells) - 1) + "|")
