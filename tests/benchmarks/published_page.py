"""The bytes and the seconds until the published page shows its first result, and what later packages add.

bash .ci/browsers && python tests/benchmarks/published_page.py
"""

import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import duration, print_header, print_row
from playwright.sync_api import sync_playwright

from exactdice.web.publishing import site_of, write

sys.path.append(str(Path(__file__).parents[1] / "support"))
from pages import PYODIDE, hosting, program, settle

RUNS = 5
DONE = "article[data-state=done]"


def visit(profile, address):
    """Each step of one visit, with its seconds and the bytes that the host sent."""
    page, sent = profile.new_page(), []

    def timed(act, selector):
        sent.clear()
        start = time.perf_counter()
        act()
        page.wait_for_selector(selector)
        seconds = time.perf_counter() - start
        return seconds, sum(max(0, request.sizes()["responseBodySize"]) for request in sent)

    page.on("requestfinished", lambda request: sent.append(request))
    steps = {"the first result": timed(lambda: page.goto(address), DONE)}
    settle(page)
    steps["then a formula"] = timed(lambda: page.fill("#rules", "count(n d6, 6) >= 1"), "article math")
    page.fill("#rules", "r = d6; maximize(r, d6)")
    settle(page)
    steps["then a strategy"] = timed(page.get_by_role("button", name="Strategy").click, "dialog rect.cell")
    page.close()
    return steps


def cold_and_warm(playwright, address):
    with TemporaryDirectory() as folder:
        profile = playwright.chromium.launch_persistent_context(folder, executable_path=program("chromium"))
        visits = [visit(profile, f"{address}#text=4d6kh3") for _ in ("cold", "warm")]
        profile.close()
    return visits


def main():
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        write(site_of(None, PYODIDE), Path(folder))
        with hosting(folder) as address:
            runs = [cold_and_warm(playwright, address) for _ in range(RUNS)]
    print_header("until", "first visit", "MB", "second visit", "MB")
    for step in runs[0][0]:
        cells = []
        for visits in zip(*runs):
            seconds, sent = map(statistics.median, zip(*[steps[step] for steps in visits]))
            cells += [duration(seconds), f"{sent / 1e6:.1f}"]
        print_row(step, *cells)


if __name__ == "__main__":
    main()
