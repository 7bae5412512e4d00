"""One suite over every regressor and classifier."""

import contextlib
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

import mllab
from mllab.estimators.neighbours import KdeBayes
from mllab.export import model_file
from mllab.tasks.registry import task_named
from mllab.tasks.supervised.fitting import unfitted_model
from mllab.tasks.supervised.shortcuts import fit_in_full
from tests.samples import installed, mixed, salaries

EVERY = [(task, id) for task in ("regression", "classification") for id in task_named(task).models]
FEATURES = ["size", "noise", "colour", "day"]


@pytest.fixture(scope="module")
def everything():
    regressors, classifiers = (
        [
            (id, {"learning_rate": 0.3} if id in ("xgboost", "catboost") else {})
            for id in task_named(task).models
        ]
        for task in ("regression", "classification")
    )
    frame = mixed(150)
    return {
        "regression": mllab.compare_regressors(frame, "price", features=FEATURES, models=regressors, folds=3),
        "classification": mllab.compare_classifiers(
            frame, "grade", features=[*FEATURES, "review"], models=classifiers, folds=3
        ),
    }


@pytest.mark.parametrize(("task", "id"), EVERY)
def test_learns_predicts_and_survives_saving(everything, task, id):
    results, new = everything[task], mixed(60, seed=1)
    row = results.leaderboard.loc[id]
    assert row["status"] == "ok", row["reason"]
    predicted = results.predict(new, model=id)
    if id != "baseline" and task == "regression":
        assert row["r2"] > 0.4
        assert np.abs(predicted - new["price"]).mean() < 0.7 * new["price"].std()
    elif id != "baseline":
        assert row["roc_auc"] > 0.8
        assert (predicted == new["grade"]).mean() > 0.7
        assert results.predict_proba(new, model=id).sum(axis=1).to_numpy() == pytest.approx(1)
    loaded = mllab.load(model_file.dump(results.predictor(id)))
    assert list(loaded.predict(new)) == list(predicted)
    for size in (1e11, -1e11, 1e300, np.inf):
        with contextlib.suppress(mllab.InputError):
            answer = loaded.predict(new[:1].assign(size=size))[0]
            assert answer in ("high", "low") or np.isfinite(answer)


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_every_model_is_explained_and_its_search_is_in_range(task):
    models = task_named(task).models.values()
    assert sum(model.default for model in models) >= 12
    for model in models:
        assert model.about.endswith(".") and "\n" not in model.about
        for param in model.params:
            assert [param.check(value, model.id) for value in param.search] == list(param.search)


@pytest.mark.parametrize(
    ("task", "id"),
    [("regression", id) for id in ("linear", "catboost", "blend")]
    + [("classification", id) for id in ("xgboost", "gradient_boosting")],
)
def test_the_plain_script_gives_the_same_scores_without_mllab(everything, task, id, tmp_path):
    results = everything[task]
    script, table = results.sklearn_script(id)
    (tmp_path / "table.csv").write_bytes(table.encode())
    (tmp_path / "model.py").write_text(script, "utf-8")
    assert "import mllab" not in script and "from mllab" not in script
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}  # on a busy machine, more wait for each other
    printed = subprocess.run(
        [sys.executable, tmp_path / "model.py"], capture_output=True, text=True, env=one_thread
    )
    assert printed.returncode == 0, printed.stderr
    scores = dict(line.split() for line in printed.stdout.splitlines()[1:])
    assert len(scores) == 3
    for metric, value in scores.items():
        assert float(value) == pytest.approx(results.leaderboard.at[id, metric], rel=1e-4)


def test_ten_rows_are_enough():
    results = mllab.compare_regressors(salaries(), "salary", models=list(installed("regression")))
    assert set(results.leaderboard["status"]) == {"ok"}, results.leaderboard["reason"]
    for id in ("polynomial", "svr_rbf", "decision_tree", "random_forest"):
        curve = results.predict(pd.DataFrame({"level": [2, 6.5, 9]}), model=id)
        assert 100_000 < curve[1] < 260_000, id
        assert curve[0] < curve[1] < curve[2], id
    assert results.chart("curves").data["model"].nunique() == len(results.leaderboard)


def test_ten_rows_are_enough_for_classes():
    frame = pd.DataFrame({"x": [1.1, 2.3, 1.7, 2.9, 2.0, 7.2, 8.1, 6.6, 9.0, 3.1], "y": list("aaaaabbbba")})
    models = [id for id in installed("classification") if id != "multinomial_nb"]
    results = mllab.compare_classifiers(frame, "y", models=models)
    assert set(results.leaderboard["status"]) == {"ok"}, results.leaderboard["reason"]
    assert list(results.predict({"x": [1.5, 8.5]})) == ["a", "b"]


def test_large_tables_get_shortcuts_that_are_named_and_can_be_declined():
    frame, models = mixed(15_100)[["size", "colour", "grade"]], ["kde_bayes", "kernel_svm", "decision_tree"]
    results = mllab.compare_classifiers(frame, "grade", models=models, split="holdout", holdout=0.05)
    names = results.leaderboard["name"]
    assert "on 3,000 rows" in names["kde_bayes"] and "rough kernel" in names["kernel_svm"]
    assert names["decision_tree"] == "Decision tree"
    for id in ("kde_bayes", "kernel_svm"):
        assert results.leaderboard.at[id, "accuracy"] > 0.88
    assert len(mllab.load(model_file.dump(results.predictor("kernel_svm"))).predict(frame[:3])) == 3
    full = results.task.design(
        results.table, **results.study.choices() | fit_in_full(results.study, models[:2]).choices
    )
    kde, svm = (unfitted_model(results.problem, full.entry(id)) for id in models[:2])
    assert isinstance(kde, KdeBayes) and isinstance(svm.search.candidates[0], SVC)


def test_boosting_stands_on_scikit_learn_where_lightgbm_cannot_load(monkeypatch):
    from mllab.estimators import boosting

    monkeypatch.setattr(boosting, "lightgbm", None)
    X = np.linspace(0, 6, 300)[:, None]
    assert boosting.BoostingRegressor().fit(X, np.sin(X[:, 0])).score(X, np.sin(X[:, 0])) > 0.99
    assert boosting.BoostingClassifier().fit(X, X[:, 0] // 2).score(X, X[:, 0] // 2) > 0.97
