"""The pages of `--report`, opened in headless Chromium.

The browser is `chromium` on PATH, or the program that ECKART_CHROMIUM names. Each test leaves a
screenshot in its temporary folder.
"""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

MARKUP = "</script><img src=x onerror=alert(1)>&amp;\"'"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which(os.environ.get("ECKART_CHROMIUM", "chromium"))
    if program is None:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def report(browser, run_eckart, tmp_path):
    """Run a command with --report and open its page, which must need nothing and raise nothing."""
    page = browser.new_page(viewport={"width": 1280, "height": 1300}, offline=True)
    requests, troubles = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: troubles.append(message.text))
    page.on("pageerror", lambda error: troubles.append(error))
    path = tmp_path / "report.html"

    def open_report(*arguments):
        run_eckart(*arguments, "--report", path)
        page.goto(path.as_uri())
        return page

    yield open_report
    page.screenshot(path=tmp_path / "report.png", full_page=True)
    page.close()
    assert (requests, troubles) == ([path.as_uri()], [])


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(60, 3)) * [5, 2, 1], columns=["a", "b", MARKUP])
    frame["y"] = 2 * frame["a"] - frame["b"] + rng.normal(size=60)
    frame["kind"] = ["north", "south", MARKUP] * 20
    frame.index = [MARKUP, *(f"site {i}" for i in range(1, 60))]
    frame.to_csv(tmp_path / "table.csv")
    return frame


def card(page, heading):
    return page.locator("section", has=page.get_by_role("heading", name=heading, exact=True))


def points(page, heading):
    script = "all => all.map(c => ['data-tip', 'cx', 'cy', 'fill'].map(a => c.getAttribute(a)))"
    rows = card(page, heading).locator(".points circle").evaluate_all(script)
    frame = pd.DataFrame(rows, columns=["label", "x", "down", "fill"]).set_index("label")
    return frame.assign(x=frame["x"].astype(float), y=-frame["down"].astype(float))


def correlation(a, b):
    return np.corrcoef(a, b)[0, 1]


def test_the_pca_page_plots_each_rows_scores_in_its_groups_colour(report, table):
    page = report("pca", "table.csv", "--color", "kind")
    numbers = table.drop(columns="kind")
    scores = np.linalg.svd(numbers - numbers.mean(), full_matrices=False).U
    drawn = points(page, "Scores").loc[table.index]
    assert abs(correlation(drawn["x"], scores[:, 0])) > 0.99999
    assert abs(correlation(drawn["y"], scores[:, 1])) > 0.99999
    assert len(set(zip(drawn["fill"], table["kind"], strict=True))) == drawn["fill"].nunique() == 3
    assert card(page, "Scree plot").locator(".bar").count() == 4
    assert set(card(page, "Loadings").locator(".name").all_text_contents()) > {"a", "b", "y"}


def test_labels_show_on_hover_and_stay_text(report, table):
    page = report("pca", "table.csv", "--color", "kind")
    assert page.locator("#tip").is_hidden()
    marks = card(page, "Scores").locator(".points circle")
    marks.nth(list(points(page, "Scores").index).index(MARKUP)).hover()
    assert page.locator("#tip").is_visible()
    assert page.locator("#tip").text_content() == MARKUP
    assert MARKUP in page.locator(".legend span").all_text_contents()
    assert MARKUP in page.locator("tbody th").all_text_contents()
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


def test_the_regression_page_shows_the_fit_and_its_residuals(report, table):
    page = report("fit", "table.csv", "--target", "y", "--columns", "a,b")
    design = np.column_stack([table[["a", "b"]], np.ones(60)])
    coefficients = np.linalg.lstsq(design, table["y"])[0]
    fitted = design @ coefficients
    row = page.locator("tr", has=page.get_by_text("a", exact=True))
    assert float(row.locator("td").first.text_content()) == pytest.approx(coefficients[0], 1e-4)
    for heading, x, y in [
        ("Fitted against actual", table["y"], fitted),
        ("Residuals", fitted, table["y"] - fitted),
    ]:
        drawn = points(page, heading).loc[table.index]
        assert min(correlation(drawn["x"], x), correlation(drawn["y"], y)) > 0.99999
    assert card(page, "Conditioning").locator(".knot").count() == 2


@pytest.mark.parametrize(
    ("command", "heading"), [("pca", "Scores"), ("fit --target y", "Residuals")]
)
def test_a_million_rows_make_a_small_page_that_keeps_the_outlier(
    report, tmp_path, command, heading
):
    x, noise = np.random.default_rng(0).normal(size=(2, 1_000_000))
    noise[654_321] = 12
    labels = [f"sample {i}" for i in range(len(x))]
    pd.DataFrame({"name": labels, "x": x, "y": x + noise}).to_parquet(tmp_path / "large.parquet")
    page = report(*command.split(), "large.parquet")
    assert (tmp_path / "report.html").stat().st_size < 5_000_000
    assert "sample 654321" in points(page, heading).index
    assert "of 1000000 rows" in card(page, heading).text_content()
