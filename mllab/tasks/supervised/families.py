"""Catalogue entries and pieces that regression and classification both use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from mllab.core.catalogue import Model, Param, Shortcut
from mllab.estimators.bases import Expanded, Splines
from mllab.estimators.best_of import BestOf
from mllab.estimators.boosting import BoostingClassifier, BoostingRegressor, lightgbm
from mllab.estimators.forest import MOST_TREES, ForestClassifier, ForestRegressor
from mllab.estimators.inner import MOST_TO_JUDGE
from mllab.estimators.neighbours import NeighboursClassifier, NeighboursRegressor
from mllab.estimators.network import NetworkClassifier, NetworkRegressor
from mllab.estimators.steps import StepScaler
from mllab.estimators.svm import LandmarksFirst, LandmarkSvc, LandmarkSvr
from mllab.estimators.wrappers import Committee
from mllab.tasks.supervised import extra_boosters
from mllab.tasks.supervised.shortcuts import FULL_ROWS, sampled

EXACT_KERNEL_ROWS = 2000  # libsvm takes a tenth of a second here, and grows with the square of the rows
LANDMARKS_PER_ROOT = 6.5  # 800 at 15,000 rows, which take about a second
FEW_LANDMARKS = 250
KERNEL_SHORTCUT = Shortcut(
    15_000,
    "rough kernel",
    f"learns from at most 20,000 rows and approximates its kernel with {FEW_LANDMARKS} of them",
    20_000,
)
ROWS_PER_TREE = 10_000
# On fewer, a rule may rest on levels so small that every leaf size but the last is as bad as the one before.
ALL_LEAVES_ROWS = 1000

# Budgets of time. Work is counted in cells of the table, and each budget is a second or two on one core.
SMALL_WORK = 1e5  # below this, a round of boosting takes no time to speak of
BOOSTING_WORK = 3e9  # over all rounds
REFITTED_WORK = 3e6  # in a round, for the final booster to learn again from all rows
COMMITTEE_WORK = 8e5  # in a round or an epoch, over all members
THOROUGH_WORK = 4e5  # the same, in each fold of a thorough comparison
NETWORK_ROWS = 1_200_000  # over all epochs
SPLINE_TERMS = 160  # solving for them takes the square of this for each row
MOST_BOOSTED_TREES = 3000  # about 10 MB
SLOWEST_RATE, FASTEST_RATE = 0.07, 0.25  # either side of scikit-learn's 0.1, and short of XGBoost's 0.3

C = Param(
    "C", "Freedom from the penalty (C)", None, 1e-4, 1e6, search=(0.01, 0.1, 0.3, 1.0, 3.0, 10.0, 100.0)
)
GAMMA = Param(
    "gamma", "Kernel narrowness (gamma)", None, 1e-6, 1e3, search=(0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
)
KNOTS = Param("knots", "Knots for each column", None, 2, 50, search=(3, 4, 5, 7, 10, 15))
DEPTH = Param("depth", "Greatest depth", None, 1, 100)
LEAF_ROWS = Param("leaf_rows", "Fewest rows in a leaf", None, 1, 10_000, search=(1, 2, 5, 10, 20, 50))
COLUMN_SHARE = Param(
    "column_share", "Share of columns tried", None, 0.01, 1.0, search=(0.15, 0.3, 0.5, 0.75, 1.0)
)
TREES = Param("trees", "Trees", None, 1, 2000)


@dataclass(frozen=True)
class Shape:
    """What a catalogue entry may know when it builds its estimator. None of it depends on a fold."""

    rows: int
    columns: int
    classes: int  # none in regression
    categories: tuple[int, ...]  # where the "trees" recipe puts category codes
    terms: float  # about as many columns as a linear model sees; words are countless
    text: bool
    seed: int
    final: bool = False  # this fit is the one that will predict new rows
    shortcut: bool = False  # the model's shortcut applies
    full: bool = False  # the user asked for no approximation at all
    thorough: bool = False
    scaled: bool = False  # the columns are of like size, so only dependent ones make a system singular
    # It is tested on later rows or other subjects, so a penalty below scikit-learn's is a leap in the dark.
    extrapolates: bool = False

    @property
    def cells(self) -> int:
        """What a pass over the table costs. A row costs as much as ten cells, however narrow it is."""
        return self.rows * max(self.columns, 10)


def chosen(
    given: Any, otherwise: Sequence[Any], make: Callable[[Any], Any], usual: Any = None, scores: bool = False
) -> Any:
    """The estimator for the user's value, or the best of those for some values in order.

    The `usual` value, scikit-learn's default, stands unless another is clearly better.
    A classifier that gives `scores` and no probabilities needs the inner folds either way.
    """
    given = otherwise[0] if given is None and len(otherwise) == 1 else given
    if given is not None:
        return BestOf([make(given)]) if scores else make(given)
    return BestOf(list(map(make, otherwise)), default=None if usual is None else otherwise.index(usual))


def splines(shape: Shape, knots: int | None) -> Expanded:
    """Knots grow with the root of the rows for each column, up to the ten that mgcv starts with."""
    share = 1.5 if shape.columns < 3 else 0.5  # with a column or two, all the signal must be in their curves
    knots = knots or int(np.clip((shape.rows / shape.columns) ** 0.5 * share, 4, 10))
    return Expanded(Splines(knots), most=max(4, SPLINE_TERMS // (knots + 2)))


def _neighbours(shape: Shape, k: int | None) -> Any:
    return (NeighboursClassifier if shape.classes else NeighboursRegressor)(k)


def _tree(shape: Shape, depth: int | None, leaf_rows: int | None) -> Any:
    def make(rows: int) -> Any:
        settings = {"max_depth": depth, "min_samples_leaf": rows, "random_state": shape.seed}
        if shape.classes:
            return DecisionTreeClassifier(**settings)
        tree = DecisionTreeRegressor(**settings)
        return TransformedTargetRegressor(tree, transformer=StepScaler(), check_inverse=False)

    # Leaves shrink threefold at each step, from about the root of the rows down to scikit-learn's one row.
    sizes = [3**power for power in range(12, -1, -1) if 3**power <= 2 * shape.rows**0.5]
    if shape.classes and shape.rows < ALL_LEAVES_ROWS and not (leaf_rows or depth):
        return BestOf(list(map(make, sizes)), in_order=False)
    # Few rows cannot show that a large leaf is better. Log loss shows it at once, as it punishes certainty.
    usual = 1 if shape.rows < 2 * MOST_TO_JUDGE and not shape.classes else None
    return chosen(leaf_rows or (1 if depth else None), sizes, make, usual)


def forest(
    shape: Shape,
    trees: int | None,
    depth: int | None,
    leaf_rows: int | None,
    column_share: float | None,
    extra: bool = False,
) -> Any:
    kind = ForestClassifier if shape.classes else ForestRegressor
    tree_rows = ROWS_PER_TREE if shape.shortcut else None
    if (shape.thorough and shape.cells <= THOROUGH_WORK) or (shape.final and shape.cells <= SMALL_WORK):
        trees = trees or MOST_TREES
    return kind(trees, depth, leaf_rows, column_share, extra, tree_rows, shape.seed)


def approximates_kernel(shape: Shape) -> bool:
    """Landmarks take a machine for each class, while libsvm's machines for pairs of classes get smaller."""
    return shape.rows > EXACT_KERNEL_ROWS * max(1, shape.classes - 1) and not shape.full


def landmark_machine(shape: Shape, exact: Any, **settings: Any) -> Any:
    kind = LandmarkSvc if shape.classes else LandmarkSvr
    if shape.shortcut:
        return kind(**settings, landmarks=FEW_LANDMARKS, seed=shape.seed)
    # Rudi, Camoriano and Rosasco: on smooth problems, landmarks need only grow as the root of the rows.
    landmarks = round(LANDMARKS_PER_ROOT * shape.rows**0.5)
    return LandmarksFirst(kind(**settings, landmarks=landmarks, seed=shape.seed), exact)


def _boosting(
    shape: Shape,
    learning_rate: float | None,
    rounds: int | None,
    leaves: int | None,
    leaf_rows: int | None,
    column_share: float | None,
    loss: str = "squared_error",
    random_splits: bool = False,
) -> Any:
    work = shape.cells * (shape.classes if shape.classes > 2 else 1)  # of a round: each class has its tree
    booster = (BoostingClassifier if shape.classes else BoostingRegressor)(
        learning_rate=learning_rate or _learning_rate(work, random_splits, shape.thorough),
        rounds=rounds or _most_rounds(shape, work) * (2 if shape.thorough else 1),
        # The best number of cells in a histogram grows as a root of the rows; a tree is such a histogram.
        leaves=leaves
        or int(np.clip(shape.rows**0.5 / (4 if random_splits and shape.classes else 2.5), 4, 48)),
        # A label says less than a number, so its leaves need more rows; a tiny table cannot spare them.
        leaf_rows=leaf_rows or int(np.clip(shape.rows // 30, 1, 10 if shape.classes else 4)),
        column_share=column_share,
        random_splits=random_splits,
        categories=shape.categories,
        refit=shape.final and work < REFITTED_WORK,
        seed=shape.seed,
        loss=loss,
    )
    return _steadied(shape, booster, work)


def _learning_rate(work: float, random_splits: bool, thorough: bool) -> float:
    """Smaller steps never fit worse, but take more rounds. So they double as a round gets 16 times dearer.

    A random cut gains less than the best one, and takes a longer step to make up for it.
    """
    rate = SLOWEST_RATE * np.clip(work / SMALL_WORK, 1, 100) ** 0.25 * (1.4 if random_splits else 1)
    return round(min(float(rate), FASTEST_RATE) / (2 if thorough else 1), 3)


def _most_rounds(shape: Shape, work: float) -> int:
    """Limits on time and on the size of a saved model. Most fits stop well before them."""
    trees_per_round = shape.classes if shape.classes > 2 else 1
    affordable = min(BOOSTING_WORK / work, MOST_BOOSTED_TREES / trees_per_round)
    return int(np.clip(affordable, 40, 1000 if work < 2 * SMALL_WORK else 400))


def _network(shape: Shape, width: int, layers: int, alpha: float, epochs: int | None) -> Any:
    kind = NetworkClassifier if shape.classes else NetworkRegressor
    # At most scikit-learn's 200, and at least twice the patience.
    epochs = epochs or int(np.clip(NETWORK_ROWS / shape.rows, 12, 200))
    return _steadied(shape, kind(width, layers, alpha, epochs, shape.seed), shape.cells)


def _steadied(shape: Shape, estimator: Any, work: float) -> Any:
    """For new rows, and in every fold if thorough, the mean of up to four fits, which halves their noise."""
    affordable = COMMITTEE_WORK if shape.final else THOROUGH_WORK if shape.thorough else 0
    size = min(4, int(affordable // work))
    if size < 2:
        return estimator
    return Committee(estimator, size, MOST_BOOSTED_TREES) if shape.thorough else Committee(estimator, size)


_FOREST = (TREES, DEPTH, LEAF_ROWS, COLUMN_SHARE)
_BOOSTING = (
    Param("learning_rate", "Learning rate", None, 0.001, 1.0, search=(0.02, 0.04, 0.08)),
    Param("rounds", "Most rounds", None, 1, 20_000),
    Param("leaves", "Leaves in a tree", None, 2, 1024, search=(4, 8, 16, 32, 64)),
    LEAF_ROWS,
    COLUMN_SHARE,
)
FOREST_SHORTCUT = Shortcut(
    FULL_ROWS,
    f"{ROWS_PER_TREE:,} rows a tree",
    f"grows each tree on its own {ROWS_PER_TREE:,} rows",
)

NEIGHBOURS = Model(
    "knn",
    "k-nearest neighbours",
    "Answers as the most similar rows do.",
    _neighbours,
    (Param("k", "Neighbours (k)", None, 1, 500, search=(1, 2, 3, 5, 8, 12, 20, 30, 50, 100)),),
    cost=4,
    shortcut=sampled(5000),
)
TREE = Model(
    "decision_tree",
    "Decision tree",
    "A short list of yes-or-no questions about the columns.",
    _tree,
    (Param("depth", "Greatest depth", None, 1, 100, search=(1, 2, 3, 4, 6, 8, 12, 20)), LEAF_ROWS),
    cost=5,
    recipe="indicators",
    shortcut=sampled(20_000),
    can=("rules",),
)


def ensembles(regression: bool) -> tuple[Model, ...]:
    def boosting(loss: str) -> tuple[Param, ...]:
        choice = Param("loss", "Loss", loss, choices=("squared_error", "tweedie", "auto"))
        return (*_BOOSTING, choice) if regression else _BOOSTING

    skewed = "; Tweedie loss for a skewed, positive target" if regression else ""
    return (
        Model(
            "random_forest",
            "Random forest",
            "Averages many trees, each grown on random rows and columns.",
            forest,
            _FOREST,
            cost=28,
            recipe="forest",
            shortcut=FOREST_SHORTCUT,
        ),
        Model(
            "extra_trees",
            "Extra trees",
            "A forest whose trees also cut at random, which smooths it.",
            partial(forest, extra=True),
            _FOREST,
            cost=29,
            recipe="forest",
            shortcut=FOREST_SHORTCUT,
        ),
        Model(
            "gradient_boosting",
            "LightGBM boosting" if lightgbm else "Gradient boosting",
            "Gradient boosting by LightGBM: adds small trees, each mending the errors so far.",
            _boosting,
            boosting("squared_error"),
            cost=25,
            recipe="trees",
            can=("lightgbm",),
        ),
        Model(
            "random_boosting",
            "Randomised LightGBM" if lightgbm else "Randomised boosting",
            f"LightGBM with random cuts, often better on noisy tables{skewed}.",
            partial(_boosting, random_splits=True),
            boosting("auto"),
            cost=26,
            recipe="trees",
            can=("lightgbm",),
        ),
        *extra_boosters.MODELS,
        Model(
            "neural_network",
            "Neural network",
            "Layers of simple units that learn smooth patterns together.",
            _network,
            (
                Param("width", "Units in a layer", 64, 1, 1024, search=(16, 32, 64, 128, 256)),
                Param("layers", "Layers", 2, 1, 6, search=(1, 2, 3)),
                Param("alpha", "Penalty (alpha)", 0.01, 0.0, 100.0, search=(0.0001, 0.01, 0.1, 1.0)),
                Param("epochs", "Most passes over the rows", None, 1, 5000),
            ),
            cost=24,
            shortcut=sampled(100_000),
        ),
        Model(
            "blend", "Blend", "A weighted average of the other models.", lambda shape: None, can=("blend",)
        ),
    )
