"""Estimators made of other estimators."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import Tags, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mllab.estimators.averaging import blended
from mllab.estimators.base import Supervised
from mllab.estimators.inner import INNER_FOLDS, classes_of, fit_on, output


class Composite(Supervised):
    """A regressor or a classifier, whichever its parts are."""

    def _part(self) -> Any:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = get_tags(self._part())
        tags.target_tags.multi_output = False
        if tags.classifier_tags:
            tags.classifier_tags.multi_label = False
        return tags

    def _accepts(self) -> dict[str, Any]:
        return {"accept_sparse": "csr", "ensure_all_finite": False}  # the parts check the values

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self)
        return X if hasattr(X, "shape") else np.asarray(X)

    def score(self, X: Any, y: Any) -> float:
        return float((accuracy_score if is_classifier(self) else r2_score)(y, self.predict(X)))


class DenseComposite(Composite):
    """One that reckons with the rows itself, and so checks them itself."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = False
        return tags

    _accepts, _rows = Supervised._accepts, Supervised._rows


def training_sample(inner_folds: np.ndarray, seed: int) -> np.ndarray:
    """All positions in a seeded order, inner fold 0 last: the first are rows that every model learns from."""
    shuffled = np.random.default_rng(seed).permutation(len(inner_folds))
    return shuffled[np.argsort(inner_folds[shuffled] == 0, kind="stable")]


class OnSample(Composite):
    """Fits on a seeded sample of `rows` rows, in which every class has a place."""

    def __init__(self, estimator: Any, rows: int, seed: int = 0):
        self.estimator = estimator
        self.rows = rows
        self.seed = seed

    def fit(self, X: Any, y: np.ndarray, inner_folds: np.ndarray | None = None) -> Self:
        X, y, folds = self._training(X, y, inner_folds)
        shuffled = training_sample(folds, self.seed)
        shuffled = shuffled[folds[shuffled] > 0] if folds.any() else shuffled
        firsts = (
            shuffled[np.unique(y[shuffled], return_index=True)[1]] if is_classifier(self) else shuffled[:0]
        )
        rows = np.union1d(shuffled[: self.rows], firsts)
        self.estimator_ = fit_on(clone(self.estimator), X[rows], y[rows], (folds[rows] - 1) % INNER_FOLDS)
        self.held_out_ = self._output(X[folds == 0])
        return self

    def _part(self) -> Any:
        return self.estimator

    def _output(self, X: Any) -> np.ndarray:
        return output(self.estimator_, X, self.classes_)


class Committee(Composite):
    """Averages up to `size` fits, each with its own seed and its own rows to stop on.

    Members stop joining once they hold `most_trees`.
    """

    def __init__(self, estimator: Any, size: int, most_trees: int = 1200):
        self.estimator = estimator
        self.size = size
        self.most_trees = most_trees

    def fit(self, X: Any, y: np.ndarray, inner_folds: np.ndarray | None = None) -> Self:
        X, y, folds = self._training(X, y, inner_folds)
        self.members_: list[Any] = []
        for turn in range(self.size):
            member = clone(self.estimator).set_params(seed=self.estimator.seed ^ turn)
            self.members_.append(fit_on(member, X, y, (folds - turn) % (folds.max() + 1)))
            trees = [getattr(member, "tree_count_", 0) for member in self.members_]
            if sum(trees) + np.mean(trees) > self.most_trees:
                break
        self.held_out_ = getattr(self.members_[0], "held_out_", None)  # the others learnt from those rows
        return self

    def _part(self) -> Any:
        return self.estimator

    def _output(self, X: Any) -> np.ndarray:
        return np.mean([output(member, X, self.classes_) for member in self.members_], axis=0)


class Blend(Composite):
    """A weighted average of the predictions, or the probabilities, of its members."""

    def __init__(self, members: list[Any], weights: list[float], limits: Any = None):
        self.members = members
        self.weights = weights
        self.limits = limits  # see `blended`

    def fit(self, X: Any, y: np.ndarray) -> Self:
        X, y = validate_data(self, X, y, dtype=None, **self._accepts())  # members may take text
        return self.adopt([clone(member).fit(X, y) for member in self.members], classes_of(self, y))

    def adopt(self, fitted: list[Any], classes: np.ndarray | None) -> Self:
        """Take members that were fitted elsewhere."""
        self.members_, self.classes_ = fitted, classes
        return self

    def _part(self) -> Any:
        return self.members[0]

    def _output(self, X: Any) -> np.ndarray:
        outputs = [output(member, X, self.classes_) for member in self.members_]
        return blended(outputs, self.weights, self.limits)


class Labelled(Composite):
    """Gives a classifier of the codes 0, 1, 2... its labels, and optionally a threshold for one of two."""

    def __init__(
        self,
        estimator: Any,
        labels: list[Any] | None = None,
        positive: int = 1,
        threshold: float | None = None,
    ):
        self.estimator = estimator
        self.labels = labels
        self.positive = positive
        self.threshold = threshold

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=None, **self._accepts())  # the estimator may take text
        if not self.labels:
            check_classification_targets(y)
        labels = self.labels or np.unique(y).tolist()
        codes = {str(label): code for code, label in enumerate(labels)}
        return self.adopt(clone(self.estimator).fit(X, np.array([codes[str(label)] for label in y])), labels)

    def adopt(self, fitted: Any, labels: list[Any]) -> Self:
        self.estimator_ = fitted
        self.classes_ = np.array(labels, dtype=object if isinstance(labels[0], str) else None)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.decide(self.predict_proba(X))

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        assert self.classes_ is not None
        if self.threshold is None:
            return self.classes_[probabilities.argmax(axis=1)]
        chosen = probabilities[:, self.positive] >= self.threshold
        return self.classes_[np.where(chosen, self.positive, 1 - self.positive)]

    def _part(self) -> Any:
        return self.estimator

    def _output(self, X: Any) -> np.ndarray:
        assert self.classes_ is not None
        return output(self.estimator_, X, np.arange(len(self.classes_)))
