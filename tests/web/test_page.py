"""The page, in headless Chromium against a server of its own."""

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


def test_views_controls_and_a_reload(page, ask):
    ask("n = 2\nn d6", "2.78%")
    page.get_by_text("Fraction", exact=True).click()
    page.get_by_text("At least", exact=True).click()
    expect(page.locator("#results")).to_contain_text("35/36")
    page.get_by_label("n", exact=True).last.fill("3")
    expect(page.locator("#results")).to_contain_text("215/216")
    page.reload()
    expect(page.locator("#results")).to_contain_text("215/216")
    page.locator("svg").press("ArrowRight")
    page.locator("svg").press("ArrowRight")
    expect(page.locator("figcaption")).to_contain_text("outcome 4: 215/216")


def test_a_stored_address_opens(page, address):
    page.goto(address + "#text=n+%3D+1%0An+d4&dialect=&show=at-most&style=fraction&set.n=2")
    expect(page.locator("#results")).to_contain_text("15/16")


def test_an_error_is_marked_and_the_last_result_stays(page, ask):
    ask("\n2d6", "16.67%")
    page.fill("#rules", "\n2d6 + * 3")
    expect(page.locator("#problems")).to_contain_text("Line 2")
    expect(page.locator("#marks mark")).to_have_text("*")
    expect(page.locator("article.stale")).to_contain_text("16.67%")


def test_labels_and_titles_stay_text(page, ask):
    ask("'<b>x</b>': d{'<img src=x>', 'b'}", "<img src=x>")
    assert page.locator("#results b, #results img").count() == 0


def test_details_copies_and_files(page, ask):
    page.get_by_label("Compare").nth(0).check()
    page.get_by_label("Compare").nth(1).check()
    expect(page.locator("#overlay polyline")).to_have_count(2)
    page.get_by_role("button", name="Formula").last.click()
    expect(page.locator("dialog math msup").first).to_be_visible()
    page.keyboard.press("Escape")
    ask("r = d6; maximize(r, d6)", "25.00%")
    page.get_by_role("button", name="CSV").click()
    expect(page.locator("button.done")).to_be_visible()
    assert "6,25.00%" in page.evaluate("navigator.clipboard.readText()")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save SVG").click()
    assert saved.value.path().read_text().startswith("<svg")
    page.get_by_role("button", name="Strategy").click()
    expect(page.locator("dialog")).to_contain_text("7/2")
    page.keyboard.press("Escape")
    page.set_input_files("#chooser", {"name": "a.dice", "mimeType": "text/plain", "buffer": "d8".encode("utf-16")})
    expect(page.locator("#results")).to_contain_text("12.50%")


def test_dialects_and_the_gallery(page, ask):
    page.select_option("#dialect", "anydice")
    ask('output [highest 1 of 2d4] named "best"', "43.75%")
    page.select_option("#dialect", "roll20")
    ask("/r 2d6>5 + ?{luck|0}", "44.44%")
    page.click("#gallery")
    page.get_by_role("button", name="Yahtzee", exact=True).click()
    expect(page.locator("#results")).to_contain_text("1/1296")
    page.go_back()
    expect(page.locator("#rules")).to_have_value("/r 2d6>5 + ?{luck|0}")


def test_long_work_can_be_stopped(page, ask):
    page.fill("#rules", "def f(n) = if n <= 0 then 0 else 1 + f(n - d2)\n" + "mean(f(20000))\n" * 30)
    page.click("#stop")
    expect(page.locator("#notes")).to_contain_text("Stopped")
    ask("d50000", "50000")
    assert page.locator("rect").count() <= 401


@pytest.mark.parametrize(
    ("path", "headers", "body", "status"),
    [
        ("/api", {}, "{}", 200),
        ("/api", {"Host": "example.org"}, "{}", 403),
        ("/api", {"Origin": "http://example.org"}, "{}", 403),
        ("/api", {}, " " * 2_000_001, 413),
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
    with page.expect_download() as saved:
        page.click("#save")
    assert saved.value.suggested_filename == "private.dice"
    page.goto(served.bare)
    expect(page.locator("#rules")).to_have_value(PRIVATE)


def test_a_page_without_the_key_opens_bookmarks_and_takes_the_key_later(page, served):
    page.goto(served.bare)
    expect(page.locator("#notes")).to_contain_text("not the served file")
    assert "unpublished" not in page.input_value("#rules")
    bookmark = page.context.new_page()
    bookmark.goto(served.bare + "#text=d8&style=fraction")
    expect(bookmark.locator("#results")).to_contain_text("1/8")
    expect(bookmark.locator("#notes")).to_be_empty()
    page.goto(served.printed)
    expect(page.locator("#rules")).to_have_value(PRIVATE)
    assert served.key not in page.url


def test_a_port_in_use(run, address):
    done = run("serve", "--port", str(urlsplit(address).port), "--no-browser")
    assert (done.status, "--port" in done.err) == (2, True)
