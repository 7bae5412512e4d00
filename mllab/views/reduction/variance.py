"""How much of the variance the first principal components hold."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import altair as alt
import pandas as pd

from mllab.charts.basics import ACCENT
from mllab.charts.style import COLOURS, GREY, Chart, title
from mllab.core.blocks import Text
from mllab.core.wording import counted, percentage
from mllab.views.blocks import csv_download, plot
from mllab.views.controls import Control, choice
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.reduction import ReductionResults


def scree_chart(results: ReductionResults, count: int | None = None, share: float | None = None) -> Chart:
    return _scree(_by_count(results, "share"), results.component_count(count, share))


def variance_chart(results: ReductionResults, count: int | None = None, share: float | None = None) -> Chart:
    heading = title("Variance kept", "By the first components together.")
    kept = results.component_count(count, share)
    return by_count(results, "cumulative", kept, "Share of the variance", ".1%", heading)


def _by_count(results: ReductionResults, name: str) -> pd.DataFrame:
    return results.variance[name].rename_axis("count").reset_index()


def _count_axis(frame: pd.DataFrame, name: str, field: str = "count") -> alt.X:
    scale = alt.Scale(domain=[0.5, len(frame) + 0.5], nice=False)
    axis = alt.Axis(format="d", tickMinStep=1, tickCount=min(len(frame), 10), grid=False)
    return alt.X(f"{field}:Q", title=name, scale=scale, axis=axis)


def _scree(frame: pd.DataFrame, kept: int) -> Chart:
    """`frame` has count and share."""
    bars = alt.Chart(frame.assign(start=frame["count"] - 0.4, end=frame["count"] + 0.4, zero=0.0))
    return (
        bars.mark_rect()
        .encode(
            _count_axis(frame, "Component", "start"),
            alt.Y("share:Q", title="Share of the variance", axis=alt.Axis(format="%")),
            x2="end:Q",
            y2="zero:Q",
            color=alt.when(alt.datum["count"] <= kept).then(alt.value(COLOURS[0])).otherwise(alt.value(GREY)),
            tooltip=[
                alt.Tooltip("count:Q", title="Component"),
                alt.Tooltip("share:Q", title="Share", format=".2%"),
            ],
        )
        .properties(title=title("Variance of each component", "The scree plot. Those kept are blue."))
    )


def by_count(
    results: ReductionResults, name: str, kept: int, measure: str, number_format: str, heading: alt.Title
) -> Chart:
    """A column of `results.variance`. The count that is kept is marked."""
    frame = _by_count(results, name).rename(columns={name: "value"})
    base = alt.Chart(frame).encode(
        _count_axis(frame, "Components kept"),
        alt.Y("value:Q", title=measure, axis=alt.Axis(format="%" if "%" in number_format else "~r")),
        tooltip=[
            alt.Tooltip("count:Q", title="Components"),
            alt.Tooltip("value:Q", title=measure, format=number_format),
        ],
    )
    line = base.mark_line(color=COLOURS[0], point=alt.OverlayMarkDef(size=18, color=COLOURS[0]))
    mark = base.transform_filter(alt.datum["count"] == kept).mark_circle(size=160, opacity=1, color=ACCENT)
    return (line + mark).properties(title=heading)


def component_options(results: ReductionResults) -> dict[int, str]:
    return {n: f"PC{n} ({share:.1%})" for n, share in results.variance["share"].items()}


def count_controls(results: ReductionResults, chosen: Chosen, percent: int = 90) -> Iterator[Control]:
    yield choice("by", "Choose components by", {"share": "Share of variance", "count": "Count"})
    if chosen["by"] == "count":
        yield Control("count", "Components", "slider", 2, low=1, high=max(len(results.variance), 2))
    else:
        yield Control("share", "Variance to keep, in percent", "slider", percent, low=1, high=100)


def chosen_count(results: ReductionResults, chosen: Chosen) -> tuple[int, Text]:
    count = results.component_count(chosen.get("count"), chosen["share"] / 100 if "share" in chosen else None)
    held = percentage(results.variance.at[count, "cumulative"])
    return count, Text(f"{count:,} of {len(results.variance):,} components: {held} of the variance.")


def _blocks(results: ReductionResults, chosen: Chosen) -> Blocks:
    count, said = chosen_count(results, chosen)
    yield said
    yield plot(scree_chart(results, count), per_line=2)
    yield plot(variance_chart(results, count), per_line=2)
    yield csv_download(
        f"Download the table with {counted(count, 'component')}",
        lambda: results.with_columns(results.components(count), results.problem.rows),
        "components",
    )


VARIANCE = View(
    "variance",
    "Variance",
    "PCA",
    _blocks,
    count_controls,
    lambda results: results.has_pca,
    reveals_rows=False,
    in_report=True,
    charts={"scree": scree_chart, "variance": variance_chart},
)
