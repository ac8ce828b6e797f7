"""The main jobs in Firefox, on the served page and on the published one."""

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from pages import IS_SETTLED, program


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def until(self, condition):
        return WebDriverWait(self.driver, 60, 0.1).until(lambda _: condition())

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.until(lambda: self.all(selector))[0]

    def shows(self, selector, words):
        script = "return [...document.querySelectorAll(arguments[0])].map(one => one.value || one.innerText).join()"
        return self.until(lambda: words in " ".join(self.driver.execute_script(script, selector).split()))

    def settle(self):
        self.until(lambda: self.driver.execute_script(f"return {IS_SETTLED}"))

    def press(self, words):
        path = f"//*[self::button or self::label][normalize-space()='{words}' or @aria-label='{words}']"
        self.until(lambda: [one for one in self.driver.find_elements(By.XPATH, path) if one.is_displayed()])[0].click()

    def type(self, selector, text):
        self.one(selector).send_keys(Keys.CONTROL, "a")
        self.one(selector).send_keys(text)


@pytest.fixture
def firefox(tmp_path):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path))
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        driver.set_window_size(1400, 1400)
        yield Firefox(driver)


@pytest.mark.parametrize("kind", ["served", "published"])
def test_the_main_jobs(firefox, request, tmp_path, kind):
    firefox.driver.get(
        request.getfixturevalue("address") if kind == "served" else request.getfixturevalue("host") + "page/"
    )
    assert firefox.shows("#results", "13.27%")
    firefox.type("#rules", "n = 6\nd12\nd6 + n")
    assert firefox.shows("#results", "one d6 plus 6")
    for tick in firefox.all(".tick input"):
        tick.click()
    firefox.press("At least")
    assert firefox.shows("#compared", "3 83.33% 100.00%")
    firefox.type(".control input[size]", "1")
    assert firefox.shows("#compared", "3 83.33% 83.33%")
    firefox.press("Save")
    firefox.press("Write them into the rules, and save")
    saved = tmp_path / "rules.dice"
    assert firefox.until(lambda: saved.exists() and saved.read_text()) == "n = 1\nd12\nd6 + n"
    firefox.type("#rules", "1000d100")
    assert firefox.shows("#results", "50500 50.02%")
    firefox.type("#rules", "d6 +")
    assert firefox.shows("#problems", "Line 1")
    firefox.press("Gallery")
    firefox.press("Farkle")
    assert firefox.shows("#results", "86.8056")
    firefox.settle()
    firefox.press("Strategy")
    assert firefox.one("dialog rect.cell")
    firefox.one("dialog form button").click()
    firefox.driver.back()
    assert firefox.shows("#rules", "d6 +")
    firefox.one("#chooser").send_keys(str(saved))
    assert firefox.shows("#results", "one d6 plus 1")
