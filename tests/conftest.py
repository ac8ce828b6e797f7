import io
import os
import shutil
import subprocess
from contextlib import redirect_stderr, redirect_stdout
from random import Random
from typing import NamedTuple

import pytest
from hypothesis import settings

from exactdice.cli.main import main
from exactdice.engine.counting.sweep import forgetting, running
from exactdice.engine.planning.folding import arranging, survey, whole

os.environ["MPLBACKEND"] = "Agg"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


class Run(NamedTuple):
    status: int
    out: str
    err: str


def command(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
    return Run(status, out.getvalue(), err.getvalue())


@pytest.fixture
def run(tmp_path, monkeypatch):
    """The command, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return command


@pytest.fixture
def arranged_by_lot(monkeypatch):
    """Small questions then take the ways that only large ones would: every arrangement is tried, and one is drawn."""
    lot = Random(0)
    monkeypatch.setattr(arranging, "_price", lambda schedule: lot.random())
    for module, name, value in [
        (arranging, "_COMPILINGS_WORTH", 0),
        (survey, "_CARRIED_FROM", 1),
        (running, "_FORGETTING_FROM", 0),
        (forgetting, "_FORGETTING_SHARE", 1e9),
        (running, "_BUDGETING_SHARE", 1e9),
        (running, "_SWEEP_BATCH", 7),
        (whole, "_SEPARATE_FROM", 0),
    ]:
        monkeypatch.setattr(module, name, value)


@pytest.fixture
def pdflatex(tmp_path):
    """Compiles a whole document, and fails on an error or on anything that runs off the page."""
    if not shutil.which("pdflatex") and not os.environ.get("CI"):
        pytest.skip("pdflatex is not installed")

    def compiled(source):
        (tmp_path / "page.tex").write_text(source, "utf-8")
        for _ in range(2):  # longtable settles its widths on the second pass.
            done = subprocess.run(
                ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "page.tex"],
                cwd=tmp_path,
                capture_output=True,
            )
        log = done.stdout.decode("latin-1")
        assert done.returncode == 0, log[-2000:]
        assert "Overfull" not in log, log[log.find("Overfull") :][:600]
        return log

    return compiled
