"""One HTML file that holds a whole comparison, and opens offline."""

import json
from functools import cache
from html import escape
from pathlib import Path
from string import Template
from typing import Any

import pandas as pd

from mllab.charts.spec import vega_lite
from mllab.charts.style import Chart
from mllab.export.versions import versions


def report(
    heading: str, answer: str, board: pd.DataFrame, notes: list[str], method: list[str], charts: list[Chart]
) -> str:
    def items(sentences: list[str]) -> str:
        return "".join(f"<li>{escape(sentence)}</li>" for sentence in sentences)

    return Template(Path(__file__).with_name("report.html").read_text("utf-8")).substitute(
        heading=escape(heading),
        answer=escape(answer),
        board=board.to_html(index=False, border=0, na_rep="", float_format="{:,.6g}".format),
        notes=items(notes),
        method=items(method),
        versions=escape(", ".join(f"{name} {version}" for name, version in versions().items())),
        # Written as an escape, a "<" in a user's text cannot end the script element.
        charts=json.dumps([_spec(chart) for chart in charts]).replace("<", "\\u003c"),
        library=_library(),
    )


def _spec(chart: Chart) -> dict[str, Any]:
    spec = vega_lite(chart)
    return {"width": "container", **spec} if {"mark", "layer"} & spec.keys() else spec


@cache
def _library() -> str:
    import vl_convert

    return vl_convert.javascript_bundle()  # type: ignore[call-arg]
