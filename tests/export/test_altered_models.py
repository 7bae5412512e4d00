"""An altered saved model is refused, and never crashes the process or fills its memory."""

import json
import tracemalloc
import zipfile

import numpy as np
import pytest
import skops.io
from scipy import sparse
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    IsolationForest,
    RandomForestClassifier,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC, SVR, NuSVC
from threadpoolctl import threadpool_limits

import mllab
from mllab.export import lightgbm_text, model_archive
from mllab.export.soundness import Unsound, check_estimator
from tests.export.altered import RELEASED, Opened, members, zipped

FAR = 10**8
X = np.random.default_rng(0).normal(size=(90, 4))
Y = np.arange(90) % 3


def released(name):
    return (RELEASED / f"{name}.mllab").read_bytes()


def root(field, value):
    def change(nodes):
        nodes[field][0] = value
        return nodes

    return change


def first_digit(field, digit):
    """The text keeps its length, on which the places of its trees depend."""

    def change(text):
        place = text.index(f"\n{field}=", text.index("\nTree=")) + len(field) + 2
        return text[:place] + digit + text[place + 1 :]

    return change


@pytest.mark.parametrize(
    ("name", "attribute", "change"),
    [
        ("regression-decision_tree", "nodes", root("left_child", FAR)),
        ("regression-decision_tree", "nodes", root("right_child", 0)),
        ("regression-random_forest", "nodes", root("feature", FAR)),
        ("regression-extra_trees", "nodes", root("feature", -FAR)),
        ("regression-decision_tree", "node_count", lambda count: 1),
        ("regression-gradient_boosting", "trees_", first_digit("right_child", "9")),
        ("regression-gradient_boosting", "trees_", first_digit("split_feature", "9")),
        ("regression-gradient_boosting", "trees_", first_digit("num_leaves", "9")),
        ("regression-gradient_boosting", "trees_", first_digit("decision_type", "1")),
        ("regression-gradient_boosting", "trees_", lambda text: text.replace("tree_sizes=", "tree_sizes=9")),
        ("regression-gradient_boosting", "trees_", lambda text: text.replace("iteration=1", "iteration=9")),
        ("regression-gradient_boosting", "trees_", lambda text: text[: len(text) // 2]),
        ("regression-svr_rbf", "_dual_coef_", lambda values: values[:, :1]),
        ("regression-svr_rbf", "support_", lambda rows: np.tile(rows, 10_000)),
        ("classification-kernel_svm", "_n_support", lambda counts: counts + np.int32([FAR, -FAR])),
        ("clustering-kmeans", "cluster_centers_", lambda centres: centres[:, :1]),
        ("clustering-hdbscan", "_y", lambda labels: labels + FAR),
        ("classification-logistic", "park", lambda column: FAR),
    ],
)
def test_a_wrong_index_is_refused_before_anything_is_predicted(name, attribute, change):
    with pytest.raises(mllab.InputError, match="damaged") as refusal:
        mllab.load(Opened(released(name)).change(attribute, change).saved())
    assert isinstance(refusal.value.__cause__, Unsound)


def test_an_old_tree_of_tiny_nodes_is_refused_before_they_are_widened():
    tiny = np.zeros(1_000_000, [("left_child", "i1")])
    content = Opened(released("regression-decision_tree")).change("nodes", lambda _: tiny).saved()
    with pytest.raises(mllab.InputError, match="damaged") as refusal:
        mllab.load(content)
    assert "no tree's nodes" in str(refusal.value.__cause__)


def test_a_model_that_is_rewritten_unchanged_still_loads():
    content = Opened(released("regression-decision_tree")).change("nodes", lambda nodes: nodes).saved()
    assert mllab.load(content).name == "Decision tree"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("estimator", "rows", "damage"),
    [
        (
            HistGradientBoostingClassifier(max_iter=2),
            X,
            lambda m: root("left", FAR)(m._predictors[0][0].nodes),
        ),
        (
            HistGradientBoostingClassifier(max_iter=2),
            X,
            lambda m: root("feature_idx", 4)(m._predictors[1][2].nodes),
        ),
        (GradientBoostingClassifier(n_estimators=2), X, lambda m: setattr(m, "n_features_in_", 1)),
        (RandomForestClassifier(2), X, lambda m: delattr(m.estimators_[0], "n_features_in_")),
        (IsolationForest(n_estimators=2), X, lambda m: setattr(m.estimators_[0], "_validate_X_predict", abs)),
        (SVC(), sparse.csr_array(X), lambda m: m.support_vectors_.indices.put(0, FAR)),
        (SVR(), sparse.csr_matrix(X), lambda m: m.support_vectors_.indptr.put(1, FAR)),
        (SVC(kernel="precomputed"), X @ X.T, lambda m: m.support_.put(0, FAR)),
        (NuSVC(), X, lambda m: setattr(m, "_intercept_", m._intercept_[:1])),
        (KNeighborsClassifier(algorithm="brute"), X, lambda m: setattr(m, "n_samples_fit_", FAR)),
        (OneHotEncoder(drop="first"), X.round(), lambda m: setattr(m, "_n_features_outs", [1] * 4)),
        (
            OneHotEncoder(max_categories=3),
            X.round(),
            lambda m: m._default_to_infrequent_mappings[0].put(0, 9),
        ),
    ],
)
def test_a_users_own_estimator_passes_until_it_is_damaged(estimator, rows, damage):
    with threadpool_limits(1):
        check_estimator(estimator.fit(rows, Y))
    damage(estimator)
    with pytest.raises(Unsound):
        check_estimator(estimator)


@pytest.mark.parametrize("algorithm", ["kd_tree", "ball_tree"])
def test_search_trees_are_never_loaded(algorithm):
    model = skops.io.dumps(KNeighborsClassifier(algorithm=algorithm).fit(X, Y))
    with pytest.raises(mllab.InputError, match=r"asks to run sklearn\."):
        mllab.load(zipped(members(released("regression-knn")) | {"model.skops": model}))


@pytest.mark.parametrize(
    "settings",
    [
        {"objective": "multiclass", "num_class": 3},
        {"objective": "binary"},
        {"objective": "tweedie", "min_data_in_leaf": 80},  # trees of one leaf
        {"objective": "l1", "min_data_per_group": 1, "cat_smooth": 0, "min_data_in_leaf": 2},
    ],
)
def test_whatever_lightgbm_writes_is_sound(settings):
    import lightgbm

    rows = lightgbm.Dataset(np.column_stack([np.arange(90) % 6, X]), Y, categorical_feature=[0])
    assert lightgbm_text.is_sound(lightgbm.train(settings | {"verbose": -1}, rows, 3).model_to_string())


def bombs(size):
    good = released("regression-baseline")
    outer = members(good)
    yield zipped(outer | {"model.skops": bytes(size)}, zipfile.ZIP_DEFLATED)
    yield zipped(outer | {"mllab.json": b"[" + b"[]," * (size // 40) + b"[]]"}, zipfile.ZIP_DEFLATED)
    yield Opened(good).change("constant_", lambda _: np.zeros(size // 8)).saved(zipfile.ZIP_DEFLATED)
    repeated = Opened(good).change("constant_", lambda _: np.zeros(size // 800))
    array = dict(repeated.attributes)["constant_"]
    repeated.schema["content"]["content"] |= {f"copy {n}": array for n in range(300)}
    yield zipped(members(repeated.saved()), zipfile.ZIP_DEFLATED)
    matrix = skops.io.dumps(sparse.csr_array((size // 4, 1)))
    yield zipped(outer | {"model.skops": matrix})
    wide = Opened(released("regression-decision_tree"))
    wide.change_node(dict(wide.attributes)["tree_"]["__reduce__"]["args"]["content"][0], lambda _: size // 8)
    yield wide.saved()


def test_a_file_that_unpacks_out_of_all_proportion_is_refused_in_little_memory(monkeypatch):
    size = 30_000_000
    monkeypatch.setattr(model_archive, "ALWAYS_ALLOWED", size // 10)
    for content in bombs(size):
        tracemalloc.start()
        try:
            with pytest.raises(mllab.InputError, match="would unpack"):
                mllab.load(content)
            assert tracemalloc.get_traced_memory()[1] < size / 5
        finally:
            tracemalloc.stop()


def test_a_real_model_that_shrinks_very_well_is_saved_so_that_it_opens(monkeypatch):
    monkeypatch.setattr(model_archive, "ALWAYS_ALLOWED", 0)
    estimator = model_archive.Archive(model_archive.pack({}, skops.io.dumps(np.zeros(10**6)))).estimator(str)
    assert len(skops.io.loads(estimator)) == 10**6


@pytest.mark.parametrize("change", [{"format": "1"}, {"format": -5}, {"versions": 3}, {"predictor": {}}])
def test_a_strange_manifest_is_a_plain_refusal(change):
    outer = members(released("regression-baseline"))
    with pytest.raises(mllab.InputError, match="damaged"):
        mllab.load(zipped(outer | {"mllab.json": json.dumps(json.loads(outer["mllab.json"]) | change)}))
