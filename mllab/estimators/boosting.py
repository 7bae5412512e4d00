"""Gradient-boosted trees that find their own number of rounds."""

from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from mllab.estimators.base import Supervised
from mllab.estimators.inner import clearly_lower, inner_splits, row_losses
from mllab.estimators.pilots import MOSTLY_NOISE

try:
    import lightgbm
except OSError:  # its wheel needs an OpenMP library from the system, which pip cannot install
    lightgbm = None  # type: ignore[assignment]

FEWEST_TO_STOP_ON = 20  # rows
USUAL_REACH = 10  # rounds times learning rate, as in scikit-learn: for when there is nothing to stop on
WAIT = 1.5  # in the same unit: time enough to close three quarters of any gap that is left
NEGLIGIBLE = 1e-5  # of the first loss; without it, an exact rule would be chased for every round
# Shares of the first loss. The less noise is left, the more it costs to hold back rows or columns.
FAINT_NOISE, ALMOST_EXACT = 0.05, 0.01
MANY_ROWS = 10_000  # from here on scikit-learn's booster holds rows back too
MANY_COLUMNS = 40  # beyond this they, and not the rows, make a round slow
# Spread over the classes. A rule that held on every row may yet fail about once in as many again.
SPARE_ROWS = 0.5
LOSSES = {"squared_error": "l2", "tweedie": "tweedie"}

_parsed: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()  # each booster's trees, read from their text once


class _Boosting(Supervised):
    """Stops on the inner folds. With `refit`, it then learns as many rounds again from all the rows.

    A regressor's `loss` is "squared_error" or "tweedie". With "auto" it is Tweedie's for a target that is
    never negative and skewed to the right, as amounts that are products of their causes are.
    """

    def __init__(
        self,
        learning_rate: float = 0.1,
        rounds: int = 1000,
        leaves: int = 16,
        leaf_rows: int = 5,
        column_share: float | None = None,
        random_splits: bool = False,
        categories: tuple[int, ...] = (),
        refit: bool = False,
        seed: int = 0,
        loss: str = "squared_error",
        extrapolates: bool = False,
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
        self.loss = loss
        self.extrapolates = extrapolates

    def fit(self, X: Any, y: Any, inner_folds: np.ndarray | None = None) -> Self:
        _parsed.pop(self, None)
        X, y, folds = self._training(X, y, inner_folds)
        target = self._target(y)
        if lightgbm is None:
            return self._fit_without_lightgbm(X, target)
        self.settings_, splits = self._settings(X, target), list(inner_splits(folds))
        everything = self._dataset(X, target)
        rounds, self.held_out_, self.refitted_, self.sifted_ = self._usual_rounds(), None, True, False
        if splits:
            left, rounds, booster = self._stopped(self.settings_, everything, splits)
            # A log loss falls as the root of a squared error does.
            exact = left < (ALMOST_EXACT if self.classes_ is None else ALMOST_EXACT**0.5)
            # With several splits, the columns would be chosen on rows that they are then checked on.
            sift = X.shape[1] > MANY_COLUMNS and len(splits) == 1 and left < MOSTLY_NOISE
            if (exact or sift) and not self.column_share and not self.random_splits:
                settings = self._without_draws(exact)
                rows = self._dataset(_most_used(X, booster), target) if sift else everything
                if (again := self._stopped(settings, rows, splits))[0] < left:
                    (left, rounds, booster), self.settings_, everything = again, settings, rows
                    self.sifted_ = sift
            learn, check = splits[0]

            def held_out(rounds: int) -> np.ndarray:
                return self._from_raw(booster.predict(self._shifted(X[check]), num_iteration=rounds))

            if self.extrapolates and rounds < (usual := self._usual_rounds()):
                early, late = (row_losses(y[check], held_out(n), self.classes_) for n in (rounds, usual))
                rounds = rounds if clearly_lower(early, late) else usual
            self.held_out_ = held_out(rounds)
            self.refitted_ = (
                self.refit
                or self.extrapolates
                or len(splits) > 1
                or (left < FAINT_NOISE and len(y) < MANY_ROWS)
            )
            if self.refitted_:
                rounds = min(self.rounds, round(rounds * len(y) / len(learn)))
        if self.refitted_:
            booster = lightgbm.train(self.settings_, everything, rounds, keep_training_booster=True)
        self.rounds_ = rounds
        self.tree_count_ = rounds * booster.num_model_per_iteration()
        # Kept as text, which can be saved safely and outlasts library versions.
        self.trees_ = booster.model_to_string(num_iteration=rounds)
        return self

    def _dataset(self, X: np.ndarray, target: np.ndarray) -> Any:
        return lightgbm.Dataset(
            self._shifted(X), target, categorical_feature=list(self.categories), params=self.settings_
        )

    def _usual_rounds(self) -> int:
        return min(self.rounds, round(USUAL_REACH / self.learning_rate))

    def _without_draws(self, exact: bool) -> dict[str, Any]:
        """Settings with all columns for every tree. Penalties would only slow an `exact` rule down."""
        settings = {name: 1.0 if "fraction" in name else value for name, value in self.settings_.items()}
        return settings | {"lambda_l2": 0.1, "cat_l2": 0} if exact else settings

    def _stopped(
        self, settings: dict[str, Any], everything: Any, splits: list[Any]
    ) -> tuple[float, int, Any]:
        """Boosts on each split in step. Gives the share of the loss left, the rounds and one booster."""
        boosters = [lightgbm.Booster(settings, everything.subset(learn.tolist())) for learn, _ in splits]
        for booster, (_, check) in zip(boosters, splits, strict=True):
            booster.add_valid(everything.subset(check.tolist()), "check")
        stops = sum(len(check) for _, check in splits) >= FEWEST_TO_STOP_ON
        best, losses, fewest = 0, [], self._usual_rounds() if self.extrapolates else 0
        for done in range(self.rounds if stops else self._usual_rounds()):
            for booster in boosters:
                booster.update()
            losses.append(sum(booster.eval_valid()[0][2] for booster in boosters))
            if not stops or losses[-1] < losses[best] - NEGLIGIBLE * losses[0]:
                best = done
            elif (done - best) * self.learning_rate > WAIT and done >= fewest:
                break
        return losses[best] / (losses[0] or 1), best + 1, boosters[0]

    def _shifted(self, X: np.ndarray) -> np.ndarray:
        """LightGBM takes no negative codes, which is what missing and unseen levels have."""
        return X + 2 * np.isin(np.arange(X.shape[1]), self.categories) if self.categories else X

    def _share(self, columns: int) -> float:
        """A few times a forest's square root of the columns, as shallow trees get few tries.

        A tree that is denied a column leans on others, which may follow it only at the times it has seen.
        """
        if self.extrapolates and not self.random_splits and columns <= MANY_COLUMNS:
            return self.column_share or 1.0
        return self.column_share or round(float(np.clip(3.5 / columns**0.5, 0.15, 0.6)), 2)

    def _settings(self, X: np.ndarray, target: np.ndarray) -> dict[str, Any]:
        wide = X.shape[1] > MANY_COLUMNS
        return {
            **self._objective(),
            "learning_rate": self.learning_rate,
            "num_leaves": self.leaves,
            "min_data_in_leaf": self.leaf_rows,
            # Drawing for each split loses less, but only drawing for each tree saves time on a wide table.
            "feature_fraction" if wide else "feature_fraction_bynode": self._share(X.shape[1]),
            "extra_trees": self.random_splits,
            # A rare class has so little curvature that its leaves would leap without a firmer penalty.
            "lambda_l2": 0.1 if self.classes_ is None or len(self.classes_) == 2 else 1.0,
            # LightGBM's defaults are for large tables: they would merge values, and ignore small levels.
            "max_bin": int(np.clip(len(target) // 2, 32, 255)),
            "min_data_in_bin": 1,
            "min_data_per_group": self.leaf_rows,
            **dict.fromkeys(("cat_smooth", "cat_l2"), int(np.clip(len(target) // 100, 1, 10))),
            "force_col_wise" if wide else "force_row_wise": True,
            "deterministic": True,
            "seed": self.seed,
            "verbose": -1,
        }

    def _fit_without_lightgbm(self, X: np.ndarray, target: np.ndarray) -> Self:
        kind = HistGradientBoostingRegressor if self.classes_ is None else HistGradientBoostingClassifier
        self.substitute_ = kind(
            learning_rate=self.learning_rate,
            max_iter=self._usual_rounds(),
            max_leaf_nodes=self.leaves,
            min_samples_leaf=self.leaf_rows,
            max_features=self._share(X.shape[1]),
            l2_regularization=1.0,
            early_stopping=False,
            random_state=self.seed,
        ).fit(X, target)
        return self

    def _output(self, X: np.ndarray) -> np.ndarray:
        if hasattr(self, "substitute_"):
            return self._from_raw(getattr(self.substitute_, "predict_proba", self.substitute_.predict)(X))
        if self not in _parsed:
            _parsed[self] = lightgbm.Booster(model_str=self.trees_)
        return self._from_raw(_parsed[self].predict(self._shifted(X)))

    def _target(self, y: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _objective(self) -> dict[str, Any]:
        raise NotImplementedError

    def _from_raw(self, raw: np.ndarray) -> np.ndarray:
        raise NotImplementedError


def _most_used(X: np.ndarray, booster: Any) -> np.ndarray:
    """Blanks all but the columns that gained the booster most. LightGBM spends no time on a blank one."""
    return X * (np.argsort(np.argsort(-booster.feature_importance("gain"), kind="stable")) < MANY_COLUMNS)


class BoostingRegressor(RegressorMixin, _Boosting):
    def _target(self, y: np.ndarray) -> np.ndarray:
        # LightGBM holds targets as 32-bit floats, which would blur large or tiny ones.
        self.centre_, self.spread_ = float(np.mean(y)), float(np.std(y)) or 1.0
        self.floor_ = 0.0 if y.min() >= 0 else -np.inf
        # A skewness above a half is what Bulmer's rule of thumb calls skewed.
        amounts = (
            y.min() >= 0 and np.median(y) > 0 and np.mean(((y - self.centre_) / self.spread_) ** 3) > 0.5
        )
        self.loss_ = self.loss if self.loss != "auto" else "tweedie" if amounts else "squared_error"
        if self.loss_ == "tweedie":
            if y.min() < 0:
                raise ValueError("The Tweedie loss needs a target that is never negative.")
            self.centre_ = 0.0
        return (y - self.centre_) / self.spread_

    def _objective(self) -> dict[str, Any]:
        return {"objective": LOSSES[self.loss_], "metric": "l2"}

    def _from_raw(self, raw: np.ndarray) -> np.ndarray:
        return np.maximum(raw * self.spread_ + self.centre_, self.floor_)


class BoostingClassifier(ClassifierMixin, _Boosting):
    doubt_ = 0.0  # in a model that was saved without it

    def _target(self, y: np.ndarray) -> np.ndarray:
        self.doubt_ = SPARE_ROWS / len(y)
        return np.unique(y, return_inverse=True)[1]

    def _objective(self) -> dict[str, Any]:
        assert self.classes_ is not None
        count = len(self.classes_)
        return {"objective": "multiclass", "num_class": count} if count > 2 else {"objective": "binary"}

    def _from_raw(self, raw: np.ndarray) -> np.ndarray:
        found = np.column_stack([1 - raw, raw]) if raw.ndim == 1 else raw
        return (1 - self.doubt_) * found + self.doubt_ / found.shape[1]
