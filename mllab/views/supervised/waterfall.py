"""One row's prediction as a waterfall of contributions, and as a curve along one of its columns."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import altair as alt
import numpy as np
import pandas as pd

from mllab.analysis.contributions import what_if
from mllab.analysis.rows import cell_text
from mllab.charts.basics import ACCENT
from mllab.charts.lines import line_chart
from mllab.charts.style import COLOURS, GREY, Chart, plain, title, tooltips
from mllab.core.numbers import decimals, written
from mllab.core.wording import counted, figure, percentage

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults

MOST_BARS, HEIGHT = 10, 420
EFFECTS = {"Raises it": ACCENT, "Lowers it": COLOURS[0], "Total": GREY}


def waterfall_chart(results: SupervisedResults, row: Any = None, model: str | None = None) -> Chart:
    row = results.table.frame.index[results.problem.rows[0]] if row is None else row
    return waterfall(results, results.explain(row, model), results.name(model))


def waterfall(results: SupervisedResults, why: pd.DataFrame, subtitle: str) -> Chart:
    base, prediction, label = (why.attrs[name] for name in ("base", "prediction", "label"))
    shown = why if len(why) <= MOST_BARS + 1 else why.head(MOST_BARS)
    names = [
        f"{name} = {cell_text(figure(cell, 5) if _is_long(cell) else cell, 24)}"
        if name in results.features
        else name
        for name, cell in shown["value"].items()
    ]
    steps = list(shown["contribution"])
    if len(shown) < len(why):
        names.append(
            counted(len(results.features) - len(set(shown.index) & {*results.features}), "other column")
        )
        steps.append(why["contribution"].iloc[len(shown) :].sum())
    ends = base + np.cumsum([0, *steps])
    total = percentage if label is not None else lambda value: figure(value, 4)
    places = decimals(pd.Series([max(map(abs, steps))]))
    sizes = [f"{100 * abs(step):.1f}" if label is not None else written(abs(step), places) for step in steps]
    frame = pd.DataFrame(
        {
            "name": ["Average prediction", *names, "This prediction"],
            "start": [base, *ends[:-1], prediction],
            "end": [*ends, prediction],
            "effect": ["Total", *("Lowers it" if step < 0 else "Raises it" for step in steps), "Total"],
            "text": [
                total(base),
                *(f"{'−' if step < 0 else '+'}{size}" for step, size in zip(steps, sizes, strict=True)),
                total(prediction),
            ],
        }
    )
    frame = frame.assign(right=frame[["start", "end"]].max(axis=1), next=frame["name"].shift(-1))
    room = np.ptp(ends) or abs(base) or 1
    scale = alt.Scale(domain=[ends.min() - room / 20, ends.max() + room / 4], nice=False, zero=False)
    x = alt.X("end:Q", title=_measure(results, label), scale=scale, axis=_axis(label))
    y = alt.Y("name:N", title=None, scale=alt.Scale(domain=list(frame["name"])))
    unit = "Contribution" if label is None else "Contribution, in points"
    chart = alt.Chart(frame).encode(
        x, y.axis(labelLimit=210, labelOverlap=False), tooltip=tooltips(frame, name="Column", text=unit)
    )
    colour = alt.Color(
        "effect:N",
        scale=alt.Scale(domain=list(EFFECTS), range=list(EFFECTS.values())),
        legend=alt.Legend(title=None, orient="bottom", values=list(EFFECTS)[:2]),
    )
    layers = [
        chart.transform_filter("isValid(datum.next)").mark_rule(color=GREY, opacity=0.6).encode(y2="next:N"),
        chart.transform_filter("datum.effect != 'Total'").mark_bar().encode(colour, x2="start:Q"),
        chart.transform_filter("datum.effect == 'Total'").mark_circle(color=GREY, size=130, opacity=1),
        chart.mark_text(align="left", dx=9, color=GREY, fontWeight=600).encode(x="right:Q", text="text:N"),
    ]
    return alt.layer(*layers, title=title("What each column adds", subtitle), height=HEIGHT)


def what_if_chart(results: SupervisedResults, row: pd.DataFrame, name: str, why: pd.DataFrame) -> Chart:
    label, own = why.attrs["label"], row[name].iloc[0]
    curve = what_if(results, row, name, label)
    frame = pd.DataFrame({"series": results.name(), "x": curve.index, "y": curve.to_numpy()})
    heading = title(f"If {name} were different", "This row (ringed), with its other columns unchanged")
    line = line_chart(frame, heading, name, _measure(results, label))
    line = line.encode(line.encoding.y.axis(_axis(label)))
    here = frame[frame["x"] == (own if frame["x"].dtype.kind in "iufM" else str(own))]
    ring = alt.Chart(here).mark_point(color=ACCENT, size=260, strokeWidth=2.5, opacity=1)
    ring = ring.encode(line.encoding.x, line.encoding.y)
    line.title = alt.Undefined
    return alt.layer(line, ring, title=heading, height=HEIGHT)


def _is_long(cell: Any) -> bool:
    return isinstance(cell, float) and math.isfinite(cell) and float(f"{cell:.5g}") != cell and cell % 1 != 0


def _measure(results: SupervisedResults, label: Any) -> str:
    return plain(f"Predicted {results.target}" if label is None else f"Probability of {label}")


def _axis(label: Any) -> alt.Axis:
    return alt.Axis(tickCount=5) if label is None else alt.Axis(format="~%", tickCount=5)
