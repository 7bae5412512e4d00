"""Choosing between candidates inside the training rows."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone

from mllab.estimators.calibration import by_class, calibrate, calibrated, uncalibrated
from mllab.estimators.inner import clearly_lower, fit_on, inner_splits, output, row_losses, rows_to_judge
from mllab.estimators.wrappers import Composite


class BestOf(Composite):
    """Tries candidates on the inner folds, then fits the best on all rows.

    A classifier with no probabilities gets them, from its scores on the same inner folds.
    If the candidates lie `in_order` along one parameter, the search ends when they get worse.
    The candidate at the position `default` is tried first, and stands unless another is clearly better.
    Those before it come next: they are the firmer penalties, which are quicker to fit.
    """

    def __init__(
        self,
        candidates: list[Any],
        in_order: bool = True,
        default: int | None = None,
        extrapolates: bool = False,
    ):
        self.candidates = candidates
        self.in_order = in_order
        self.default = default
        self.extrapolates = extrapolates

    def fit(self, X: Any, y: Any, inner_folds: np.ndarray | None = None) -> Self:
        X, y, folds = self._training(X, y, inner_folds)
        splits = list(inner_splits(folds, rows_to_judge(y, self.classes_, extrapolates=self.extrapolates)))
        self.chosen_ = start = self.default or 0
        tried: dict[int, tuple[Any, ...]] = {}
        lowest = np.inf
        for way in (range(start, -1, -1), range(start + 1, len(self.candidates))) if splits else ():
            for index in way:
                try:
                    found = try_out(self.candidates[index], X, y, folds, splits, self.classes_)
                    more = (
                        [] if tried else list(inner_splits(folds, rows_to_judge(y, self.classes_, found[0])))
                    )
                    if len(more) > len(splits):
                        splits = more
                        found = try_out(self.candidates[index], X, y, folds, splits, self.classes_)
                    tried[index] = found
                except ValueError:  # such as more neighbours than rows
                    continue
                if (loss := tried[index][0].sum()) < lowest:
                    self.chosen_, lowest = index, loss
                elif self.in_order:
                    break
            if self.in_order and self.chosen_ != start:
                break
        if self.default in tried and not clearly_lower(tried[self.chosen_][0], tried[start][0]):
            self.chosen_ = start
        _, self.calibration_, self.held_out_ = tried.get(self.chosen_, (None, None, None))
        self.estimator_ = fit_on(clone(self.candidates[self.chosen_]), X, y, folds)
        if not tried and self.classes_ is not None and not hasattr(self.estimator_, "predict_proba"):
            self.calibration_ = uncalibrated(len(self.classes_))
        return self

    def _part(self) -> Any:
        return self.candidates[0]

    def _output(self, X: Any) -> np.ndarray:
        return calibrated(self.calibration_, _raw(self.estimator_, X, self.classes_))


def try_out(
    candidate: Any, X: Any, y: np.ndarray, folds: np.ndarray, splits: Any, classes: np.ndarray | None
) -> tuple[Any, ...]:
    """Its loss on each checked row, its calibration if it needs one, and its output on the first split."""
    found = []
    for learn, check in splits:
        # A kernel matrix has a column for each row too.
        seen = X.take(learn, axis=1) if getattr(candidate, "kernel", None) == "precomputed" else X
        found.append(
            _raw(fit_on(clone(candidate), seen[learn], y[learn], folds[learn]), seen[check], classes)
        )
    truth, raw = np.concatenate([y[check] for _, check in splits]), np.concatenate(found)
    calibration = None
    if classes is not None and not hasattr(candidate, "predict_proba"):
        calibration = calibrate(raw, np.searchsorted(classes, truth))
    losses = row_losses(truth, calibrated(calibration, raw), classes)
    return losses, calibration, calibrated(calibration, found[0])


def _raw(model: Any, X: Any, classes: np.ndarray | None) -> np.ndarray:
    if classes is None or hasattr(model, "predict_proba"):
        return output(model, X, classes)
    if not hasattr(model, "decision_function"):
        return (np.asarray(model.predict(X))[:, None] == classes).astype(float)
    known = by_class(model.decision_function(X))
    scores = np.repeat(known.min(axis=1, keepdims=True), len(classes), axis=1).astype(float)
    scores[:, np.searchsorted(classes, model.classes_)] = known
    return scores
