"""The command as a process of its own."""

import gc
import sys


def run() -> int:
    # What loads now lives as long as the process. Collecting it, now or at the exit, would only take time.
    gc.disable()
    from exactdice.cli.main import main

    gc.freeze()
    gc.enable()
    return main()


if __name__ == "__main__":
    sys.exit(run())
