"""Catalogue entries and pieces that regression and classification both use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from mllab.core.catalogue import Model, Param, Shortcut
from mllab.estimators.bases import Expanded, Splines
from mllab.estimators.best_of import BestOf
from mllab.estimators.boosting import BoostingClassifier, BoostingRegressor
from mllab.estimators.neighbours import NeighboursClassifier, NeighboursRegressor
from mllab.estimators.network import NetworkClassifier, NetworkRegressor
from mllab.estimators.wrappers import Committee
from mllab.tasks.supervised.shortcuts import sampled

EXACT_KERNEL_ROWS = 2000
KERNEL_SHORTCUT = Shortcut(
    EXACT_KERNEL_ROWS,
    "approximate kernel",
    "approximates its kernel with 250 landmark rows and a squared loss",
)
ROWS_PER_TREE = 5000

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
TREES = Param("trees", "Trees", 50, 1, 2000)


@dataclass(frozen=True)
class Shape:
    """What a catalogue entry may know when it builds its estimator. None of it depends on a fold."""

    rows: int
    columns: int
    classes: int  # none in regression
    categories: tuple[int, ...]  # where the "trees" recipe puts category codes
    text: bool
    seed: int
    final: bool = False  # this fit is the one that will predict new rows
    shortcut: bool = False  # the model's shortcut applies


def chosen(given: Any, otherwise: Sequence[Any], make: Callable[[Any], Any], scores: bool = False) -> Any:
    """The estimator for the user's value, or the best of those for some values in order.

    A classifier that gives `scores` and no probabilities needs the inner folds either way.
    """
    if given is not None and not scores:
        return make(given)
    return BestOf([make(value) for value in (otherwise if given is None else [given])])


def splines(shape: Shape, knots: int | None) -> Expanded:
    knots = knots or int(
        np.clip((shape.rows / shape.columns) ** 0.5 * (1.5 if shape.columns < 3 else 0.5), 4, 10)
    )
    return Expanded(Splines(knots), most=max(4, 160 // (knots + 2)))


def _neighbours(shape: Shape, k: int | None) -> Any:
    return (NeighboursClassifier if shape.classes else NeighboursRegressor)(k)


def _tree(shape: Shape, depth: int | None, leaf_rows: int | None) -> Any:
    kind = DecisionTreeClassifier if shape.classes else DecisionTreeRegressor
    sizes = sorted({max(1, round(shape.rows**0.5 * share)) for share in (2, 0.6, 0.2, 0.06)}, reverse=True)
    return chosen(
        leaf_rows or (1 if depth else None),
        sizes,
        lambda rows: kind(max_depth=depth, min_samples_leaf=rows, random_state=shape.seed),
    )


def forest(
    shape: Shape,
    trees: int,
    depth: int | None,
    leaf_rows: int | None,
    column_share: float | None,
    extra: bool = False,
) -> Any:
    kinds = (
        (ExtraTreesRegressor, ExtraTreesClassifier)
        if extra
        else (RandomForestRegressor, RandomForestClassifier)
    )
    tried = (shape.columns**0.5 if shape.classes else min(shape.columns / 3, 2 * shape.columns**0.5)) * (
        1 + extra
    )
    large = shape.shortcut
    return kinds[bool(shape.classes)](
        n_estimators=trees,
        max_depth=depth,
        min_samples_leaf=leaf_rows or (1 if shape.rows < 1500 else 2),
        max_features=column_share or min(1.0, np.ceil(tried).item() / shape.columns),
        bootstrap=large or not extra,
        max_samples=ROWS_PER_TREE if large else None,
        random_state=shape.seed,
    )


def _boosting(
    shape: Shape,
    learning_rate: float | None,
    rounds: int | None,
    leaves: int | None,
    leaf_rows: int | None,
    column_share: float | None,
    random_splits: bool = False,
) -> Any:
    trees_per_round = shape.classes if shape.classes > 2 else 1
    work = shape.rows * max(shape.columns, 10) * trees_per_round
    rounds = rounds or int(np.clip(min(3e9 / work, 3000 / trees_per_round), 40, 1000 if work < 2e5 else 400))
    pace = 0.07 * max(1, min(work, 1e7) / 1e5) ** 0.25 * (1.4 if random_splits else 1)
    booster = (BoostingClassifier if shape.classes else BoostingRegressor)(
        learning_rate=learning_rate or round(min(pace, 0.25), 3),
        rounds=rounds,
        leaves=leaves
        or int(np.clip(shape.rows**0.5 / (4 if random_splits and shape.classes else 2.5), 4, 48)),
        leaf_rows=leaf_rows or int(np.clip(shape.rows // 30, 1, 10 if shape.classes else 4)),
        column_share=column_share or round(float(np.clip(3.5 / shape.columns**0.5, 0.15, 0.6)), 2),
        random_splits=random_splits,
        categories=shape.categories,
        refit=shape.rows < 500 or (shape.final and work < 3e6),
        seed=shape.seed,
    )
    return _steadied(shape, booster, work)


def _network(shape: Shape, width: int, layers: int, alpha: float, epochs: int | None) -> Any:
    kind = NetworkClassifier if shape.classes else NetworkRegressor
    network = kind(
        width,
        layers,
        alpha,
        epochs or int(np.clip(300_000 / shape.rows, 12, 150 if shape.final else 80)),
        shape.seed,
    )
    return _steadied(shape, network, shape.rows * max(shape.columns, 10))


def _steadied(shape: Shape, estimator: Any, work: float) -> Any:
    size = min(4, int(8e5 // work))
    return Committee(estimator, size) if shape.final and size > 1 else estimator


_FOREST = (TREES, DEPTH, LEAF_ROWS, COLUMN_SHARE)
_BOOSTING = (
    Param("learning_rate", "Learning rate", None, 0.001, 1.0, search=(0.02, 0.04, 0.08)),
    Param("rounds", "Most rounds", None, 1, 20_000),
    Param("leaves", "Leaves in a tree", None, 2, 1024, search=(4, 8, 16, 32, 64)),
    LEAF_ROWS,
    COLUMN_SHARE,
)
FOREST_SHORTCUT = Shortcut(
    int(1.6 * ROWS_PER_TREE),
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
    recipe="trees",
    shortcut=sampled(20_000),
    can=("rules",),
)
ENSEMBLES = (
    Model(
        "random_forest",
        "Random forest",
        "Averages many trees, each grown on random rows and columns.",
        forest,
        _FOREST,
        cost=20,
        recipe="trees",
        shortcut=FOREST_SHORTCUT,
    ),
    Model(
        "extra_trees",
        "Extra trees",
        "A forest whose trees also cut at random, which smooths it.",
        partial(forest, extra=True),
        _FOREST,
        cost=15,
        trust=1,
        recipe="trees",
        shortcut=FOREST_SHORTCUT,
    ),
    Model(
        "gradient_boosting",
        "Gradient boosting",
        "Adds small trees one by one, each mending the errors so far.",
        _boosting,
        _BOOSTING,
        cost=25,
        trust=3,
        recipe="trees",
        can=("lightgbm",),
    ),
    Model(
        "random_boosting",
        "Randomised boosting",
        "Gradient boosting with random cuts; often better on noisy tables.",
        partial(_boosting, random_splits=True),
        _BOOSTING,
        cost=26,
        trust=3,
        recipe="trees",
        can=("lightgbm",),
    ),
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
        trust=2,
        shortcut=sampled(100_000),
    ),
    Model("blend", "Blend", "A weighted average of the other models.", lambda shape: None, can=("blend",)),
)
