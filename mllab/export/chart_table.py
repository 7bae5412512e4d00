"""The numbers behind a chart, for places where it cannot be drawn."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from mllab.core.blocks import Grid

CHANNELS = ("color", "y", "x")


def chart_title(spec: Mapping[str, Any]) -> str:
    title = spec.get("title") or {}
    parts = [title] if isinstance(title, str) else [title.get("text"), title.get("subtitle")]
    return ". ".join(part if isinstance(part, str) else " ".join(part) for part in parts if part) or "A chart"


def chart_table(spec: Mapping[str, Any]) -> Grid:
    """What its tooltips, or else its axes, would tell, under their titles. Panels are stacked."""
    frames, shares = {}, []
    for name, encoding in _encodings(spec, None):
        tips = encoding.get("tooltip", [])
        tips = tips if isinstance(tips, list) else [tips]
        rows = pd.DataFrame(spec.get("datasets", {}).get(name, []))
        fields = [one for one in tips or map(encoding.get, CHANNELS) if one and one.get("field") in rows]
        titles = {one["field"]: str(one.get("title") or one["field"]) for one in fields}
        shares += [titles[one["field"]] for one in fields if str(one.get("format")).endswith("%")]
        if "facet" in spec and (panel := spec["facet"].get("field")) in rows:
            titles = {panel: panel} | titles
        if titles:
            frames[bool(tips), name, tuple(titles.values())] = rows[list(titles)].rename(columns=titles)
    if not frames:
        return Grid(pd.DataFrame(), chart_title(spec))
    main = max(frames, key=lambda key: (key[0], frames[key].size))
    alike = [frame for key, frame in frames.items() if key[2] == main[2]]
    return Grid(pd.concat(alike, ignore_index=True), chart_title(spec), shares)


def _encodings(part: Mapping[str, Any], name: str | None) -> Iterator[tuple[str | None, dict[str, Any]]]:
    """Each with the name of its rows, which a layer or panel may inherit."""
    name = part.get("data", {}).get("name", name)
    if "encoding" in part:
        yield name, part["encoding"]
    for kind in ("layer", "concat", "hconcat", "vconcat", "spec"):
        inner = part.get(kind, [])
        for child in inner if isinstance(inner, list) else [inner]:
            yield from _encodings(child, name)
