"""A chart for a page that has no theme of its own: sized, styled for paper, and drawn as SVG."""

import textwrap
from collections.abc import Mapping
from typing import Any

from mllab.charts.sizing import fitted, has_panels
from mllab.core.wording import width_of

HEIGHT = 350  # as in the app, where a chart gives none
LETTER = 6.2  # the mean width of a subtitle's letters, in pixels
TITLE, TEXT = 14, 12  # font sizes that can still be read when the page shrinks to A4
_LABELS = {"labelFontSize": TEXT, "titleFontSize": TEXT, "titleFontWeight": "normal", "labelColor": "#444"}
STYLE: dict[str, Any] = {
    "view": {"stroke": None},
    "title": {"fontSize": TITLE, "subtitleFontSize": TEXT, "frame": "bounds", "offset": 10},
    "axis": {**_LABELS, "gridColor": "#ececec", "domainColor": "#ccc", "tickColor": "#ccc"},
    "legend": _LABELS,
}


def sized(spec: Mapping[str, Any], width: int) -> dict[str, Any]:
    found = fitted(spec, width)
    own = found.get("config", {})
    found["config"] = own | {part: style | own.get(part, {}) for part, style in STYLE.items()}
    if isinstance(title := found.get("title"), dict):  # Vega would squeeze the chart to fit a long line
        found["title"] = title | {
            part: _wrapped(title[part], width / (LETTER * size / TEXT))
            for part, size in (("text", TITLE * 1.1), ("subtitle", TEXT))
            if title.get(part) and isinstance(title[part], str)
        }
    if has_panels(found):
        return found
    if "vconcat" in found:
        return found | {"vconcat": [{"width": width - 100} | panel for panel in found["vconcat"]]}
    fit = "fit" if isinstance(found.setdefault("height", HEIGHT), int | float) else "fit-x"
    return found | {"width": width, "autosize": {"type": fit, "contains": "padding"}}


def as_svg(spec: Mapping[str, Any]) -> str:
    """SVG takes its fonts from the reader's computer, so Chinese needs none on the server."""
    import vl_convert

    # Inside a picture no screen reader finds the marks' labels, which would be most of its bytes.
    quiet = {**spec, "config": spec["config"] | {"aria": False}}
    return vl_convert.vegalite_to_svg(quiet, allowed_base_urls=[])


def _wrapped(text: str, room: float) -> list[str]:
    return textwrap.wrap(text, max(1, int(room * len(text) / width_of(text))))
