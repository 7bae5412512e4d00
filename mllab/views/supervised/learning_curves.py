"""Training and held-out score, by the number of rows or by one parameter."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from mllab.analysis.curves import single_entry
from mllab.charts.lines import line_chart
from mllab.charts.style import COLOURS, GREY, Chart, title
from mllab.core.blocks import Text
from mllab.views.blocks import plot
from mllab.views.controls import Control, choice, one_model
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults


def learning_chart(results: SupervisedResults, model: str | None = None) -> Chart:
    return _drawn(results, results.learning_curve(model), model, "Learning curve", "Training rows", log=False)


def parameter_chart(
    results: SupervisedResults, parameter: str, model: str | None = None, values: Sequence[Any] | None = None
) -> Chart:
    curve = results.parameter_curve(parameter, model, values)
    wide = curve.index.dtype.kind in "if" and 0 < 30 * curve.index.min() < curve.index.max()
    return _drawn(results, curve, model, f"Score by {parameter}", parameter, wide)


def _drawn(
    results: SupervisedResults, curve: pd.DataFrame, model: str | None, name: str, axis: str, log: bool
) -> Chart:
    metric = results.task.metrics[str(results.study.rank_by)]
    frame = curve.set_axis(["Training rows", "Held-out rows"], axis=1).rename_axis("x").reset_index()
    frame = frame.melt("x", var_name="series", value_name="y")
    label = results.name(single_entry(results, model).id)
    subtitle = f"{label}. {'Higher' if metric.higher_is_better else 'Lower'} is better."
    if unfit := list(curve.index[curve["held_out"].isna()]):
        subtitle += f" No fit at {', '.join(map(str, unfit))}."
    colours = {"Training rows": GREY, "Held-out rows": COLOURS[0]}
    return line_chart(frame, title(name, subtitle), axis, metric.label, colours, log)


def _controls(results: SupervisedResults, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results, results.single_models)
    params = {name: param.label for name, param in results.sweepable(chosen["model"]).items()}
    yield choice("over", "Score against", {"": "The number of training rows"} | params)


def _blocks(results: SupervisedResults, chosen: Chosen) -> Blocks:
    model, over = chosen["model"], chosen["over"]
    yield plot(parameter_chart(results, over, model) if over else learning_chart(results, model))
    yield Text(
        "A wide gap between the lines means overfitting; two poor lines mean that the model is too simple.",
        "caption",
    )


LEARNING_CURVES = View(
    "learning",
    "Learning curves",
    "Improve",
    _blocks,
    _controls,
    reveals_rows=False,
    charts={"learning": learning_chart, "parameter": parameter_chart},
)
