"""Each cluster in words and figures."""

from __future__ import annotations

from typing import TYPE_CHECKING

import altair as alt

from mllab.charts.heat_grid import heat_grid
from mllab.charts.style import Chart, title
from mllab.core.blocks import Bullets, Grid
from mllab.views.blocks import csv_download, plot
from mllab.views.clustering.choices import model_and_k, other_k
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.clustering import ClusteringResults

MOST_DESCRIBED = 40


def profile_chart(results: ClusteringResults, model: str | None = None) -> Chart:
    scale = alt.Scale(
        domain=[-2, 0, 2], range=["#0072B2", "#F7F7F7", "#D55E00"], clamp=True, interpolate="rgb"
    )
    text = alt.Text("shift:Q", title="Standard deviations", format="+.1f")
    shifts = results.portraits(model).contrasts()
    shade = alt.Color("shift:Q", scale=scale, legend=None)
    chart = heat_grid(
        shifts.assign(shift=shifts["shift"].round(1) + 0.0),
        "trait",
        None,
        shade,
        "abs(datum.shift) > 1.4",
        text,
    )
    subtitle = f"{results.name(model)}. Standard deviations above or below the whole table's mean."
    return chart.properties(title=title("What sets each cluster apart", subtitle))


def _blocks(results: ClusteringResults, chosen: Chosen) -> Blocks:
    yield from other_k(results)
    yield Bullets(results.descriptions()[:MOST_DESCRIBED], reveals_rows=True)
    yield plot(profile_chart(results))
    typical = results.profile().rename(index=results.cluster_name).reset_index(allow_duplicates=True)
    about = "A typical row of each: the median of each number, and the commonest of each category"
    yield Grid(typical, about, reveals_rows=True)
    yield csv_download("Download the table with its clusters", results.row_table, "clusters")


PROFILES = View(
    "clusters",
    "Profiles",
    "Clusters",
    _blocks,
    model_and_k,
    reveals_rows=False,
    in_report=True,
    charts={"profile": profile_chart},
)
