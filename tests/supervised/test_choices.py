"""What can be asked for, and how a bad request is refused."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import HuberRegressor, RidgeClassifier

import mllab
from mllab.tasks.registry import task_named
from tests.samples import linear, mixed


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"target": "prise"}, "Did you mean “price”"),
        ({"target": "colour"}, "Use classification"),
        ({"features": ["size", "price"]}, "both the target and a feature"),
        ({"features": []}, "no column to use"),
        ({"models": ["os.system"]}, "no model 'os.system'"),
        ({"models": [("ridge", {"alpha": -1})]}, "alpha cannot be -1"),
        ({"models": [("ridge", {"depth": 1})]}, "no setting 'depth'"),
        ({"folds": 1}, "folds cannot be 1"),
        ({"rank_by": "accuracy"}, "Cannot rank by"),
        ({"scaling": "robust"}, "one of standard"),
        ({"time": "colour"}, "cannot order the rows"),
    ],
)
def test_refusals_name_the_cause(choices, words):
    with pytest.raises(mllab.InputError, match=words):
        mllab.compare_regressors(mixed(), **{"target": "price", **choices})


def test_targets_that_are_no_classes():
    with pytest.raises(mllab.InputError, match="one class only"):
        mllab.compare_classifiers(mixed().assign(grade="low"), "grade")
    with pytest.raises(mllab.InputError, match="Use regression"):
        mllab.compare_classifiers(mixed(), "price")


def test_default_targets_are_the_last_that_suit():
    table = mllab.read_table(mixed().assign(id=range(1, 121)))
    assert [task_named(task).default_target(table) for task in ("regression", "classification")] == [
        "price",
        "grade",
    ]


def test_a_study_is_rebuilt_from_plain_data():
    table, task = mllab.read_table(mixed()), task_named("regression")
    study = task.design(table, models=["ridge", ("ridge", {"alpha": 3})], folds=4, group="colour")
    assert task.design(table, **json.loads(json.dumps(study.choices()))) == study
    assert task.labels(study) == {"ridge": "Ridge", "ridge_2": "Ridge (alpha=3.0)"}


def test_a_model_that_fails_keeps_its_row_and_its_reason():
    models = ["linear", ("gradient_descent", {"learning_rate": 10}), "glm", "blend"]
    results = mllab.compare_regressors(linear(), "y", models=models)
    board = results.leaderboard
    assert dict(board["status"]) == {
        "linear": "ok",
        "gradient_descent": "failed",
        "glm": "skipped",
        "blend": "skipped",
    }
    assert "diverged" in board.at["gradient_descent", "reason"] and "below zero" in board.at["glm", "reason"]
    assert np.isnan(board.at["linear", "mape"]) and any("MAPE is withheld" in note for note in results.notes)
    with pytest.raises(mllab.InputError, match="diverged"):
        results.predict(linear(), model="gradient_descent")


def test_own_estimators_join():
    results = mllab.compare_regressors(
        linear(), "y", models=["linear", HuberRegressor(), ("wrong", RidgeClassifier())]
    )
    assert results.leaderboard.at["HuberRegressor", "r2"] > 0.8
    assert "not a scikit-learn regressor" in results.leaderboard.at["wrong", "reason"]
    labelled = mllab.compare_classifiers(
        linear().assign(y=lambda f: f.y > 0), "y", models=[RidgeClassifier()]
    )
    assert labelled.leaderboard["roc_auc"].iloc[0] > 0.9


@pytest.mark.parametrize(
    "labels", [[2, 4, 9], [2.0, 4.0, np.nan, 9.0], [True, False], [">50K", "是", "a.b[c]"]]
)
def test_predictions_are_the_tables_own_labels(labels):
    frame = pd.DataFrame(
        {
            "y": labels * 20,
            "x": np.arange(20 * len(labels)) % len(labels) + np.linspace(0, 0.1, 20 * len(labels)),
        }
    )
    results = mllab.compare_classifiers(frame, "y", models=["decision_tree"])
    known = frame.dropna()
    assert list(results.predict(known)) == list(known["y"])
    assert list(results.predict_proba(known).columns) == sorted(set(known["y"]))


@pytest.mark.parametrize("scheme", ["multinomial", "one_vs_rest", "one_vs_one"])
@pytest.mark.parametrize("penalty", ["l1", "none"])
def test_logistic_variants(scheme, penalty):
    frame = linear().assign(y=lambda f: pd.qcut(f.y, 3, labels=list("lmh")))
    results = mllab.compare_classifiers(
        frame, "y", models=[("logistic", {"penalty": penalty, "multiclass": scheme})], folds=2
    )
    assert results.leaderboard["accuracy"].iloc[0] > 0.65


def test_columns_of_wildly_different_sizes_all_count_without_scaling():
    frame = linear(noise=0.01).assign(a=lambda f: f.a * 1e8)
    assert (
        mllab.compare_regressors(frame, "y", models=["linear"], scaling="none").leaderboard["r2"].iloc[0]
        > 0.999
    )


def test_very_many_levels_and_chinese_text():
    random = np.random.default_rng(0)
    shop, good = random.integers(0, 300, 3000), random.integers(0, 2, 3000)
    frame = pd.DataFrame(
        {"shop": [f"s{n}" for n in shop], "y": random.normal(size=300)[shop] + random.normal(0, 0.2, 3000)}
    )
    results = mllab.compare_regressors(frame, "y", models=["ridge"])
    assert results.leaderboard["r2"].iloc[0] > 0.85
    assert results.predict({"shop": "never seen"}) == pytest.approx(frame.y.mean(), abs=0.05)
    texts = [
        "".join(random.choice(list("这个东西我们今天收到了真的非常"), 14)) + ("很好用" if one else "太差劲")
        for one in good
    ]
    results = mllab.compare_classifiers(
        pd.DataFrame({"评论": texts, "y": good})[:300], "y", models=["multinomial_nb"]
    )
    assert results.leaderboard["accuracy"].iloc[0] > 0.95
