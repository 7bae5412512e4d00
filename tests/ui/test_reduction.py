import numpy as np
import pandas as pd

from tests.browser import choose, compare, open_tab, settle, upload, wait_until

LIT = """panels => panels.map(
    panel => [...panel.children].flatMap((point, row) => point.getAttribute("opacity") > 0.5 ? [row] : [])
)"""


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return pd.read_csv(download.value.path())


def test_a_brush_lights_lists_and_explains_its_rows(server, page, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 3)), columns=["a.b", "长度", "c"])
    frame["kind"] = ["![x](y)"] * 40 + [">50K"] * 80
    frame.iloc[:40, :2] += 30
    frame.to_csv(tmp_path / "groups.csv", index=False)
    page.goto(f"{server.url}/reduction")
    upload(page, tmp_path / "groups.csv")
    assert "trustworthy" in compare(page)
    choose(page, "Large map", "PCA")
    panels = page.get_by_test_id("stVegaLiteChart").locator('.mark-symbol.role-mark[class*=" map"]')
    wait_until(lambda: panels.evaluate_all(LIT) == [list(range(120))] * 6)

    point = panels.first.locator("path").first  # on the first map, PCA, the small group fills the right
    point.hover(force=True)
    page.locator("#vg-tooltip-element").get_by_text("长度").wait_for()
    point.click(force=True)
    page.get_by_text("and its nearest rows in the table").wait_for()
    settle(page)
    box = panels.first.locator("xpath=../../*[@class='background']").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 3)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + box["height"], steps=3)
    page.mouse.up()
    page.get_by_text("40 rows selected").wait_for()
    settle(page)
    sentence = page.locator('[class*="st-key-hint"]').inner_text()
    assert "长度 is higher" in sentence
    assert "kind is more often ![x](y) (100% against 0%)" in sentence
    assert panels.evaluate_all(LIT) == [list(range(40))] * 6
    assert downloaded(page, "Download the selected rows")["Row"].tolist() == list(range(1, 41))

    before = point.get_attribute("transform")
    point.hover(force=True)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -200)
    page.keyboard.up("Control")
    wait_until(lambda: point.get_attribute("transform") != before)

    choose(page, "Colour by", "长度")
    open_tab(page, "Performance")
    open_tab(page, "Overview")
    page.get_by_text("40 rows selected").wait_for()
    wait_until(lambda: panels.evaluate_all(LIT) == [list(range(40))] * 6)
    page.get_by_role("button", name="Clear the selection").click()
    wait_until(lambda: panels.evaluate_all(LIT) == [list(range(120))] * 6)
    assert downloaded(page, "Download the coordinates")[["pca_x", "tsne_y"]].count().tolist() == [120, 120]
