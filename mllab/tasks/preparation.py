"""Recipes that turn encoded columns into what a model needs. They are fitted on training rows only."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler, TargetEncoder

from mllab.core.table import Table
from mllab.core.trial import Unsuitable
from mllab.estimators.encoding import DATE_PARTS, ColumnEncoder
from mllab.estimators.steps import StepScaler
from mllab.estimators.words import WordWeights

MOST_INDICATORS = 40  # levels of a category that get a 0/1 column each; more are mostly rare, and slow
TOPICS = 40  # summaries of a text column: it then weighs no more than the widest category
TREE_RECIPES = ("trees", "indicators", "forest")  # the last is whichever of the others suits the table
SCALERS = {"standard": StandardScaler, "minmax": MinMaxScaler}


def encoder_for(table: Table, features: Sequence[str]) -> ColumnEncoder:
    def of(*kinds: str) -> list[str]:
        return [name for name in features if table.kinds[name] in kinds]

    # An id is a feature only when the user insists; it is then what it looks like.
    counters = [name for name in of("id") if pd.api.types.is_numeric_dtype(table.frame[name])]
    categories = [name for name in of("category", "id") if name not in counters]
    levels = {
        name: sorted({str(level) for level in table.frame[name].dropna().unique()}) for name in categories
    }
    return ColumnEncoder(of("number") + counters, of("date"), levels, of("text"))


def category_positions(encoder: ColumnEncoder) -> tuple[int, ...]:
    """Where the "trees" recipe of a supervised task puts category codes: first."""
    return tuple(range(sum(len(levels) <= MOST_INDICATORS for levels in encoder.levels.values())))


def preparer(
    encoder: ColumnEncoder, recipe: str, scaling: str, seed: int, target_type: str | None = None
) -> ColumnTransformer:
    """An unfitted transformer for the output of `encoder`.

    scaled: dense, imputed and scaled, with 0/1 columns for levels and topics for text.
    sparse: the same, but text keeps a column for each word.
    trees:  in steps from the middle value, whatever the scaling, with one column for each category.
    indicators: the same, with 0/1 columns for levels.
    words:  the words of the text columns alone.
    none:   no columns, for a baseline.
    With a `target_type`, categories of very many levels become cross-fitted means of the target.
    """
    if recipe == "none":
        return ColumnTransformer([])
    numeric = len(encoder.numbers) + len(DATE_PARTS) * len(encoder.dates)
    sizes = {numeric + offset: len(levels) for offset, levels in enumerate(encoder.levels.values())}
    many = [position for position, size in sizes.items() if size > MOST_INDICATORS and target_type]
    few = [position for position in sizes if position not in many]
    texts = range(numeric + len(sizes), numeric + len(sizes) + len(encoder.texts))
    topics = None if recipe in ("sparse", "words") else TOPICS

    def scaled(step: Any) -> Any:
        scaler = StepScaler if recipe in TREE_RECIPES else SCALERS.get(scaling)
        return make_pipeline(step, scaler()) if scaler else step

    steps = [(f"text{position}", WordWeights(topics, seed), [position]) for position in texts]
    if recipe == "words":
        if not steps:
            raise Unsuitable("It needs a text column.")
        return ColumnTransformer(steps, sparse_threshold=1.0)
    indicators = OneHotEncoder(
        handle_unknown="ignore", max_categories=MOST_INDICATORS + 1, sparse_output=False
    )
    codes = SimpleImputer(strategy="constant")
    means = TargetEncoder(target_type=target_type or "auto", cv=KFold(5, shuffle=True, random_state=seed))
    imputer = SimpleImputer(strategy="mean", add_indicator=bool(target_type), keep_empty_features=True)
    tabular = [
        ("numbers", scaled(imputer), slice(0, numeric) if numeric else []),
        ("levels", codes if recipe == "trees" else indicators, few),
        ("many_levels", scaled(means), many),
    ]
    if recipe == "trees":
        tabular.insert(0, tabular.pop(1))
    return ColumnTransformer(
        [step for step in tabular if step[2]] + steps, sparse_threshold=float(not topics)
    )
