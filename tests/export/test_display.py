"""Results and views on a terminal and in a notebook."""

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

import mllab
from mllab.core.blocks import Grid
from mllab.export.text import as_text
from tests.browser import ROOT
from tests.samples import mixed


@pytest.fixture(scope="module")
def results():
    frame = mixed().drop(columns=["review", "grade"])
    return mllab.compare_regressors(frame, "price", models=["baseline", "linear", "knn"], folds=3)


def test_chinese_columns_line_up_and_no_cell_commands_the_terminal():
    frame = pd.DataFrame({"纹理": ["清晰", "a\x1b[2J\nb"], "n": [530397.9169, -1e-9]})
    assert as_text([Grid(frame)]).splitlines() == ["纹理           n", "清晰     530,398", "a [2J b        0"]


def test_the_leaderboard_fits_a_narrow_terminal_and_loses_no_column(results, monkeypatch):
    monkeypatch.setenv("COLUMNS", "70")
    printed = repr(results.view("leaderboard"))
    assert max(map(len, printed.splitlines())) <= 70
    assert all(heading in printed for heading in ("95% interval", "MAE", "Seconds"))


def test_a_view_takes_controls_and_gives_the_numbers_behind_its_charts(results):
    scores = results.view("scores", metric="mae").tables[0].set_index("Model")["MAE"]
    assert scores.to_dict() == pytest.approx(results.leaderboard.set_index("name")["mae"].to_dict())
    why = results.view("why", model="knn", by="noise")
    assert why.controls == {"model": "knn", "by": "noise"} and results.picked is None
    assert list(why.tables[0].iloc[:, 1]) == pytest.approx(list(results.importance("knn")))
    assert "How noise moves" in repr(why) and why._repr_html_().count("<img") == 2


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda results: results.view("wy"), "no view 'wy'"),
        (lambda results: results.view("leaks"), "does not apply"),
        (lambda results: results.view("scores", metrc="mae"), "no control 'metrc'. It has: metric"),
        (lambda results: results.view("scores", metric="f1"), "cannot be 'f1'. Choose from: rmse"),
        (lambda results: results.view("overview", model="ridge"), "'ridge' was not in"),
        (lambda results: results.chart("scores", metrc="mae"), "takes metric"),
    ],
)
def test_a_slip_is_named_and_never_ignored(results, ask, message):
    with pytest.raises(mllab.InputError, match=message):
        ask(results)


def test_a_script_shows_progress_only_if_asked(results, monkeypatch, capsys):
    monkeypatch.setattr("mllab.results.progress.PATIENCE", 0)
    for progress in (None, False, True):
        with mllab.results.progress.watching(progress) as tell:
            tell(0.5)
        assert ("Fitting: 50%" in capsys.readouterr().err) == bool(progress)


def test_a_notebook_shows_progress_and_then_the_answer_the_leaderboard_and_a_chart():
    code = (
        "import mllab, mllab.results.progress; mllab.results.progress.PATIENCE = 0\n"
        "slow = ('random_forest', {'trees': 200})\n"
        "mllab.compare_regressors(mllab.sample_file('diabetes'), models=['baseline', 'linear', slow])"
    )
    notebook, updates = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), []

    class Watched(NotebookClient):
        def process_message(self, message, *more):
            updates.append(message["content"].get("data", {}).get("text/html", ""))
            return super().process_message(message, *more)

    Watched(notebook, timeout=300, resources={"metadata": {"path": ROOT}}).execute()
    bar, shown = (one.data["text/html"] for one in notebook.cells[0].outputs if "data" in one)
    assert any("<progress" in update for update in updates) and not bar
    assert shown.index("Least squares predicts") < shown.index("<table") < shown.index("<img")
