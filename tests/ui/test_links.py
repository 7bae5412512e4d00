import json
import shutil
from pathlib import Path

import psutil
import pytest
from mllab.api.shown import OpenView

from mllab.api import sharing
from mllab.api.compare import compare
from mllab.core.study import TASKS
from mllab.store.keys import new_key, token_of
from mllab.store.shares import Store
from tests.browser import ROOT, answer, choose, settle
from tests.store.tables import STUDIES, houses_csv
from tests.ui.links import follow, open_view, share

FIXTURES = ROOT / "tests/store/fixtures"


@pytest.fixture(scope="module")
def store(server):
    return Store(psutil.Process(server.pid).environ()["MLLAB_STORE"], 1e9)


def stored(store, task, days=1, change=lambda files: files, **state):
    results, key = compare(task, houses_csv(), **STUDIES[task]), new_key()
    store.save(key, change(sharing.pack(results, OpenView("", state, {}), with_data=True)), days)
    return results, token_of(key)


@pytest.mark.parametrize("task", TASKS)
def test_every_page_opens_a_link_and_shares_its_results(task, server, store, page):
    results, token = stored(store, task, tab="Scores")
    said = follow(page, f"{server.url}/?share={token}", live=True)
    assert page.url == f"{server.url}/{task}?share={token}"
    assert results.answer[-15:] in said and open_view(page) == "Scores"
    link, _ = share(page)
    assert follow(page, link, live=False) == said and open_view(page) == "Scores"
    assert page.url.startswith(f"{server.url}/{task}?share=") and "SECRET" not in page.content()


def test_a_recipients_changes_are_their_own(server, store, page):
    _, token = stored(store, "regression")
    before = dict(store.open(token))
    said = follow(page, link := f"{server.url}/regression?share={token}", live=True)
    choose(page, "Rank by", "MAE")
    page.get_by_text("Models and settings").click()
    page.get_by_role("button", name="Least squares", exact=True).click()
    settle(page)
    page.get_by_role("button", name="Compare").click()
    page.wait_for_url(f"{server.url}/regression")
    assert "MAE" in answer(page) and "MAE" not in said
    assert dict(store.open(token)) == before and follow(page, link, live=True) == said


def test_a_sample_link_stores_nothing_and_needs_nothing(server, store, page):
    before = set(Path(store.folder).rglob("*"))
    said = follow(
        page, f"{server.url}/regression?study={(FIXTURES / 'link-1.txt').read_text().strip()}", True
    )
    assert "MAE" in said
    page.get_by_text("R² by model").wait_for()
    choose(page, "Score", "RMSE")
    (link,) = share(page)
    assert follow(page, link, live=True) == said and open_view(page) == "Scores"
    page.get_by_text("RMSE by model").wait_for()
    assert set(Path(store.folder).rglob("*")) == before


def test_a_share_that_no_longer_fits_is_shown_as_it_was_and_can_be_run_again(server, store, page):
    def rename(files):
        return files | {"study.json": files["study.json"].replace(b'"decision_tree"', b'"retired"')}

    results, token = stored(store, "regression", change=rename)
    page.goto(f"{server.url}/regression?share={token}")
    again = page.get_by_role("button", name="Run it again here")
    again.wait_for()
    assert results.answer in answer(page) and open_view(page) == "Scores"
    again.click()
    page.get_by_role("button", name="Share").wait_for()
    assert "Ridge is best" in answer(page)


def test_a_share_of_the_first_format_opens(server, store, page):
    shutil.copytree(FIXTURES / "shares-1", store.folder, dirs_exist_ok=True)
    expected = json.loads((FIXTURES / "shares-1/expected.json").read_text())
    assert expected["answer"] in follow(page, f"{server.url}/regression?share={expected['tokens'][0]}", False)
    assert open_view(page) == "Scores"


def test_a_view_that_cannot_be_restored_starts_afresh(server, store, page):
    _, token = stored(store, "density", **{"tab": "Shape", "shape.columns": [1, 2, 3]})
    follow(page, f"{server.url}/density?share={token}", live=True)
    assert open_view(page) == "Shape"


def test_a_bad_link_gets_a_plain_message(server, store, page):
    store.save(key := new_key(), {}, days=-1)
    messages = {f"share={token_of(key)}": "expired", "share=": "not copied whole", "study=1.eNr": "cut off"}
    for query, message in messages.items():
        page.goto(f"{server.url}/regression?{query}")
        page.get_by_role("alert").get_by_text(message).wait_for()
        settle(page)
