"""The served page, the published one, and headless Chromium on them."""

import pytest
from playwright.sync_api import expect, sync_playwright

from exactdice.cli.main import main
from pages import PYODIDE, hosting, needed, program, serving, settle

SKIRMISH = """# The <b>ford</b>
# Two champions meet.
armour = 15  # Of the target

'A hit': d20 + 5 >= armour
"""


@pytest.fixture(scope="session")
def address():
    with serving() as served:
        yield served


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    """The whole page is under `games/page/`, and a calculator under `games/ford/`."""
    needed(PYODIDE.exists(), "Pyodide")
    folder = tmp_path_factory.mktemp("host")
    (folder / "ford.dice").write_text(SKIRMISH)
    for name, files in (("page", []), ("ford", [str(folder / "ford.dice")])):
        assert main(["publish", *files, "-o", str(folder / "games" / name), "--runtime", str(PYODIDE)]) == 0
    with hosting(folder) as hosted:
        yield f"{hosted}games/"


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def context(browser):
    context, errors = browser.new_context(permissions=["clipboard-read", "clipboard-write"]), []
    context.on("weberror", lambda error: errors.append(error.error))
    yield context
    context.close()
    assert errors == []


@pytest.fixture
def page(context, address):
    page = context.new_page()
    page.goto(address)
    settle(page)
    return page


@pytest.fixture
def ask(page):
    """Types the rules, and waits for their results."""

    def asked(text, expected=""):
        page.fill("#rules", text)
        settle(page)
        expect(page.locator("#results")).to_contain_text(expected)

    return asked
