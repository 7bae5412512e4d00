"""The order in which groups of rows merge, with the chosen model's clusters on its leaves."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from mllab.charts.colouring import colouring
from mllab.charts.lettering import shortened
from mllab.charts.style import GREY, Chart, sample_of, title
from mllab.core.trial import Trial
from mllab.core.wording import counted
from mllab.tasks.clustering import fitting
from mllab.tasks.clustering.models import LINKAGE
from mllab.tasks.row_names import row_names
from mllab.views.blocks import plot
from mllab.views.clustering.choices import model_and_k, other_k
from mllab.views.clustering.maps import cluster_colours
from mllab.views.controls import Control, choice
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.clustering import ClusteringResults

MOST_SINGLE, USUAL_LEAVES = 80, 30  # up to the first, each row is a leaf
LEAF_HEIGHT = 15


def _own_linkage(results: ClusteringResults, model: str | None) -> str:
    return str(results.entry(model).params.get(LINKAGE.name, LINKAGE.default))


def dendrogram_chart(
    results: ClusteringResults, model: str | None = None, linkage: str | None = None
) -> Chart:
    linkage = LINKAGE.check(linkage or _own_linkage(results, model), "Dendrogram")
    rows = results.problem.sample
    [found] = results.compute([Trial(fitting.tree, results.study.entries[0], {"linkage": linkage})])
    merges = found["merges"]
    clusters, k = cluster_colours(results, model, rows), int(results.values(model)["labels"].max()) + 1
    count = len(rows) if len(rows) <= MOST_SINGLE else min(max(USUAL_LEAVES, k + 10), len(rows), 100)
    tree = hierarchy.dendrogram(merges, count, "lastp", no_plot=True)
    # Its leaves lie at 5, 15, 25 and so on, and each merge is three strokes.
    heights, places = np.array(tree["dcoord"]), (np.array(tree["icoord"]) - 5) / 10
    ends = {"x": heights[:, :3], "x2": heights[:, 1:], "y": places[:, :3], "y2": places[:, 1:]}
    strokes = pd.DataFrame({name: values.ravel() for name, values in ends.items()})
    nodes, names = hierarchy.to_tree(merges, rd=True)[1], row_names(results.table, rows)
    members = [nodes[leaf].pre_order() for leaf in tree["leaves"]]
    if names is None:
        names = [f"row {number}" for number in results.table.row_numbers(rows)]
    commonest, colour = colouring(clusters, "cluster")
    leaves = pd.DataFrame(
        {
            "x": 0.0,
            "y": np.arange(len(members)),
            "rows": [len(own) for own in members],
            "cluster": [commonest.iloc[own].mode()[0] for own in members],
            "text": [
                counted(len(own), "row") if len(own) > 1 else shortened(names[own[0]]) for own in members
            ],
        }
    )
    x = alt.X(
        "x:Q",
        title="Distance at which they merge",
        scale=alt.Scale(reverse=True),
        axis=alt.Axis(grid=False, tickCount=8),
    )
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[len(members) - 0.3, -0.7], nice=False))
    tips = [alt.Tooltip("text:N", title="Leaf"), alt.Tooltip("cluster:N", title="Commonest cluster")]
    layers = [
        alt.Chart(strokes).mark_rule(color=GREY, strokeWidth=1.5).encode(x, y, x2="x2:Q", y2="y2:Q"),
        alt.Chart(leaves).mark_circle(size=70, opacity=1).encode(x, y, colour, tooltip=tips),
        alt.Chart(leaves).mark_text(align="left", dx=9, fontSize=11).encode(x, y, colour, text="text:N"),
    ]
    subtitle = f"{linkage.capitalize()} linkage of {sample_of(len(rows), len(results.problem.X), 'rows')}."
    if 1 < k < len(rows):
        cut = pd.DataFrame({"x": [merges[-k : len(merges) - k + 2, 2].mean()]})
        layers.append(alt.Chart(cut).mark_rule(color=GREY, strokeDash=[4, 3]).encode(x))
        subtitle += f" The dashed line cuts it into {k}."
    subtitle += f" The colours are from {results.name(model)}."
    heading = title("Dendrogram", subtitle)
    return alt.layer(*layers).properties(title=heading, height=LEAF_HEIGHT * len(members) + 140)


def _controls(results: ClusteringResults, chosen: Chosen) -> Iterator[Control]:
    yield from model_and_k(results, chosen)
    yield choice(LINKAGE.name, LINKAGE.label, LINKAGE.choices, _own_linkage(results, None))


def _blocks(results: ClusteringResults, chosen: Chosen) -> Blocks:
    yield from other_k(results)
    yield plot(dendrogram_chart(results, linkage=chosen[LINKAGE.name]))


DENDROGRAM = View(
    "dendrogram", "Dendrogram", "Clusters", _blocks, _controls, charts={"dendrogram": dendrogram_chart}
)
