"""Reading the terms out of fitted linear models, in the user's own names and units."""

from collections import defaultdict
from collections.abc import Callable
from itertools import product
from math import comb, prod
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from mllab.core.trial import Unsuitable
from mllab.estimators.best_of import BestOf
from mllab.estimators.encoding import ColumnEncoder
from mllab.estimators.exact_svm import SharedKernel
from mllab.estimators.logarithm import LogTarget
from mllab.estimators.wrappers import OnSample
from mllab.tasks.feature_names import blocks, prepared_names

INTERCEPT = "(intercept)"
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def unwrapped(model: Any) -> Any:
    """What was fitted in the end, inside any search, sample or logarithm."""
    return unwrapped(model.estimator_) if isinstance(model, BestOf | LogTarget | OnSample) else model


def innermost(model: Any) -> tuple[Any, Callable[[Any], Any]]:
    """The estimator inside any wrappers, and what happens to rows on their way to it."""
    model = unwrapped(model)
    if isinstance(model, SharedKernel):
        return unwrapped(model.estimator_), model.machine_input
    if isinstance(model, Pipeline):
        last, rest = innermost(model[-1])
        return last, lambda X: rest(model[:-1].transform(X))
    return model, lambda X: X


def fitted_weights(model: Any) -> np.ndarray:
    """A line for each of its scores: the intercept, then a weight for each column that it was given."""
    if isinstance(model, TransformedTargetRegressor):
        weights, unit = fitted_weights(model.regressor_), model.transformer_.scale_[0]
        if hasattr(model.regressor_, "link"):
            weights[:, 0] += np.log(unit)
        else:
            weights *= unit
            weights[:, 0] += model.transformer_.mean_[0]
        return weights
    if hasattr(model, "pairwise_indices_") and len(model.classes_) > 2:
        raise Unsuitable(
            "One-vs-one has an equation for each pair of classes. Choose another scheme to see one."
        )
    parts = getattr(model, "estimators_", [model])
    intercepts = np.hstack([part.intercept_ for part in parts])
    return np.column_stack([intercepts, np.vstack([part.coef_ for part in parts])]).astype(float)


class Terms:
    """The terms of a fitted line or polynomial, as a person would write them.

    Scaling is undone, powers are multiplied out, and each category's first level becomes the reference
    from which the others are differences. All of that is linear in the weights, so the same step serves
    for their uncertainty.
    """

    def __init__(self, encoder: ColumnEncoder, preparer: Any, model: Any) -> None:
        names = prepared_names(encoder, preparer)
        # A prepared column is slope × value + offset.
        self._slope, self._offset = np.ones(len(names)), np.zeros(len(names))
        self._kept = np.ones(len(names), bool)
        self._categories: list[tuple[slice, int]] = []  # the columns of each, and that of its reference
        for name, step, _, place in blocks(encoder, preparer):
            if isinstance(step, Pipeline):
                self._slope[place], self._offset[place] = _as_line(step[-1])
            elif name == "levels":
                start = place.start
                for codes in step.categories_:
                    reference = start + int(np.argmax(codes >= 0))
                    self._categories.append((slice(start, start + len(codes)), reference))
                    self._kept[reference], start = False, start + len(codes)
        self._polynomial = model if isinstance(model := unwrapped(model), Pipeline) else None
        self._expanded, self._powers = np.empty(0, int), np.empty((0, 0), int)
        if self._polynomial and self._polynomial[0].basis_ is not None:
            self._expanded, self._powers = self._polynomial[0].columns_, self._polynomial[0].basis_.powers_
            self._kept[self._expanded] = False
        products = [_product_name([names[n] for n in self._expanded], powers) for powers in self._powers]
        self.names: list[str] = [INTERCEPT, *products, *np.array(names, object)[self._kept]]

    def coefficients(self, weights: np.ndarray) -> np.ndarray:
        """For each line of `fitted_weights`, a coefficient for each of `names`."""
        intercept, weights, products = weights[:, 0].copy(), weights[:, 1:].copy(), weights[:, :0]
        if self._polynomial:
            slope, offset = _as_line(self._polynomial[1])
            intercept += weights @ offset
            basis, others = np.split(weights * slope, [len(self._powers)], axis=1)
            constant, products = np.split(basis @ self._multiplied_out(), [1], axis=1)
            intercept += constant[:, 0]
            weights = np.zeros((len(weights), len(self._slope)))
            weights[:, np.setdiff1d(range(len(self._slope)), self._expanded)] = others
        intercept += weights @ self._offset
        weights *= self._slope
        for levels, reference in self._categories:
            intercept += weights[:, reference]
            weights[:, levels] -= weights[:, [reference]]
        return np.column_stack([intercept, products, weights[:, self._kept]])

    def moments(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each term's mean and standard deviation, over some prepared rows."""
        if sparse.issparse(X):
            mean = np.asarray(X.mean(axis=0)).ravel()
            spread = np.sqrt(np.maximum(np.asarray(X.power(2).mean(axis=0)).ravel() - mean**2, 0))
            values = np.empty((1, 0))
        else:
            mean, spread = X.mean(axis=0), X.std(axis=0)
            values = (X[:, self._expanded] - self._offset[self._expanded]) / self._slope[self._expanded]
        products = [(values[:, powers > 0] ** powers[powers > 0]).prod(axis=1) for powers in self._powers]
        mean, spread = ((mean - self._offset) / self._slope)[self._kept], (spread / self._slope)[self._kept]
        return (
            np.array([1, *map(np.mean, products), *mean]),
            np.array([0, *map(np.std, products), *spread]),
        )

    def _multiplied_out(self) -> np.ndarray:
        """Each product of standardised columns, as a constant and a sum of products of the user's own."""
        found = np.zeros((len(self._powers), 1 + len(self._powers)))
        if not len(found):
            return found
        assert self._polynomial is not None
        centre, spread = self._polynomial[0].centre_, self._polynomial[0].spread_
        slope, offset = self._slope[self._expanded] / spread, (self._offset[self._expanded] - centre) / spread
        places = defaultdict(int, {tuple(powers): n for n, powers in enumerate(self._powers, 1)})
        for line, powers in zip(found, self._powers, strict=True):
            for lower in product(*(range(power + 1) for power in powers)):
                factors = zip(powers, lower, slope, offset, strict=True)
                line[places[lower]] = prod(comb(n, k) * a**k * b ** (n - k) for n, k, a, b in factors)
        return found


def _product_name(names: list[str], powers: np.ndarray) -> str:
    return " × ".join(
        name if power == 1 else name + str(power).translate(RAISED)
        for name, power in zip(names, powers, strict=True)
        if power
    )


def _as_line(scaler: StandardScaler | MinMaxScaler) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(scaler, MinMaxScaler):
        return scaler.scale_, scaler.min_
    return 1 / scaler.scale_, -scaler.mean_ / scaler.scale_
