"""The chart of one column's values."""

import altair as alt
import numpy as np
import pandas as pd

from mllab.analysis.columns import as_numbers, grouped, histogram, may_be_years, written
from mllab.charts.basics import DAY
from mllab.charts.style import COLOURS, GREY, Chart, plain, title
from mllab.core.errors import InputError
from mllab.core.table import Table
from mllab.core.wording import quoted
from mllab.views.data.parts import all_of

MOST_BARS, BINS, HEIGHT = 30, 40, 380
KEPT = alt.Scale(domain=["Kept", "Left out"], range=[COLOURS[0], COLOURS[1]])
ROW_AXIS = alt.Axis(format=",d", tickMinStep=1, tickCount=6)
LEGEND = alt.Legend(title=None, orient="top")


def distribution_chart(
    table: Table,
    name: str,
    bins: int = BINS,
    within: np.ndarray | None = None,
    kept: np.ndarray | None = None,
) -> Chart:
    """`within` masks the rows to draw, and `kept` those that a step would keep."""
    values = table.frame[name]
    if values.isna().all():
        raise InputError(f"{quoted(name)} is empty.")
    if values.dtype.kind not in "iufM":
        return _levels(values, kept)
    numbers = as_numbers(values)
    drawn = ~np.isnan(numbers) if within is None else within
    rows = all_of(int(drawn.sum()), len(values))
    if within is not None:
        rows = f"The {drawn.sum():,} of {len(values):,} rows whose value is no outlier"
    dates, numbers = values.dtype.kind == "M", numbers[drawn]
    unit = DAY if dates and np.ptp(numbers) > 3 * DAY else 1
    frame = histogram(numbers / unit, bins)
    if kept is not None:
        frame = _parted(frame, np.repeat(frame.index, frame["rows"]), kept[drawn][np.argsort(numbers)])
    frame[["start", "end"]] *= unit
    single = not dates and (frame["end"] - frame["start"] == 1).all() and (numbers % 1 == 0).all()
    ends = frame[["start", "end"]].astype("datetime64[ms]") if dates else frame[["start", "end"]]
    year = may_be_years(numbers)
    frame["range"] = [
        written(a, year) if single else f"{written(a, year)} to under {written(b, year)}"
        for a, b in ends.to_numpy()
    ]
    frame["share"] = frame["rows"] / len(numbers)
    if single:  # a bar stands over its number
        frame[["start", "end"]] -= 0.5
    frame["top"] = frame.groupby("start")["rows"].cumsum()
    frame["foot"] = frame["top"] - frame["rows"]
    scale = alt.Scale(type="utc" if dates else "linear", nice=False, zero=False)
    axis = alt.Axis(grid=False, labelOverlap=True) if dates else number_axis(numbers, grid=False)
    bars = alt.Chart(frame[frame["rows"] > 0]).mark_rect(color=COLOURS[0], x2Offset=-1, minBandSize=1)
    bars = bars.encode(
        alt.X("start:T" if dates else "start:Q", title=plain(name), scale=scale, axis=axis),
        alt.Y("top:Q", title="Rows", axis=ROW_AXIS),
        x2="end",
        y2="foot",
        tooltip=_tooltips("range", name),
    )
    if kept is not None:
        bars = bars.encode(alt.Color("fate:N", scale=KEPT, legend=LEGEND))
    return alt.layer(bars, title=title(f"Distribution of {name}", rows), height=HEIGHT)


def with_middle(chart: Chart, mean: float, median: float) -> Chart:
    frame = pd.DataFrame({"start": [mean, median], "figure": ["Mean", "Median"]})
    names, legend = list(frame["figure"]), alt.Legend(title=None, orient="top", symbolType="stroke")
    lines = alt.Chart(frame).mark_rule(strokeWidth=3)
    return chart + lines.encode(
        alt.X("start:Q"),
        alt.Color("figure:N", scale=alt.Scale(domain=names, range=[COLOURS[3], COLOURS[1]]), legend=legend),
        tooltip=[
            alt.Tooltip("figure:N", title="Figure"),
            alt.Tooltip("start:Q", title="Value", format=",.4~r"),
        ],
    )


def number_axis(numbers: np.ndarray, **more: object) -> alt.Axis:
    """Whole numbers get whole ticks, and what may be years no comma."""
    largest = np.nanmax(np.abs(numbers))
    looks: dict = {"labelOverlap": True, "tickCount": 8, **more}
    if not 1e-4 < largest < 1e12:
        return alt.Axis(format=".3~g", **looks)
    if (numbers[~np.isnan(numbers)] % 1 == 0).all():
        return alt.Axis(format="d" if may_be_years(numbers.ravel()) else ",d", tickMinStep=1, **looks)
    return alt.Axis(**looks)


def _levels(values: pd.Series, kept: np.ndarray | None) -> Chart:
    groups = grouped(values, MOST_BARS)
    frame = pd.DataFrame({"level": groups.categories, "rows": np.bincount(groups.codes)})
    order = list(frame["level"])
    if kept is not None:
        frame = _parted(frame, groups.codes, kept)
    frame["share"] = frame["rows"] / len(values)
    heading = title(f"Rows by {values.name}", all_of(len(values)))
    bars = alt.Chart(frame, title=heading, height=alt.Step(26)).mark_bar()
    made_up = alt.when(alt.FieldOneOfPredicate(field="level", oneOf=["(others)", "(missing)"]))
    colour = made_up.then(alt.value(GREY)).otherwise(alt.value(COLOURS[0]))
    return bars.encode(
        alt.X("rows:Q", title="Rows", axis=ROW_AXIS),
        alt.Y("level:N", title=plain(values.name), sort=order, axis=alt.Axis(labelLimit=160)),
        color=colour if kept is None else alt.Color("fate:N", scale=KEPT, legend=LEGEND),
        tooltip=_tooltips("level", str(values.name)),
    )


def _parted(frame: pd.DataFrame, bars: np.ndarray, kept: np.ndarray) -> pd.DataFrame:
    stay = np.bincount(bars, kept, len(frame)).astype(int)
    parts = [frame.assign(rows=stay, fate="Kept"), frame.assign(rows=frame["rows"] - stay, fate="Left out")]
    return pd.concat(parts, ignore_index=True)


def _tooltips(field: str, name: str) -> list[alt.Tooltip]:
    return [
        alt.Tooltip(f"{field}:N", title=plain(name)),
        alt.Tooltip("rows:Q", title="Rows", format=","),
        alt.Tooltip("share:Q", title="Of all rows", format=".1%"),
    ]
