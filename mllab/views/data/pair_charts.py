"""Charts of one column against another. Which is drawn follows from their kinds."""

import altair as alt
import numpy as np
import pandas as pd

from mllab.analysis.columns import (
    MISSING,
    OTHERS,
    as_numbers,
    group_codes,
    grouped,
    has_more_than,
    level_counts,
)
from mllab.analysis.relations import rate_by, spread_by
from mllab.charts.basics import ACCENT
from mllab.charts.style import COLOURS, GREY, Chart, colour_scale, legend, plain, sample_of, title
from mllab.core.errors import InputError
from mllab.core.sampling import sample_rows
from mllab.core.table import Table
from mllab.core.wording import quoted
from mllab.views.data.distribution import number_axis
from mllab.views.data.parts import all_of

MOST_POINTS, MOST_GROUPS, MOST_COLOURS = 3000, 30, 8
FEW_VALUES = 12  # a number with no more is drawn as groups
RANGES, TREND = 10, 20  # into which a number is cut, for bars and for the line of means
NUMBER = ",.4~r"
ROWS = alt.Tooltip("rows:Q", title="Rows", format=",")


def levels_of(values: pd.Series) -> list[str]:
    """Of a category, or of a number with two values, as 0 and 1 are. Other numbers have no levels."""
    if values.dtype == "category":
        return [str(level) for level in values.cat.categories]
    if not has_more_than(values, 2) and len(found := np.unique(values.dropna())) == 2:
        return [f"{value:.15g}" for value in found]
    return []


def usual_level(values: pd.Series) -> str | None:
    """The level whose rate is shown: of two, the rarer, or the higher number."""
    if len(levels := levels_of(values)) != 2:
        return None
    return levels[1] if values.dtype != "category" else levels[1 - int(level_counts(values).argmax())]


def is_scatter(table: Table, y: str, x: str) -> bool:
    values = table.frame[x]
    if levels_of(table.frame[y]) or values.dtype.kind not in "iufM":
        return False
    return has_more_than(values, FEW_VALUES)


def pair_chart(
    table: Table, y: str, x: str, level: str | None = None, colour: str | None = None, most: int = MOST_GROUPS
) -> tuple[Chart, pd.DataFrame | None]:
    """The chart, and its figures if it is by groups. With no `level`, a category shows them all."""
    if is_scatter(table, y, x):
        return _scatter(table, y, x, colour), None
    known = table.frame[y].notna().to_numpy()
    values, by = table.frame[y][known], table.frame[x][known]
    ranged = by.dtype.kind in "iufM"
    groups = grouped(by, FEW_VALUES if ranged else most, RANGES)
    ordered = (
        ranged
        or "made" in table.schema[x]
        or any(s["step"] == "order" and s["column"] == x for s in table.steps)
    )
    rows = all_of(len(values), len(known))
    if not (levels := levels_of(values)):
        figures = _sorted(spread_by(groups, values), None if ordered else "median")
        return _boxes(
            figures, y, x, f"{rows}. Boxes hold the middle half, lines 90%; dots are means"
        ), figures
    if level is None:
        return _stacked(groups, values, y, x, rows), None
    codes = values.cat.codes.to_numpy() if values.dtype == "category" else pd.factorize(values, sort=True)[0]
    figures = _sorted(rate_by(groups, codes == levels.index(level)), None if ordered else "rate")
    return _rates(figures, f"{y} = {level}", x, rows), figures


def _sorted(figures: pd.DataFrame, by: str | None) -> pd.DataFrame:
    figures = figures.set_axis(figures.index.astype(str)).rename_axis("group").reset_index()
    if by is None:
        return figures
    last = figures["group"].isin([OTHERS, MISSING])
    return pd.concat([figures[~last].sort_values(by, ascending=False, kind="stable"), figures[last]])


def _groups(names: pd.Series | pd.Index, x: str) -> alt.Y:
    return alt.Y("group:N", title=plain(x), sort=list(names), axis=alt.Axis(labelLimit=160))


def _step(count: int) -> alt.Step:
    return alt.Step(int(np.clip(280 / count, 20, 44)))


def _boxes(frame: pd.DataFrame, y: str, x: str, rows: str) -> Chart:
    names = {"mean": "Mean", "median": "Median", "q1": "Lower quartile", "q3": "Upper quartile"}
    tips = [alt.Tooltip(f"{field}:Q", title=name, format=NUMBER) for field, name in names.items()]
    base = alt.Chart(frame).encode(
        _groups(frame["group"], x), tooltip=[alt.Tooltip("group:N", title=plain(x)), ROWS, *tips]
    )
    axis = number_axis(frame[["low", "high"]].to_numpy(), tickCount=6)
    across = alt.X("low:Q", title=plain(y), scale=alt.Scale(zero=False), axis=axis)
    return alt.layer(
        base.mark_rule(color=GREY).encode(across, x2="high"),
        base.mark_bar(color=COLOURS[4], size=14, cornerRadius=2).encode(x="q1:Q", x2="q3"),
        base.mark_tick(color=COLOURS[0], size=18, thickness=3, opacity=1).encode(x="median:Q"),
        base.mark_circle(color=ACCENT, size=40, opacity=1).encode(x="mean:Q"),
        title=title(f"{y} by {x}", rows),
        height=_step(len(frame)),
    )


def _rates(frame: pd.DataFrame, what: str, x: str, rows: str) -> Chart:
    overall = frame["hits"].sum() / frame["rows"].sum()
    names = {"rate": "Rate", "low": "95% interval from", "high": "95% interval to"}
    tips = [alt.Tooltip(f"{field}:Q", title=name, format=".1%") for field, name in names.items()]
    base = alt.Chart(frame).encode(
        _groups(frame["group"], x), tooltip=[alt.Tooltip("group:N", title=plain(x)), ROWS, *tips]
    )
    across = alt.X("rate:Q", title=plain(f"Rate of {what}"), axis=alt.Axis(format="~%", tickCount=6))
    labels = base.mark_text(align="left", dx=5, color=GREY, fontWeight=600)
    everyone = alt.Chart(pd.DataFrame({"rate": [overall]})).mark_rule(
        color=COLOURS[1], strokeDash=[4, 3], size=2
    )
    return alt.layer(
        base.mark_bar(color=COLOURS[0], cornerRadiusEnd=2).encode(across),
        base.mark_rule(color=GREY, size=2).encode(x="low:Q", x2="high"),
        everyone.encode(x="rate:Q", tooltip=[alt.Tooltip("rate:Q", title="Over all rows", format=".1%")]),
        labels.encode(x="high:Q", text=alt.Text("rate:Q", format=".1%")),
        title=title(f"Rate of {what} by {x}", f"{rows}, with 95% intervals. Dashed: {overall:.1%} over all"),
        height=_step(len(frame)),
    )


def _stacked(groups: pd.Categorical, values: pd.Series, y: str, x: str, rows: str) -> Chart:
    levels = grouped(values, FEW_VALUES)
    pairs = pd.DataFrame({"group": groups, "level": levels})
    frame = pairs.groupby(["group", "level"], observed=True).size().rename("rows").reset_index()
    frame["share"] = frame["rows"] / frame.groupby("group", observed=True)["rows"].transform("sum")
    frame = frame.assign(place=frame["level"].cat.codes).astype({"group": str, "level": str})
    chart = alt.Chart(frame, title=title(f"{y} by {x}", rows), height=_step(len(groups.categories)))
    return chart.mark_bar().encode(
        alt.X("share:Q", title="Part of the rows", axis=alt.Axis(format="%"), scale=alt.Scale(domain=[0, 1])),
        _groups(groups.categories, x),
        alt.Color("level:N", scale=colour_scale(list(levels.categories)), legend=legend(y)),
        alt.Order("place:Q"),
        tooltip=[
            alt.Tooltip("group:N", title=plain(x)),
            alt.Tooltip("level:N", title=plain(f"{y} ")),
            ROWS,
            alt.Tooltip("share:Q", title="Rate", format=".1%"),
        ],
    )


def _scatter(table: Table, y: str, x: str, colour: str | None) -> Chart:
    rows = np.flatnonzero(table.frame[x].notna() & table.frame[y].notna())
    if not len(rows):
        raise InputError(f"No row has both {quoted(y)} and {quoted(x)}.")
    across, dates = table.frame[x].iloc[rows], table.frame[x].dtype.kind == "M"
    both = pd.DataFrame({"x": as_numbers(across), "y": as_numbers(table.frame[y])[rows]})
    ranges = group_codes(across, int(np.clip(len(rows) // TREND, 2, TREND)))
    means = both.groupby(ranges).agg(x=("x", "mean"), y=("y", "mean"), rows=("y", "size"))
    shown = sample_rows(len(rows), MOST_POINTS)
    if len(shown) < len(rows):  # a sample would miss the extremes, which are what one looks for
        shown = np.union1d(shown, [*both.idxmin(), *both.idxmax()])
    points = both.iloc[shown].assign(row=table.row_numbers(rows[shown]))
    which = sample_of(len(shown), len(rows), "rows").capitalize()
    if len(rows) < len(table.frame):
        which += " that have both"
    field = "x:T" if dates else "x:Q"
    scale = alt.Scale(type="utc") if dates else alt.Scale(zero=False, nice=False, padding=10)
    place = alt.Tooltip(field, title=plain(x), format=NUMBER)
    if dates:
        place = alt.Tooltip(field, title=plain(x), timeUnit="utcyearmonthdatehoursminutes")
    tips = [
        alt.Tooltip("row:Q", title="Row", format="d"),
        place,
        alt.Tooltip("y:Q", title=plain(f"{y} "), format=NUMBER),
    ]
    encodings: list[object] = [
        alt.X(
            field,
            title=plain(x),
            scale=scale,
            axis=alt.Axis() if dates else number_axis(points["x"].to_numpy()),
        ),
        alt.Y("y:Q", title=plain(y), scale=alt.Scale(zero=False), axis=number_axis(points["y"].to_numpy())),
    ]
    if colour is not None:
        groups = grouped(table.frame[colour].iloc[rows[shown]], MOST_COLOURS)
        points["group"] = groups.astype(str)
        encodings.append(
            alt.Color("group:N", scale=colour_scale(list(groups.categories)), legend=legend(colour))
        )
        tips.append(alt.Tooltip("group:N", title=plain(f"{colour}  ")))
    few = len(points) < 500
    dots = alt.Chart(points).mark_circle(
        color=COLOURS[0], size=45 if few else 22, opacity=0.75 if few or colour else 0.5
    )
    ink = ACCENT if colour is None else GREY
    line = alt.Chart(means).mark_line(color=ink, size=2.5, point={"color": ink, "size": 35})
    return alt.layer(
        dots.encode(*encodings, tooltip=tips),
        line.encode(x=field, y="y:Q", tooltip=[place, alt.Tooltip("y:Q", title="Mean", format=NUMBER), ROWS]),
        title=title(f"{y} against {x}", f"{which}. Line: the means of all rows"),
        height=440 if colour is None else 540,
    )
