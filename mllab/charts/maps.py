"""Maps of the same rows, side by side."""

from collections.abc import Mapping, Sequence

import altair as alt
import numpy as np
import pandas as pd

from mllab.charts.style import COLOURS, GREY, Chart, plain, title

MOST_LEVELS = 20
MISSING, OTHER = "(missing)", "(other)"


def colouring(values: pd.Series, field: str = "colour") -> tuple[pd.Series, alt.Color]:
    """The values to draw and their encoding: a gradient for numbers and dates, otherwise a colour a level."""
    name = plain(values.name or "")
    if values.dtype.kind in "iufM":
        kind = "T" if values.dtype.kind == "M" else "Q"
        legend = alt.Legend(title=name, orient="top", gradientLength=220, titleLimit=300)
        return values, alt.Color(f"{field}:{kind}", scale=alt.Scale(scheme="viridis"), legend=legend)
    text = values.astype(object).map(str, na_action="ignore")
    common = set(text.value_counts().index[:MOST_LEVELS])
    levels = sorted(common, key=lambda level: (len(level) if level.isdigit() else 99, level))
    text = text.where(text.isin(common) | text.isna(), OTHER).fillna(MISSING)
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
) -> Chart:
    """A panel for each of `maps`, which hold two coordinates for the same `rows` (numbered from 1).

    `colour` is one column for all panels or one for each, named for the legend. Draw at most 5,000 rows.
    """
    frame = pd.DataFrame({"row": rows})
    panels = []
    for n, (name, points) in enumerate(maps.items()):
        frame[[f"x{n}", f"y{n}"]] = points
        x, y = square_scales(points)
        panel = alt.Chart(title=alt.Title(plain(name), fontSize=13, limit=side), width=side, height=side)
        panel = panel.mark_circle(size=point_size(len(frame)), opacity=0.8, color=COLOURS[0]).encode(
            alt.X(f"x{n}:Q", scale=x, axis=None), alt.Y(f"y{n}:Q", scale=y, axis=None)
        )
        tips = [alt.Tooltip("row:Q", title="Row")]
        if (values := colour[name] if isinstance(colour, Mapping) else colour) is not None:
            field = f"colour{n}" if isinstance(colour, Mapping) else "colour"
            shown, encoding = colouring(values, field)
            frame[field], panel = shown.to_numpy(), panel.encode(encoding)
            tips.append(alt.Tooltip(encoding.shorthand, title=plain(values.name or "Colour")))
        panels.append(panel.encode(tooltip=tips))
    chart = alt.concat(*panels, data=frame, columns=3, title=title(heading, subtitle))
    return chart.resolve_scale(color="independent" if isinstance(colour, Mapping) else "shared")
