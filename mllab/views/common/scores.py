"""Every score of every model."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import altair as alt
import numpy as np
import pandas as pd

from mllab.charts.style import COLOURS, FREE, GREY, Chart, title
from mllab.core.blocks import Text
from mllab.core.catalogue import Metric
from mllab.core.errors import InputError
from mllab.views.blocks import plot
from mllab.views.common.leaderboard import leaderboard
from mllab.views.controls import Control, choice
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.base import Results


def scores_chart(results: Results[Any], metric: str | None = None) -> Chart:
    id, metrics, board = metric or str(results.study.rank_by), results.task.metrics, results.leaderboard
    if id not in metrics:
        raise InputError(f"There is no metric {id!r}. Choose from: {', '.join(metrics)}.")
    about = metrics[id]
    frame = board.reindex(columns=["name", id, f"{id}_low", f"{id}_high"]).dropna(subset=id)
    if frame.empty:
        raise InputError(f"No model has a score for {about.label}.")
    frame = frame.set_axis(["model", "score", "low", "high"], axis=1)
    frame["standing"] = "behind"
    if "tied_with_best" in board:
        frame["standing"] = np.where(board.loc[frame.index, "tied_with_best"], "tied", "behind")
    frame.loc[frame.index == results.entry().id, "standing"] = "chosen"
    frame = frame.sort_values("score", ascending=not about.higher_is_better, kind="stable")
    intervals = ", with 95% intervals" if frame["low"].notna().any() else ""
    subtitle = f"{results.scored_on}{intervals}. {'Higher' if about.higher_is_better else 'Lower'} is better."
    return _dots(frame.reset_index(drop=True), about, subtitle)


def _dots(frame: pd.DataFrame, metric: Metric, subtitle: str) -> Chart:
    # One hopeless model would squeeze all the others into a dot.
    first, third = frame["score"].quantile([0.25, 0.75])
    reach = 10 * max(third - first, abs(frame["score"].iloc[0]) / 2)
    near = frame[(frame["score"] - frame["score"].iloc[0]).abs() <= (reach or float("inf"))]
    if len(near) < len(frame):
        subtitle += f" Off the scale: {', '.join(frame['model'].drop(near.index))}."
    digits = ".1%" if metric.is_share else ",.4~r"
    shades = alt.Scale(domain=["chosen", "tied", "behind"], range=[COLOURS[0], COLOURS[4], GREY])
    base = alt.Chart(near).encode(
        y=alt.Y("model:N", sort=list(near["model"]), title=None).axis(labelLimit=170, labelOverlap=False),
        color=alt.Color("standing:N", scale=shades, legend=None),
        tooltip=[
            alt.Tooltip("model:N", title="Model"),
            alt.Tooltip("score:Q", title=metric.label, format=digits),
            alt.Tooltip("low:Q", title="From", format=digits),
            alt.Tooltip("high:Q", title="To", format=digits),
        ],
    )
    ticks = alt.Axis(tickCount=6, format="~%" if metric.is_share else alt.Undefined)
    axis: dict[str, Any] = {"title": metric.label, "scale": FREE, "axis": ticks}
    bars = base.mark_rule(strokeWidth=2.5).encode(alt.X("low:Q", **axis), x2="high:Q")
    dots = base.mark_circle(size=90, opacity=1).encode(alt.X("score:Q", **axis))
    layers = [bars, dots] if near["low"].notna().any() else [dots]
    height = max(120 + 19 * len(near), 390 if len(near) > 5 else 240)
    return alt.layer(*layers).properties(title=title(f"{metric.label} by model", subtitle), height=height)


def score_options(results: Results[Any]) -> dict[str, str]:
    """The metrics that rank the models or for which one has a score, with their labels."""
    return {
        id: metric.label
        for id, metric in results.task.metrics.items()
        if id == results.study.rank_by or results.leaderboard[id].notna().any()
    }


def _controls(results: Results[Any], chosen: Chosen) -> Iterator[Control]:
    yield choice("metric", "Score", score_options(results), results.study.rank_by)


def _blocks(results: Results[Any], chosen: Chosen) -> Blocks:
    yield plot(scores_chart(results, chosen["metric"]))
    yield Text(results.task.metrics[chosen["metric"]].about, "caption")
    yield leaderboard(results, every_score=True)


SCORES = View(
    "scores", "Scores", "Performance", _blocks, _controls, reveals_rows=False, charts={"scores": scores_chart}
)
