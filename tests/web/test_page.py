"""The cards of the served page, in headless Chromium."""

from xml.etree import ElementTree

from playwright.sync_api import expect

from pages import card, choose, downloaded, open_entry, rows_of, settle

SLOW = "def f(n) = if n <= 0 then 0 else 1 + f(n - d2)\n"


def test_views_controls_and_a_reload(page, ask):
    ask("n = 2\nn d6", "2.78%")
    choose(page, "Fraction")
    choose(page, "At least")
    expect(page.locator("#results")).to_contain_text("35/36")
    page.get_by_label("n", exact=True).fill("3")
    expect(page.locator("#results")).to_contain_text("215/216")
    page.reload()
    expect(page.locator("#results")).to_contain_text("215/216")
    settle(page)
    page.get_by_role("button", name="Reset to 2").click()
    expect(page.locator("#results")).to_contain_text("35/36")
    expect(page.locator(".overrides")).to_have_count(0)


def test_a_value_in_the_text_wins_over_its_control(page, ask):
    ask("n = 2\nmean(n d6)", "7")
    page.get_by_label("n", exact=True).fill("4")
    expect(page.locator(".value strong")).to_have_text("14")
    page.fill("#rules", "n = 6\nmean(n d6)")
    expect(page.locator(".value strong")).to_have_text("21")


def test_an_error_is_marked_and_the_last_result_fades(page, ask):
    ask("\n2d6", "16.67%")
    expect(page.locator("#colours .dice")).to_have_text("2d6")
    ask("\n2d6 + * 3", "16.67%")
    expect(page.locator("#problems")).to_contain_text("Line 2")
    expect(page.locator("#marks mark")).to_have_text("*")
    expect(page.locator("article .body")).to_have_css("opacity", "0.35")


def test_labels_and_titles_stay_text(page, ask):
    ask("'<b>x</b>': d{'<img src=x>', 'b'}\nconstructor = 1\n__proto__ = 2\nd4 + constructor", "<img src=x>")
    page.get_by_role("button", name="Working").first.click()
    expect(page.locator("dialog .report")).to_be_visible()
    assert page.locator("#results b, #results img, dialog b, dialog img").count() == 0
    expect(page.get_by_label("constructor", exact=True)).to_have_value("1")


def test_compare_has_true_values_and_keeps_its_ticks(page, ask):
    ask("d12\nd6 + 6\nd4")
    for title in ("d12", "d6 + 6"):
        card(page, title).get_by_label("Compare").check()
    choose(page, "At least")
    compared = page.locator("#compared")
    expect(compared).to_be_in_viewport()
    assert "3 83.33% 100.00%" in rows_of(compared)
    ask("d20\nd12\nd6 + 7\nd4")
    expect(compared.locator("h2")).to_have_text("d12 vs d6 + 7")
    ask("d20\nd12\nd6 + (\nd4")
    expect(compared).to_contain_text("last good result")
    ask("d4\nd6 + 7\nd12")
    assert [tick.is_checked() for tick in page.get_by_label("Compare", exact=True).all()] == [False, True, True]
    choose(page, "Fraction")
    compared.get_by_role("button", name="CSV").click()
    expect(page.locator("button.done")).to_be_visible()
    lines = page.evaluate("navigator.clipboard.readText()").splitlines()
    assert (lines[0], lines[4]) == ("d6 + 7 vs d12: chance of at least each outcome", "3,1,5/6")


def test_a_saved_chart_has_its_title_and_every_label(page):
    open_entry(page, "Poker")
    name, text = downloaded(page, page.get_by_role("button", name="Save SVG"))
    words = list(ElementTree.fromstring(text).itertext())
    assert name == "The class of a hand, chance of exactly each outcome.svg"
    assert {"The class of a hand", "Chance of exactly each outcome", "straight flush", "two pair", "flush"} < set(words)


def test_a_long_table_opens_at_its_bulk_and_fetches_the_rest(page, ask):
    ask("1000d100", "50500")
    page.locator(".table").evaluate("table => table.scrollTop = table.scrollHeight")
    expect(page.locator("tbody th").last).to_have_text("100000")
    page.get_by_label("Go to row").fill("1001")
    page.keyboard.press("Enter")
    page.locator("tr.marked td", has_text="%").click()
    expect(page.locator(".exact")).to_have_text("1/1" + "0" * 1997)  # 1,000 ways in 100^1000.
    page.keyboard.press("Escape")
    page.locator("#results svg").press("ArrowRight")
    expect(page.locator("figcaption")).to_contain_text("digits")


def test_slow_questions_hide_nothing_and_can_be_stopped(page):
    choose(page, "Fraction")
    page.fill("#rules", SLOW + "".join(f"variance(f({150_000 + more}))\n" for more in range(4)) + "d8\nd6 +")
    expect(page.locator("#problems")).to_contain_text("Line 7")
    expect(card(page, "d8")).to_contain_text("1/8")
    page.click("#stop")
    expect(page.locator("#results")).to_contain_text("Stopped")
    expect(page.locator("#working")).to_be_hidden()


def test_more_work_can_be_allowed(page, ask):
    ask("sum(1 for x in 1..100001)", "too many")
    assert "--" not in page.inner_text("#results")
    page.get_by_role("button", name="Allow 2 times the work").click()
    expect(page.locator(".value strong")).to_have_text("100001")


def test_a_free_parameter_has_a_formula_and_a_control(page, ask):
    ask("count(n d6, 6) >= 1")
    expect(page.locator("article math msup").first).to_be_visible()
    page.get_by_role("button", name="Give n a value").click()
    page.keyboard.type("2")
    expect(page.locator(".value")).to_contain_text("11/36")


def test_the_strategy_and_the_working_of_a_cell(page, ask):
    ask("def best(s) = (r = d(s); maximize(r, d(s)))\nmean(best(s)) for s in [4, 6]")
    assert page.get_by_role("button", name="Strategy").count() == 0
    page.get_by_role("cell", name="4.2500").click()
    expect(page.locator(".exact")).to_have_text("17/4")
    page.get_by_role("button", name="Strategy").click()
    expect(page.locator("dialog rect.cell")).to_have_count(6)
    page.get_by_label("One state").fill("r=2")
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_contain_text("at r=2")
    page.keyboard.press("Escape")
    page.get_by_role("cell", name="3.0000").click()
    page.get_by_role("button", name="Working").click()
    expect(page.locator("dialog .report")).to_contain_text("Step 1")


def test_find(page, ask):
    ask("t = 5\ndef hits(n) = count(n d6, >=t)")
    page.click("#find")
    page.fill("#candidates", "n = 1..10")
    page.fill("#condition", "50% <= chance(hits(n) >= 1) <= 75%")
    page.reload()
    page.get_by_role("button", name="Search").click()
    expect(page.locator("#designs tr")).to_have_count(3)
    assert rows_of(page.locator("#designs"))[1:] == ["2 55.56%", "3 70.37%"]


def test_long_fractions_leave_the_chart_its_width(page, ask):
    choose(page, "Odds")
    ask("30d6", "against")
    assert page.locator("#results svg").bounding_box()["width"] > 400


def test_a_mistake_in_a_control_is_told_once_and_blames_no_line(page, ask):
    ask("stance = 'bold'\nd6 + (stance == 'bold')\nd8 + (stance == 'wary')")
    page.get_by_label("stance", exact=True).fill("3 +")
    expect(page.locator("#problems .problem")).to_have_count(1)
    expect(page.locator("#problems")).to_contain_text("in the control `stance`")
    assert "Line" not in page.inner_text("main")
    expect(page.get_by_role("button", name="CSV")).to_have_count(0)


def test_an_old_result_says_what_it_was_for(page, ask):
    ask("'First': d6")
    ask("'Second': 1/(d2 - 1)", "the last good result, for First.")


def test_a_table_with_too_many_rows_can_be_allowed(page):
    page.fill("#rules", "d(n) >= 3 for n in 1..150000")
    expect(page.locator("#problems").get_by_role("button", name="times the work")).to_be_visible()


def test_nothing_runs_off_a_phones_screen(page, ask):
    page.set_viewport_size({"width": 390, "height": 800})
    ask(f"{'long_' * 15}name = 3\n'{'Title' * 20}': d{{'{'label ' * 12}', 'b'}}\nn d6 for n in 1..9\n(d6, d10)")
    expect(page.locator("#results svg").first).to_have_attribute("width", "344")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
