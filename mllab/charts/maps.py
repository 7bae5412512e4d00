"""Maps of the same rows, which share a brush: side by side, or one large with the others beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
from PIL import Image

from mllab.charts import lettering
from mllab.charts.basics import ACCENT, INK
from mllab.charts.colouring import MISSING, colouring
from mllab.charts.images import data_url
from mllab.charts.sizing import FOCUS, SIDE
from mllab.charts.style import COLOURS, GREY, Chart, plain, row_tooltips

BRUSH, PICK, ZOOM = "brush", "pick", "zoom"
SMALL_SIDE, SMALL_POINTS = 190, 1200  # more points on the small maps would only slow the brush
LANDSCAPE = 0.7  # height over width. Screens are wide, and so are maps, which start from principal axes
HAZE_CELLS = 300
MOST_UNCROWDED = 100  # points, between which a region's label can still find room
FEW_LIT = 30  # so few are named even over other points
NO_BRUSH = f"!length(data('{BRUSH}_store'))"
LIT = [{"param": BRUSH, "empty": False, "value": 0.8}, {"test": f"datum.lit && {NO_BRUSH}", "value": 0.8}]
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
ZOOMING = alt.IntervalSelectionConfig(
    type="interval", translate=_DRAG.format(""), zoom="wheel![event.ctrlKey || event.metaKey]"
)


@dataclass(frozen=True, eq=False)
class Panel:
    key: str  # names its fields, and so says on which map a stored brush lies
    caption: str
    points: np.ndarray  # of the drawn rows; NaN for those that are not on this map
    colour: pd.Series | None = None  # named for the legend
    gradient: alt.Scale | None = None
    everything: np.ndarray | None = None  # the points of all its rows, if some are not drawn
    axes: tuple[str, str] | None = None  # names, if the axes are columns in their own units
    legend: bool = True
    shape: float = 1.0  # its height over its width


@dataclass(frozen=True, eq=False)
class Brush:
    key: str
    corners: np.ndarray  # lower left, then upper right

    @classmethod
    def read(cls, selection: Any) -> Brush | None:
        """A selection from a link may be anything."""
        for name, across in selection.items() if isinstance(selection, dict) else ():
            match name[:1], across, selection.get(f"y{name[1:]}"):
                case "x", [Real(), Real()], [Real(), Real()] as up:
                    corners = np.sort(np.array([across, up], float)).T
                    return cls(name[1:], corners) if np.isfinite(corners).all() else None
        return None

    def covers(self, points: np.ndarray) -> np.ndarray:
        return ((self.corners[0] <= points) & (points <= self.corners[1])).all(axis=1)


@dataclass(frozen=True, eq=False)
class Dots:
    """The drawn rows, at most 5,000. What is lit or picked is in the data, so a change keeps the zoom."""

    numbers: np.ndarray  # of the rows, as the user knows them
    names: list[str] | None = None
    details: pd.DataFrame = field(default_factory=pd.DataFrame)  # shown on hover
    lit: np.ndarray | None = None
    brush: Brush | None = None
    picked: Sequence[int] = ()  # among these rows: the clicked one, then its neighbours
    lettered: bool = True  # names are written on the large map, where they fit
    regions: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["x", "y", "text"]))


def point_size(count: int) -> float:
    return float(np.clip(25_000 / count, 9, 60))


def side_by_side(
    panels: Sequence[Panel], dots: Dots, heading: alt.Title | None, side: int, columns: int
) -> Chart:
    frame = _frame(dots)
    charts = [_sized(_layers(panel, dots, frame, side), panel, side) for panel in panels]
    chart = alt.concat(*charts, data=frame, columns=columns, spacing=14, title=heading or alt.Undefined)
    return _linked(chart, chart.concat, len(charts)).resolve_scale(color="independent")


def focused(panels: Sequence[Panel], dots: Dots, heading: alt.Title) -> Chart:
    """The first map large and lettered, and the others small beside it."""
    panels = [replace(panel, shape=LANDSCAPE) for panel in panels]
    frame, first, side = _frame(dots), panels[0], lettering.SIDE
    layers = _layers(first, dots, frame, side)
    layers = [*_haze(first), *layers, *_neighbour_lines(first, dots), *_letters(first, dots)]
    large, small = _sized(layers, first, side), []
    frame["few"] = np.random.default_rng(0).permutation(len(frame)) < SMALL_POINTS
    for panel in panels[1:]:
        outline, points = _layers(panel, dots, frame, SMALL_SIDE)
        small.append(_sized([outline, points.transform_filter("datum.few")], panel, SMALL_SIDE))
    beside = [alt.concat(*small, columns=2, spacing=12).resolve_scale(color="independent")] if small else []
    chart = alt.hconcat(large, *beside, data=frame, spacing=18, title=heading, name=FOCUS)
    chart.title.offset = 8  # the map's own caption follows
    chart = _linked(chart, [chart.hconcat[0], *(chart.hconcat[1].concat if small else ())], 1)
    chart.params += [
        alt.TopLevelSelectionParameter(
            name=PICK,
            select=alt.PointSelectionConfig(type="point", fields=["row"], toggle=False),
            views=chart.params[-1].views,
        ),
        alt.VariableParameter(name=SIDE, value=side),
    ]
    return chart.resolve_scale(color="independent")


def _frame(dots: Dots) -> pd.DataFrame:
    frame = pd.DataFrame({"row": dots.numbers, "lit": True if dots.lit is None else dots.lit})
    if dots.names is not None:
        frame["name"] = [_hover_text(name) for name in dots.names]
    for n, (_, cells) in enumerate(dots.details.items()):
        frame[f"detail{n}"] = cells.astype(object).map(_hover_text, na_action="ignore").fillna(MISSING).array
    return frame


def _extent(panel: Panel) -> tuple[np.ndarray, np.ndarray]:
    """The lower left corner and the sides. On a map these follow its shape, so that distances are true."""
    points = panel.points if panel.everything is None else panel.everything
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    box = np.array([1, panel.shape])
    sides = 1.14 * (high - low if panel.axes else box * ((high - low) / box).max())
    sides = np.where(sides > 0, sides, 1)
    return (low + high - sides) / 2, sides


def _place(panel: Panel, x: str, y: str, ruled: bool = True) -> list[Any]:
    channels = []
    for n, (channel, name, start, side) in enumerate(
        zip((alt.X, alt.Y), (x, y), *_extent(panel), strict=True)
    ):
        scale = alt.Scale(domain=[float(start), float(start + side)], nice=False)
        axis = alt.Axis(title=plain(panel.axes[n]), grid=False, tickCount=6) if panel.axes and ruled else None
        channels.append(channel(f"{name}:Q", scale=scale, axis=axis))
    return channels


def _layers(panel: Panel, dots: Dots, frame: pd.DataFrame, side: int) -> list[Chart]:
    """The outline of a stored brush, and the points. It adds the panel's fields to `frame`."""
    x, y = f"x{panel.key}", f"y{panel.key}"
    frame[[x, y]] = panel.points
    tips = row_tooltips(frame)
    size = point_size(len(frame)) * min(side, 450) / 300
    points = alt.Chart(name=f"map{panel.key}").mark_circle(size=size, color=COLOURS[0], clip=True, aria=False)
    shown = None if panel.colour is None else panel.colour.name
    if panel.colour is not None:
        values, encoding = colouring(panel.colour, f"colour{panel.key}", panel.gradient, side)
        frame[f"colour{panel.key}"] = values.to_numpy()
        tips.append(alt.Tooltip(encoding.shorthand, title=plain(shown or "Colour")))
        points = points.encode(encoding if panel.legend else encoding.legend(None))
    tips += [
        alt.Tooltip(f"detail{n}:N", title=plain(name)) for n, name in enumerate(dots.details) if name != shown
    ]
    points = points.encode(
        *_place(panel, x, y, side > SMALL_SIDE), opacity={"condition": LIT, "value": 0.1}, tooltip=tips
    )
    corners = [dots.brush.corners.ravel()] if dots.brush and dots.brush.key == panel.key else []
    outline = alt.Chart(pd.DataFrame(corners, columns=["left", "bottom", "right", "top"], dtype=float))
    outline = outline.transform_filter(NO_BRUSH).mark_rect(
        fill=GREY, fillOpacity=0.15, stroke=GREY, clip=True
    )
    return [
        outline.encode(*_place(panel, "left", "bottom", side > SMALL_SIDE), x2="right:Q", y2="top:Q"),
        points,
    ]


def _sized(layers: list[Chart], panel: Panel, side: int) -> Chart:
    caption = alt.Title(plain(panel.caption), fontSize=13 if side > SMALL_SIDE else 11, limit=side, offset=5)
    return alt.layer(*layers, width=side, height=round(side * panel.shape), view=FRAME, title=caption)


def _linked(chart: Chart, panels: list[Chart], zoomed: int) -> Chart:
    """`panels` are taken from `chart`, since Altair renames their views as it joins them."""
    views = [next(one.name for one in panel.layer if one.name is not alt.Undefined) for panel in panels]
    chart.params = [
        alt.TopLevelSelectionParameter(name=BRUSH, select=SELECT, views=views),
        *(
            alt.TopLevelSelectionParameter(name=f"{ZOOM}{n}", select=ZOOMING, bind="scales", views=[view])
            for n, view in enumerate(views[:zoomed])
        ),
    ]
    return chart


def _haze(panel: Panel) -> list[Chart]:
    """All the rows as a grey picture under the points, darker where there are more."""
    if panel.everything is None:
        return []
    start, sides = _extent(panel)
    counts = np.histogramdd(panel.everything, HAZE_CELLS, list(zip(start, start + sides, strict=True)))[0]
    darkness = np.sqrt(counts / np.quantile(counts[counts > 0], 0.99)).clip(0, 1).T[::-1]
    pixels = np.dstack([np.full(darkness.shape, 135), (darkness * 8).round() * 25]).astype(np.uint8)
    box = dict(zip(("left", "bottom", "right", "top"), (*start, *(start + sides)), strict=True))
    frame = pd.DataFrame([box | {"url": data_url(Image.fromarray(pixels))}])
    picture = alt.Chart(frame).mark_image(aspect=False, clip=True, aria=False)
    return [picture.encode(*_place(panel, "left", "bottom"), x2="right:Q", y2="top:Q", url="url:N")]


def _neighbour_lines(panel: Panel, dots: Dots) -> list[Chart]:
    ends = pd.DataFrame(panel.points[list(dots.picked)], columns=["x", "y"])
    ends[["x2", "y2"]] = np.repeat(ends.to_numpy()[:1], len(ends), axis=0)
    base = alt.Chart(ends.assign(first=ends.index == 0).dropna()).encode(*_place(panel, "x", "y"))
    ring = base.transform_filter("datum.first").mark_point(size=220, color=ACCENT, opacity=1, clip=True)
    return [base.mark_rule(color=ACCENT, opacity=0.6, clip=True).encode(x2="x2:Q", y2="y2:Q"), ring]


def _labels(dots: Dots, places: np.ndarray, region_places: np.ndarray) -> list[lettering.Label]:
    """In the order in which they claim room: picked rows first, and on a crowded map regions before names."""
    names, crowded = dots.names or [""] * len(places), len(places) > MOST_UNCROWDED
    # A serial number tells a reader nothing until its row has been asked for.
    worded = np.array([dots.lettered and not name.isdecimal() for name in names])
    others, asked = np.flatnonzero(worded), list(dots.picked)
    if dots.lit is not None:
        others = np.flatnonzero(dots.lit if dots.lit.sum() <= FEW_LIT else dots.lit & worded)
        if len(others) <= FEW_LIT:
            asked.extend(others)

    def named(rows: Any, may_cover: bool) -> list[lettering.Label]:
        drawn = [row for row in rows if names[row].strip() and not np.isnan(places[row, 0])]
        lines = ((row, [lettering.shortened(names[row])]) for row in drawn[: lettering.MOST_TRIED])
        return [lettering.Label(places[row], own, may_cover=may_cover) for row, own in lines]

    regions = [
        lettering.Label(place, [lettering.shortened(line, 36) for line in text.split("\n")], True, crowded)
        for place, text in zip(region_places, dots.regions["text"], strict=True)
    ]
    first, rest = named(dict.fromkeys(asked), True), named(np.setdiff1d(others, asked), False)
    return [*first, *regions, *rest] if crowded else [*first, *rest, *regions]


def _letters(panel: Panel, dots: Dots) -> list[Chart]:
    """Each shows from the zoom at which it fits."""
    start, sides = _extent(panel)
    places = (panel.points - start) / sides
    labels = _labels(dots, places, (dots.regions[["x", "y"]].to_numpy(float) - start) / sides)
    needs, offsets = lettering.placed(labels, places[~np.isnan(places).any(axis=1)], panel.shape)
    frame = pd.DataFrame(
        np.reshape([start + sides * one.place for one in labels], (-1, 2)), columns=["x", "y"]
    )
    frame = frame.assign(
        text=["\n".join(one.lines) for one in labels],
        region=[one.region for one in labels],
        needs=needs,
        dx=offsets[:, 0],
        dy=-offsets[:, 1] - [(len(one.lines) - 1) * lettering.LINE / 2 for one in labels],
    )
    shown = f"{ZOOM}0.x{panel.key}"
    zoom = f"({shown} ? {float(sides[0])!r} / abs({shown}[1] - {shown}[0]) : 1) * {SIDE} / {lettering.SIDE}"
    base = alt.Chart(frame[np.isfinite(needs)]).transform_filter(f"datum.needs <= 1.02 * {zoom}")
    base = base.encode(*_place(panel, "x", "y"), text="text:N")
    looks: dict[str, Any] = {
        "dx": alt.expr("datum.dx"),
        "dy": alt.expr("datum.dy"),
        "fontWeight": alt.expr("datum.region ? 700 : 400"),
        "fontSize": 11,
        "lineBreak": "\n",
        "clip": True,
    }
    halo = base.mark_text(
        stroke="white", strokeWidth=4, strokeJoin="round", opacity=0.95, aria=False, **looks
    )
    return [halo, base.mark_text(color=INK, **looks)]


def _hover_text(cell: object) -> str:
    return f"{cell:.10g}" if isinstance(cell, float) else str(cell).removesuffix(" 00:00:00")[:80]
