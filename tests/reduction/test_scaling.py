"""The scaling that is chosen from the columns."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.preprocessing import RobustScaler, scale

import mllab
from mllab.estimators.scaling import ColumnScaler


def prepared(frame, **choices):
    results = mllab.compare_embeddings(frame, models=["pca"], **choices)
    return results.problem.X, " ".join(results.notes)


def test_ordinary_columns_are_standardised():
    frame = pd.DataFrame(np.random.default_rng(0).normal([5, 900], [1, 70], (200, 2)))
    X, notes = prepared(frame)
    np.testing.assert_allclose(X, scale(frame))
    assert "standardised" in notes


def test_a_very_skewed_column_is_logged_unless_standard_is_asked_for():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"people": random.lognormal(15, 2, 200), "life": random.normal(70, 8, 200)})
    X, notes = prepared(frame)
    np.testing.assert_allclose(X[:, 0], scale(np.log(frame["people"])), atol=0.01)
    assert "very skewed: “people”" in notes
    np.testing.assert_allclose(prepared(frame, scaling="standard")[0], scale(frame))
    np.testing.assert_allclose(prepared(frame, scaling="log")[0], scale(np.log(frame)), atol=0.02)


def test_robust_scaling_is_scikit_learns():
    X = np.random.default_rng(0).gamma(5, size=(300, 2))
    np.testing.assert_allclose(
        prepared(pd.DataFrame(X), scaling="robust")[0],
        RobustScaler(unit_variance=True).fit_transform(X),
        rtol=1e-3,
    )


def test_columns_in_one_unit_keep_it_whatever_their_names():
    digits = pd.DataFrame(load_digits().data[:400]).rename(columns=lambda n: chr(0x4E00 + n))
    X, notes = prepared(digits)
    np.testing.assert_array_equal(X, digits.loc[:, digits.nunique() > 1])
    assert "one unit" in notes
    assert "one unit" not in prepared(pd.DataFrame(load_breast_cancer().data))[1]


def test_a_mistyped_value_is_named_and_collapses_no_map():
    frame = pd.DataFrame(np.random.default_rng(0).normal(50, 5, (100, 2)), columns=["a", "b"])
    frame["town"] = [f"town {n}" for n in range(100)]
    frame.loc[41, "a"] = 50_000
    X, notes = prepared(frame, features=["a", "b"])
    assert np.delete(X[:, 0], 41).std() == pytest.approx(1)
    assert 5 < X[41, 0] < 12
    assert "“town 41” (row 42), whose “a” is 50,000" in notes


def test_the_few_values_of_a_sparse_column_are_not_wild():
    random = np.random.default_rng(0)
    X = random.normal(size=(2000, 1)) * (random.random((2000, 1)) < 0.025)
    assert not ColumnScaler().fit(X).wild(X).any()


@pytest.mark.parametrize("method", ["auto", "log", "robust"])
@pytest.mark.parametrize("seed", range(4))
def test_scaling_can_be_undone_and_takes_any_new_value(method, seed):
    random = np.random.default_rng(seed)
    skewed = random.lognormal(0, 2, 150)
    X = np.c_[
        skewed, skewed * (random.random(150) < 0.6), random.normal(size=150), random.integers(0, 2, 150)
    ]
    scaler = ColumnScaler(method).fit(X)
    tame = ~scaler.wild(X)
    np.testing.assert_allclose(scaler.inverse_transform(scaler.transform(X))[tame], X[tame], atol=1e-9)
    assert np.isfinite(scaler.transform(np.array([[-5, 0, 1e50, 7], [0, -1e50, 0, 0]]))).all()
