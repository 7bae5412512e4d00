"""Fits a Vega-Lite chart to the width that there is for it. This needs no Altair, so shares open sooner."""

import math
from collections.abc import Mapping
from typing import Any

SMALLEST_PANEL, LARGEST_PANEL = 220, 520
FOCUS, SIDE = "focus", "side"  # the name of a large map with small ones beside it, and of its size
LARGEST_MAP, SMALLEST_MAP = 720, 150
AXIS = 70  # the width that a panel's axis takes
SPACING = 20  # Vega's, between panels that each have their own
CAPTION = 24  # the height that a panel's caption takes


def has_panels(spec: Mapping[str, Any]) -> bool:
    """Such a chart keeps its own size; any other fills its container."""
    return bool({"facet", "concat", "hconcat", "vconcat"} & spec.keys())


def fitted(spec: Mapping[str, Any], width: int) -> dict[str, Any]:
    """A copy with as many square panels to a line as there is room for."""
    if spec.get("name") == FOCUS:
        return _focused(spec, width)
    if not {"facet", "concat"} & spec.keys() or "columns" not in spec:
        return dict(spec)
    count = len(spec["facet"]["sort"] if "facet" in spec else spec["concat"])
    gap = spec.get("spacing", AXIS if "facet" in spec else AXIS + SPACING) + 4
    columns = max(1, min(count, spec["columns"], width // (SMALLEST_PANEL + gap)))
    side = min(width // columns - gap, LARGEST_PANEL)
    square = {"width": side, "height": side}
    if "facet" in spec:
        return {**spec, "columns": columns, "spec": spec["spec"] | square}
    return {**spec, "columns": columns, "concat": [panel | square for panel in spec["concat"]]}


def _focused(spec: Mapping[str, Any], width: int) -> dict[str, Any]:
    """The small maps stand beside the large one, or under it where there is no room."""
    large, *beside = spec["hconcat"]
    room, narrow = width - AXIS, width < 2 * SMALLEST_PANEL + 2 * SMALLEST_MAP
    side = min(room if narrow or not beside else room * 3 // 5, LARGEST_MAP)
    shape = large["height"] / large["width"]
    parts = [large | {"width": side, "height": round(side * shape)}]
    for others in beside:
        left, count = room if narrow else room - side - spec["spacing"], len(others["concat"])
        lines = 2 if narrow else side // (SMALLEST_MAP + 30)
        columns = max(1, min(math.ceil(count / lines), left // (SMALLEST_MAP - 20)))
        tallest = side * shape / max(math.ceil(count / columns), 2) - CAPTION
        small = max(min(left // columns - others["spacing"], int(tallest / shape)), SMALLEST_MAP - 30)
        size = {"width": small, "height": round(small * shape)}
        parts.append(others | {"columns": columns, "concat": [panel | size for panel in others["concat"]]})
    params = [param | {"value": side} if param["name"] == SIDE else param for param in spec["params"]]
    rest = {key: value for key, value in spec.items() if key != "hconcat"}
    return rest | {"vconcat" if narrow else "hconcat": parts, "params": params}
