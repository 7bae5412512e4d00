"""The classification page."""

import streamlit as st

from mllab.api.classification import ClassificationResults
from mllab.ui import supervised
from mllab.ui.task_page import TaskPage
from mllab.ui.text import code
from mllab.ui.views import SCORES, View, draw, list_rows, pick_model, pick_models


def _positive_class(results: ClassificationResults) -> str | None:
    names, usual = [str(label) for label in results.classes], results.problem.positive(None)
    options: list[str | None] = [*names] if usual is not None else [None, *names]
    chosen = st.selectbox(
        "Positive class",
        options,
        options.index(None if results.positive is None else str(results.positive)),
        lambda name: "(mean over all classes)" if name is None else name,
        key=f"positive.{results.problem.key}.{results.positive}",
        help="The class that precision, recall, F1 and the curves are about.",
        width=220,
    )
    return None if usual is not None and chosen == names[usual] else chosen


def _confusion(results: ClassificationResults) -> None:
    model = pick_model(results, "confusion.model")
    matrix, report = st.columns([3, 2])
    with matrix:
        picked = draw(
            results.confusion_chart(model), on_select="rerun", key=f"cell.{results.problem.key}.{model}"
        )
    table = results.class_report(model).rename(index=str).rename(columns=str.capitalize).round(3)
    report.dataframe(table)
    if cells := picked["selection"].get("cell"):
        actual, predicted = cells[0]["actual"], cells[0]["predicted"]
        st.markdown(f"**Held-out rows that are {code(actual)} and were called {code(predicted)}**")
        list_rows(results.confused_rows(actual, predicted, model))
    else:
        st.caption("Click a cell to list its rows.")


def _curves(results: ClassificationResults) -> None:
    models = pick_models(results, "curves.models")
    for column, chart in zip(st.columns(3), ("roc", "precision_recall", "calibration"), strict=True):
        with column:
            draw(results.chart(chart, models=models))


show = TaskPage(
    "classification",
    "Predict a label from the other columns, and see which model does it best.",
    "Predict this column (the target)",
    [
        SCORES,
        View("Confusion", _confusion),
        View("ROC curves", _curves),
        View("Mistakes", supervised.mistakes),
    ],
    under_answer=supervised.leaks,
    ranking_controls=_positive_class,
).show
