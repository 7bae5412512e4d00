"""Random forests and extra trees, of scikit-learn's trees, that find their own leaf size and tree count."""

from functools import partial
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from mllab.estimators.base import Supervised
from mllab.estimators.inner import ENOUGH_TO_JUDGE, rows_to_judge
from mllab.estimators.pilots import LITTLE_NOISE, Pilot, best_columns, best_leaves
from mllab.estimators.steps import StepScaler

MOST_TREES = 100  # scikit-learn's default
FEWEST_TREES = 20
CHEAP_ROWS = 80_000  # summed over trees: so many take about 0.2 s, which is not worth saving
WIDE = 20  # columns tried at a split; a row of a wider table counts as several
MOST_BYTES = 200e6  # of all trees, so that two forests fit into a small host's gigabyte
PILOT_SHARE = 0.15  # of the trees, so that trying three or four settings costs about half of the forest
MOST_PILOT_TREES = 7  # their mean has shed six sevenths of one tree's noise
FEWEST_TO_CHOOSE = 30  # held-out rows; on fewer, even a clear gain is often luck
LEAF_SIZES = (1, 5, 20)  # scikit-learn's default, Breiman's for regression, and LightGBM's


class _Forest(Supervised):
    """Whatever is None is settled by pilot forests, or is scikit-learn's default if the rows are too few.

    `extra` makes extremely randomised trees, each on all rows. `tree_rows` limits the rows of each tree.
    """

    def __init__(
        self,
        trees: int | None = None,
        depth: int | None = None,
        leaf_rows: int | None = None,
        column_share: float | None = None,
        extra: bool = False,
        tree_rows: int | None = None,
        seed: int = 0,
        extrapolates: bool = False,
    ):
        self.trees = trees
        self.depth = depth
        self.leaf_rows = leaf_rows
        self.column_share = column_share
        self.extra = extra
        self.tree_rows = tree_rows
        self.seed = seed
        self.extrapolates = extrapolates

    def fit(self, X: Any, y: Any, inner_folds: np.ndarray | None = None) -> Self:
        X, y, folds = self._training(X, y, inner_folds)
        X, y, random = self._laid_out(X), self._target(y), np.random.RandomState(self.seed)
        columns, leaves = self._options(X.shape[1])
        usual = columns[-1 if self.classes_ is None else 0], leaves[0]  # scikit-learn's
        self.columns_, self.leaf_rows_ = usual
        cheap = CHEAP_ROWS / len(y) / max(1, self.columns_ / WIDE)
        count = self.trees or int(np.clip(cheap, FEWEST_TREES, MOST_TREES))
        self.doubt_, self.held_out_, self.estimators_ = 0.0, None, []
        if folds.any():
            best = self._piloted(X, y, folds == 0, count, random)
            self.columns_, self.leaf_rows_ = best.columns, best.leaf_rows
            if best.unexplained < LITTLE_NOISE:
                cheap *= 4  # rare rows then make most of the error, and a pilot misses them
            elif best.leaf_rows != usual[1] or (
                best.columns != usual[0] and len(best.errors) >= ENOUGH_TO_JUDGE
            ):
                cheap = 0  # its settings have gained more than further trees would
            wanted = min(max(best.trees_needed(self.classes_ is None), cheap), MOST_BYTES / best.tree_bytes)
            count = self.trees or int(np.clip(wanted, FEWEST_TREES, MOST_TREES))
            self.doubt_ = float(np.clip(best.unexplained, 0, 1))
            self.held_out_ = self._from_votes(best.held_out, count)
            if best.unexplained > LITTLE_NOISE and not self.extrapolates and not self.trees:
                self.estimators_ = best.trees  # amid noise, the rows that they missed matter little
        self.pilot_trees_ = len(self.estimators_)
        self.estimators_ += self._grow(
            X, y, count - self.pilot_trees_, self.columns_, self.leaf_rows_, random
        )
        return self

    def _laid_out(self, X: np.ndarray) -> np.ndarray:
        """A tree reads by column, but a sample is drawn by row."""
        order: Literal["C", "F"] = "C" if self.tree_rows else "F"
        return np.asarray(X, np.float32, order)

    def _target(self, y: np.ndarray) -> np.ndarray:
        if self.classes_ is None:
            self.target_ = StepScaler().fit(y[:, None])
            return self.target_.transform(y[:, None])[:, 0]
        codes = np.searchsorted(self.classes_, y)
        self.prior_ = np.bincount(codes) / len(y)
        return codes

    def _piloted(self, X: np.ndarray, y: np.ndarray, check: np.ndarray, count: int, random: Any) -> Pilot:
        """The best of a few small forests, by their errors on the rows to `check`."""
        if self.classes_ is None:
            wanted, spread = y[check, None], y.var()
        else:
            wanted, spread = np.eye(len(self.classes_))[y[check]], 1 - self.prior_ @ self.prior_
        learn, size = self._laid_out(X[~check]), int(np.clip(round(PILOT_SHARE * count), 3, MOST_PILOT_TREES))

        def pilot(columns: int, leaf_rows: int) -> Pilot:
            trees = self._grow(learn, y[~check], size, columns, leaf_rows, random)
            votes = np.array(list(self._votes(trees, X[check])))
            return Pilot.judged(columns, leaf_rows, trees, votes, wanted, spread or 1)

        if check.sum() < FEWEST_TO_CHOOSE:
            return pilot(self.columns_, self.leaf_rows_)
        columns, leaves = self._options(X.shape[1])
        can_judge = check.sum() >= rows_to_judge(y, self.classes_)
        best = best_leaves(partial(pilot, columns[0]), leaves, can_judge)
        if len(columns) == 1:
            return best
        return best_columns(
            best, partial(pilot, columns[1], best.leaf_rows), can_judge, self.classes_ is None
        )

    def _options(self, width: int) -> tuple[list[int], list[int]]:
        """Numbers of columns to try at each split, and leaf sizes, the smaller first."""
        half = -(-width // 2)
        columns = [half, width] if self.classes_ is None else [int(width**0.5), half]
        columns = [max(1, int(self.column_share * width))] if self.column_share else columns
        return list(dict.fromkeys(columns)), [self.leaf_rows] if self.leaf_rows else list(LEAF_SIZES)

    def _grow(
        self, X: np.ndarray, y: np.ndarray, count: int, columns: int, leaf_rows: int, random: Any
    ) -> list[Any]:
        """scikit-learn's forests do the same, but on a small table most of their time goes into checks."""
        # The Gini impurity of two classes is twice the variance of a 0/1 target, which is quicker to follow.
        numeric = self.classes_ is None or len(self.classes_) == 2
        X, trees = _without_mirrors(X) if columns == X.shape[1] else X, []
        for _ in range(count):
            tree = (DecisionTreeRegressor if numeric else DecisionTreeClassifier)(
                splitter="random" if self.extra else "best",
                max_depth=self.depth,
                min_samples_leaf=leaf_rows,
                max_features=columns,
                random_state=random,
            )
            if self.tree_rows:
                rows = random.choice(len(y), self.tree_rows)
                tree.fit(np.asfortranarray(X[rows]), y[rows], check_input=False)
            elif self.extra:
                tree.fit(X, y, check_input=False)
            else:
                times = np.bincount(random.randint(len(y), size=len(y)), minlength=len(y))
                tree.fit(X, y, times.astype(float), check_input=False)
            tree.random_state = None  # a generator's state is larger than a small tree
            trees.append(tree)
        return trees

    def _votes(self, trees: list[Any], X: np.ndarray) -> Any:
        X = np.ascontiguousarray(X, np.float32)
        for tree in trees:
            votes = tree.tree_.predict(X).reshape(len(X), -1)
            if self.classes_ is not None and isinstance(tree, DecisionTreeRegressor):
                votes = np.hstack([1 - votes, votes])
            elif self.classes_ is not None and votes.shape[1] < len(self.classes_):
                votes = votes @ np.eye(len(self.classes_))[tree.classes_]
            yield votes

    def _from_votes(self, mean: np.ndarray, count: int) -> np.ndarray:
        if self.classes_ is None:
            return self.target_.inverse_transform(mean)[:, 0]
        # A class with no vote is not impossible. Up to one more vote, the less the better the forest does,
        # is shared out by the classes' sizes.
        return (count * mean + self.doubt_ * self.prior_) / (count + self.doubt_)

    def _output(self, X: np.ndarray) -> np.ndarray:
        X, count = np.ascontiguousarray(X, np.float32), len(self.estimators_)
        # Like rows in a run take like branches, which the processor foresees. That saves two fifths.
        order = self.estimators_[0].tree_.apply(X).argsort()
        total = np.asarray(sum(self._votes(self.estimators_, X[order])))
        return self._from_votes(total[order.argsort()] / count, count)


def _without_mirrors(X: np.ndarray) -> np.ndarray:
    """Blanks the second 0/1 column of a category of two levels, which offers the same split as the first."""
    mirrors = [
        n for n in range(1, X.shape[1]) if X[0, n] + X[0, n - 1] == 1 and _mirrored(*X.T[n - 1 : n + 1])
    ]
    if mirrors:
        X = X.copy("K")
        X[:, mirrors] = 0
    return X


def _mirrored(first: np.ndarray, second: np.ndarray) -> bool:
    return np.array_equal(first == 0, second) and np.array_equal(second == 0, first)


class ForestRegressor(RegressorMixin, _Forest):
    """The mean of its trees."""


class ForestClassifier(ClassifierMixin, _Forest):
    """A vote among its trees."""
