"""What our estimators have in common, by scikit-learn's conventions."""

from typing import Any, Self

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin, is_classifier
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mllab.estimators.inner import classes_of, folds_or_default


def _vouched_for(X: Any, fitted: Any = None) -> bool:
    """Checking rows takes longer than fitting a few hundred. Whoever sets `assume_finite` has done it."""
    plain = type(X) is np.ndarray and X.dtype == float and X.ndim == 2 and X.size > 0
    width = getattr(fitted, "n_features_in_", None)  # a model saved in format 1 has none
    return plain and width in (None, X.shape[1]) and get_config()["assume_finite"]


class Supervised(BaseEstimator):
    """A subclass starts `fit` with `_training`, and has an `_output`: predictions, or probabilities."""

    classes_: np.ndarray | None

    def _training(self, X: Any, y: Any, inner_folds: Any) -> tuple[Any, np.ndarray, np.ndarray]:
        """The checked rows and target, and each row's inner fold."""
        if _vouched_for(X):
            self.n_features_in_, y = X.shape[1], np.asarray(y)
        else:
            X, y = validate_data(self, X, y, y_numeric=not is_classifier(self), **self._accepts())
            if is_classifier(self):
                check_classification_targets(y)
        self.classes_ = classes_of(self, y)
        return X, y, folds_or_default(inner_folds, y, is_classifier(self))

    def _accepts(self) -> dict[str, Any]:
        return {"dtype": float}

    def _output(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self)
        if _vouched_for(X, self):
            return X
        return validate_data(self, X, reset=False, **self._accepts())

    def predict(self, X: Any) -> np.ndarray:
        found = self._output(self._rows(X))
        return found if self.classes_ is None else self.classes_[found.argmax(axis=1)]

    @available_if(is_classifier)
    def predict_proba(self, X: Any) -> np.ndarray:
        return self._output(self._rows(X))


class Transformer(TransformerMixin, BaseEstimator):
    """Of dense numbers. A subclass passes what `fit` is given through `_training`, and the rest `_rows`."""

    def _training(self, X: Any) -> np.ndarray:
        if not _vouched_for(X):
            return validate_data(self, X, dtype=float)
        self.n_features_in_ = X.shape[1]
        return X

    def _rows(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if _vouched_for(X, self):
            return X
        return validate_data(self, X, reset=False, dtype=float)


class TakesGaps(BaseEstimator):
    """Of dense numbers, some of which may be missing. `fit` starts with `_training`, and the rest `_rows`."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _training(self, X: Any) -> np.ndarray:
        return validate_data(self, X, dtype=float, ensure_all_finite=False)

    def _rows(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, dtype=float, ensure_all_finite=False, ensure_min_samples=0)


class Finished(BaseEstimator):
    """Given all that it knows when it is made, so `fit` learns nothing."""

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.no_validation = False, True
        return tags
