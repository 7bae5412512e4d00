"""Standard errors against the textbook and a numerical Hessian; trees, descent and the perceptron."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import log_softmax
from sklearn.linear_model import Perceptron

import mllab
from mllab.analysis.descent import Bowl
from mllab.analysis.lessons import perceptron_steps
from mllab.core.blocks import Button
from mllab.core.errors import InputError
from mllab.estimators.descent import descend
from mllab.views.regression.descent import _rates
from mllab.views.view import sections
from tests.samples import salaries

PLAIN = {"split": "holdout"}  # one fit is enough


@pytest.fixture(scope="module")
def plots():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"year": random.uniform(1990, 2020, 150), "rain": random.normal(5, 2, 150)})
    frame["soil"] = random.choice(["clay", "loam", "sand"], 150)
    score = 0.05 * (frame.year - 2005) + 0.2 * (frame.rain - 5) + 0.5 * (frame.soil == "loam")
    frame["crop"] = np.exp(2 + score + random.normal(0, 0.2, 150))
    frame["kind"] = np.array(list("abc"))[np.digitize(score + random.logistic(size=150), [-0.5, 1])]
    design = np.column_stack(
        [np.ones(150), frame.year, frame.rain, frame.soil == "loam", frame.soil == "sand"]
    )
    return frame, design


def least_squares(design, y):
    inverse, freedom = np.linalg.pinv(design), len(y) - design.shape[1]
    values = inverse @ y
    errors = np.linalg.norm(inverse, axis=1) * np.linalg.norm(y - design @ values) / np.sqrt(freedom)
    reach = stats.t.ppf(0.975, freedom) * errors
    chances = 2 * stats.t.sf(abs(values / errors), freedom)
    return np.column_stack([values, errors, chances, values - reach, values + reach])


@pytest.mark.parametrize("scaling", ["standard", "minmax", "none"])
def test_least_squares_has_the_textbooks_statistics(plots, scaling):
    frame, design = plots
    results = mllab.compare_regressors(
        frame.drop(columns="kind"), "crop", models=["linear", "ridge"], scaling=scaling, **PLAIN
    )
    table = results.coefficients("linear")
    assert list(table) == ["coefficient", "std_error", "p_value", "low", "high"]
    assert list(table.index) == ["(intercept)", "year", "rain", "soil = loam", "soil = sand"]
    assert table.to_numpy() == pytest.approx(least_squares(design, frame["crop"]), rel=1e-6)
    assert list(results.coefficients("ridge")) == ["coefficient"]
    ordered = results.terms("linear")["importance"]
    assert ordered["rain"] == pytest.approx(table.at["rain", "coefficient"] * frame["rain"].std(ddof=0))
    assert ordered.iloc[:-1].is_monotonic_decreasing and ordered.index[-1] == "(intercept)"


def test_a_term_that_repeats_another_has_no_error_and_spoils_no_other(plots):
    frame, design = plots
    twice = frame.drop(columns="kind").assign(inches=frame["rain"] / 2.54)
    table = mllab.compare_regressors(twice, "crop", models=["linear"], **PLAIN).coefficients()
    assert (
        list(table.index[table["std_error"].isna()]) == ["rain", "inches"]
        and "inches" in table.attrs["notes"][0]
    )
    assert table.at["year", "std_error"] == pytest.approx(least_squares(design, frame["crop"])[1, 1])


def test_a_polynomial_is_written_in_the_tables_units(plots):
    frame, design = plots
    results = mllab.compare_regressors(
        frame.drop(columns="kind"), "crop", models=[("polynomial", {"degree": 2})], **PLAIN
    )
    year, rain, table = frame.year, frame.rain, results.coefficients()
    assert list(table.index[1:6]) == ["year", "rain", "year²", "year × rain", "rain²"]
    design = np.column_stack([design[:, :3], year**2, year * rain, rain**2, design[:, 3:]])
    assert table.to_numpy() == pytest.approx(least_squares(design, frame["crop"]), rel=1e-4)
    written = results.equation().split(" = ", 1)[1].replace("− ", "-").replace("+ ", "").split()
    rounded = [float(word) for word in written if word.lstrip("-")[0].isdigit()]
    assert design @ rounded == pytest.approx(results.predict(frame), abs=frame["crop"].std() / 50)


def test_a_glm_has_quasi_likelihood_errors_and_ratios(plots):
    frame, design = plots
    results = mllab.compare_regressors(frame.drop(columns="kind"), "crop", models=["glm"], **PLAIN)
    mean, table = results.predict(frame), results.terms()
    dispersion = ((frame["crop"] - mean) ** 2 / mean).sum() / 145
    errors = np.sqrt(dispersion * np.diag(np.linalg.inv(design.T * mean @ design)))
    assert list(results.coefficients()["std_error"]) == pytest.approx(errors, rel=1e-4)
    assert table.at["soil = loam", "ratio_low"] < np.exp(0.5) < table.at["soil = loam", "ratio_high"]
    assert results.equation().startswith("log(crop) = ")


@pytest.mark.parametrize("classes", [2, 3])
def test_logistic_errors_are_the_curvature_of_the_likelihood(plots, classes):
    frame = plots[0][["rain", "kind"]].replace({"c": "b"} if classes == 2 else {})
    results = mllab.compare_classifiers(frame, "kind", models=[("logistic", {"penalty": "none"})], **PLAIN)
    table = pd.concat(results.coefficients(label=label) for label in "bc"[: classes - 1])
    codes, best = pd.factorize(frame["kind"], sort=True)[0], table["coefficient"].to_numpy()

    def loss(weights):
        scores = np.column_stack([0 * codes, *(a + b * frame["rain"] for a, b in weights.reshape(-1, 2))])
        return -log_softmax(scores, axis=1)[np.arange(150), codes].sum()

    steps = 1e-4 * np.eye(len(best))
    hessian = [
        [
            (loss(best + a + b) - loss(best + a - b) - loss(best - a + b) + loss(best - a - b)) / 4e-8
            for a in steps
        ]
        for b in steps
    ]
    assert list(table["std_error"]) == pytest.approx(np.sqrt(np.diag(np.linalg.inv(hessian))), rel=1e-3)
    assert results.terms(label="b").at["rain", "odds_ratio"] == pytest.approx(np.exp(best[1]))


def test_separated_classes_and_unfinished_descent_get_a_reason_and_no_errors(plots):
    frame = plots[0][["rain"]].assign(wet=lambda frame: frame["rain"] > 5)
    parted = mllab.compare_classifiers(frame, "wet", models=[("logistic", {"penalty": "none"})], **PLAIN)
    hasty = [("gradient_descent", {"steps": 3, "learning_rate": 0.01})]
    stopped = mllab.compare_regressors(plots[0][["rain", "crop"]], "crop", models=hasty, **PLAIN)
    for results, why in ((parted, "separate"), (stopped, "stopped short")):
        table = results.coefficients()
        assert table["p_value"].isna().all() and why in table.attrs["notes"][0]


def test_a_level_with_one_class_is_not_ranked_first(plots):
    frame = plots[0].assign(good=lambda frame: (frame["kind"] == "c") & (frame["soil"] != "sand"))
    models = [("logistic", {"penalty": "none"})]
    table = mllab.compare_classifiers(frame[["rain", "soil", "good"]], "good", models=models, **PLAIN).terms()
    assert list(table.index[-2:]) == ["soil = sand", "(intercept)"] and "sand" in table.attrs["notes"][0]


def test_a_button_adds_the_model_that_has_p_values(plots):
    results = mllab.compare_regressors(plots[0][["rain", "crop"]], "crop", models=["ridge"], **PLAIN)
    [button] = [
        b for b in sections(results, lambda view: view.id == "equation")[0].blocks if isinstance(b, Button)
    ]
    run = SimpleNamespace(state=results.state.copy())

    def revise(results, **changes):
        run.found = run.comparison = results.revise(**changes)
        return run

    button.press(SimpleNamespace(revise=revise))
    assert run.found.viewed(run.state).coefficients()["p_value"].notna().all()


def test_the_drawn_tree_ends_in_its_rules():
    results = mllab.compare_regressors(
        salaries(), "salary", models=[("decision_tree", {"depth": 4})], **PLAIN
    )
    boxes, rules = results.chart("tree", depth=2).data, results.rules(depth=2)
    assert list(boxes["rule"][boxes["last"]]) == list(rules["if"]) and rules["rows"].sum() == 10
    assert boxes["answer"].iloc[0] == "All rows" and not boxes.duplicated(["left", "middle"]).any()
    for wrong in ([], [0], [np.nan], [1] * 9):
        with pytest.raises(InputError, match="learning rates"):
            results.chart("contours", rates=wrong)


def test_the_path_on_the_contours_is_gradient_descents_own(plots):
    x, y = plots[0]["rain"].to_numpy(), plots[0]["crop"].to_numpy()
    bowl, (weights, costs) = Bowl.of(x, y), descend(x[:, None], y, 0.02, 30)
    path = bowl.path(0.02, 30)
    assert path[-1] == pytest.approx(weights) and bowl.cost(path[:-1]) == pytest.approx(costs)
    assert [np.mean((a + b * x - y) ** 2) / 2 for a, b in bowl.contour(70, 9)] == pytest.approx([70] * 9)
    for times, diverges in ((0.99, False), (1.01, True)):
        assert (bowl.cost(bowl.path(times * bowl.steepest_rate, 300))[-1] > costs[0]) == diverges


@pytest.mark.parametrize("text", ["0.1, 0.5", "0.1,0.5", "0,1; 0,5", "0,1 0,5", "0,1, 0,5", "1e-1，.5"])
def test_rates_are_read_as_people_write_them(text):
    assert _rates(text) == [0.1, 0.5]


def test_the_perceptron_ends_where_scikit_learns_does():
    points = np.random.default_rng(3).normal([50, 0], [10, 1], (60, 2))
    member = points @ [0.1, 1] > 5.3
    last, order = perceptron_steps(points, member).iloc[-1], np.random.default_rng(0).permutation(60)
    standard = (points - points.mean(axis=0)) / points.std(axis=0)
    theirs = Perceptron(shuffle=False, tol=None, max_iter=200).fit(standard[order], member[order])
    assert last["wrong"] == 0
    assert last["intercept"] + points @ last[["across", "up"]] == pytest.approx(
        theirs.decision_function(standard)
    )
