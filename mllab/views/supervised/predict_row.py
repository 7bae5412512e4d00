"""The prediction for one typed row."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from mllab.core.blocks import Caveat, Text
from mllab.core.wording import figure, percentage, quoted
from mllab.views.controls import Control, choice, one_model
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults

MOST_FIELDS, MOST_OPTIONS = 100, 500


def row_controls(results: SupervisedResults) -> Iterator[Control]:
    """A field for each feature, which starts as the table's first row."""
    example = results.table.frame.iloc[results.problem.rows[0]]
    for name in results.features:
        cell = None if pd.isna(example[name]) else example[name]
        shared: dict[str, Any] = {"name": f"cell.{name}", "label": quoted(name), "private": True}
        if (levels := results.problem.encoder.levels.get(name)) and len(levels) <= MOST_OPTIONS:
            options = {level: level for level in levels} | {None: "(missing)"}
            yield choice(options=options, default=None if cell is None else str(cell), **shared)
        elif results.table.frame[name].dtype.kind in "iuf":
            yield Control(
                kind="number", default=None if cell is None else float(cell), placeholder="Missing", **shared
            )
        else:
            text = "" if cell is None else str(cell).removesuffix(" 00:00:00")
            yield Control(kind="text", default=text, placeholder="Missing", **shared)


def _controls(results: SupervisedResults, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results)
    yield from row_controls(results)


def _blocks(results: SupervisedResults, chosen: Chosen) -> Blocks:
    row = {name: chosen[f"cell.{name}"] for name in results.features}
    answered, _ = results.predictor().annotate(
        [{name: None if cell == "" else cell for name, cell in row.items()}]
    )
    prediction, *details, warning = answered.iloc[0, len(row) :]
    if labels := results.problem.labels:
        chance = percentage(details[labels.index(prediction)])
        sentence = f"{quoted(results.target)} is {quoted(prediction)}, with a probability of {chance}."
    else:
        sentence = f"{quoted(results.target)} is about {figure(prediction, 4)}."
        if details:
            sentence += (
                f" Nine times in ten it lies between {figure(details[0], 4)} and {figure(details[1], 4)}."
            )
    yield Text(sentence, "success")
    if warning:
        yield Caveat(f"Take care: {quoted(warning)}.")


PREDICT_ROW = View(
    "predict_row",
    "Type one row",
    "Predict",
    _blocks,
    _controls,
    lambda results: len(results.features) <= MOST_FIELDS,
)
