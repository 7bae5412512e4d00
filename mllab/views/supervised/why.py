"""What drives a prediction: the columns that matter, and how one of them moves it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import altair as alt
import pandas as pd

from mllab.analysis.importance import MOST_SHUFFLED
from mllab.charts.lines import line_chart
from mllab.charts.style import COLOURS, Chart, title
from mllab.core.blocks import Text
from mllab.core.wording import listed, quoted
from mllab.views.blocks import plot
from mllab.views.controls import Control, choice, one_model
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults

MOST_BARS, MOST_LINES, MOST_NAMED = 25, 8, 3
MINOR = 0.1  # of the first column's importance; one with less is not named in the sentence


def importance_chart(results: SupervisedResults, model: str | None = None) -> Chart:
    rises, subtitle = results.importance(model), f"{results.name(model)}, held-out rows"
    if len(rises) > MOST_BARS:
        subtitle += f". The top {MOST_BARS} of {len(rises):,}"
    if rises.isna().any():
        subtitle += f"; the {MOST_SHUFFLED} closest to the target were tried"
    axis = f"Rise in {next(iter(results.task.metrics.values())).in_a_sentence} when shuffled"
    frame = rises.head(MOST_BARS).reset_index()
    return (
        alt.Chart(
            frame, title=title("Permutation importance", subtitle), height=max(240, 120 + 20 * len(frame))
        )
        .mark_bar(color=COLOURS[0])
        .encode(
            alt.X("importance:Q", title=axis),
            alt.Y("column:N", title=None, sort=None, axis=alt.Axis(labelLimit=170, labelOverlap=False)),
            tooltip=[
                alt.Tooltip("column:N", title="Column"),
                alt.Tooltip("importance:Q", title=axis, format=",.3~r"),
            ],
        )
    )


def dependence_chart(results: SupervisedResults, by: str, model: str | None = None) -> Chart:
    means = results.dependence(by, model)
    if (positive := results.problem.positive(results.study.positive)) is not None:
        means = means.iloc[:, [positive]]
    means = means[means.mean().nlargest(MOST_LINES).index].rename(columns=str)
    frame = pd.concat(
        pd.DataFrame({"series": name, "x": means.index, "y": y.to_numpy()}) for name, y in means.items()
    )
    axis = f"Predicted {results.target}"
    if results.problem.labels:
        axis = f"Probability of {means.columns[0] if means.shape[1] == 1 else 'each class'}"
    subtitle = f"Partial dependence of {results.name(model)}, averaged over held-out rows"
    return line_chart(frame, title(f"How {by} moves the prediction", subtitle), by, axis)


def drivers(results: SupervisedResults) -> str:
    rises = results.importance().dropna()
    if not (names := list(rises.index[(rises > 0) & (rises >= MINOR * rises.max())][:MOST_NAMED])):
        return f"No column does much to the prediction of {quoted(results.target)}."
    others = f", then on {listed(names[1:])}" if names[1:] else ""
    return f"The prediction of {quoted(results.target)} depends most on {quoted(names[0])}{others}."


def _with_curves(results: SupervisedResults) -> list[str]:
    return [name for name in results.features if results.table.kinds[name] != "text"]


def _controls(results: SupervisedResults, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results)
    options = {None: "The column that matters most"} | {name: name for name in _with_curves(results)}
    yield choice("by", "The effect of", options)


def _blocks(results: SupervisedResults, chosen: Chosen) -> Blocks:
    yield Text(drivers(results))
    yield plot(importance_chart(results), per_line=2)
    usable = set(_with_curves(results))
    if by := chosen["by"] or next((name for name in results.importance().index if name in usable), None):
        yield plot(dependence_chart(results, by), per_line=2, reveals_rows=True)  # it is drawn at real cells
    if len(members := results.members()) > 1:
        shares = ", ".join(f"{weight:.0%} {results.labels[entry.id]}" for entry, weight in members)
        yield Text(f"For new rows, the blend is {shares}.", "caption")


WHY = View(
    "why",
    "What drives it",
    "Explain",
    _blocks,
    _controls,
    reveals_rows=False,
    in_report=True,
    charts={"importance": importance_chart, "dependence": dependence_chart},
)
