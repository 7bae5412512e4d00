"""What all charts share. Fields have fixed names, and users' names appear only in titles and values."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

Chart = Any  # single, layered, faceted or concatenated
MOST_POINTS = 5000  # in one chart: more are slow to draw, and Altair refuses to export them
# Okabe and Ito's colours, then Tol's: told apart by colour-blind readers, on light and on dark.
COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#9A8F00", "#8C6BD8", "#44AA99"),
    *("#AA4499", "#6699CC", "#CC6677", "#66A61E", "#EE8866", "#A6761D", "#33BBEE", "#EE3377", "#7F9FB0"),
    *("#BBCC33", "#B07AA1", "#4F7F6F"),
)
GREY = "#8A8F98"
FREE = alt.Scale(zero=False)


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


def thinned(count: int, most: int = MOST_POINTS) -> np.ndarray:
    """The positions of a seeded sample of points to draw."""
    return np.arange(count) if count <= most else np.sort(np.random.default_rng(0).choice(count, most, False))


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


def sample_of(shown: int, count: int, rows: str = "held-out rows") -> str:
    """Which rows a chart shows."""
    return f"{shown:,} of the {count:,} {rows}" if shown < count else f"all {count:,} {rows}"
