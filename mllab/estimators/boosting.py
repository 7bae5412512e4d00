"""Gradient-boosted trees that find their own number of rounds."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from mllab.estimators.inner import classes_of, folds_or_default

try:
    import lightgbm
except OSError:  # its wheel needs an OpenMP library from the system, which pip cannot install
    lightgbm = None  # type: ignore[assignment]

FEWEST_TO_STOP_ON = 20


class _Boosting(BaseEstimator):
    """Stops on inner fold 0. With `refit`, it then learns as many rounds again from all the rows."""

    def __init__(
        self,
        learning_rate: float = 0.1,
        rounds: int = 1000,
        leaves: int = 16,
        leaf_rows: int = 5,
        column_share: float = 0.5,
        random_splits: bool = False,
        categories: tuple[int, ...] = (),
        refit: bool = False,
        seed: int = 0,
    ):
        self.learning_rate = learning_rate
        self.rounds = rounds
        self.leaves = leaves
        self.leaf_rows = leaf_rows
        self.column_share = column_share
        self.random_splits = random_splits
        self.categories = categories
        self.refit = refit
        self.seed = seed

    def fit(self, X: np.ndarray, y: np.ndarray, inner_folds: np.ndarray | None = None) -> Self:
        self.__dict__.pop("_booster", None)
        self.classes_ = classes_of(self, y)
        check = folds_or_default(inner_folds, y, self.classes_ is not None) == 0
        target = self._target(y)
        if lightgbm is None:
            return self._fit_without_lightgbm(X, target)
        settings = self._settings(X, target)
        everything = lightgbm.Dataset(
            self._shifted(X), target, categorical_feature=list(self.categories), params=settings
        )
        rounds, booster, self.held_out_ = min(self.rounds, round(10 / self.learning_rate)), None, None
        if not check.all():
            # With too few rows to stop on, the fixed number of rounds stands.
            stops = check.sum() >= FEWEST_TO_STOP_ON
            # The fewer the rows, the more their verdict wavers, and the less that waiting costs.
            patience = max(10, round((4 if len(y) < 1500 else 2) / self.learning_rate))
            booster = lightgbm.train(
                settings,
                everything.subset(np.flatnonzero(~check).tolist()),
                self.rounds if stops else rounds,
                valid_sets=[everything.subset(np.flatnonzero(check).tolist())] if stops else None,
                callbacks=[lightgbm.early_stopping(patience, verbose=False)] if stops else None,
                keep_training_booster=True,
            )
            rounds = booster.best_iteration or booster.current_iteration()
            self.held_out_ = self._from_raw(np.asarray(booster.predict(self._shifted(X[check]))))
        if self.refit or booster is None:
            rounds = min(self.rounds, round(rounds * len(y) / max((~check).sum(), 1)))
            booster = lightgbm.train(settings, everything, rounds, keep_training_booster=True)
        self.tree_count_ = rounds * booster.num_model_per_iteration()
        # Kept as text, which can be saved safely and outlasts library versions.
        self.trees_ = booster.model_to_string(num_iteration=rounds)
        return self

    def _shifted(self, X: np.ndarray) -> np.ndarray:
        """LightGBM takes no negative codes, which is what missing and unseen levels have."""
        return X + 2 * np.isin(np.arange(X.shape[1]), self.categories) if self.categories else X

    def _settings(self, X: np.ndarray, target: np.ndarray) -> dict[str, Any]:
        return {
            **self._objective(),
            "learning_rate": self.learning_rate,
            "num_leaves": self.leaves,
            "min_data_in_leaf": self.leaf_rows,
            "feature_fraction_bynode" if X.shape[1] <= 40 else "feature_fraction": self.column_share,
            "extra_trees": self.random_splits,
            "lambda_l2": 0.1 if self.classes_ is None or len(self.classes_) == 2 else 1.0,
            "max_bin": int(np.clip(len(target) // 8, 32, 255)),
            "min_data_in_bin": 1,
            "min_data_per_group": 10,
            "force_col_wise": True,
            "deterministic": True,
            "seed": self.seed,
            "verbose": -1,
        }

    def _fit_without_lightgbm(self, X: np.ndarray, target: np.ndarray) -> Self:
        kind = HistGradientBoostingRegressor if self.classes_ is None else HistGradientBoostingClassifier
        self.substitute_ = kind(
            learning_rate=self.learning_rate,
            max_iter=min(self.rounds, round(15 / self.learning_rate)),
            max_leaf_nodes=self.leaves,
            min_samples_leaf=self.leaf_rows,
            max_features=self.column_share,
            l2_regularization=1.0,
            early_stopping=False,
            random_state=self.seed,
        ).fit(X, target)
        return self

    @cached_property
    def _booster(self) -> Any:
        return lightgbm.Booster(model_str=self.trees_)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_booster"}

    def _output(self, X: np.ndarray) -> np.ndarray:
        if hasattr(self, "substitute_"):
            return self._from_raw(getattr(self.substitute_, "predict_proba", self.substitute_.predict)(X))
        return self._from_raw(self._booster.predict(self._shifted(X)))

    def _target(self, y: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _objective(self) -> dict[str, Any]:
        raise NotImplementedError

    def _from_raw(self, raw: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class BoostingRegressor(RegressorMixin, _Boosting):
    def _target(self, y: np.ndarray) -> np.ndarray:
        # LightGBM holds targets as 32-bit floats, which would blur large or tiny ones.
        self.centre_, self.spread_ = float(np.mean(y)), float(np.std(y)) or 1.0
        # Long-tailed amounts are often products of their causes. One of the two boosters looks for that.
        skew = np.mean(((y - self.centre_) / self.spread_) ** 3)
        self.log_link_ = bool(self.random_splits and y.min() >= 0 and np.median(y) > 0 and skew > 0.5)
        self.centre_ *= not self.log_link_
        return (y - self.centre_) / self.spread_

    def _objective(self) -> dict[str, Any]:
        return {"objective": "tweedie" if self.log_link_ else "l2"}

    def _from_raw(self, raw: np.ndarray) -> np.ndarray:
        return raw * self.spread_ + self.centre_

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self._output(X)


class BoostingClassifier(ClassifierMixin, _Boosting):
    def _target(self, y: np.ndarray) -> np.ndarray:
        return np.unique(y, return_inverse=True)[1]

    def _objective(self) -> dict[str, Any]:
        assert self.classes_ is not None
        count = len(self.classes_)
        return {"objective": "multiclass", "num_class": count} if count > 2 else {"objective": "binary"}

    def _from_raw(self, raw: np.ndarray) -> np.ndarray:
        return np.column_stack([1 - raw, raw]) if raw.ndim == 1 else raw

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self._output(X)

    def predict(self, X: np.ndarray) -> np.ndarray:
        assert self.classes_ is not None
        return self.classes_[self._output(X).argmax(axis=1)]
