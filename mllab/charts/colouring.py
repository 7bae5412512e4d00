"""Colours for the values of a column."""

import altair as alt
import pandas as pd

from mllab.charts.lettering import LETTER
from mllab.charts.style import COLOURS, GREY, plain

MOST_LEVELS, MOST_CODES = 20, 12
MISSING, OTHER = "(missing)", "(other)"
# Without its ends, which vanish on a dark or a light page.
VIRIDIS = alt.Scale(scheme=alt.SchemeParams("viridis", extent=[0.12, 0.95]))
CHANCE_TO_PERFECT = alt.Scale(
    domain=[0.5, 0.8, 1], range=["#C2181B", "#E69F00", "#56B4E9"], clamp=True, interpolate="lab"
)


def as_levels(values: pd.Series) -> pd.Series | None:
    """The values as text, unless they are amounts or dates. A few whole numbers are taken for codes."""
    if values.dtype.kind not in "iufM":
        return values.astype(object).map(str, na_action="ignore").astype(object)
    if values.dtype.kind != "M" and values.nunique() <= MOST_CODES and not (values.dropna() % 1).any():
        return values.astype(object).map("{:.0f}".format, na_action="ignore").astype(object)
    return None


def colouring(
    values: pd.Series, field: str = "colour", gradient: alt.Scale | None = None, width: int = 600
) -> tuple[pd.Series, alt.Color]:
    """The values to draw and their encoding: a gradient for numbers and dates, otherwise a colour a level."""
    name = plain(values.name or "")
    if (codes := None if gradient else as_levels(values)) is None:
        kind = "T" if values.dtype.kind == "M" else "Q"
        legend = alt.Legend(
            title=name,
            orient="top",
            offset=6,
            titleOrient="left",
            gradientLength=min(220, width - 30),
            titleLimit=300,
        )
        return values, alt.Color(f"{field}:{kind}", scale=gradient or VIRIDIS, legend=legend)
    common = set(codes.value_counts().index[:MOST_LEVELS])
    levels = sorted(common, key=lambda level: (len(level) if level.isdigit() else 99, level))
    if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered:
        levels = [level for level in map(str, values.cat.categories) if level in common]
    text = codes.where(codes.isin(common) | codes.isna(), OTHER).fillna(MISSING)
    rest = [level for level in (OTHER, MISSING) if level not in common and (text == level).any()]
    scale = alt.Scale(domain=levels + rest, range=[*COLOURS[: len(levels)], *[GREY] * len(rest)])
    longest = min(LETTER * max(map(len, levels + rest)), 150)
    entry = longest + 32  # with room for a symbol and the gaps
    one_line = LETTER * len(name) + entry * len(levels + rest) < width
    legend = alt.Legend(
        title=name,
        orient="top",
        offset=6,
        titleOrient="left" if one_line else "top",
        columns=max(1, int(width // entry)),
        labelLimit=150,
        symbolOpacity=1,
    )
    return text, alt.Color(f"{field}:N", scale=scale, legend=legend)
