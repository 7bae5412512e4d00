"""A chart as plain Vega-Lite."""

from typing import Any

import altair as alt
import pandas as pd
from altair.utils import sanitize_pandas_dataframe

from mllab.charts.style import Chart


def vega_lite(chart: Chart) -> dict[str, Any]:
    """Use this and not `to_dict`, on a server.

    While Streamlit draws a chart it swaps Altair's global data transformer, which would hand the rows of
    any other thread's chart to that page. So the rows are put in by hand.
    """
    datasets: dict[str, Any] = {}

    def name_data(part: Any) -> None:
        if isinstance(frame := part._get("data"), pd.DataFrame):
            name = f"rows-{len(datasets)}"
            part.data = alt.NamedData(name=name)
            datasets[name] = sanitize_pandas_dataframe(frame).to_dict("records")
        for kind in ("layer", "concat", "hconcat", "vconcat", "spec"):
            inner = part._get(kind, [])
            for child in inner if isinstance(inner, list) else [inner]:
                name_data(child)

    name_data(chart := chart.copy(deep=True))
    spec = chart.to_dict(validate=False)
    for size in ("continuousWidth", "continuousHeight"):  # Altair's defaults, where a page has its own
        spec.get("config", {}).get("view", {}).pop(size, None)
    # Streamlit's theme would push the first and last names of an axis out of line with their marks.
    spec.setdefault("config", {})["axisDiscrete"] = {"labelFlush": False}
    return spec | {"datasets": spec.get("datasets", {}) | datasets}
