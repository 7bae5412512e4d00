"""Where a model goes wrong: by the parts of a column, and row by row."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import altair as alt

from mllab.analysis.mistakes import error_by_segment
from mllab.charts.style import COLOURS, Chart, plain, title
from mllab.views.blocks import csv_download, listing, plot
from mllab.views.controls import Control, choice, one_model
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults


def error_by_column_chart(results: SupervisedResults, by: str, model: str | None = None) -> Chart:
    frame = error_by_segment(results, by, model).reset_index().astype({"segment": str})
    measure, digits = (
        ("Share of rows wrong", ".1~%") if results.problem.labels else ("Average error", ",.4~r")
    )
    heading = title(f"{measure} by {by}", f"{results.name(model)}, held-out rows")
    return (
        alt.Chart(frame, title=heading, height=alt.Step(24))
        .mark_bar(color=COLOURS[0])
        .encode(
            alt.X("error:Q", title=measure, axis=alt.Axis(format=digits)),
            alt.Y("segment:N", title=plain(by), sort=None),
            tooltip=[
                alt.Tooltip("segment:N", title="Value"),
                alt.Tooltip("error:Q", title=measure, format=digits),
                alt.Tooltip("rows:Q", title="Rows", format=","),
            ],
        )
    )


def _controls(results: SupervisedResults, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results)
    yield choice("by", "Error by column", [*results.features, *results.table.kinds])


def _blocks(results: SupervisedResults, chosen: Chosen) -> Blocks:
    yield plot(error_by_column_chart(results, chosen["by"]))
    worst = results.worst_rows()
    yield listing(results, worst, "The worst-predicted held-out rows")
    yield csv_download("Download these rows", lambda: worst, "worst_rows")


MISTAKES = View(
    "mistakes",
    "Mistakes",
    "Performance",
    _blocks,
    _controls,
    charts={"error_by_column": error_by_column_chart},
)
