"""A computer on which LightGBM and XGBoost cannot load, as a Mac without libomp."""

import importlib
import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

import mllab
from mllab.core import openmp
from mllab.core.trial import Unsuitable
from mllab.tasks.supervised import extra_boosters
from tests.browser import ROOT

MODELS = ROOT / "tests/released/c430aaa/models"


@pytest.fixture
def broken_lightgbm(tmp_path):
    (tmp_path / "lightgbm.py").write_text("raise OSError('Library not loaded: @rpath/libomp.dylib')")
    return tmp_path


@pytest.fixture
def mac(broken_lightgbm, monkeypatch):
    monkeypatch.syspath_prepend(broken_lightgbm)
    monkeypatch.delitem(sys.modules, "lightgbm", raising=False)
    monkeypatch.setattr(openmp, "sys", SimpleNamespace(platform="darwin"))


def test_a_model_that_needs_lightgbm_names_the_cure_and_others_still_load(request):
    ridge = mllab.load(MODELS / "regression-ridge.mllab")
    request.getfixturevalue("mac")
    with pytest.raises(mllab.InputError, match="`brew install libomp`") as refusal:
        mllab.load(MODELS / "regression-gradient_boosting.mllab")
    assert "damaged" not in str(refusal.value)
    assert mllab.load(MODELS / "regression-ridge.mllab").features == ridge.features


def test_xgboost_is_listed_with_the_cure(broken_lightgbm, mac, monkeypatch):
    (broken_lightgbm / "xgboost.py").write_text("raise ValueError('XGBoost Library could not be loaded')")
    importlib.invalidate_caches()
    monkeypatch.delitem(sys.modules, "xgboost", raising=False)
    assert "xgboost" in extra_boosters.installed()
    with pytest.raises(Unsuitable, match=r"XGBoost cannot load.*`brew install libomp`"):
        extra_boosters.MODELS[0].build(None)


def test_a_default_comparison_scores_every_model_and_names_those_that_have_stand_ins(broken_lightgbm):
    rows = (ROOT / "data/diabetes.csv").read_text().splitlines()[:61]
    (table := broken_lightgbm / "table.csv").write_text("\n".join(rows))
    command = [sys.executable, "-m", "mllab", "compare", "regression", table, "--folds", "2", "--json"]
    env = {**os.environ, "PYTHONPATH": os.pathsep.join([str(broken_lightgbm), str(ROOT)])}
    found = json.loads(subprocess.check_output(command, env=env))
    assert {row["status"] for row in found["leaderboard"]} == {"ok"}
    (note,) = (note for note in found["notes"] if "LightGBM cannot load" in note)
    assert "Gradient boosting" in note and "Ridge" not in note
