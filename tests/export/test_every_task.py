"""Exports of the three tasks that have no target."""

import io
import runpy

import numpy as np
import pandas as pd
import pytest

import mllab
from mllab.api.compare import compare
from mllab.engine.run import clear_cache
from mllab.export import model_file
from mllab.tasks.registry import task_named
from tests.browser import ROOT

PENGUINS = ROOT / "data/penguins.csv"
FEATURES = ["bill_length_mm", "flipper_length_mm", "sex"]


@pytest.fixture(scope="module", params=["clustering", "reduction", "density"])
def results(request):
    models = [id for id in task_named(request.param).models if id != "umap"]
    return compare(request.param, PENGUINS, target="species", features=FEATURES, models=models)


def test_every_model_that_takes_new_rows_survives_saving(results):
    for id in [None, *(id for id in results.finished if id not in ("tsne", "mds"))]:
        predictor = results.predictor(id)
        loaded = mllab.load(model_file.dump(predictor))
        np.testing.assert_allclose(loaded.predict(PENGUINS), predictor.predict(PENGUINS))
    assert len(loaded.annotate(PENGUINS)[0]) == 344


def test_the_script_reproduces_the_leaderboard(results, tmp_path, monkeypatch):
    some = results.revise(models=results.finished[:2])
    some.script(tmp_path / "again.py", data=str(PENGUINS))
    clear_cache()
    monkeypatch.setattr("sys.argv", ["again.py"])
    again = runpy.run_path(tmp_path / "again.py")["results"]
    pd.testing.assert_frame_equal(*(r.leaderboard.drop(columns="seconds") for r in (again, some)))


def test_a_map_as_a_table_names_each_panel_and_holds_its_coordinates():
    results = compare("reduction", PENGUINS, features=FEATURES[:2], models=["pca", "isomap"])
    panels = results.view("maps").tables[0].groupby("Panel", sort=False)
    drawn = next(rows for name, rows in panels if name.startswith("PCA"))
    assert len(panels) == 2 and abs(np.corrcoef(drawn["x"], results.embedding("pca")["x"])[0, 1]) > 0.999


def test_report_and_tables(results):
    assert results.report().count("<figure><img") >= 2
    rows = pd.read_csv(io.BytesIO(results.rows_csv()))
    sheet = pd.read_excel(io.BytesIO(results.workbook(views=[])), "Rows", engine="calamine")
    assert sheet.shape == rows.shape
    assert list(rows.columns[:7]) == list(results.table.kinds) and rows.shape[1] > 7
    assert list(pd.read_csv(io.BytesIO(results.leaderboard_csv()))["model"]) == list(
        results.leaderboard.index
    )
