import csv
import io
import runpy

import pandas as pd
import pytest

import mllab
from mllab.engine.run import clear_cache
from mllab.export.spreadsheet import to_csv
from tests.samples import mixed

HOSTILE = "</script><img src=x onerror=\"document.title='run'\">'''\"\"\"\n=1+1"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "odd.csv"
    frame = (
        mixed().drop(columns=["review", "price"]).rename(columns={"size": HOSTILE, "grade": "=" + HOSTILE})
    )
    frame.replace({"high": "=cmd|'/c calc'!A1", "low": "低</script>"}).to_csv(
        path, index=False, sep=";", decimal=","
    )
    table = mllab.read_table(path, name=str(path), kinds={"noise": "number"})
    models = ["logistic", ("knn", {"k": 3}), {"model": "knn", "search": 2}, "blend"]
    return mllab.compare_classifiers(
        table, list(table.kinds)[-1], models=models, folds=3, seed=7, rank_by="f1"
    )


def test_no_text_becomes_a_formula():
    frame = pd.DataFrame({"=head": ["=1+1", "+x", "-y", "@z", " =1", "-3.5", "é中", None], "n": -1.5})
    content = to_csv(frame)
    rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))
    assert content.startswith(b"\xef\xbb\xbf")
    assert [row[0] for row in rows] == ["'=head", "'=1+1", "'+x", "'-y", "'@z", "' =1", "-3.5", "é中", ""]
    assert rows[1][1] == "-1.5"


def test_numbers_and_lone_signs_in_text_come_back_as_written():
    plain, formulas = ["-1.5e-3", "+2E10", "-1,5%", "-", "+"], ["-e5", "-1e5+A1", "-1-1", "+\n1"]
    content = to_csv(pd.DataFrame({"cell": plain + formulas})).decode("utf-8-sig")
    cells = [cell for (cell,) in csv.reader(io.StringIO(content))]
    assert cells[1:] == [*plain, *(f"'{cell}" for cell in formulas)]


def test_tables_hold_the_numbers(results):
    board = pd.read_csv(io.BytesIO(results.leaderboard_csv()), index_col="model")
    assert list(board["f1"]) == pytest.approx(list(results.leaderboard["f1"]))
    rows = pd.read_csv(io.BytesIO(results.rows_csv(model="logistic")))
    assert (rows["predicted"] == rows.iloc[:, 4]).mean() == pytest.approx(board.at["logistic", "accuracy"])


def test_the_script_reproduces_the_leaderboard(results, tmp_path, monkeypatch):
    results.script(tmp_path / "again.py")
    clear_cache()
    monkeypatch.setattr("sys.argv", ["again.py"])
    again = runpy.run_path(tmp_path / "again.py")["results"]
    pd.testing.assert_frame_equal(
        again.leaderboard.drop(columns="seconds"), results.leaderboard.drop(columns="seconds")
    )


def test_notebook_display_is_escaped(results):
    assert "<table" in results._repr_html_() and "<img src=x" not in results._repr_html_()
