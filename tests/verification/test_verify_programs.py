"""`verify --command`: programs that keep to their part, and those that do not."""

import json
import os
import shlex
import sys
import time
from pathlib import Path

import pytest

SIXES, ONE = "count(n d6, 6) >= 1", "d{1:p, 0:1 - p} == 1"
EACH_LINE = "import os, sys, time\nfor line in sys.stdin:\n    n = int(line)\n    "
RIGHT = "print(1 - (5 / 6) ** n, flush=True)"


def python(source):
    Path("the program.py").write_text(source)
    return ["--command", shlex.join([sys.executable, "the program.py"])]


def test_a_program_may_read_everything_before_it_answers(run):
    source = "import sys\nfor n in sys.stdin.read().split(): print(1 / int(n))"
    assert run("verify", "d(n) == 1", *python(source), "--set", "n=1000001..1009000").status == 0
    assert run("verify", "d(n) == 2", *python(source), "--set", "n=1..20").status == 1


def test_parameters_come_in_the_order_of_their_sets_and_read_back(run):
    source = "import sys\nfor line in sys.stdin: print(line, end='', file=open('seen', 'a')); print(line.split()[0])"
    values = ["--set", "p=0.1,1/3,0x1p-1074,1", "--set", "m=7"]
    done = run("verify", f"{ONE} and m > 0", *python(source), *values, "--ulps", "0")
    assert done.status == 0 and "nearest double" in done.out
    assert Path("seen").read_text() == "0.1 7\n0.3333333333333333 7\n5e-324 7\n1 7\n"


def test_a_search_talks_to_the_program_line_by_line(run):
    source = "import sys\nfor line in sys.stdin: print((1 - (1 - float(line))).hex(), flush=True)"
    done = run("verify", ONE, *python(source), "--set", "p=0.0..1.0", "--search", "150", "--format", "json")
    search = json.loads(done.out)["search"]
    assert (done.status, search["tried"], search["simplest"]["parameters"]) == (1, 150, {"p": "1e-17"})


def test_a_float32_program_gets_parameters_that_it_can_hold(run):
    source = "import sys, numpy\nfor line in sys.stdin: print(1 - numpy.float32(line), flush=True)"
    options = ["--set", "p=0.0..1.0", "--search", "60", "--float32"]
    assert run("verify", "d{1:p, 0:1 - p} == 0", *python(source), *options).status == 0


def test_figures_in_other_spellings(run):
    figures = "1/6\\r\\n 3.0555555555555558E-1 \\r\\n-nan\\r\\nInfinity"
    done = run("verify", SIXES, *python(f"print('{figures}', end='')"), "--set", "n=1..4", "--format", "json")
    assert [row["remark"] for row in json.loads(done.out)["rows"]] == ["", "", "NaN", "infinity"]
    short = python(f"{EACH_LINE}print('%.7f' % (1 - (5 / 6) ** n))")
    assert "%.17g" in run("verify", SIXES, *short, "--set", "n=1..4").out
    assert run("verify", SIXES, *short, "--set", "n=1..4", "--float32").status == 0


@pytest.mark.parametrize("search", [[], ["--search", "30"]])
@pytest.mark.parametrize(
    ("fault", "words", "status"),
    [
        ("time.sleep(600)", "printed no line within 1 s", 3),
        ("sys.exit(7)", "ended with status 7 before", 2),
        ("break", "ended with status 0 before", 2),
        ("os.kill(os.getpid(), 9)", "was ended by signal 9", 2),
        ("print('undefined', flush=True); time.sleep(600)", "printed 'undefined', which is not one number", 2),
        ("print(flush=True)", "printed '', which", 2),
        ("print(n, 0.5, flush=True)", "printed '3 0.5', which", 2),
    ],
)
def test_a_fault_names_its_point_and_ends_the_program(run, fault, words, status, search):
    source = f"import os\nopen('pid', 'w').write(str(os.getpid()))\n{EACH_LINE}if n == 3: {fault}\n    {RIGHT}"
    done = run("verify", SIXES, *python(source), "--set", "n=1..9", "--limit", "0.1", *search)
    assert (done.status, f"at n = 3: the program {words}" in done.err) == (status, True), done.err
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)


def test_what_the_program_started_ends_with_it(run):
    child = "import time\\nwhile True: open('beat', 'w').write(str(time.time())); time.sleep(0.01)"
    source = f'import subprocess, sys\nsubprocess.run([sys.executable, "-c", "{child}"])'
    assert run("verify", SIXES, *python(source), "--set", "n=1", "--limit", "0.1").status == 3
    time.sleep(0.1)
    Path("beat").unlink(missing_ok=True)
    time.sleep(0.1)
    assert not Path("beat").exists()


@pytest.mark.parametrize(
    ("source", "words"),
    [("while True: print(0.5)", "more lines than there are points"), (f"{EACH_LINE}{RIGHT}\nsys.exit(4)", "status 4")],
)
def test_faults_after_the_last_figure(run, source, words):
    assert words in run("verify", SIXES, *python(source), "--set", "n=1..3").err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["d2 == 1", "--command", "no-such-program-here"], "cannot be started"),
        (["d2 == 1", "--command", " "], "takes a program"),
        (["d2 == 1", "--command", "'open"], "cannot be split"),
        (["d2 == 1", "--command", "echo 0.5 > made"], "not one number"),
        (["d2", "--command", "echo"], "one figure for each point"),
        (["d2 == 1", "--command", "echo", "--function", "math:pi"], "not both"),
        (["d2 == 1", "-", "--search", "5"], "needs code to call"),
    ],
)
def test_bad_commands(run, arguments, words):
    done = run("verify", *arguments)
    assert (done.status, words in done.err, Path("made").exists()) == (2, True, False), done.err


def test_a_result_does_not_overwrite_the_program(run):
    command = python(f"{EACH_LINE}{RIGHT}")
    assert run("verify", SIXES, *command, "--set", "n=1", "--format", "text", "-o", "the program.py").status == 2
    assert RIGHT in Path("the program.py").read_text()


def test_a_mark_runs_no_program(run):
    Path("rules.md").write_text('<!-- exactdice verify "d2 == 1" --command "touch made" -->\n<!-- /exactdice -->\n')
    assert "a mark runs no code" in run("fill", "rules.md").err
    assert not Path("made").exists()
