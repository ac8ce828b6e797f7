"""The examples in the README, in docs/ and in docstrings, and the limits that the docs state."""

import doctest
import importlib
import os
import pkgutil
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import exactdice as xd
from exactdice import limits
from exactdice.language.parsing import parse

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "docs/skirmish"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda page: page.name)
def test_python_examples(page, monkeypatch):
    monkeypatch.chdir(EXAMPLE)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, None, 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(examples).failed == 0


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name)
def test_shell_examples(page, tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    for program in [*blocks(page, "js"), *blocks(page, "c")]:
        (tmp_path / program.partition("\n")[0].removeprefix("// ")).write_text(program)
    environment = {**os.environ, "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]:
        line, _, expected = example.partition("\n")
        done = subprocess.run(
            f"({line}) 2>&1", shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0 and doctest.OutputChecker().check_output(expected, done.stdout, FLAGS), done.stdout


def test_docstring_examples():
    names = [module.name for module in pkgutil.walk_packages(xd.__path__, "exactdice.")]
    results = [doctest.testmod(importlib.import_module(name)) for name in ("exactdice", *names)]
    assert sum(result.failed for result in results) == 0 < sum(result.attempted for result in results)


def test_each_form_in_the_notation_has_an_answer(run):
    text = (ROOT / "docs/notation.md").read_text("utf-8").partition("## Endless dice")[0]
    forms = [form for cell in re.findall(r"^\| (`.*?`) \|", text, re.MULTILINE) for form in re.findall("`(.*?)`", cell)]
    assert len(forms) > 50
    for form in forms:
        assert run(form, *(f"--set={name}=1" for name in parse(form).parameters)).status == 0, form


def test_ci_runs_the_readmes_test_command():
    assert blocks(PAGES[0], "sh")[1] in (ROOT / ".ci/run").read_text()


def test_links_lead_somewhere():
    links = [page.parent / link for page in PAGES for link in re.findall(r"\]\(([\w./-]+)\)", page.read_text("utf-8"))]
    assert links and [link for link in links if not link.exists()] == []


def test_the_docs_state_the_limits():
    text = (ROOT / "docs/limits.md").read_text("utf-8")
    numbers = {name: value for name, value in vars(limits).items() if re.fullmatch("[A-Z][A-Z_]+", name)}
    assert f"| {numbers.pop('MEMORY') / 1e9} GB" in text
    assert [name for name, value in numbers.items() if f"| {value:,} " not in text] == []
