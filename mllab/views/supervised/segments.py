"""Scores for each part of a column, with the counts behind them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import altair as alt
import pandas as pd

from mllab.charts.style import COLOURS, GREY, Chart, plain, title
from mllab.core.blocks import Caveat, Grid
from mllab.core.notes import FEWEST_TO_SUMMARISE
from mllab.core.wording import counted, percentage, quoted
from mllab.views.blocks import plot
from mllab.views.view import Blocks

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults

HEADINGS = {"actual": "Mean actual", "predicted": "Mean predicted", "mae": "MAE", "rmse": "RMSE"}


def error_by_column_chart(results: SupervisedResults, by: str, model: str | None = None) -> Chart:
    scores = results.segment_scores(by, model)
    if results.problem.labels:
        counts = _out_of(scores["wrong"], scores["rows"])
        return _bars(scores["share_wrong"], counts, "Share of rows wrong", ".1~%", by, results.name(model))
    counts = [counted(rows, "row") for rows in scores["rows"]]
    return _bars(scores["mae"], counts, "Average error", ",.4~r", by, results.name(model))


def segment_blocks(results: SupervisedResults, by: str) -> Blocks:
    scores, headings = results.segment_scores(by), dict(HEADINGS)
    if "recall" in scores:
        label = results.problem.labels[results.problem.positive(results.study.positive) or 0]
        headings["positive"] = f"Really {label}"
        yield from _blind_spot(scores, by, label)
        counts, measure = _out_of(scores["found"], scores["positive"]), f"Share of {quoted(label)} found"
        yield plot(_bars(scores["recall"], counts, measure, ".1~%", by, results.name()), per_line=2)
    yield plot(error_by_column_chart(results, by), per_line=2 if "recall" in scores else 1)
    table = scores.reset_index().astype({"segment": str})
    names = {name: headings.get(name, name.replace("_", " ").capitalize()) for name in table}
    shares = [names[name] for name in ("share_wrong", "recall", "precision") if name in names]
    yield Grid(table.rename(columns=names), f"Scores by {quoted(by)}", shares)


def _blind_spot(scores: pd.DataFrame, by: str, label: Any) -> Blocks:
    """Where the class is rare, a model can be seldom wrong and still find none of it."""
    wrong, recall = (scores[a].sum() / scores[b].sum() for a, b in (("wrong", "rows"), ("found", "positive")))
    blind = scores[
        (scores["positive"] >= FEWEST_TO_SUMMARISE)
        & (scores["recall"] < recall / 2)
        & (scores["share_wrong"] < wrong)
    ]
    if len(blind):
        worst = blind.sort_values("recall", kind="stable").iloc[0]
        yield Caveat(
            f"Where {quoted(by)} is {quoted(worst.name)}, only {percentage(worst['share_wrong'])} of rows "
            f"are wrong, but the model finds {worst['found']:,.0f} of the {worst['positive']:,.0f} that are "
            f"{quoted(label)}."
        )


def _out_of(some: pd.Series, totals: pd.Series) -> list[str]:
    return [f"{part:,} of {total:,}" for part, total in zip(some, totals, strict=True)]


def _bars(values: pd.Series, counts: list[str], measure: str, digits: str, by: str, model: str) -> Chart:
    frame = pd.DataFrame({"segment": values.index.astype(str), "value": values.fillna(0), "count": counts})
    room = alt.Scale(domain=[0, 1.3 * frame["value"].max() or 1], nice=False)  # for the counts
    axis = alt.Axis(format=digits, tickCount=5)
    if "%" in digits and frame["value"].max() > 0.75:
        axis = alt.Axis(format=digits, values=[0, 0.25, 0.5, 0.75, 1])
    chart = alt.Chart(frame.reset_index(drop=True)).encode(
        alt.X("value:Q", title=plain(measure), axis=axis, scale=room),
        alt.Y("segment:N", title=plain(by), sort=None, axis=alt.Axis(labelLimit=170, labelOverlap=False)),
        tooltip=[
            alt.Tooltip("segment:N", title=plain(by)),
            alt.Tooltip("value:Q", title=plain(measure), format=digits),
            alt.Tooltip("count:N", title="Rows"),
        ],
    )
    return alt.layer(
        chart.mark_bar(color=COLOURS[0]),
        chart.mark_text(align="left", dx=5, color=GREY).encode(text="count:N"),
        title=title(f"{measure} by {by}", f"{model}, held-out rows"),
        height=130 + 26 * len(frame),
    )
