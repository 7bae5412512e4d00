"""Maps of the same rows, side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from mllab.charts.style import COLOURS, GREY, Chart, plain, title

MOST_LEVELS, MOST_CODES = 20, 12
MISSING, OTHER = "(missing)", "(other)"
VIRIDIS = alt.Scale(
    scheme=alt.SchemeParams("viridis", extent=[0.12, 0.95])
)  # its ends vanish on dark or light
CHANCE_TO_PERFECT = alt.Scale(
    domain=[0.5, 0.8, 1], range=["#C2181B", "#E69F00", "#56B4E9"], clamp=True, interpolate="lab"
)
BRUSH = "brush"
NO_BRUSH = f"!length(data('{BRUSH}_store'))"
LIT = [{"param": BRUSH, "empty": False, "value": 0.85}, {"test": f"datum.lit && {NO_BRUSH}", "value": 0.85}]
FRAME = alt.ViewBackground(stroke=GREY, strokeWidth=1, strokeOpacity=0.35, cursor="crosshair")
_DRAG = "[pointerdown[{}event.shiftKey], window:pointerup] > window:pointermove!"
SELECT = alt.IntervalSelectionConfig(
    type="interval",
    on=_DRAG.format("!"),
    translate=_DRAG.format("!"),
    zoom=False,
    mark=alt.BrushConfig(fill=GREY, fillOpacity=0.15, stroke=GREY),
)
# The wheel alone must still scroll the page. A pinch on a trackpad arrives as the wheel with Ctrl.
ZOOM = alt.IntervalSelectionConfig(
    type="interval", translate=_DRAG.format(""), zoom="wheel![event.ctrlKey || event.metaKey]"
)


def as_levels(values: pd.Series) -> pd.Series | None:
    """The values as text, unless they are amounts or dates. A few whole numbers are taken for codes."""
    if values.dtype.kind not in "iufM":
        return values.astype(object).map(str, na_action="ignore").astype(object)
    if values.dtype.kind != "M" and values.nunique() <= MOST_CODES and not (values.dropna() % 1).any():
        return values.astype(object).map("{:.0f}".format, na_action="ignore").astype(object)
    return None


def colouring(
    values: pd.Series, field: str = "colour", gradient: alt.Scale | None = None
) -> tuple[pd.Series, alt.Color]:
    """The values to draw and their encoding: a gradient for numbers and dates, otherwise a colour a level."""
    name = plain(values.name or "")
    if (codes := None if gradient else as_levels(values)) is None:
        kind = "T" if values.dtype.kind == "M" else "Q"
        legend = alt.Legend(title=name, orient="top", gradientLength=220, titleLimit=300)
        return values, alt.Color(f"{field}:{kind}", scale=gradient or VIRIDIS, legend=legend)
    common = set(codes.value_counts().index[:MOST_LEVELS])
    levels = sorted(common, key=lambda level: (len(level) if level.isdigit() else 99, level))
    text = codes.where(codes.isin(common) | codes.isna(), OTHER).fillna(MISSING)
    rest = [level for level in (OTHER, MISSING) if level not in common and (text == level).any()]
    scale = alt.Scale(domain=levels + rest, range=[*COLOURS[: len(levels)], *[GREY] * len(rest)])
    columns = 10 if max(map(len, levels + rest)) <= 3 else 4
    legend = alt.Legend(title=name, orient="top", columns=columns, labelLimit=150, symbolOpacity=1)
    return text, alt.Color(f"{field}:N", scale=scale, legend=legend)


def point_size(count: int) -> float:
    return float(np.clip(25_000 / count, 9, 60))


def square_scales(points: np.ndarray) -> tuple[alt.Scale, alt.Scale]:
    """Both axes span the same length, so that distances on the screen are those of the map."""
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    reach = 0.53 * float((high - low).max()) or 1.0
    x, y = (alt.Scale(domain=[float(c) - reach, float(c) + reach], nice=False) for c in (low + high) / 2)
    return x, y


def side_by_side(
    maps: Mapping[str, np.ndarray],
    colour: pd.Series | Mapping[str, pd.Series] | None,
    rows: Sequence[int] | np.ndarray,
    heading: str,
    subtitle: str = "",
    side: int = 300,
    columns: int = 3,
    details: pd.DataFrame | None = None,
    gradient: alt.Scale | None = None,
    numbers: Sequence[int] | None = None,
    selection: Any = None,
) -> Chart:
    """A panel for each of `maps`, which hold two coordinates for the same `rows` (numbered from 1).

    `colour` is one column for all panels or one for each, named for the legend; `details` show on hover.
    A brush on one panel lights its rows in all, and so does an earlier `selection`, which names its panel
    by one of `numbers`. Draw at most 5,000 rows.
    """
    numbered = dict(zip(numbers or range(len(maps)), maps.values(), strict=True))
    frame, panels = pd.DataFrame({"row": rows, "lit": True}), []
    # The selection is in the data and not in the chart, which would be drawn anew and lose its zoom.
    box = pd.DataFrame({"panel": [-1], "left": 0.0, "bottom": 0.0, "right": 0.0, "top": 0.0})
    if found := brushed(selection, numbered):
        box.iloc[0], frame["lit"] = [found.panel, *found.corners.ravel()], found.inside
    tips = [alt.Tooltip("row:Q", title="Row")]
    for n, (name, cells) in enumerate(() if details is None else details.items()):
        frame[f"detail{n}"] = (
            cells.astype(object).map(_hover_text, na_action="ignore").fillna(MISSING).to_numpy()
        )
        tips.append(alt.Tooltip(f"detail{n}:N", title=plain(name)))
    for n, (name, points) in zip(numbered, maps.items(), strict=True):
        frame[[f"x{n}", f"y{n}"]] = points
        x, y = square_scales(points)
        panel = alt.Chart(name=f"map{n}")
        size = point_size(len(frame)) * side / 300
        panel = panel.mark_circle(size=size, color=COLOURS[0], clip=True, aria=False).encode(
            alt.X(f"x{n}:Q", scale=x, axis=None),
            alt.Y(f"y{n}:Q", scale=y, axis=None),
            opacity={"condition": LIT, "value": 0.1},
            tooltip=tips,
        )
        if (values := colour[name] if isinstance(colour, Mapping) else colour) is not None:
            field = f"colour{n}" if isinstance(colour, Mapping) else "colour"
            shown, encoding = colouring(values, field, gradient)
            frame[field] = shown.to_numpy()
            tip = alt.Tooltip(encoding.shorthand, title=plain(values.name or "Colour"))
            panel = panel.encode(encoding, tooltip=[tips[0], tip, *tips[1:]])
        outline = alt.Chart(box).transform_filter(f"datum.panel == {n} && {NO_BRUSH}")
        outline = outline.mark_rect(fill=GREY, fillOpacity=0.15, stroke=GREY, clip=True).encode(
            alt.X("left:Q", scale=x, axis=None), alt.Y("bottom:Q", scale=y, axis=None), x2="right", y2="top"
        )
        caption = alt.Title(plain(name), fontSize=13, limit=side)
        panels.append(alt.layer(outline, panel, width=side, height=side, view=FRAME, title=caption))
    chart = alt.concat(*panels, data=frame, columns=columns, spacing=14, title=title(heading, subtitle))
    views = [panel.layer[-1].name for panel in chart.concat]
    chart.params = [
        alt.TopLevelSelectionParameter(name=BRUSH, select=SELECT, views=views),
        *(
            alt.TopLevelSelectionParameter(name=f"zoom{n}", select=ZOOM, bind="scales", views=[view])
            for n, view in enumerate(views)
        ),
    ]
    own_legends = isinstance(colour, Mapping) and gradient is None
    return chart.resolve_scale(color="independent" if own_legends else "shared")


@dataclass(frozen=True, eq=False)
class Brushed:
    panel: int
    corners: np.ndarray  # lower left, then upper right
    inside: np.ndarray  # a mask over that panel's points


def brushed(selection: Any, maps: Mapping[int, np.ndarray]) -> Brushed | None:
    """Where a brush of `side_by_side` lies. A selection from a link may be anything."""
    for n, points in maps.items():
        match selection and [selection.get(f"x{n}"), selection.get(f"y{n}")]:
            case [[Real(), Real()], [Real(), Real()]] as sides:
                low, high = corners = np.sort(np.array(sides, float)).T
                return Brushed(n, corners, ((low <= points) & (points <= high)).all(axis=1))
    return None


def _hover_text(cell: object) -> str:
    return f"{cell:.10g}" if isinstance(cell, float) else str(cell).removesuffix(" 00:00:00")[:80]
