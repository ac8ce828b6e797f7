"""The server: whom it answers, who gets the named file, and a page that outlives it."""

import http.client
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

from pages import downloaded, serving


@pytest.mark.parametrize(
    ("path", "headers", "body", "status"),
    [
        ("/api", {}, "{}", 200),
        ("/api", {"Host": "example.org"}, "{}", 403),
        ("/api", {"Origin": "http://example.org"}, "{}", 403),
        ("/api", {}, " " * 4_000_001, 413),
        ("/api", {}, "{", 400),
        ("/../api.py", {}, "", 404),
    ],
    ids=range(6),
)
def test_the_server_answers_only_its_own_page(address, path, headers, body, status):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request("POST", path, body, headers)
    assert connection.getresponse().status == status
    connection.close()


PRIVATE = "'unpublished': d7"


class Served(NamedTuple):
    printed: str
    bare: str
    key: str
    given_to_browser: str


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A server of a file, with a browser that only prints its arguments."""
    folder = tmp_path_factory.mktemp("served")
    (folder / "private.dice").write_text(PRIVATE)
    command = [sys.executable, "-m", "exactdice", "serve", folder / "private.dice", "--port", "0"]
    environment = {**os.environ, "BROWSER": "echo", "TMPDIR": str(folder)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        printed = server.stdout.readline().split()[1]
        yield Served(printed, *printed.split("#key="), server.stdout.readline().strip())
        server.terminate()


@pytest.mark.parametrize("method", ["GET", "POST"])
@pytest.mark.parametrize("offered", [None, "", "Bearer ", "Bearer wrong", "Bearer é"])
def test_the_file_needs_its_key(served, method, offered):
    connection = http.client.HTTPConnection(urlsplit(served.bare).netloc)
    connection.request(method, "/file", headers={} if offered is None else {"Authorization": offered})
    response = connection.getresponse()
    assert (response.status, b"unpublished" in response.read()) == (403, False)
    connection.close()


def test_the_opened_page_gets_the_file_and_shows_no_key(page, ask, served):
    assert served.key not in served.given_to_browser
    assert Path(url2pathname(urlsplit(served.given_to_browser).path)).parent.stat().st_mode & 0o077 == 0
    page.goto(served.given_to_browser)
    expect(page.locator("#rules")).to_have_value(PRIVATE)
    assert served.key not in page.url
    ask("d8", "12.50%")
    page.reload()
    expect(page.locator("#rules")).to_have_value("d8")
    page.goto(served.bare)
    expect(page.locator("#rules")).to_have_value(PRIVATE)
    page.get_by_role("button", name="Open them").click()
    expect(page.locator("#rules")).to_have_value("d8")
    assert downloaded(page, page.locator("#save")) == ("private.dice", "d8")


def test_a_page_without_the_key_opens_bookmarks_and_takes_the_key_later(page, served):
    page.goto(served.bare)
    expect(page.locator("#notices")).to_contain_text("not the served file")
    assert "unpublished" not in page.input_value("#rules")
    bookmark = page.context.new_page()
    bookmark.goto(served.bare + "#text=d8&style=fraction")
    expect(bookmark.locator("#results")).to_contain_text("1/8")
    expect(bookmark.locator("#notices")).to_be_empty()
    page.goto(served.printed)
    expect(page.locator("#rules")).to_have_value(PRIVATE)
    assert served.key not in page.url


def test_a_port_in_use(run, address):
    done = run("serve", "--port", str(urlsplit(address).port), "--no-browser")
    assert (done.status, "--port" in done.err) == (2, True)


def test_the_page_reconnects_by_itself(page):
    with serving() as first:
        page.goto(first)
        expect(page.locator("#results")).to_contain_text("13.27%")
    page.fill("#rules", "d8")
    expect(page.locator("#notices")).to_contain_text("The server does not answer")
    with serving(urlsplit(first).port):
        expect(page.locator("#results")).to_contain_text("The distribution of one d8")
        expect(page.locator("#notices")).to_be_empty()
