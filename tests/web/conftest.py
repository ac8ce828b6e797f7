"""A server of the page, and headless Chromium on it."""

import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright


@pytest.fixture(scope="module")
def address():
    command = [sys.executable, "-m", "exactdice", "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().split()[1]
        server.terminate()


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, address):
    expect.set_options(timeout=30_000)
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, errors = context.new_page(), []
    page.on("pageerror", errors.append)
    page.goto(address)
    expect(page.locator("#results article")).to_have_count(4)
    yield page
    context.close()
    assert errors == []


@pytest.fixture
def ask(page):
    """Types one question, and waits for its result."""

    def asked(text, expected):
        page.fill("#rules", text)
        expect(page.locator("#results article")).to_have_count(1)
        expect(page.locator("#results")).to_contain_text(expected)

    return asked
