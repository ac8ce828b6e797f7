"""The folder that `publish` writes, and its page on Pyodide."""

import json
import zipfile

import pytest
from playwright.sync_api import expect

from exactdice.web.site import gallery
from pages import card, choose, open_entry, settle

ANSWERS = "article :is(h2, .value strong, table, .means, .problem)"


@pytest.fixture
def fetched(context):
    requests = []
    context.on("request", requests.append)
    return requests


def answers_of_the_gallery(page):
    answers = {}
    for entry in gallery():
        open_entry(page, entry.title)
        for style in ("Fraction", "Percent"):
            choose(page, style)
            answers[entry.title, style] = page.locator(ANSWERS).all_inner_texts()
            assert answers[entry.title, style] and page.locator(".problem").count() == 0
    return answers


def test_the_published_page_equals_the_served_one_on_the_whole_gallery(page, host, fetched):
    served = answers_of_the_gallery(page)
    page.goto(f"{host}page/")
    assert answers_of_the_gallery(page) == served
    assert all(request.url.startswith("http://127.0.0.1:") for request in fetched)


def test_packages_load_when_they_are_needed_and_nothing_typed_is_sent(context, host, fetched):
    def loaded():
        return {name for name in ("sympy", "numpy", "chardet") if any(name in request.url for request in fetched)}

    page = context.new_page()
    page.goto(f"{host}page/#text=%27secret%27%3A+10000d6")
    expect(page.locator("#results")).to_contain_text("35000")
    assert loaded() == set()
    page.fill("#rules", "count(secret d6, 6) >= 1\nr = d6; maximize(r, d6)")
    expect(page.locator("article math msup").first).to_be_visible()
    assert loaded() == {"sympy"}
    page.get_by_role("button", name="Strategy").click()
    expect(page.locator("dialog rect.cell")).to_have_count(6)
    page.keyboard.press("Escape")
    page.set_input_files(
        "#chooser", {"name": "a.dice", "mimeType": "text/plain", "buffer": "'épée': d8".encode("cp1252")}
    )
    expect(card(page, "épée")).to_contain_text("12.50%")
    assert {(request.method, request.url.startswith(f"{host}page/")) for request in fetched} == {("GET", True)}
    assert not [request for request in fetched if "secret" in f"{request.url} {request.headers}"]


def test_stop_ends_the_worker(context, host):
    page = context.new_page()
    page.goto(f"{host}page/#text=d4&style=fraction")
    settle(page)
    [worker] = page.workers
    page.fill("#rules", "def f(n) = if n <= 0 then 0 else 1 + f(n - d2)\nvariance(f(150000))")
    with worker.expect_event("close"):
        page.click("#stop")
    page.fill("#rules", "d8")
    expect(page.locator("#results")).to_contain_text("1/8")


def test_a_calculator_shows_its_controls_and_has_the_rules_a_click_away(context, host):
    page = context.new_page()
    page.goto(f"{host}ford/#set.armour=20")
    expect(page.locator(".value")).to_contain_text("30.00%")
    assert (page.title(), page.inner_text("#about")) == ("The <b>ford</b>", "Two champions meet.")
    expect(page.locator("#rules")).to_be_hidden()
    page.get_by_label("armour", exact=True).fill("10")
    expect(page.locator(".value")).to_contain_text("80.00%")
    expect(page).to_have_url(f"{host}ford/#show=exactly&style=percent&set.armour=10")
    page.get_by_role("button", name="Rules").click()
    page.fill("#rules", "d8")
    page.goto(f"{host}ford/")
    page.get_by_role("button", name="Open them").click()
    expect(page.locator("#rules")).to_have_value("d8")


def test_without_a_runtime_pyodide_comes_from_its_pinned_address(run, tmp_path):
    assert run("publish", "-o", "site").status == 0
    engine = json.loads((tmp_path / "site/site.json").read_text())["engine"]
    assert engine["runtime"].endswith("/pyodide/v314.0.8/full/") and not (tmp_path / "site/runtime").exists()
    assert engine["packages"]["scipy"] == {"title": "SciPy", "needs": ["numpy"]}
    assert any("LICENSE" in name for name in zipfile.ZipFile(tmp_path / "site/packages/sympy.zip").namelist())
    (tmp_path / "site/CNAME").write_text("mine")
    assert (run("publish", "-o", "site").status, (tmp_path / "site/CNAME").read_text()) == (0, "mine")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "name the folder"),
        (["-o", "."], "index.html` exists"),
        (["-o", "index.html"], "cannot be written"),
        (["-o", "site", "--runtime", "."], "has no pyodide.mjs"),
        (["bad.dice", "-o", "site"], "bad.dice:1:"),
        (["empty.dice", "-o", "site"], "has no question"),
    ],
)
def test_mistakes_write_nothing(run, tmp_path, arguments, words):
    files = {"index.html": "mine", "bad.dice": "d6 +", "empty.dice": "n = 1"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = run("publish", *arguments)
    assert (done.status, words in done.err) == (2, True), done.err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files
