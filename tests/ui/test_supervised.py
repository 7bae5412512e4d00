"""The home, regression and classification pages, in Chromium."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect

import mllab
from tests.browser import answer, choose, compare, open_tab, serve, settle, upload
from tests.samples import linear, mixed

expect.set_options(timeout=60_000)


def saved(frame, tmp_path, name="table.csv"):
    frame.to_csv(tmp_path / name, index=False)
    return tmp_path / name


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_bytes()


def visit_every_tab(page):
    tabs = page.locator('[class*="st-key-tabs"]')
    for title in tabs.get_by_role("tab").all_inner_texts():
        open_tab(page, title)
        assert not tabs.get_by_test_id("stAlert").count(), title


def test_from_a_cold_deep_link_to_a_leaderboard_that_survives_a_page_switch(page, tmp_path):
    file = saved(mixed().drop(columns=["review", "grade"]), tmp_path)
    with serve() as server:
        page.goto(f"{server.url}/regression?x=1")
        upload(page, file)
        sentence = compare(page)
        assert mllab.compare_regressors(file, "price").answer in sentence
        expect(page.locator(".st-key-board tbody tr")).to_have_count(14)
        open_tab(page, "Why")
        page.get_by_role("link", name="mllab").click()
        expect(page.get_by_text("120 rows, 5 columns")).to_be_visible()
        page.get_by_role("link", name="Regression").first.click()
        assert answer(page) == sentence
        expect(page.get_by_role("tab", name="Why")).to_have_attribute("aria-selected", "true")


def test_regression_views_leaks_predictions_and_exports(server, page, tmp_path):
    frame = linear(120)
    page.goto(f"{server.url}/regression")
    upload(page, saved(frame.assign(rest=frame.y - frame.a)[["a", "b", "c", "rest", "y"]], tmp_path))
    assert "100.0% of the variation" in compare(page)
    page.get_by_role("button", name="Rerun without the suspected leaks").click()
    expect(page.get_by_text("Suspected leak:")).to_have_count(0)
    assert "100.0%" not in answer(page)
    visit_every_tab(page)
    model = mllab.load(downloaded(page, "Saved model"))
    assert model.features == ["b", "c"]
    assert b"vegaEmbed" in downloaded(page, "Report (HTML)")

    open_tab(page, "Predict")
    page.get_by_role("button", name="Predict", exact=True).click()
    expect(page.get_by_text("Nine times in ten")).to_be_visible()
    page.get_by_text("Upload a file", exact=True).click()
    settle(page)
    page.locator('input[type="file"]').last.set_input_files(saved(frame[["c", "b"]], tmp_path, "new.csv"))
    answered = pd.read_csv(io.BytesIO(downloaded(page, "Download with predictions")))
    assert list(answered["prediction"]) == pytest.approx(list(model.predict(frame)))

    open_tab(page, "Improve")
    page.get_by_label("Time budget, in seconds").fill("5")
    page.get_by_role("button", name="Tune the leading models").click()
    expect(page.get_by_text("What each fold chose")).to_be_visible()
    expect(page.locator(".st-key-board")).to_contain_text("tuned")
    assert not page.get_by_text("Your choices have changed").count()


def test_classification_views_keep_hostile_text_as_text(server, page, tmp_path):
    picture = f"![x]({server.url}/fetched.png)"
    frame = mixed().drop(columns=["review", "price"]).rename(columns={"size": f"a.b[c] **{picture}"})
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{server.url}/classification")
    upload(page, saved(frame.replace({"high": f">50K {picture}", "low": "低 :red[x]"}), tmp_path))
    assert "log loss" in compare(page)
    choose(page, "Rank by", "Recall")
    before = answer(page)
    choose(page, "Positive class", "低")
    assert "recall" in before and answer(page) != before
    visit_every_tab(page)

    open_tab(page, "Confusion")
    page.locator('[aria-roledescription="rect mark"]').first.click(position={"x": 8, "y": 8})
    expect(page.get_by_text("Held-out rows that are")).to_contain_text(f">50K {picture}")
    open_tab(page, "Threshold")
    page.get_by_role("slider").focus()
    page.keyboard.press("ArrowLeft")
    page.wait_for_timeout(500)
    open_tab(page, "Export")
    assert mllab.load(downloaded(page, "Saved model")).estimator[-1].threshold == pytest.approx(0.49)
    assert all(url.startswith((server.url, "data:", "blob:")) and "fetched" not in url for url in asked)


def test_a_sample_in_one_click_then_a_model_twice_and_a_bad_file(server, page, tmp_path):
    page.goto(server.url)
    page.get_by_role("button", name="Noisy wave").click()
    assert "is best" in answer(page)
    open_tab(page, "Fitted curves")
    page.get_by_text("Models and settings").click()
    page.wait_for_timeout(700)  # a list that opens while the panel unfolds is shut again
    choose(page, "About a model", "Ridge")
    page.get_by_role("button", name="Enter it again").click()
    expect(page.get_by_label("Penalty (alpha)")).to_have_count(2)
    page.get_by_label("Penalty (alpha)").last.fill("500")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Your choices have changed")).to_be_visible()
    sentence = compare(page)
    expect(page.locator(".st-key-board")).to_contain_text("Ridge (alpha=500.0)")

    (tmp_path / "picture.csv").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(100))
    page.locator('input[type="file"]').first.set_input_files(tmp_path / "picture.csv")
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("picture")
    assert answer(page) == sentence
