"""A linear model's equation, and the statistics of its terms."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import altair as alt
import numpy as np
import pandas as pd

from mllab.analysis.terms import LINEAR, readable
from mllab.charts.style import COLOURS, GREY, Chart, title
from mllab.core.blocks import Button, Caveat, Grid, Text
from mllab.core.wording import figure
from mllab.views.blocks import csv_download, plot
from mllab.views.controls import Control, choice, one_model
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults

MOST_DRAWN, MOST_LISTED = 15, 1000
HEADINGS = {
    "std_error": "Standard error",
    "p_value": "p-value",
    "low": "95% low",
    "high": "95% high",
    "odds_ratio_low": "Odds ratio, low",
    "odds_ratio_high": "Odds ratio, high",
    "ratio": "Multiplies by",
    "ratio_low": "By at least",
    "ratio_high": "By at most",
}
UNPENALISED = {
    "regression": {"model": "linear"},
    "classification": {"model": "logistic", "params": {"penalty": "none"}},
}


def terms_chart(results: SupervisedResults, model: str | None = None, label: Any = None) -> Chart:
    table = results.terms(model, label).dropna(subset="importance")
    subtitle = f"{results.name(readable(results, model, *LINEAR).id)}, fitted on all rows"
    if len(table) > MOST_DRAWN:
        subtitle += f". The top {MOST_DRAWN} of {len(table):,} terms"
    table = table.head(MOST_DRAWN).reindex(columns=["coefficient", "low", "high", "importance"])
    spread = (table.pop("importance") / table["coefficient"].abs()).fillna(0)
    frame = table.mul(spread, axis=0).rename(columns={"coefficient": "effect"}).join(table["coefficient"])
    if frame["low"].notna().any():
        subtitle += ". Lines: 95% intervals"
    axis = "Effect of one standard deviation of the term"
    chart = alt.Chart(frame.reset_index()).encode(
        alt.Y("term:N", title=None, scale=alt.Scale(domain=list(frame.index))).axis(
            labelLimit=260, labelOverlap=False
        ),
        tooltip=[
            alt.Tooltip("term:N", title="Term"),
            alt.Tooltip("effect:Q", title=axis, format=",.3~r"),
            alt.Tooltip("coefficient:Q", title="Coefficient", format=",.4~r"),
        ],
    )
    return alt.layer(
        chart.mark_bar(color=COLOURS[0]).encode(alt.X("effect:Q", title=axis)),
        chart.mark_rule(color=GREY, strokeWidth=2).encode(alt.X("low:Q", title=axis), x2="high:Q"),
        title=title("Terms in order of importance", subtitle),
        height=120 + 20 * len(frame),
    )


def _linear(results: SupervisedResults) -> list[str]:
    return results.able_to(*LINEAR)


def _controls(results: SupervisedResults, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results, _linear(results))
    if len(labels := [str(label) for label in results.problem.labels]) > 2:
        yield choice("label", "Class", labels, results.study.positive or labels[-1])


def _blocks(results: SupervisedResults, chosen: Chosen) -> Blocks:
    model, label = chosen["model"], chosen.get("label")
    table = results.terms(model, label)
    yield Text(results.equation(model), "code")
    yield from map(Caveat, table.attrs["notes"])
    yield plot(terms_chart(results, model, label))
    shown = pd.DataFrame({name: _written(name, table[name].head(MOST_LISTED)) for name in table})
    shown = shown.reset_index()
    yield Grid(shown.rename(columns=lambda name: HEADINGS.get(name, name.replace("_", " ").capitalize())))
    said = "Fitted on all rows, in the table's own units. A category's levels are measured from its first."
    if "std_error" not in table:
        said += " Only a model with no penalty has standard errors and p-values."
    elif results.can("powers", model):
        said += " The p-values take the degree and the columns as given, not as chosen from these rows."
    yield Text(said, "caption")
    yield csv_download("Download this table", table.reset_index, "terms")
    if "std_error" not in table:
        yield Button("Get standard errors and p-values", lambda page: _show_unpenalised(results, page))


def _written(name: str, values: pd.Series) -> pd.Series:
    """Terms differ in their units, so each cell has its own decimals."""
    if name == "p_value":
        written = values.map(lambda chance: "< 0.0001" if chance < 1e-4 else figure(chance, 2))
    else:
        near_one = np.abs(values - 1) < 0.01
        written = values.map(lambda value: figure(value, 4))
        if "ratio" in name:  # a ratio for one small unit would read as 1.000
            written[near_one] = values[near_one].map(lambda ratio: f"{1 + float(f'{ratio - 1:.3g}'):.12g}")
    return written.where(values.notna(), "")


def _show_unpenalised(results: SupervisedResults, page: Any) -> None:
    """Choose the plain linear model, and enter it first if the study lacks it."""
    added, choices = UNPENALISED[results.task.id], results.study.choices()
    alone: dict[str, Any] = choices | {"models": [added]}
    [wanted] = results.task.design(results.table, **alone).entries
    for entry in results.study.entries:
        if (entry.model, entry.params, entry.search) == (wanted.model, wanted.params, 0):
            page.state.model = entry.id
            return
    run = page.revise(results, models=[*choices["models"], added])
    run.state.model = run.comparison.study.entries[-1].id


EQUATION = View("equation", "Equation", "Explain", _blocks, _controls, _linear, charts={"terms": terms_chart})
