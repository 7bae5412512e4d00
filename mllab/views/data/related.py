"""What goes most with a chosen target."""

from collections.abc import Iterator

import altair as alt
import pandas as pd

from mllab.analysis.relations import related, varied
from mllab.charts.style import COLOURS, GREY, Chart, sample_of, title
from mllab.core.blocks import Text
from mllab.core.table import Table
from mllab.core.wording import listed, quoted
from mllab.steps.lineage import kin
from mllab.views.blocks import csv_download, plot
from mllab.views.controls import Control, choice
from mllab.views.data.pair_charts import FEW_VALUES, pair_chart, usual_level
from mllab.views.data.parts import RELATIONS, likely_target
from mllab.views.view import Blocks, Chosen, View

MOST_BARS, CLOSE_UPS, HEIGHT = 15, 4, 400
VERDICTS = {True: "Beyond chance", False: "Could be chance"}
METHOD = (
    "Strength is like the size of a correlation, but counts curves and categories too. Each column is taken "
    "alone, so one that matters only together with another is missed, and a relation is not a cause."
)


def _chart(found: pd.DataFrame, target: str, rows: int) -> Chart:
    frame = found.head(MOST_BARS).reset_index()
    frame["verdict"] = frame["beyond_chance"].map(VERDICTS)
    which = "All" if len(frame) == len(found) else f"The top {len(frame)} of"
    subtitle = f"{which} {len(found):,} columns, on {sample_of(found.attrs['rows'], rows, 'rows')}"
    base = alt.Chart(frame).encode(
        alt.X(
            "strength:Q",
            title="Strength, from 0 to 1",
            scale=alt.Scale(domain=[0, 1]),
            axis=alt.Axis(tickCount=5),
        ),
        alt.Y("column:N", title="Column", sort=list(frame["column"]), axis=alt.Axis(labelLimit=160)),
        tooltip=[
            alt.Tooltip("column:N", title="Column"),
            alt.Tooltip("kind:N", title="Kind"),
            alt.Tooltip("strength:Q", title="Strength", format=".3f"),
            alt.Tooltip("verdict:N", title="Test"),
        ],
    )
    legend = None if frame["beyond_chance"].all() else alt.Legend(title=None, orient="top")
    colour = alt.Color(
        "verdict:N", scale=alt.Scale(domain=list(VERDICTS.values()), range=[COLOURS[0], GREY]), legend=legend
    )
    return alt.layer(
        base.mark_bar(cornerRadiusEnd=2).encode(colour),
        base.mark_text(align="left", dx=5, color=GREY, fontWeight=600).encode(
            text=alt.Text("strength:Q", format=".3f")
        ),
        title=title(f"Most related to {target}", subtitle),
        height=alt.Step(23),
    )


def _controls(table: Table, chosen: Chosen) -> Iterator[Control]:
    yield choice("target", "Target", varied(table, "number", "category"), likely_target(table))


def _blocks(table: Table, chosen: Chosen) -> Blocks:
    target = chosen["target"]
    found, values = related(table, target), table.frame[target]
    if real := list(found.index[found["beyond_chance"]]):
        yield Text(f"{quoted(target)} goes most with {listed(real[:3])}.")
    else:
        yield Text(f"No column, taken alone, goes with {quoted(target)} more than chance would have it.")
    if tied := list(kin(table, target)):
        yield Text(f"Not listed, because steps tie them to the target: {listed(tied)}.", "caption")
    if found.empty:
        return
    yield plot(_chart(found, target, int(values.notna().sum())))
    yield Text(METHOD, "caption")
    for name in real[:CLOSE_UPS]:
        chart = pair_chart(table, target, name, usual_level(values), most=FEW_VALUES)[0]
        yield plot(chart.properties(height=HEIGHT), per_line=2)
    yield csv_download("Download every column's strength", found.reset_index, "related")


RELATED = View("related", "Related to a target", RELATIONS, _blocks, _controls, likely_target)
