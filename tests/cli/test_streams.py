"""The command with streams that are closed, full or broken, and with values that look like options."""

import errno
import io
import json
import os
import subprocess
import sys

import pytest

from exactdice.cli.arguments import COMMANDS, flags_of, parsed
from exactdice.cli.main import main

posix = pytest.mark.skipif(os.name != "posix", reason="the redirections need a POSIX shell")
UNWRITABLE = ["&-", *(["/dev/full"] if os.path.exists("/dev/full") else [])]


def redirected(redirection, *arguments):
    program = [sys.executable, "-m", "exactdice", *map(str, arguments)]
    return subprocess.run(["sh", "-c", f'exec "$@" {redirection}', "sh", *program], capture_output=True, text=True)


@posix
@pytest.mark.parametrize("target", UNWRITABLE)
def test_without_standard_error_the_result_and_the_status_stand(target):
    with_a_note = redirected(f"2>{target}", "2d6>7", "--format", "json")
    assert (with_a_note.returncode, json.loads(with_a_note.stdout)["value"]) == (0, "5/12")
    mistake = redirected(f"2>{target}", "d0")
    assert (mistake.returncode, mistake.stdout) == (2, "")


@posix
@pytest.mark.parametrize("target", UNWRITABLE)
def test_without_standard_output_the_error_says_so(target):
    done = redirected(f">{target}", "d6")
    assert done.returncode == 2 and done.stderr.startswith("exactdice: the result cannot be written")
    assert len(done.stderr.splitlines()) == 1
    assert "Error" not in redirected(f">{target}", "--help").stderr


@posix
def test_a_file_is_written_with_every_stream_closed(tmp_path):
    assert redirected("<&- >&- 2>&-", "2d6>7", "-o", tmp_path / "a.json").returncode == 0
    assert json.loads((tmp_path / "a.json").read_text())["value"] == "5/12"


@posix
def test_figures_from_a_closed_standard_input():
    done = redirected("<&-", "verify", "d6 > 3", "-")
    assert (done.returncode, done.stderr) == (2, "exactdice: `-` cannot be read: standard input is closed\n")


@pytest.mark.parametrize(("platform", "status"), [("win32", 141), ("linux", 2)])
def test_on_windows_an_invalid_argument_is_a_closed_pipe(monkeypatch, capsys, platform, status):
    class Pipe(io.StringIO):
        def writelines(self, lines):
            monkeypatch.setattr(sys, "platform", platform)
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", Pipe())
    assert main(["d6"]) == status
    assert ("Invalid argument" in capsys.readouterr().err) == (status == 2)


@pytest.mark.parametrize("label", [["--label", "--"], ["--label=--"]])
def test_two_dashes_as_a_label(run, label):
    table = json.loads(run("d2", "d3", *label, "--label", ":b", "--format", "json").out)
    assert table["columns"]["labels"] == ["--", ":b"]


@pytest.mark.parametrize("name", COMMANDS)
def test_two_dashes_are_the_value_of_any_option(run, name):
    words = [*filter(None, [name]), "d6", *(["d4"] if name == "same" else [])]
    for flag in (flag for flag, about in flags_of(name).items() if about.value):
        _, _, options = parsed([*words, flag, "--"])
        assert getattr(options, flag[2:].replace("-", "_")) in ("--", ["--"])
        assert run(*words, flag, "--").status in (0, 1, 2)
