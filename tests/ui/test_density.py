import numpy as np
import pandas as pd

from tests.browser import compare, open_tab, settle, upload, wait_until


def test_curves_sliders_outliers_and_new_rows(server, page, tmp_path):
    rng = np.random.default_rng(0)
    kind = rng.choice([">50K", "![x](y)"], 200)
    frame = pd.DataFrame({"长度.cm": rng.normal(np.where(kind == ">50K", 10, 30), 2), "kind": kind})
    frame.to_csv(tmp_path / "lengths.csv", index=False)
    page.goto(f"{server.url}/density")
    upload(page, tmp_path / "lengths.csv")
    assert "times as likely as a single Gaussian" in compare(page)
    charts = page.get_by_test_id("stVegaLiteChart")
    wait_until(lambda: charts.locator(".mark-line.role-mark").count() == 3)

    open_tab(page, "Explore", "Smoothing")
    curve = charts.locator(".mark-line.role-mark path").first
    before = curve.get_attribute("d")
    page.get_by_role("slider").press("ArrowLeft")
    wait_until(lambda: curve.get_attribute("d") != before)
    settle(page)

    open_tab(page, "Explore", "By category")
    charts.get_by_text("![x](y)").wait_for()
    for tab, button, rows in (
        (("Explore", "Outliers"), "Download every row", 200),
        (("New rows",), "Download the new rows", 40),
    ):
        open_tab(page, *tab)
        with page.expect_download() as download:
            page.get_by_role("button", name=button).click()
        found = pd.read_csv(download.value.path())
        assert len(found) == rows
        assert ((found["长度.cm"] < 20) == (found["kind"] == ">50K")).mean() > 0.9
