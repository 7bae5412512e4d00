"""Choosing between candidates inside the training rows."""

from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.base import clone

from mllab.estimators.inner import classes_of, fit_on, folds_or_default, inner_splits, output, total_loss
from mllab.estimators.wrappers import Composite


class BestOf(Composite):
    """Tries each candidate on the inner folds, then fits the best on all rows.

    A classifier with no probabilities gets them, from its scores on the same inner folds.
    If the candidates lie `in_order` along one parameter, the search ends when they get worse.
    """

    def __init__(self, candidates: list[Any], in_order: bool = True):
        self.candidates = candidates
        self.in_order = in_order

    def fit(self, X: Any, y: np.ndarray, inner_folds: np.ndarray | None = None) -> Self:
        self.classes_ = classes_of(self, y)
        folds = folds_or_default(inner_folds, y, self.classes_ is not None)
        splits = list(inner_splits(folds))
        self.chosen_, self.calibration_, self.held_out_, lowest = 0, None, None, np.inf
        for index, candidate in enumerate(self.candidates if splits else []):
            try:
                found = [self._raw(fit_on(clone(candidate), X[a], y[a], folds[a]), X[b]) for a, b in splits]
            except ValueError:  # such as more neighbours than rows
                continue
            truth, raw = np.concatenate([y[check] for _, check in splits]), np.concatenate(found)
            calibration = None
            if self.classes_ is not None and not hasattr(candidate, "predict_proba"):
                calibration = _calibrate(raw, np.searchsorted(self.classes_, truth))
            loss = total_loss(truth, _apply(calibration, raw), self.classes_)
            if loss < lowest:
                self.chosen_, self.calibration_, lowest = index, calibration, loss
                self.held_out_ = _apply(calibration, found[0])
            elif self.in_order:
                break
        self.estimator_ = fit_on(clone(self.candidates[self.chosen_]), X, y, folds)
        if self.calibration_ is None and self.classes_ is not None:
            scored = not hasattr(self.estimator_, "predict_proba")
            self.calibration_ = np.append(np.zeros(len(self.classes_)), 1.0) if scored else None
        return self

    def _raw(self, model: Any, X: Any) -> np.ndarray:
        if self.classes_ is None or hasattr(model, "predict_proba"):
            return output(model, X, self.classes_)
        if not hasattr(model, "decision_function"):
            return (np.asarray(model.predict(X))[:, None] == self.classes_).astype(float)
        known = model.decision_function(X)
        known = np.column_stack([-known / 2, known / 2]) if known.ndim == 1 else known
        scores = np.repeat(known.min(axis=1, keepdims=True), len(self.classes_), axis=1).astype(float)
        scores[:, np.searchsorted(self.classes_, model.classes_)] = known
        return scores

    def _part(self) -> Any:
        return self.candidates[0]

    def _output(self, X: Any) -> np.ndarray:
        return _apply(self.calibration_, self._raw(self.estimator_, X))


def _apply(calibration: np.ndarray | None, raw: np.ndarray) -> np.ndarray:
    if calibration is None:
        return raw
    return np.maximum(softmax(calibration[-1] * raw + calibration[:-1], axis=1), 1e-12)


def _calibrate(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """An offset for each class, then one slope: Platt's scaling for any number of classes."""
    rows, classes = scores.shape
    spread = float(np.std(scores - scores.mean(axis=1, keepdims=True))) or 1.0
    # Slightly soft targets keep the slope finite when the classes separate.
    wanted = (np.eye(classes)[truth] * rows + 1 / classes) / (rows + 1)

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(point[-1] * scores / spread + point[:-1], axis=1)
        excess = np.exp(logs) - wanted
        gradient = np.append(excess.sum(axis=0) + point[:-1], np.sum(excess * scores) / spread)
        return (point[:-1] @ point[:-1] / 2 - np.sum(wanted * logs)) / rows, gradient / rows

    start, bounds = np.append(np.zeros(classes), 1.0), [(None, None)] * classes + [(0, None)]
    found = minimize(loss, start, jac=True, bounds=bounds, tol=1e-6).x
    return np.append(found[:-1], found[-1] / spread)
