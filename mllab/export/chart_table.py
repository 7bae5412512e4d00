"""The numbers behind a chart, for places where it cannot be drawn."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from mllab.core.blocks import Grid


def chart_title(spec: Mapping[str, Any]) -> str:
    title = spec.get("title") or {}
    parts = [title] if isinstance(title, str) else [title.get("text"), title.get("subtitle")]
    return ". ".join(part if isinstance(part, str) else " ".join(part) for part in parts if part) or "A chart"


def chart_table(spec: Mapping[str, Any]) -> Grid:
    """What its tooltips and axes would tell of its main marks, under their titles. Panels are stacked."""
    panels: dict[str, list[tuple[bool, pd.DataFrame]]] = {}
    shares = []
    for panel, rows, encoding in _layers(spec, "", None):
        tips = encoding.get("tooltip", [])
        frame = pd.DataFrame(spec.get("datasets", {}).get(rows, []))
        channels = ("x", "y") if tips else ("color", "x", "y")  # tooltips say what a colour means
        told = [("Panel", spec.get("facet"))]  # each with the title that it gets if it has none
        told += [(tip.get("field"), tip) for tip in (tips if isinstance(tips, list) else [tips]) if tip]
        told += [(channel, encoding.get(channel)) for channel in channels]
        columns: dict[str, str] = {}  # the field under each title
        for name, one in told:
            if one and one.get("field") in frame and one["field"] not in columns.values():
                columns.setdefault(title := str(one.get("title") or name), one["field"])
                if str(one.get("format")).endswith("%"):
                    shares.append(title)
        table = frame[list(columns.values())].set_axis(list(columns), axis=1).dropna(axis=1, how="all")
        panels.setdefault(panel, []).append((bool(tips), table))
    main = {
        panel: max(layers, key=lambda layer: (layer[0], layer[1].size))[1] for panel, layers in panels.items()
    }
    if len(main) > 1:
        stacked = pd.concat(main, names=["Panel", None]).reset_index("Panel", allow_duplicates=True)
        return Grid(stacked.reset_index(drop=True), chart_title(spec), shares)
    return Grid(next(iter(main.values()), pd.DataFrame()), chart_title(spec), shares)


def _layers(part: Mapping[str, Any], panel: str, rows: str | None) -> Iterator[tuple[str, Any, Any]]:
    """Each one's panel, the name of its rows, which it may inherit, and its encoding."""
    rows = part.get("data", {}).get("name", rows)
    if "encoding" in part:
        yield panel, rows, part["encoding"]
    for kind in ("layer", "concat", "hconcat", "vconcat", "spec"):
        inner = part.get(kind, [])
        for child in inner if isinstance(inner, list) else [inner]:
            titled = "concat" in kind and child.get("title")
            yield from _layers(child, chart_title(child) if titled else panel, rows)
