"""What each kind of mistake costs, and the threshold at which they cost least."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import altair as alt
import numpy as np
import pandas as pd

from mllab.analysis.decisions import MOST_COST, cost_curve
from mllab.charts.basics import ACCENT
from mllab.charts.style import COLOURS, GREY, Chart, sample_of, title
from mllab.core.blocks import Button, Grid, KeyFigures, Text
from mllab.core.wording import figure, percentage, quoted
from mllab.views.blocks import plot
from mllab.views.classification.confusion import has_rare_class
from mllab.views.controls import Control, one_model
from mllab.views.state import Threshold
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.classification import ClassificationResults

RULES = {
    "nobody": "Act on no row",
    "everybody": "Act on every row",
    "usual": "The usual threshold",
    "cheapest": "The cheapest threshold",
    "cross_fitted": "The cheapest, chosen on other rows",
}
COLUMNS = {
    "rule": "Rule",
    "threshold": "Threshold",
    "false_positives": "False alarms",
    "false_negatives": "Misses",
    "cost": "Cost",
}


def cost_chart(
    results: ClassificationResults,
    false_positive: float = 1,
    false_negative: float = 1,
    model: str | None = None,
) -> Chart:
    cheapest = results.cheapest_threshold(false_positive, false_negative, model)
    thresholds = np.union1d(np.arange(201) / 200, [cheapest])
    curve = cost_curve(results, thresholds, false_positive, false_negative, model)
    marked = curve[curve["threshold"].isin([cheapest, 0.5])]
    marked = marked.assign(text=np.where(marked["threshold"] == cheapest, "Cheapest", "Usual"))
    looks: dict[str, Any] = {
        "x": alt.X("threshold:Q", title="Threshold", axis=alt.Axis(format="%", tickCount=10)),
        "y": alt.Y("cost:Q", title="Cost of all mistakes"),
        "tooltip": [
            alt.Tooltip("threshold:Q", title="Threshold", format=".1%"),
            alt.Tooltip("cost:Q", title="Cost", format=",.4~r"),
            alt.Tooltip("false_positives:Q", title="False alarms", format=","),
            alt.Tooltip("false_negatives:Q", title="Misses", format=","),
        ],
    }
    marks, rows = alt.Chart(marked).encode(**looks), len(results.tested_rows)
    return alt.layer(
        alt.Chart(curve).mark_line(color=COLOURS[0]).encode(**looks),
        marks.mark_circle(color=ACCENT, size=120, opacity=1),
        marks.mark_text(dy=18, color=GREY, fontWeight=600).encode(text="text:N"),
        title=title("Cost by threshold", f"{results.name(model)}, {sample_of(rows, rows)}"),
        height=360,
    )


def _controls(results: ClassificationResults, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results)
    label = quoted(results.positive)
    for name, mistake, about, usual in (
        ("false_positive", "false alarm", f"A row is called {label} and is not: a wasted call, say.", 1.0),
        ("false_negative", "miss", f"A row is {label} and is not found: a lost customer, say.", 5.0),
    ):
        yield Control(
            name, f"Cost of a {mistake}", "number", usual, low=0.0, high=MOST_COST, step=1, help=about
        )


def _blocks(results: ClassificationResults, chosen: Chosen) -> Blocks:
    prices, id = (chosen["false_positive"], chosen["false_negative"]), results.entry().id
    table, label, private = results.costs(*prices), str(results.positive), has_rare_class(results)
    cost, cheapest = table["cost"], Threshold(label, float(table.at["cheapest", "threshold"]))
    shown, rows = percentage(cheapest.probability), f"On the {len(results.tested_rows):,} held-out rows."
    yield KeyFigures(
        [
            ("Cheapest threshold", shown, f"From this probability up, a row is called {quoted(label)}."),
            (f"Cost at {shown}", _amount(cost["cheapest"]), rows),
            ("Cost at 50%", _amount(cost["usual"]), rows),
            (
                "Saving to expect" if "cross_fitted" in cost else "Saving on these rows",
                _amount(cost["usual"] - cost.get("cross_fitted", cost["cheapest"])),
                "Against 50%, on as many rows.",
            ),
        ],
        reveals_rows=private,
    )
    yield Text(_saving(cost, shown), reveals_rows=private)
    if results.thresholds.get(id) == cheapest:
        yield Text(
            f"{results.name()} uses this threshold in its views, predictions and downloads.", "success"
        )
    else:
        yield Button(
            f"Use {shown} as the threshold", lambda page: page.state.thresholds.update({id: cheapest}), True
        )
    yield plot(cost_chart(results, *prices), per_line=2, reveals_rows=private)
    rules = table.rename(RULES).reset_index().rename(columns=COLUMNS)
    yield Grid(rules, "Ways to decide", ["Threshold"], per_line=2, reveals_rows=private)


def _saving(cost: pd.Series, shown: str) -> str:
    seen = cost["usual"] - cost["cheapest"]
    if not seen:
        return "At these costs, no threshold does better than the usual 50%."
    said = f"A threshold of {shown} saves {_amount(seen)} on the held-out rows, on which it was also chosen."
    if "cross_fitted" not in cost:
        return said
    fair = cost["usual"] - cost["cross_fitted"]
    said += " When each part of them takes the threshold that is cheapest on the rest, "
    if fair <= 0:
        return said + "nothing is saved, so that saving may be luck."
    return said + f"the saving is {_amount(fair)} ({percentage(fair / cost['usual'])})."


def _amount(cost: float) -> str:
    return f"{cost:,.0f}" if cost % 1 == 0 else figure(cost, 4)


COSTS = View(
    "costs",
    "Costs",
    "Decide",
    _blocks,
    _controls,
    lambda results: len(results.classes) == 2,
    reveals_rows=False,
    charts={"cost": cost_chart},
)
