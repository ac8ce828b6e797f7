"""Nothing that is typed is lost: tabs, Open, Save, Back, and what an earlier release has stored."""

import pytest
from playwright.sync_api import expect

from pages import downloaded, open_entry, settle


def open_file(page, name, data):
    page.set_input_files("#chooser", {"name": name, "mimeType": "text/plain", "buffer": data})


def recent_texts(page):
    page.click("#recent")
    texts = page.locator(".recent pre").all_inner_texts()
    page.keyboard.press("Escape")
    return texts


def test_an_address_of_version_1_opens(page, address):
    page.goto(address + "#text=n+%3D+1%0An+d4&dialect=&show=at-most&style=fraction&set.n=2")
    expect(page.locator("#results")).to_contain_text("15/16")


def test_the_kept_text_of_version_1_opens_and_stays(context, address):
    page = context.new_page()
    page.goto(address + "site.json")
    page.evaluate("localStorage.exactdice = 'text=d4%2B%3F%7BB%7C1%7D&dialect=roll20&show=at-most&style=odds&set.B=7'")
    page.goto(address)
    expect(page.locator("#results")).to_contain_text("The mean is 9.50")
    assert [radio.input_value() for radio in page.locator("#bar :checked").all()] == ["at-most", "odds"]
    page.fill("#rules", "d8")
    assert recent_texts(page) == ["d8", "d4+?{B|1}"]


def test_two_tabs_keep_their_own_texts(page, ask, address):
    ask("d4")
    other = page.context.new_page()
    other.goto(address)
    expect(other.locator("#rules")).to_have_value("d4")
    other.fill("#rules", "d6")
    assert recent_texts(other) == ["d6", "d4"]
    ask("d4 + 1")
    page.reload()
    ask("d4 + 2")
    assert recent_texts(page) == ["d4 + 2", "d6"]


def test_back_and_open_lose_nothing_and_undo_mixes_nothing(page):
    page.click("#new")
    page.locator("#rules").press_sequentially("d7")
    expect(page.locator("#unsaved")).to_be_visible()
    open_entry(page, "Craps")
    expect(page.locator("#unsaved")).to_be_hidden()
    page.fill("#rules", "d9")
    page.go_back()
    expect(page.locator("#rules")).to_have_value("d7")
    expect(page.locator("#unsaved")).to_be_visible()
    page.locator("#rules").press_sequentially("1+")
    open_file(page, "a.dice", b"d8")
    expect(page.locator("#rules")).to_have_value("d8")
    page.locator("#rules").press("Control+z")
    expect(page.locator("#rules")).to_have_value("d8")
    assert recent_texts(page) == ["1+d7", "d9", "d7"]


def test_open_reads_the_encodings_of_the_format(page):
    text = "'Dégâts à l’épée': d8\r\n"
    for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252"):
        open_file(page, "a.dice", f"# {encoding}\r\n{text}".encode(encoding))
        expect(page.locator("#rules")).to_have_value(f"# {encoding}\n{text.strip()}\n")
    open_file(page, "a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\x81")
    expect(page.locator("dialog")).to_contain_text("`a.png` is not text")


def test_save_takes_the_documents_own_name_and_asks_about_the_controls(page, ask):
    open_file(page, "first.dice", b"d8")
    expect(page.locator("#name")).to_have_value("first")
    page.click("#new")
    ask("n = 2  # Dice\nn d6 + b")
    page.get_by_label("n", exact=True).fill("3")
    page.get_by_label("b", exact=True).fill("d4")
    page.click("#save")
    saved = downloaded(page, page.get_by_role("button", name="Write them into the rules"))
    assert saved == ("rules.dice", "def b = d4\nn = 3  # Dice\nn d6 + b")
    expect(page.locator("#results")).to_contain_text("The mean is 13.00")
    expect(page.locator("#unsaved")).to_be_hidden()
    page.locator("#rules").press("Control+z")
    expect(page.locator("#rules")).to_have_value("n = 2  # Dice\nn d6 + b")


def test_values_that_are_not_written_stay_unsaved(page, ask):
    ask("n = 2\nn d6")
    page.fill("#name", "orc.dice")
    page.get_by_label("n", exact=True).fill("3")
    page.click("#save")
    assert downloaded(page, page.get_by_role("button", name="Save the text alone")) == ("orc.dice", "n = 2\nn d6")
    expect(page.locator("#unsaved")).to_be_visible()


@pytest.mark.parametrize(("dialect", "text"), [("roll20", "/r 2d6>5"), ("anydice", "output [highest 1 of 2d4]")])
def test_a_saved_dialect_opens_again(page, ask, dialect, text):
    page.select_option("#dialect", dialect)
    ask(text, "The mean is")
    before = page.inner_text("#results table")
    name, saved = downloaded(page, page.locator("#save"))
    open_entry(page, "Craps")
    open_file(page, name.replace(".txt", " (1).txt"), saved.encode())
    expect(page.locator("#dialect")).to_have_value(dialect)
    settle(page)
    assert page.inner_text("#results table") == before


def test_a_full_storage_is_told_of(page, ask):
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('full') } }")
    ask("d8", "12.50%")
    expect(page.locator("#notices")).to_contain_text("cannot keep your text")
    page.click("#new")  # The question whether to go on is dismissed.
    expect(page.locator("#rules")).to_have_value("d8")
