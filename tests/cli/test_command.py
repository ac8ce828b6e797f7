"""The command in a shell: pipes, terminals, files, signals and limits."""

import json
import os
import signal
import subprocess
import sys
from fractions import Fraction
from functools import partial
from pathlib import Path

import pytest

import exactdice as xd
from exactdice.cli import output
from exactdice.cli.arguments import COMMANDS
from oracles import tower

PROGRAM = [sys.executable, "-m", "exactdice"]


def on_terminal(*arguments):
    pty = pytest.importorskip("pty")
    reader, writer = pty.openpty()
    # A test run in the background ignores Ctrl-C, and its children would inherit that.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = subprocess.Popen([*PROGRAM, *arguments], stdout=writer, stderr=writer, preexec_fn=heeding)
    os.close(writer)

    def screen():
        with open(reader, "rb", buffering=0) as terminal:
            try:
                while piece := terminal.read(4096):
                    yield piece
            except OSError:
                return

    return process, screen()


def test_an_event(run):
    out = run("kind(5d6) >= 3").out
    assert all(part in out for part in ("23/108", "21.30%", "85 to 23 against", "1 in 4.70", "five d6"))


def test_a_question_may_begin_with_a_minus_sign(run):
    assert json.loads(run("--format", "json", "-d6 + k >= -3", "--set", "k=-1").out)["value"] == "1/3"
    assert json.loads(run("-2d2", "--format=json").out)["distribution"][0] == ["-4", "1/4"]


def test_rounding_never_shows_a_possible_event_as_certain_or_impossible(run):
    assert " 0.00%" not in run("30d6").out and "<0.01%" in run("30d6").out
    assert "100.00%" not in run("30d6 > 30").out


def test_huge_numbers_are_whole_in_json_and_leave_the_interpreter_alone(run):
    before = sys.get_int_max_str_digits()
    above, below = json.loads(run("count(9000d6, 1) >= 2", "--format", "json").out)["value"].split("/")
    assert sys.get_int_max_str_digits() == before
    assert len(below) > 6900 and (int(above[-30:]), int(below[-30:])) == tuple(
        n % 10**30 for n in tower(9000).as_integer_ratio()
    )


def test_a_terminal_gets_a_visibly_shortened_table():
    short, full = (b"".join(on_terminal("200d6", *flag)[1]).decode() for flag in ([], ["--full"]))
    assert "--full" in short and short.count("\n") < 100 < 1000 < full.count("\n")


def test_long_work_shows_progress_and_ctrl_c_ends_quietly():
    process, screen = on_terminal("table", "kind(n d365) >= 9", "--rows", "n=1..9000", "--limit", "1000")
    seen = b""
    while b"working" not in seen:
        seen += next(screen)
    process.send_signal(signal.SIGINT)
    assert b"Traceback" not in b"".join(screen) and process.wait() == 130


def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen([*PROGRAM, "500d6"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_an_ascii_console():
    done = subprocess.run([*PROGRAM, "2d6 ≥ 7"], capture_output=True, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0 and "7/12" in done.stdout.decode("ascii")


def test_a_numeric_question_imports_neither_sympy_nor_matplotlib():
    script = "import sys; from exactdice.cli.main import main; main(['4d6!kh3 > 9']); main(['table', 'd6'])"
    script += "; print(*sys.modules)"
    assert not {"sympy", "matplotlib", "numpy"} & set(
        subprocess.check_output([sys.executable, "-c", script], text=True).split()
    )


def test_the_ending_of_a_file_gives_its_format(run):
    assert run("2d6 == 7", "-o", "a.json") == (0, "", "")
    assert json.loads(Path("a.json").read_text())["value"] == "1/6"
    assert "names no format" in run("d6", "-o", "a.xyz").err and "does not exist" in run("d6", "-o", "no/a.csv").err


def test_a_file_is_replaced_only_once_the_new_one_is_whole(run):
    def interrupted():
        yield b"half"
        raise KeyboardInterrupt

    Path("a.csv").write_text("old")
    assert run("d0", "-o", "a.csv").status == 2
    with pytest.raises(KeyboardInterrupt):
        output.replace("a.csv", interrupted())
    assert os.listdir() == ["a.csv"] and Path("a.csv").read_text() == "old"


@pytest.mark.parametrize(
    "arguments",
    [
        ["15123d123123"],
        ["kind(1000000d1000)"],
        ["30d20", "--method", "enumerate"],
        ["(" * 500 + "1" + ")" * 500],
        ["1+" * 20_000 + "1"],
        ["explain", "300d100 == 15000", "--method", "partitions"],
        ["formula", "straight(n d5000) >= 9"],
        ["table", "n d6 > k", "--rows", "n=1..1000", "--cols", "k=1..1000"],
        ["table", "n d100kh50 > 4000", "--rows", "n=1000..30000"],
        ["solve", "n d(n) == n*n//2", "--at-least", "1/2", "--in", "100000000..200000000"],
        ["relabel", "9d720"],
    ],
    ids=lambda arguments: " ".join(arguments)[:30],
)
def test_too_much_work_is_refused_with_the_way_to_raise_the_limit(run, arguments):
    done = run(*arguments)
    assert (done.status, done.out) == (3, "") and "--limit" in done.err


def test_the_limit_can_be_raised():
    question = "(" * 120 + "d2 == 1" + ")" * 120
    with pytest.raises(xd.LimitError, match="limit=2"):
        xd.probability(question)
    assert xd.probability(question, limit=2) == Fraction(1, 2)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_shows_examples(run, name):
    done = run(*filter(None, [name]), "--help")
    assert done.status == 0 and "examples:" in done.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["d6", "--fromat", "csv"], "did you mean `--format`"),
        (["d6", "--rows", "n=1..2"], "belongs to `exactdice table`"),
        (["tabel", "d6"], "did you mean `table`"),
        (["formula", "n", "d6"], "quotation marks"),
        (["d6", "--depth", "x"], "depth"),
        (["d6", "--limit", "0"], "positive"),
        (["d6", "--set"], "expected one argument"),
        (["formula", "mean(n d6)", "--format", "csv"], "cannot be written as `csv`"),
    ],
)
def test_bad_options(run, arguments, cause):
    done = run(*arguments)
    assert done.status == 2 and cause in done.err
