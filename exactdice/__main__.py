"""The command as a process of its own."""

import gc
import os
import sys


def run() -> int:
    # Games gain nothing from threads in NumPy, which take time to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # What loads now lives as long as the process. Collecting it, now or at the exit, would only take time.
    gc.disable()
    from exactdice.cli.main import main

    gc.freeze()
    gc.enable()
    return main()


if __name__ == "__main__":
    sys.exit(run())
