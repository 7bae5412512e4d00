"""The rows on a map, coloured by the chosen model's clusters, with other models' beside it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mllab.analysis.exploring import hover_details
from mllab.charts.maps import Dots, Panel, focused
from mllab.charts.style import Chart, sample_of, title
from mllab.core.errors import InputError
from mllab.core.trial import Trial
from mllab.tasks.clustering.gaps import NOISE
from mllab.tasks.clustering.on_map import as_drawn, tsne_map
from mllab.tasks.row_names import row_names
from mllab.views.blocks import plot
from mllab.views.clustering.choices import model_and_k, other_k
from mllab.views.controls import Control, choice, some_models
from mllab.views.view import OVERVIEW, Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.clustering import ClusteringResults

MOST_LABELLED = 12  # clusters; the names of more would hide the points


def _layouts(results: ClusteringResults) -> dict[str, str]:
    wide = results.problem.X.shape[1] > 2
    plain = {"plain": "PCA" if wide else "Columns"}
    if results.study.settings["embedding"] == "tsne":
        return {"tsne": "t-SNE"} | plain
    return plain | {"tsne": "t-SNE"} if wide else plain


def _beside(results: ClusteringResults) -> list[str]:
    """With any labels, four small maps."""
    return results.leading(None, 4 if results.study.target else 5)[1:]


def cluster_colours(results: ClusteringResults, model: str | None, rows: np.ndarray) -> pd.Series:
    labels = results.values(model)["labels"]
    numbers = [*range(labels.max() + 1), NOISE]
    names = [results.cluster_name(number, model).removeprefix("Cluster ") for number in numbers]
    shown = np.array(names, object)[labels[rows]]
    return pd.Series(pd.Categorical(shown, list(dict.fromkeys(names)), ordered=True), name="Cluster")


def maps_chart(
    results: ClusteringResults, models: Sequence[str] | None = None, layout: str | None = None
) -> Chart:
    """The first of `models` is drawn large."""
    problem, layouts = results.problem, _layouts(results)
    if (layout := layout or next(iter(layouts))) not in layouts:
        raise InputError(f"There is no layout {layout!r}. Choose from: {', '.join(layouts)}.")
    rows, axes, everything = problem.sample[problem.shown], None, None
    if layout == "plain":
        flat, kept = problem.plane, np.flatnonzero(~problem.set_aside)
        everything, names = as_drawn(problem, problem.X[kept] @ flat.axes.T)
        points, about = everything[kept.searchsorted(rows)], "The first two principal components."
        if flat.own_columns:
            axes, about = names, ""
    else:
        found = results.values(None)
        if layout != results.study.settings["embedding"]:
            [found] = results.compute([Trial(tsne_map, results.study.entries[0])])
        points, about = found["map"], "A t-SNE map: near rows are alike, but its gaps prove nothing."
    ids = results.leading(models or [results.entry().id, *_beside(results)])
    colours = {results.name(id): cluster_colours(results, id, rows) for id in ids}
    panels = [
        Panel(
            str(n), f"{name}, k = {len(colour.cat.categories) - 1}", points, colour, axes=axes, legend=n == 0
        )
        for n, (name, colour) in enumerate(colours.items())
    ]
    if problem.labels is not None:
        panels.append(Panel(str(len(panels)), "Your labels", points, problem.labels.iloc[rows], axes=axes))
    if everything is not None and len(everything) > len(rows):
        panels[0] = replace(panels[0], everything=everything)
        about += " All rows lie under them in grey."
    details = hover_details(results.table, results.features, rows)
    dots = Dots(
        results.table.row_numbers(rows),
        row_names(results.table, rows),
        details,
        regions=_labels(results, ids[0], rows, points),
    )
    subtitle = f"{sample_of(len(rows), len(problem.X), 'rows').capitalize()}. {about}"
    return focused(panels, dots, title("The clusters on a map", subtitle))


def _labels(results: ClusteringResults, model: str, rows: np.ndarray, points: np.ndarray) -> pd.DataFrame:
    """Each cluster's own name, or else what sets it apart, on the row nearest its middle."""
    clusters, portraits, found = results.values(model)["labels"][rows], results.portraits(model), []
    labelled = np.unique(clusters[clusters != NOISE]).tolist() if clusters.max() < MOST_LABELLED else []
    for number in labelled:
        own = points[clusters == number]
        offsets = (own - np.median(own, axis=0)) / points.std(axis=0).clip(1e-300)
        middle = own[np.linalg.norm(offsets, axis=1).argmin()]
        found.append((*middle, results.given_name(number, model) or portraits.headline(number, joiner="\n")))
    labels = pd.DataFrame(found, columns=["x", "y", "text"])
    return labels[labels["text"] != ""]


def _controls(results: ClusteringResults, chosen: Chosen) -> Iterator[Control]:
    yield from model_and_k(results, chosen)
    if len(layouts := _layouts(results)) > 1:
        yield choice("layout", "Map", layouts)
    yield replace(some_models(results, []), label="The small maps", below=True)


def _blocks(results: ClusteringResults, chosen: Chosen) -> Blocks:
    yield from other_k(results)
    models = list(dict.fromkeys([results.entry().id, *(chosen["models"] or _beside(results))]))
    yield plot(maps_chart(results, models, chosen.get("layout")))


MAPS = View("maps", "Maps", OVERVIEW, _blocks, _controls, in_report=True, charts={"maps": maps_chart})
