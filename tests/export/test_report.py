"""The report and the workbook, which take the same title, comments and views."""

import base64
import datetime
import html
import io
import re
import runpy
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import precision_score, recall_score

import mllab
from mllab.core.blocks import Grid, Section, Text
from mllab.export import workbook
from mllab.views.common.export import EXPORT
from mllab.views.state import Threshold, ViewState
from mllab.workspace.values import Workspace
from tests.samples import mixed

MARKUP = '</script><img src=x onerror="document.title=1"> $title'


@pytest.fixture(scope="module")
def prices():
    frame = mixed().drop(columns=["review", "grade"])
    frame["price"] *= 12_345.6789
    return mllab.compare_regressors(frame, "price", models=["baseline", "linear"], folds=3)


@pytest.fixture(scope="module")
def grades():
    frame = mixed().drop(columns=["review", "price"]).replace({"high": MARKUP})
    return mllab.compare_classifiers(frame, "grade", models=["logistic"], folds=3, positive=MARKUP)


def body(page):
    return page[page.index("<body>") : page.index("<script>")]


def words(page):
    return html.unescape(re.sub(r"<[^>]+>", " ", body(page)))


def order(page):
    return re.findall(r'<section id="(\w+)"', page)


def test_it_opens_with_the_answer_and_ends_with_the_method(prices):
    page = prices.report()
    assert order(page)[:4] == ["summary", "why", "leaderboard", "overview"]
    assert order(page)[-3:] == ["caveats", "notes", "method"]
    said, errors = words(page), prices.held_out()["error"].abs()
    assert f"within {errors.median():,.0f} of the true value" in said[:400]
    assert f"nine in ten within {errors.quantile(0.9):,.0f}" in said[:400]
    for expected in (
        "depends most on “size”",
        "95% interval",
        "all 120",
        "folds=3",
        "RMSE: ",
        "scikit-learn",
    ):
        assert expected in said
    pictures = [base64.b64decode(one).decode() for one in re.findall(r'base64,([^"]+)"></figure>', page)]
    assert len(pictures) >= 4
    labels = " ".join(re.findall(r">([^<]+)</t", " ".join(pictures)))
    assert not re.findall(r"\d{5,}\.\d|\.\d{6,}|[-−]0\.0+\b", f"{said} {labels} {prices!r}")


def test_the_opening_follows_the_chosen_threshold(grades):
    rows = grades.held_out()
    actual, called = rows["actual"] == MARKUP, rows[f"probability of {MARKUP}"] >= 0.9
    said = words(grades.viewed(ViewState(thresholds={"logistic": Threshold(None, 0.9)})).report(views=[]))
    assert f"finds {recall_score(actual, called):.1%} of" in said
    assert f"is right {precision_score(actual, called):.1%} of" in said


def test_a_leak_stands_beside_the_answer():
    frame = mixed()[["size", "price"]].eval("tax = price / 5")
    page = mllab.compare_regressors(frame, "price", models=["linear"], folds=2).report(views=[])
    assert "too good to be true" in page[: page.index('<section id="leaderboard"')]


def test_it_claims_nothing_of_a_model_that_only_guesses_or_has_no_score():
    guessing = mllab.compare_regressors(mixed()[["noise", "price"]], "price", models=["linear"], folds=3)
    assert "why" not in order(page := guessing.report()) and "Half of the predictions" not in page
    unscored = mllab.compare_regressors(pd.DataFrame({"x": [1, 2, 3], "y": [2, 4, 7]}), models=["linear"])
    assert "Held-out rows" not in (page := unscored.report()) and "caveats" not in order(page)


def test_a_person_chooses_the_title_comments_and_views(prices):
    page = prices.report(title=MARKUP, comments=f"{MARKUP}\n第二行", views=["equation", "method", "scores"])
    assert order(page) == ["summary", "leaderboard", "equation", "scores", "caveats", "notes", "method"]
    assert words(page).count(MARKUP) == 2 and "第二行" in page and MARKUP not in page
    with pytest.raises(mllab.InputError, match=r"no view 'wy'.* why"):
        prices.report(views=["wy"])


def test_the_export_dialog_gives_them_too_and_keeps_them_out_of_links(prices):
    state, given = ViewState(), {"title": "For Anna", "comments": "Secret plan", "views": ["equation"]}
    for control in EXPORT.resolve(prices, state)[0]:
        if control.name in given:
            EXPORT.set(state, control, given[control.name])
    assert "Anna" not in str(state.public()) and "Secret" not in str(state.public())
    files = {getattr(b, "file_name", ""): b for b in EXPORT.draw(prices, EXPORT.resolve(prices, state)[1])}
    assert files["report.html"].make() == prices.report(**given)
    summary = pd.read_excel(io.BytesIO(files["results.xlsx"].make()), engine="calamine")
    assert summary.columns[0] == "For Anna" and "Secret plan" in set(summary.iloc[:, 0])


def test_comments_that_arrive_while_the_file_is_made_are_in_it(prices):
    chosen, results = EXPORT.resolve(prices, ViewState())[1], prices.viewed(ViewState())

    def report(comments, **rest):
        chosen["comments"] = "Last words"  # as the app does, once the box has lost the focus
        return comments

    results.report = report
    files = {getattr(block, "file_name", ""): block for block in EXPORT.draw(results, chosen)}
    assert files["report.html"].make() == "Last words"


def test_charts_show_without_scripts_and_come_alive_with_them_offline(grades, chromium, page, tmp_path):
    grades.report(path := tmp_path / "report.html", views=["overview"])
    with chromium.new_context(java_script_enabled=False) as context:
        (still := context.new_page()).goto(path.as_uri())
        assert [one.bounding_box()["width"] > 300 for one in still.locator("figure img").all()] == [True] * 2
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(path.as_uri())
    (live := page.locator("figure.live").nth(1)).wait_for()
    assert not live.locator("img").is_visible()
    for kind, start in (("PNG", b"\x89PNG"), ("SVG", b"<svg")):
        live.locator("details").evaluate("menu => menu.open = true")
        with page.expect_download() as download:
            live.get_by_text(f"Save as {kind}").click(delay=500)  # it is drawn while the button is down
        assert download.value.path().read_bytes().startswith(start)
    assert [url for url in asked if not url.startswith(("blob:", "data:"))] == [path.as_uri()]
    assert page.title() != "1" and grades.answer in page.inner_text("body")
    page.emulate_media(media="print")
    assert live.locator("img").is_visible() and not live.locator("svg.marks").is_visible()


def test_the_workbook_holds_the_scores_and_rows_as_numbers(prices):
    content = prices.workbook()
    sheets = pd.read_excel(io.BytesIO(content), None, engine="calamine")
    assert list(sheets)[:3] == ["Summary", "Leaderboard", "What drives it"] and list(sheets)[-1] == "Method"
    board = sheets["Leaderboard"].set_index("Id")
    for heading, column in {"RMSE": "rmse", "RMSE, 95% to": "rmse_high", "R²": "r2"}.items():
        assert board[heading].to_dict() == pytest.approx(prices.leaderboard[column].to_dict())
    assert list(board.index[board["Best"]]) == ["linear"]
    rows = sheets["Rows"]
    assert np.sqrt(((rows["price"] - rows["predicted"]) ** 2).mean()) == pytest.approx(board["RMSE"].min())
    cells = dict(zip(*openpyxl.load_workbook(io.BytesIO(content))["Leaderboard"][1:2], strict=True))
    formats = {heading.value: cell.number_format for heading, cell in cells.items()}
    assert (formats["RMSE"], formats["R²"]) == ("#,##0", "0.0%")


def test_no_text_in_a_workbook_becomes_a_formula_a_link_or_markup():
    texts = ["=1+1", "{=1+1}", "+x", "@z", "#N/A", "http://a.test", "007", "<r><f>1</f></r>", "é中 ", "a\nb"]
    blocks = [Text("=2+2"), Grid(pd.DataFrame({"=head": texts}))]
    content = workbook.workbook([Section("a", "A/b?", "", blocks)])
    cells = [cell for cell in openpyxl.load_workbook(io.BytesIO(content))["Ab"]["A"] if cell.value]
    assert [cell.value for cell in cells] == ["=2+2", "=head", *texts]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


def test_what_excel_cannot_hold_is_kept_as_text_or_said_to_be_cut(monkeypatch):
    monkeypatch.setattr(workbook, "MOST_CELLS", 6)
    days = np.array(["2024-02-29", "1850-01-01", "NaT"], "M8[s]")
    frame = pd.DataFrame({"id": [7, 2**60, 0], "x": [np.nan, np.inf, 0], "day": days})
    content = workbook.workbook([Section("a", "A", "", [Grid(frame)])])
    said, _, *rows = openpyxl.load_workbook(io.BytesIO(content))["A"].values
    assert said[0].startswith("Showing 2 of 3 rows")
    assert rows == [(7, None, datetime.datetime(2024, 2, 29)), (str(2**60), "inf", "1850-01-01 00:00:00")]


def test_the_script_of_a_sample_runs_in_any_folder(tmp_path, monkeypatch):
    table = Workspace().open_sample("penguins").table
    results = mllab.compare_regressors(table, "body_mass_g", models=["linear"], split="shuffled")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["again.py"])
    results.script("again.py")
    assert runpy.run_path("again.py")["results"].answer == results.answer
    namesake = mllab.read_table(table.frame.head(50).to_csv(index=False).encode(), name="penguins.csv")
    assert "sample_file" not in mllab.compare_regressors(namesake, models=["linear"]).script()
