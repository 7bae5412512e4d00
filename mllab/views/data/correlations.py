"""Correlations between columns of numbers."""

from collections.abc import Iterator

import altair as alt
import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, linkage

from mllab.analysis.relations import correlations, strongest_pairs, varied
from mllab.charts.basics import ACCENT
from mllab.charts.style import COLOURS, Chart, sample_of, title
from mllab.core.blocks import Grid
from mllab.core.table import Table
from mllab.views.blocks import csv_download, plot
from mllab.views.controls import Control, choice, several
from mllab.views.data.parts import RELATIONS
from mllab.views.view import Blocks, Chosen, View

METHODS = {"pearson": "Along a line (Pearson)", "spearman": "By rank (Spearman)"}
USUAL, MOST = 14, 30  # columns in the chart


def _chart(matrix: pd.DataFrame, method: str, subtitle: str) -> Chart:
    """Columns that go together stand together."""
    apart = 1 - matrix.abs().fillna(0).to_numpy()[np.triu_indices(len(matrix), 1)]
    order = list(matrix.index[leaves_list(linkage(apart.clip(0), "average", optimal_ordering=True))])
    frame = matrix.rename_axis(index="first", columns="second").stack().rename("r").dropna().reset_index()
    base = alt.Chart(frame).encode(
        alt.X(
            "second:N",
            title="Column",
            sort=order,
            axis=alt.Axis(labelAngle=-40, labelLimit=120, labelOverlap=False),
        ),
        alt.Y("first:N", title="Column", sort=order, axis=alt.Axis(labelLimit=130, labelOverlap=False)),
        tooltip=[
            alt.Tooltip("first:N", title="Column"),
            alt.Tooltip("second:N", title="With"),
            alt.Tooltip("r:Q", title="Correlation", format=".3f"),
        ],
    )
    scale = alt.Scale(domain=[-1, 0, 1], range=[ACCENT, "#f2f3f5", COLOURS[0]], interpolate="lab")
    ink = alt.when("abs(datum.r) > 0.65").then(alt.value("white")).otherwise(alt.value("#222"))
    roomy = alt.ExprRef(f"width / {len(order)} > 32 ? 1 : 0")
    return alt.layer(
        base.mark_rect(stroke="#8a8f9830").encode(alt.Color("r:Q", scale=scale, legend=None)),
        base.mark_text(fontSize=11, opacity=roomy).encode(text=alt.Text("r:Q", format=".2f"), color=ink),
        title=title(f"Correlations {METHODS[method][0].lower()}{METHODS[method][1:]}", subtitle),
        height=alt.Step(int(np.clip(400 / len(order), 20, 48))),
    )


def _controls(table: Table, chosen: Chosen) -> Iterator[Control]:
    yield choice(
        "method", "Correlation", METHODS, help="Ranks are hardly moved by outliers, and follow curves."
    )
    names = varied(table, "number")
    usual = "All numbers" if len(names) <= USUAL else "Those of the strongest pairs"
    yield several("columns", "Columns", names, [], most=MOST, placeholder=usual)


def _blocks(table: Table, chosen: Chosen) -> Blocks:
    names, method = varied(table, "number"), chosen["method"]
    pairs = strongest_pairs(table, method)
    paired = pairs[["first", "second"]].to_numpy().ravel()
    shown = chosen["columns"]
    if len(shown) < 2:
        shown = list(dict.fromkeys([*shown, *paired, *names]))[:USUAL]
    matrix = correlations(table, shown, method)
    rows = sample_of(matrix.attrs["rows"], len(table.frame), "rows")
    subtitle = f"{len(shown)} of {len(names):,} numbers, on {rows}. Blue is positive, red negative"
    yield plot(_chart(matrix, method, subtitle))
    listed = pairs.set_axis(["Column", "With", "Correlation"], axis=1)
    yield Grid(listed, f"The strongest pairs among all {len(names):,} numbers")
    yield csv_download(
        "Download the correlations",
        lambda: matrix.reset_index(names="", allow_duplicates=True),
        "correlations",
    )


CORRELATIONS = View(
    "correlations",
    "Correlations",
    RELATIONS,
    _blocks,
    _controls,
    lambda table: len(varied(table, "number")) > 1,
)
