"""The catalogue entries of XGBoost and CatBoost, which come with the extra `mllab[boosters]`."""

from __future__ import annotations

import sys
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

from mllab.core import openmp
from mllab.core.catalogue import Model, Param
from mllab.core.trial import Unsuitable
from mllab.estimators.other_boosters import CatBoostClassifier, CatBoostRegressor, XGBClassifier, XGBRegressor

if TYPE_CHECKING:
    from mllab.tasks.supervised.families import Shape

CHEAP_CELLS = 100_000  # up to here, two thousand rounds take a few seconds
MOST_TREES = 6000  # over all classes: about 5 MB in a saved model


def installed() -> list[str]:
    """The ids of those that are installed. One that cannot load is among them, and will say why."""
    return [model.id for model in MODELS if find_spec(model.id)]


def _booster(kind: Any, shape: Shape, slowest_rate: float, given: dict[str, Any]) -> Any:
    outputs = shape.classes if shape.classes > 2 else 1
    # Smaller steps never fit worse, but take more rounds. So they double as a round gets 16 times dearer.
    dearer = max(1, shape.cells * outputs / CHEAP_CELLS)
    # Both libraries' 6 levels, but no more leaves than leave about ten rows for each.
    depth = given["depth"] or int(np.clip(np.log2(shape.rows / 10), 3, 6))
    return kind(
        learning_rate=given["learning_rate"] or round(min(slowest_rate * dearer**0.25, 0.2), 3),
        rounds=given["rounds"] or max(100, int(min(MOST_TREES / outputs, 2000 / dearer**0.25))),
        depth=depth,
        penalty=given["penalty"],
        categories=shape.categories,
        refit=shape.final,
        seed=shape.seed,
    )


def _require(library: str) -> None:
    if not find_spec(library):
        raise Unsuitable(
            """It is not installed. Add it with `pip install ".[boosters]"` in mllab's folder."""
        )


def _xgboost(shape: Shape, **given: Any) -> Any:
    _require("xgboost")
    if not openmp.loads("xgboost"):
        raise Unsuitable(openmp.why_it_cannot_load("XGBoost"))
    return _booster(XGBClassifier if shape.classes else XGBRegressor, shape, 0.04, given)


def _catboost(shape: Shape, **given: Any) -> Any:
    if sys.version_info >= (3, 15) and not find_spec("catboost"):
        raise Unsuitable(
            "It has no build for this Python yet. Install mllab and its boosters on Python 3.14."
        )
    _require("catboost")
    return _booster(CatBoostClassifier if shape.classes else CatBoostRegressor, shape, 0.06, given)


def _params(penalty: float) -> tuple[Param, ...]:
    return (
        Param("learning_rate", "Learning rate", None, 0.001, 1.0, search=(0.02, 0.04, 0.08)),
        Param("rounds", "Most rounds", None, 1, 10_000),
        Param("depth", "Depth of a tree", None, 1, 10, search=(2, 3, 4, 6, 8)),
        Param("penalty", "Penalty on leaves (L2)", penalty, 0.0, 1e4, search=(0.3, 1.0, 3.0, 10.0, 30.0)),
    )


MODELS = (
    Model(
        "xgboost",
        "XGBoost",
        "Gradient boosting by XGBoost, whose trees grow level by level.",
        _xgboost,
        _params(penalty=1.0),
        default=False,
        cost=35,
        recipe="trees",
    ),
    Model(
        "catboost",
        "CatBoost",
        "Gradient boosting by CatBoost, whose symmetric trees are slow to overfit.",
        _catboost,
        _params(penalty=3.0),
        default=False,
        cost=40,
        recipe="trees",
    ),
)
