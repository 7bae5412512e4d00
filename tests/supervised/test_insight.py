"""The views that explain a model, checked against what is known of the data."""

import numpy as np
import pandas as pd
import pytest
import vl_convert
from sklearn.datasets import make_moons

import mllab
from mllab.analysis.descent import descents
from tests.samples import linear, mixed

ODD = 'a.b [c] "d"\n\\e </script>'


@pytest.fixture(scope="module")
def prices():
    models = ["linear", "ridge", "glm", "svr_linear", "decision_tree", "knn", "blend"]
    return mllab.compare_regressors(mixed(400), "price", features=["size", "noise", "colour"], models=models)


@pytest.fixture(scope="module")
def moons():
    points, moon = make_moons(200, noise=0.2, random_state=0)
    frame = pd.DataFrame({ODD: points[:, 0], "y": points[:, 1], "class": np.where(moon, ">50K", "是")})
    return mllab.compare_classifiers(
        frame, "class", models=["logistic", "kernel_svm", "linear_svm", "decision_tree"]
    )


@pytest.mark.parametrize("model", ["linear", "blend"])
def test_importance_is_by_the_users_columns(prices, model):
    importance = prices.importance(model)
    assert list(importance.index) == ["size", "colour", "noise"]
    assert abs(importance["noise"]) < 0.02 * importance["size"]


def test_dependence_shows_the_true_effects(prices):
    along = prices.dependence("size", "linear")["price"]
    assert np.polyfit(along.index, along, 1)[0] == pytest.approx(2000, rel=0.05)
    levels = prices.dependence("colour", "blend")["price"]
    assert levels["red"] - levels["blue"] == pytest.approx(4000, rel=0.15)


@pytest.mark.parametrize("model", ["linear", "ridge", "glm", "svr_linear"])
def test_the_equation_gives_the_models_own_predictions(prices, model):
    terms = prices.coefficients(model)["coefficient"]
    total = terms["(intercept)"] + 3 * terms["size"] + 0.5 * terms["noise"] + terms["colour = red"]
    predicted = prices.predict({"size": 3, "noise": 0.5, "colour": "red"}, model)[0]
    assert (np.exp(total) if model == "glm" else total) == pytest.approx(predicted)
    assert "colour = blue" not in terms


def test_rules_cover_every_row_and_hold(prices):
    rules = prices.rules(depth=1)
    cut = float(rules["if"][0].removeprefix("size ≤ "))
    frame = prices.table.frame
    assert list(rules["rows"]) == [(frame["size"] <= cut).sum(), (frame["size"] > cut).sum()]
    assert rules["then"][0] == pytest.approx(frame["price"][frame["size"] <= cut].mean())
    assert prices.rules()["if"].str.contains("colour is red").any()


def test_sweeps_show_overfitting(prices):
    depth = prices.parameter_curve("k", "knn", [1, 10, 300])
    assert depth.at[1, "training"] == 0 < depth.at[1, "held_out"] < depth.at[300, "held_out"]
    curve = prices.learning_curve("decision_tree")
    assert curve.index[-1] == 320 and curve["held_out"].iloc[0] > curve["held_out"].iloc[-1]
    assert curve["held_out"].iloc[-1] == pytest.approx(prices.leaderboard.at["decision_tree", "rmse"])


def test_gradient_descent_converges_or_is_shown_to_diverge():
    frame = linear().assign(a=lambda f: 100 * f.a)
    runs, least = descents(mllab.compare_regressors(frame, "y", models=["linear"]))
    fates = runs.groupby(["scaled", "rate"])["fate"].last()
    assert (fates[True, 0.01], fates[True, 0.3], fates[True, 10]) == (
        "still descending",
        "converged",
        "diverged",
    )
    assert set(fates[False]) == {"diverged"}
    assert least == pytest.approx(np.linalg.lstsq(frame[list("abc")].assign(one=1), frame.y)[1][0] / 400)


def test_worst_rows_and_confusion_cells(prices, moons):
    worst = prices.worst_rows("linear", 3)
    assert list(worst["error"].abs()) == list(prices.held_out("linear")["error"].abs().nlargest(3))
    assert list(worst["price"]) == list(worst["actual"])
    held, cell = moons.held_out("logistic"), moons.confused_rows("是", ">50K", "logistic")
    assert len(cell) == ((held["actual"] == "是") & (held["predicted"] == ">50K")).sum() > 0
    assert set(cell["class"]) == {"是"}


def test_the_scatter_of_many_rows_keeps_the_worst_misses():
    results = mllab.compare_regressors(linear(3000), "y", models=["linear"], folds=2, split="shuffled")
    drawn = results.chart("predictions").data["row"]
    assert len(drawn) < 3000 and results.worst_rows(count=20)["row"].isin(drawn).all()


def test_every_chart_draws_whatever_the_names(prices, moons):
    needs = {"error_by_column": "by", "dependence": "by"}
    for results, by in ((prices, "size"), (moons, ODD)):
        for name in set(results.chart_names) - {"curves", "over_time"}:
            options = {"parameter": "depth", "model": "decision_tree"} if name == "parameter" else {}
            svg = vl_convert.vegalite_to_svg(
                results.chart(name, **options, **({"by": by} if name in needs else {})).to_dict()
            )
            assert svg.count("<path") > 5 and "role-title" in svg, name


def test_regions_show_margins_and_support_vectors(moons):
    frame = moons.chart("regions", models=["linear_svm", "kernel_svm"]).data
    counts = frame.groupby(["model", "part"]).size()
    assert all(
        0 < counts[model, "support"] < 200 and counts[model, "margin"]
        for model in ("Linear SVM", "Kernel SVM")
    )
    regions = frame.query("part == 'region' and model == 'Kernel SVM'")
    assert list(regions.query("x <= 0 < x2 and y <= 1 < y2")["label"]) == ["是"]
    assert list(regions.query("x <= 1 < x2 and y <= -0.5 < y2")["label"]) == [">50K"]


def test_tuning_adds_better_rows_that_can_be_reproduced():
    results = mllab.compare_regressors(linear(), "y", models=[("knn", {"k": 150})])
    tuned = results.tune(60)
    assert (
        tuned.best == "knn_tuned"
        and tuned.leaderboard.at["knn", "rmse"] == results.leaderboard.at["knn", "rmse"]
    )
    assert len(tuned.tuned_parameters) == 5 and tuned.tuned_parameters["k"].max() < 150
    choices = {name: value for name, value in tuned.study.choices().items() if name != "positive"}
    again = mllab.compare_regressors(linear(), **choices)
    assert list(again.leaderboard["rmse"]) == list(tuned.leaderboard["rmse"])
