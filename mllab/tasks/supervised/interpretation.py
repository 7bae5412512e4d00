"""Reading coefficients out of fitted models, in the user's own names and units."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from mllab.core.errors import InputError
from mllab.estimators.best_of import BestOf
from mllab.estimators.encoding import ColumnEncoder
from mllab.estimators.wrappers import OnSample
from mllab.tasks.feature_names import blocks, prepared_names

INTERCEPT = "(intercept)"


def innermost(model: Any) -> tuple[Any, Callable[[Any], Any]]:
    """The estimator inside any wrappers, and what happens to rows on their way to it."""
    if isinstance(model, BestOf | OnSample):
        return innermost(model.estimator_)
    if isinstance(model, Pipeline):
        last, rest = innermost(model[-1])
        return last, lambda X: rest(model[:-1].transform(X))
    return model, lambda X: X


def coefficients(
    encoder: ColumnEncoder, pipeline: Pipeline, labels: list[Any], positive: int | None
) -> pd.DataFrame:
    """A row for the intercept and each term; a column for the target, the positive class or each class.

    Each category's first level is the reference, so the others are differences from it.
    """
    preparer, model = pipeline[0], innermost(pipeline[-1])[0]
    weights, intercept = _linear_terms(model)
    names, kept = prepared_names(encoder, preparer), np.ones(weights.shape[1], bool)
    for name, step, _, place in blocks(encoder, preparer):
        if isinstance(step, Pipeline):
            slope, offset = _as_line(step[-1])
            intercept += weights[:, place] @ offset
            weights[:, place] *= slope
        elif name == "levels":
            start = place.start
            for codes in step.categories_:
                reference = start + int(np.argmax(codes >= 0))
                intercept += weights[:, reference]
                weights[:, start : start + len(codes)] -= weights[:, [reference]]
                kept[reference], start = False, start + len(codes)
    terms = np.column_stack([intercept, weights[:, kept]]).T * (
        -1 if len(labels) == 2 and positive == 0 else 1
    )
    columns = labels if len(labels) > 2 else ["coefficient"]
    return pd.DataFrame(terms, pd.Index([INTERCEPT, *np.array(names, object)[kept]], name="term"), columns)


def _linear_terms(model: Any) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(model, TransformedTargetRegressor):
        weights, intercept = _linear_terms(model.regressor_)
        unit = model.transformer_.scale_[0]
        if hasattr(model.regressor_, "link"):
            return weights, intercept + np.log(unit)
        return weights * unit, intercept * unit + model.transformer_.mean_[0]
    if hasattr(model, "pairwise_indices_") and len(model.classes_) > 2:
        raise InputError(
            "One-vs-one has an equation for each pair of classes. Choose another scheme to see one."
        )
    parts = getattr(model, "estimators_", [model])
    return np.vstack([part.coef_ for part in parts]).astype(float), np.hstack(
        [part.intercept_ for part in parts]
    ).astype(float)


def _as_line(scaler: StandardScaler | MinMaxScaler) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(scaler, MinMaxScaler):
        return scaler.scale_, scaler.min_
    return 1 / scaler.scale_, -scaler.mean_ / scaler.scale_
