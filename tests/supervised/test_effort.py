"""How much work a comparison does: more when thorough, and fewer folds on very many rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_friedman1

import mllab
from mllab.tasks.registry import task_named
from mllab.tasks.supervised import extra_boosters
from mllab.workspace.form import Form
from tests.samples import linear


def models_of(task, rows, **choices):
    table = mllab.read_table(linear(rows).assign(label=np.arange(rows) % 2))
    return {entry.id for entry in task_named(task).design(table, **choices).entries}


@pytest.mark.parametrize(
    ("task", "own"), [("regression", {"huber", "elastic_net"}), ("classification", {"lda"})]
)
def test_it_adds_the_models_that_can_run(task, own, monkeypatch):
    monkeypatch.setattr(extra_boosters, "installed", lambda: ["catboost"])
    usual = models_of(task, 100)
    assert models_of(task, 100, effort="thorough") == usual | own | {"catboost", "gaussian_process"}
    assert models_of(task, 3000, effort="thorough") == usual | own | {"catboost"}
    assert models_of(task, 100, effort="thorough", models=["knn"]) == {"knn"}


def test_averaged_fits_have_less_error_and_are_shown():
    X, y = make_friedman1(1000, 6, noise=1, random_state=0)
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y)
    standard, thorough = (
        mllab.compare_regressors(frame, "y", models=["gradient_boosting"], split="holdout", effort=effort)
        for effort in ("standard", "thorough")
    )
    assert thorough.leaderboard["rmse"].item() < standard.leaderboard["rmse"].item()
    ran = [step["estimator"] for step in thorough.outcomes["gradient_boosting"][0].values["ran"]]
    assert ran == ["VotingRegressor", *["LGBMRegressor"] * 4]


@pytest.mark.parametrize("picked", [None, ["ridge", "blend"]])
def test_the_forms_switch_brings_its_models_and_takes_them_away(picked):
    form, task, table = Form(models=picked), task_named("regression"), mllab.read_table(linear())
    before = form.chosen_models(task, table)
    form.choose("effort", "thorough", task, table)
    assert {*form.chosen_models(task, table)} > {*before, "huber"}
    assert task.design(table, **form.asked(task, table)).settings["effort"] == "thorough"
    form.choose("effort", "standard", task, table)
    assert form.chosen_models(task, table) == before


@pytest.mark.parametrize(
    ("rows", "asked", "folds"), [(75, None, 5), (80, None, 4), (90, None, 3), (120, None, 2), (120, 5, 5)]
)
def test_very_many_rows_get_fewer_folds_unless_told(rows, asked, folds, monkeypatch):
    monkeypatch.setattr("mllab.tasks.supervised.task.AMPLE_ROWS", 60)
    results = mllab.compare_regressors(linear(rows), "y", models=["linear"], folds=asked)
    assert results.study.settings["folds"] == results.problem.folds.count == folds
    assert len(results.held_out()) == rows
