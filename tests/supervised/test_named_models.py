"""Models from other libraries, and those that stand in for scikit-learn's, give the same answers as they."""

import sys

import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_wine
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import ElasticNet
from sklearn.preprocessing import scale

import mllab
from mllab.estimators.discriminant import ShrunkQda
from mllab.estimators.gaussian_process import ProcessRegressor
from mllab.estimators.lasso import AutoElasticNet
from mllab.estimators.other_boosters import CatBoostClassifier, CatBoostRegressor, XGBClassifier, XGBRegressor
from mllab.export import model_file
from mllab.tasks.supervised import extra_boosters
from tests.export.altered import Opened
from tests.samples import linear, mixed

pytestmark = [pytest.mark.filterwarnings("ignore"), pytest.mark.usefixtures("one_thread")]


def with_levels(rows, seed):
    random = np.random.default_rng(seed)
    codes = random.integers(-2, [38 + seed, 2], (rows, 2))  # later seeds have a level that the first lacks
    X = np.column_stack([codes, random.normal(size=rows), random.integers(0, 4, rows), np.ones(rows)])
    return X, X[:, 0] % 3 + (X[:, 1] == 0) + X[:, 2] * X[:, 3] + random.normal(size=rows)


@pytest.mark.parametrize(
    ("kind", "classes"),
    [(XGBRegressor, 0), (CatBoostRegressor, 0)]
    + [(kind, count) for kind in (XGBClassifier, CatBoostClassifier) for count in (2, 4)],
)
def test_copied_trees_predict_as_the_library_does(kind, classes, monkeypatch, tmp_path):
    (X, y), (new, _) = with_levels(700, 0), with_levels(300, 1)
    y = np.digitize(y, [1, 2, 3][: classes - 1]) if classes else scale(y)
    grown, grow = [], kind._grow
    monkeypatch.setattr(kind, "_grow", lambda *given: grown.append(grow(*given)) or grown[-1])
    monkeypatch.chdir(tmp_path)
    ours = kind(0.3, 25, 5, categories=(0, 1), refit=True).fit(X, y)
    theirs, cells = grown[-1][0], ours._cells(new)
    if "XGB" in kind.__name__:
        expected = theirs.predict(ours._matrix(cells))
        expected = np.column_stack([1 - expected, expected]) if classes == 2 else expected
    else:
        expected = theirs.predict(ours._pool(cells), "Probability" if classes else "RawFormulaVal")
    assert (ours.predict_proba if classes else ours.predict)(new) == pytest.approx(expected, abs=1e-5)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("kind", [XGBRegressor, CatBoostRegressor])
def test_a_booster_stops_on_the_folds_that_it_is_given(kind):
    random, groups = np.random.default_rng(0), np.arange(720) // 12
    X, y = random.normal(size=(60, 5))[groups], random.normal(size=60)[groups]
    assert 4 * kind(0.3, 60).fit(X, y, groups % 6).rounds_ < kind(0.3, 60).fit(X, y).rounds_


@pytest.mark.parametrize("kind", [XGBClassifier, CatBoostClassifier])
def test_a_booster_takes_a_class_that_an_inner_fold_has_all_of(kind):
    y = np.append(0, 1 + np.arange(59) % 2)
    fitted = kind(0.5, 10, 2).fit(y[:, None], y, np.arange(60) // 10)
    assert list(fitted.held_out_.argmax(axis=1)[1:]) == list(y[1:10])


def test_without_xgboost_and_catboost_models_are_listed_and_saved_ones_open_safely(monkeypatch):
    def spoil(table):
        return table[:1, :1] + 10**8

    frame, models = mixed(80), [(id, {"rounds": 5}) for id in ("xgboost", "catboost")]
    results = mllab.compare_regressors(frame, "price", features=["size", "colour"], models=models, folds=2)
    saved = {id: model_file.dump(results.predictor(id)) for id, _ in models}
    for id, content in saved.items():
        monkeypatch.setitem(sys.modules, id, None)
        assert list(mllab.load(content).predict(frame)) == list(results.predict(frame, model=id))
        with pytest.raises(mllab.InputError, match="damaged"):
            mllab.load(
                Opened(content).change("questions" if id == "catboost" else "thresholds", spoil).saved()
            )
        with pytest.raises(extra_boosters.Unsuitable, match=r"not installed.*\[boosters\]"):
            results.task.models[id].build(None)
    assert extra_boosters.installed() == []


@pytest.mark.parametrize(("rows", "shrinkage"), [(1, 0.0), (1, 0.2), (9, 0.2)])
def test_qda_is_scikit_learns(rows, shrinkage):
    X, y = load_wine(return_X_y=True)
    X = scale(X)
    theirs = QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=shrinkage).fit(X[::rows], y[::rows])
    ours = ShrunkQda(shrinkage).fit(X[::rows], y[::rows])
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=1e-6)


def test_the_elastic_net_is_scikit_learns_in_any_unit():
    X, y = load_diabetes(return_X_y=True)
    ours = AutoElasticNet().fit(scale(X), 1e6 * y)
    theirs = ElasticNet(ours.alpha_).fit(scale(X), scale(y))
    assert ours.coef_ / (1e6 * y.std()) == pytest.approx(theirs.coef_, abs=1e-3)


def test_huber_keeps_its_line_beside_wild_targets():
    frame = linear(100, noise=0.1)
    wild = frame.assign(y=frame["y"].mask(frame.index % 20 == 0, 1e5))
    clean, robust = (
        mllab.compare_regressors(rows, "y", models=[id], folds=2).coefficients(id)["coefficient"]
        for rows, id in ((frame, "linear"), (wild, "huber"))
    )
    assert robust.to_numpy() == pytest.approx(clean.to_numpy(), abs=0.05)


def test_a_gaussian_process_finds_the_noise_and_states_its_limit():
    random = np.random.default_rng(0)
    X = random.uniform(0, 10, (150, 1))
    y = np.sin(X[:, 0]) + random.normal(0, 0.2, 150)
    noise = ProcessRegressor().fit(X, y).estimator_.kernel.k2.noise_level
    assert np.sqrt(noise) * y.std() == pytest.approx(0.2, rel=0.15)
    board = mllab.compare_regressors(linear(2501), "y", models=["gaussian_process"]).leaderboard
    assert board.at["gaussian_process", "status"] == "skipped"
    assert "at most 2,500 rows" in board.at["gaussian_process", "reason"]
