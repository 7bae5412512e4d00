"""What all charts share. Fields have fixed names, and users' names appear only in titles and values."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import pandas as pd

from mllab.charts.basics import COLOURS, GREY, Chart

FREE = alt.Scale(zero=False)
BLUES = alt.Scale(domain=[0, 1], range=["#EEF4FA", "#08519C"])


def plain(text: object) -> str:
    """Text fit for a title: a line break or a backslash there would blank the whole chart."""
    return " ".join(str(text).replace("\\", "⧵").splitlines())


def title(text: str, subtitle: str = "") -> alt.Title:
    return alt.Title(plain(text), subtitle=plain(subtitle), anchor="start", subtitleColor=GREY)


def colour_scale(names: Sequence[str], colours: dict[str, str] | None = None) -> alt.Scale:
    """Each name keeps its colour: from `colours` for models, otherwise by position."""
    chosen = [colours[name] if colours else COLOURS[n % len(COLOURS)] for n, name in enumerate(names)]
    return alt.Scale(domain=list(names), range=chosen)


def legend(name: str | None = None) -> alt.Legend:
    return alt.Legend(title=name and plain(name), orient="bottom", columns=3, labelLimit=260)


def panels(chart: Chart, names: Sequence[str], heading: alt.Title, side: int = 250) -> Chart:
    """A panel for each value of the field `model`, side by side."""
    header = alt.Header(title=None, labelFontSize=13, labelLimit=side)
    sized = chart.properties(width=side, height=side)
    return sized.facet(alt.Facet("model:N", sort=list(names), header=header), columns=3, title=heading)


def tooltips(frame: pd.DataFrame, **titles: str) -> list[alt.Tooltip]:
    """For some fields of a frame, each under its title."""
    number = {"type": "quantitative", "format": ",.5~r"}
    kinds: dict[str, Any] = {"i": number, "u": number, "f": number, "M": {"type": "temporal"}}
    return [
        alt.Tooltip(field, title=plain(name), **kinds.get(frame[field].dtype.kind, {"type": "nominal"}))
        for field, name in titles.items()
    ]


def row_tooltips(frame: pd.DataFrame) -> list[alt.Tooltip]:
    """For the fields `row` and, where rows have one, `name`."""
    number = alt.Tooltip("row:Q", title="Row")
    return [alt.Tooltip("name:N", title="Name"), number] if "name" in frame else [number]


def sample_of(shown: int, count: int, rows: str = "held-out rows") -> str:
    """Which rows a chart shows."""
    return f"{shown:,} of the {count:,} {rows}" if shown < count else f"all {count:,} {rows}"
