"""Fits a Vega-Lite chart to the width that there is for it. This needs no Altair, so shares open sooner."""

from collections.abc import Mapping
from typing import Any

SMALLEST_PANEL, LARGEST_PANEL = 220, 520
AXIS = 70  # the width that a panel's axis takes


def has_panels(spec: Mapping[str, Any]) -> bool:
    """Such a chart keeps its own size; any other fills its container."""
    return bool({"facet", "concat", "hconcat"} & spec.keys())


def fitted(spec: Mapping[str, Any], width: int) -> dict[str, Any]:
    """A copy with as many square panels to a line as there is room for."""
    if not {"facet", "concat"} & spec.keys() or "columns" not in spec:
        return dict(spec)
    count = len(spec["facet"]["sort"] if "facet" in spec else spec["concat"])
    gap = spec.get("spacing", AXIS) + 4
    columns = max(1, min(count, spec["columns"], width // (SMALLEST_PANEL + gap)))
    side = min(width // columns - gap, LARGEST_PANEL)
    square = {"width": side, "height": side}
    if "facet" in spec:
        return {**spec, "columns": columns, "spec": spec["spec"] | square}
    return {**spec, "columns": columns, "concat": [panel | square for panel in spec["concat"]]}
