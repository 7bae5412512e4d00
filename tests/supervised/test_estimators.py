"""Our estimators keep scikit-learn's conventions, and agree with its own where they stand in for them."""

import ast
import pkgutil
from collections import Counter
from importlib import import_module

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import load_digits, make_friedman1
from sklearn.ensemble import (
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Lasso, Ridge
from sklearn.metrics import root_mean_squared_error
from sklearn.metrics.pairwise import pairwise_kernels, rbf_kernel
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVR
from sklearn.utils.estimator_checks import check_estimator

from mllab import estimators
from mllab.estimators.bases import Expanded, GaussianBumps, RadialUnits, Splines
from mllab.estimators.best_of import BestOf
from mllab.estimators.boosting import BoostingClassifier, BoostingRegressor
from mllab.estimators.clusterer import Clusterer, FlooredMixture
from mllab.estimators.descent import GradientDescentRegressor
from mllab.estimators.discriminant import ShrunkQda
from mllab.estimators.distances import kernel_matrix
from mllab.estimators.donors import DonorImputer
from mllab.estimators.encoding import ColumnEncoder
from mllab.estimators.exact_svm import SharedKernel
from mllab.estimators.forest import ForestClassifier, ForestRegressor
from mllab.estimators.gaussian_process import ProcessClassifier, ProcessRegressor
from mllab.estimators.globe import GlobeKde
from mllab.estimators.histogram import Histogram
from mllab.estimators.inner import clearly_lower, rows_to_judge
from mllab.estimators.joint import JointDensity
from mllab.estimators.kde import Kde
from mllab.estimators.kernels import Landmarks
from mllab.estimators.lasso import AutoElasticNet
from mllab.estimators.logarithm import LogTarget
from mllab.estimators.margins import Margins
from mllab.estimators.mixture import Mixture
from mllab.estimators.neighbours import KdeBayes, NeighboursClassifier, NeighboursRegressor
from mllab.estimators.network import NetworkClassifier, NetworkRegressor
from mllab.estimators.other_boosters import CatBoostClassifier, CatBoostRegressor, XGBClassifier, XGBRegressor
from mllab.estimators.ridge import AutoRidge
from mllab.estimators.scaling import ColumnScaler
from mllab.estimators.steps import StepScaler
from mllab.estimators.svm import LandmarksFirst, LandmarkSvc, LandmarkSvr
from mllab.estimators.tsne import TsnePlacer
from mllab.estimators.words import WordWeights
from mllab.estimators.wrappers import Blend, Committee, Labelled, OnSample
from mllab.export.source import Source

pytestmark = pytest.mark.usefixtures("one_thread")
OURS = [
    AutoElasticNet(),
    AutoRidge(),
    BestOf([Ridge(1.0), Ridge(10.0)]),
    BestOf([GaussianNB()]),
    Blend([Ridge(1.0), Ridge(10.0)], [0.5, 0.5]),
    BoostingClassifier(0.5, 5, 4),
    BoostingRegressor(0.5, 5, 4),
    CatBoostClassifier(0.5, 5, 2),
    CatBoostRegressor(0.5, 8, 2),
    Committee(ForestRegressor(2), 2),
    Expanded(Splines()),
    ColumnEncoder([0], [], {}, []),
    ForestClassifier(3),
    ForestRegressor(3),
    GaussianBumps(),
    GradientDescentRegressor(steps=50),
    KdeBayes(),
    Labelled(GaussianNB()),
    Landmarks(count=10),
    LandmarkSvc(C=1, gamma=0.1, landmarks=20),
    LandmarksFirst(LandmarkSvr(C=10, gamma=0.01, landmarks=20), SVR()),
    LandmarkSvr(C=10, gamma=0.01, landmarks=20),
    LogTarget(Ridge(), 100),
    NeighboursClassifier(),
    NeighboursRegressor(),
    NetworkClassifier(32, 1, epochs=15),
    NetworkRegressor(32, 1, epochs=15),
    OnSample(Ridge(), 100),
    ProcessClassifier("rbf", 3, kernel_rows=8),
    ProcessRegressor("rbf", 3, kernel_rows=30),
    RadialUnits(5),
    SharedKernel(BestOf([SVC(), SVC(C=10)])),
    SharedKernel(BestOf([SVR(), SVR(C=10)])),
    ShrunkQda(),
    Splines(),
    StepScaler(),
    WordWeights(),
    XGBClassifier(0.5, 5, 2),
    XGBRegressor(0.5, 8, 2),
]
ROWS = np.random.default_rng(0).random((30, 3))
UNSUPERVISED = [
    Clusterer(FrozenEstimator(KMeans(2, random_state=0).fit(ROWS)), np.arange(3)),
    ColumnScaler(),
    DonorImputer(),
    FlooredMixture(),
    GlobeKde(bandwidth=1),
    Histogram(5),
    JointDensity(Mixture(1), [0], []),
    Kde(),
    Margins(),
    Mixture(1),
    TsnePlacer(ROWS, ROWS[:, :2]),
]
UNREAD, ONE_WIDTH = "Its fit does not look at the rows.", "It is made for rows of three columns."
EXPECTED_FAILURES = {
    ColumnEncoder: {UNREAD: "estimator_sparse_tag"},
    ColumnScaler: {"It transforms its own fences, which may be infinite.": "estimators_nan_inf"},
    Clusterer: {
        UNREAD: "estimator_sparse_tag estimator_sparse_array estimator_sparse_matrix",
        ONE_WIDTH: "estimators_dtypes fit_idempotent",
    },
    TsnePlacer: {
        UNREAD: "estimator_sparse_tag",
        ONE_WIDTH: "estimators_dtypes fit_idempotent transformers_unfitted_stateless",
    },
    GlobeKde: {
        "It takes two columns, a latitude and a longitude.": "fit_score_takes_y pipeline_consistency "
        "methods_sample_order_invariance methods_subset_invariance fit2d_1feature"
    },
}


def test_every_estimator_is_checked():
    modules = [
        import_module(f"mllab.estimators.{one.name}") for one in pkgutil.iter_modules(estimators.__path__)
    ]
    ours = {
        kind
        for module in modules
        for kind in vars(module).values()
        if isinstance(kind, type) and issubclass(kind, BaseEstimator) and kind.__module__ == module.__name__
    }
    bases = {base for kind in ours for base in kind.__bases__}
    assert ours - bases - set(map(type, OURS + UNSUPERVISED)) == set()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", OURS + UNSUPERVISED, ids=lambda estimator: type(estimator).__name__)
def test_scikit_learns_checks_pass(estimator):
    checks = check_estimator(estimator, on_fail=None)
    assert len(checks) > 30
    failed = {c["check_name"]: str(c["exception"])[:200] for c in checks if c["status"] == "failed"}
    expected = " ".join(EXPECTED_FAILURES.get(type(estimator), {}).values()).split()
    assert set(failed) == {f"check_{name}" for name in expected}, failed


def test_all_can_stand_in_one_script():
    source = Source()
    source.write(OURS)
    tree = ast.parse(source.definitions)
    names = [node.name for node in tree.body if hasattr(node, "name")]
    targets = [node.targets[0] for node in tree.body if isinstance(node, ast.Assign)]
    names += [part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)]
    assert [name for name, count in Counter(names).items() if count > 1] == []
    exec("\n".join([*source.imports, source.definitions]), {"__name__": __name__})


def test_with_every_row_a_landmark_it_is_liblinears_machine_on_the_kernels_root():
    X, y = make_friedman1(80, noise=1, random_state=0)
    y = (y - y.mean()) / y.std()
    values, vectors = np.linalg.eigh(rbf_kernel(X, gamma=0.5))
    root = vectors * np.sqrt(values)
    theirs = LinearSVR(
        C=3, epsilon=0.4, loss="squared_epsilon_insensitive", dual=False, tol=1e-9, intercept_scaling=100
    )
    ours = LandmarkSvr(C=3, gamma=0.5, epsilon=0.4).fit(X, y)
    assert ours.predict(X) == pytest.approx(theirs.fit(root, y).predict(root), abs=0.02)


def test_the_exact_machine_takes_over_where_landmarks_are_too_few():
    X, y = load_digits(return_X_y=True)
    y = (y - y.mean()) / y.std()
    ours = LandmarksFirst(LandmarkSvr(landmarks=100), SVR()).fit(X[:900], y[:900])
    assert ours.predict(X[900:]) == pytest.approx(SVR().fit(X[:900], y[:900]).predict(X[900:]))


@pytest.mark.parametrize(("noise", "allowed"), [(0.1, 1.05), (20, 1.0)])
def test_a_forest_is_as_good_as_scikit_learns(noise, allowed):
    X, y = make_friedman1(3000, 5, noise=noise, random_state=0)
    ours, theirs = (
        root_mean_squared_error(y[1000:], forest.fit(X[:1000], y[:1000]).predict(X[1000:]))
        for forest in (ForestRegressor(), RandomForestRegressor(random_state=0))
    )
    assert ours < allowed * theirs


def test_lasso_is_not_taken_in_by_columns_that_only_name_a_group():
    random, groups = np.random.default_rng(0), np.arange(120) // 10
    X, y = random.normal(size=(12, 30))[groups], random.normal(size=12)[groups]
    assert AutoElasticNet(1).fit(X, y, groups % 6).alpha_ > 10 * AutoElasticNet(1).fit(X, y).alpha_


def test_a_booster_stops_at_zero_only_if_the_target_does():
    random = np.random.default_rng(0)
    X = random.normal(size=(700, 3))
    y = np.maximum(X.sum(axis=1), 0)
    assert BoostingRegressor(0.3, 30).fit(X, y).predict(-3 * np.abs(X)).min() == 0
    assert BoostingRegressor(0.3, 30).fit(X, y - 1).predict(-3 * np.abs(X)).min() < -1


def test_more_rows_are_checked_where_few_go_wrong():
    random, classes = np.random.default_rng(0), np.arange(2)
    labels, normal = random.integers(0, 2, 900), random.normal(size=900)
    assert rows_to_judge(labels, classes, np.full(200, np.log(2))) == 100  # toss-ups
    assert rows_to_judge(labels, classes, np.repeat([np.log(2), 0], [10, 190])) == pytest.approx(1000)
    assert rows_to_judge(normal, None, normal[:200] ** 2) == 100
    assert rows_to_judge(normal, None, np.append(normal[:199] ** 2, 1e4)) == 3000
    assert rows_to_judge(np.append(normal, 100), None, normal[:200] ** 2) == 3000


def test_a_gain_that_one_subject_makes_is_not_clear():
    gains = np.repeat([1.0, *[-0.05] * 9], 30)
    assert not clearly_lower(-gains, 0 * gains)
    assert clearly_lower(-np.random.default_rng(0).permutation(gains), 0 * gains)


def test_a_forest_of_two_classes_votes_as_scikit_learns_does():
    random = np.random.default_rng(0)
    level = random.integers(0, 2, 600)
    X = np.column_stack([random.normal(size=600), level, 1 - level])
    y = X[:, 0] + 2 * level + random.normal(0, 0.5, 600) > 1
    ours = ForestClassifier(300, leaf_rows=20, column_share=1.0).fit(X, y)
    theirs = RandomForestClassifier(300, min_samples_leaf=20, max_features=1.0, random_state=0).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=0.08)


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_the_kernels_are_scikit_learns(kernel):
    X = np.random.default_rng(0).normal(size=(30, 4))
    expected = pairwise_kernels(X, X[:7], kernel, filter_params=True, gamma=0.3, degree=3, coef0=1)
    assert kernel_matrix(X, X[:7], kernel, 0.3, 3) == pytest.approx(expected)


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
@pytest.mark.parametrize("most_rows", [10, 1000])
def test_sharing_the_kernel_changes_neither_the_choice_nor_the_machine(kernel, most_rows, monkeypatch):
    monkeypatch.setattr("mllab.estimators.exact_svm.MOST_SHARED_ROWS", most_rows)
    X, y = make_friedman1(200, noise=1, random_state=0)
    search = BestOf([SVR(kernel=kernel, C=C, coef0=1, gamma=0.3, tol=1e-6) for C in (0.01, 10)])
    ours = SharedKernel(search).fit(X[:150], 50 * y[:150])
    theirs = TransformedTargetRegressor(search.candidates[1], transformer=StandardScaler())
    assert ours.predict(X[150:]) == pytest.approx(
        theirs.fit(X[:150], 50 * y[:150]).predict(X[150:]), rel=1e-4
    )


def test_the_lasso_is_scikit_learns_at_the_penalty_that_it_names():
    X, y = make_friedman1(120, noise=2, random_state=0)
    ours = AutoElasticNet(1).fit(X, 1000 * y)
    name, _, parameters = ours.described()
    theirs = Lasso(**parameters, tol=1e-9).fit(X, 1000 * y)
    assert name == "Lasso" and ours.predict(X) == pytest.approx(theirs.predict(X), rel=1e-3)


def test_the_lasso_follows_an_exact_rule_as_closely_as_scikit_learns():
    income, noise = np.random.default_rng(0).normal(size=(2, 100))
    X = np.column_stack([income, income + 0.3 * noise])
    y = 10_000 * (X[:, 1] - X[:, 0])
    ours, theirs = (model.fit(X, y).predict(X) for model in (AutoElasticNet(1), Lasso()))
    assert root_mean_squared_error(y, ours) < root_mean_squared_error(y, theirs)


def test_a_k_d_tree_finds_the_neighbours_that_scikit_learn_does():
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=(1600, 2)), np.eye(8)[random.integers(0, 8, 1600)]])
    X, y = X.astype(np.float32).astype(float), random.normal(size=1500)
    theirs = KNeighborsRegressor(7, algorithm="brute").fit(X[:1500], y)
    assert NeighboursRegressor(7).fit(X[:1500], y).predict(X[1500:]) == pytest.approx(
        theirs.predict(X[1500:])
    )


def test_a_booster_that_goes_forward_in_time_learns_from_the_latest_rows():
    time = np.arange(900)
    X, y = time[:, None], np.where(time < 750, 0, 5) + np.random.default_rng(0).normal(0, 1, 900)
    booster = BoostingRegressor(extrapolates=True).fit(X, y + time / 100, 5 - time // 150)
    assert booster.predict([[910]]) == pytest.approx(14, abs=1.5)


def test_a_booster_that_goes_forward_in_time_does_not_lean_on_columns_that_drift_off():
    random = np.random.default_rng(0)
    cause, later = random.normal(size=900), np.arange(900) >= 750
    echoes = cause + random.normal(0, 0.2, (3, 900)) + 2 * later
    X, y = np.vstack([cause, echoes]).T, cause + random.normal(0, 0.2, 900)
    model = BoostingRegressor(extrapolates=True).fit(X[~later], y[~later], 4 - np.arange(750) // 150)
    namesake = HistGradientBoostingRegressor().fit(X[~later], y[~later])
    ours, theirs = (root_mean_squared_error(y[later], one.predict(X[later])) for one in (model, namesake))
    assert ours < 1.05 * theirs


def test_among_many_columns_a_booster_finds_two_that_act_together():
    X = np.random.default_rng(0).normal(size=(3000, 80))
    y = X[:, 0] + X[:, 0] * X[:, 1] + np.random.default_rng(1).normal(0, 0.2, 3000)
    models = BoostingRegressor(), HistGradientBoostingRegressor()
    ours, theirs = (model.fit(X[:2000], y[:2000]).predict(X[2000:]) for model in models)
    assert root_mean_squared_error(y[2000:], ours) < 1.05 * root_mean_squared_error(y[2000:], theirs)


def test_a_booster_is_no_surer_than_its_rows_allow():
    X = np.arange(100.0)[:, None]
    assert BoostingClassifier().fit(X, X[:, 0] < 50).predict_proba(X).min() == pytest.approx(1 / 400, rel=0.1)


def test_a_booster_is_sure_of_a_category_that_gives_the_class():
    X = np.column_stack([np.arange(160) % 6, np.random.default_rng(0).normal(size=160)])
    booster = BoostingClassifier(rounds=200, leaves=5, categories=(0,)).fit(X, X[:, 0])
    assert booster.predict_proba(X).max(axis=1).min() > 0.98
