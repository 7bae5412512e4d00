"""The classification page."""

import streamlit as st

from mllab.api.classification import ClassificationResults
from mllab.api.regions import MOST_MODELS, plane_models
from mllab.ui import supervised
from mllab.ui.predict import PREDICT
from mllab.ui.task_page import TaskPage
from mllab.ui.text import code
from mllab.ui.views import SCORES, View, draw, kept, list_rows, pick_model, pick_models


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
        list_rows(results.confused_rows(actual, predicted, model), "confused_rows")
    else:
        st.caption("Click a cell to list its rows.")


def _curves(results: ClassificationResults) -> None:
    models = pick_models(results, "curves.models")
    for column, chart in zip(st.columns(3), ("roc", "precision_recall", "calibration"), strict=True):
        with column:
            draw(results.chart(chart, models=models))


def _threshold(results: ClassificationResults) -> None:
    model = pick_model(results, "threshold.model")
    label = f"Call a row {code(results.positive)} from this probability up"
    threshold = st.slider(label, 0.01, 0.99, 0.5, **kept(results, "threshold"))
    with st.container(horizontal=True):
        for name, value in results.at_threshold(threshold, model).items():
            st.metric(name.replace("_", " ").capitalize(), f"{value:.1%}".replace("nan%", "–"), border=True)
    st.caption(
        "On held-out rows. Predictions and the saved model use this threshold; the leaderboard keeps 0.5."
    )
    draw(results.calibration_chart([str(model)]))


def _regions(results: ClassificationResults) -> None:
    ids, numbers = plane_models(results), results.problem.encoder.numbers
    shown = list(dict.fromkeys([*ids[:2], *results.of_kind(("kernel_svm", "linear_svm")), *ids]))[:3]
    left, right = st.columns([3, 2])
    models = left.multiselect(
        "Models",
        ids,
        shown,
        results.labels.__getitem__,
        max_selections=MOST_MODELS,
        **kept(results, "regions.models"),
    )
    columns = right.multiselect(
        "Two columns",
        numbers,
        numbers if len(numbers) == len(results.study.features) == 2 else [],
        max_selections=2,
        placeholder="Two principal components",
        **kept(results, "regions.columns"),
    )
    draw(results.regions_chart(models, columns or None))


show = TaskPage(
    "classification",
    "Predict a label from the other columns, and see which model does it best.",
    "Predict this column (the target)",
    [
        SCORES,
        View("Confusion", _confusion),
        View("ROC curves", _curves),
        View("Threshold", _threshold, lambda results: len(results.classes) == 2),
        View("Regions", _regions, lambda results: bool(plane_models(results))),
        supervised.MISTAKES,
        *supervised.UNDERSTANDING,
        supervised.IMPROVE,
        PREDICT,
    ],
    under_answer=supervised.leaks,
    ranking_controls=_positive_class,
).show
