"""The same rows on a map, coloured by each model's clusters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mllab.charts.maps import side_by_side
from mllab.charts.style import Chart, sample_of
from mllab.core.errors import InputError
from mllab.core.trial import Trial
from mllab.tasks.clustering.views import plane, tsne_map
from mllab.views.blocks import plot
from mllab.views.controls import Control, choice, some_models
from mllab.views.view import OVERVIEW, Chosen, View

if TYPE_CHECKING:
    from mllab.results.clustering import ClusteringResults


def _layouts(results: ClusteringResults) -> dict[str, str]:
    wide = results.problem.X.shape[1] > 2
    plain = {"plain": "PCA" if wide else "Columns"}
    if results.study.settings["embedding"] == "tsne":
        return {"tsne": "t-SNE"} | plain
    return plain | {"tsne": "t-SNE"} if wide else plain


def _usual_models(results: ClusteringResults) -> list[str]:
    """With any labels, one line of three."""
    return results.leading(None, 2 if results.study.target else 3)


def cluster_colours(results: ClusteringResults, model: str | None, rows: np.ndarray) -> pd.Series:
    return pd.Series(results.values(model)["labels"][rows], name="Cluster").astype(str).replace("-1", "noise")


def maps_chart(
    results: ClusteringResults,
    models: Sequence[str] | None = None,
    layout: str | None = None,
    across: int = 3,
) -> Chart:
    problem, layouts = results.problem, _layouts(results)
    if (layout := layout or next(iter(layouts))) not in layouts:
        raise InputError(f"There is no layout {layout!r}. Choose from: {', '.join(layouts)}.")
    rows = problem.sample[problem.judged]
    if layout == "plain":
        flat = plane(problem)
        points, subtitle = problem.X[rows] @ flat.axes.T, flat.about
    else:
        ready = layout == results.study.settings["embedding"]
        found = (
            results.values(None) if ready else results.compute([Trial(tsne_map, results.study.entries[0])])[0]
        )
        points, subtitle = found["map"], "A t-SNE map: near rows are alike, but its gaps prove nothing."
    colours = {
        results.name(id): cluster_colours(results, id, rows) for id in models or _usual_models(results)
    }
    if problem.labels is not None:
        colours["Your labels"] = problem.labels.iloc[rows]
    subtitle += f" {sample_of(len(rows), len(problem.X), 'rows').capitalize()}."
    maps = dict.fromkeys(colours, points)
    return side_by_side(maps, colours, rows + 1, "The clusters on a map", subtitle, columns=across)


def _controls(results: ClusteringResults, chosen: Chosen) -> Iterator[Control]:
    yield some_models(results, _usual_models(results))
    if len(layouts := _layouts(results)) > 1:
        yield choice("layout", "Map", layouts)


MAPS = View(
    "maps",
    "Maps",
    OVERVIEW,
    lambda results, chosen: [plot(maps_chart(results, chosen["models"], chosen.get("layout")))],
    _controls,
    in_report=True,
    charts={"maps": maps_chart},
)
