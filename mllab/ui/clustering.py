"""The clustering page."""

import streamlit as st

from mllab.api.clustering import ClusteringResults
from mllab.tasks.clustering.describing import cluster_name
from mllab.ui.pictures import compressor
from mllab.ui.task_page import TaskPage
from mllab.ui.text import bullets
from mllab.ui.views import (
    SCORES,
    View,
    download_table,
    draw,
    kept,
    list_rows,
    on_phone,
    pick_model,
    pick_models,
)

MOST_DESCRIBED = 40


def _maps(results: ClusteringResults) -> None:
    with st.container(horizontal=True):
        models, layout = pick_models(results, "maps.models", results.usual_maps), None
        if len(results.layouts) > 1:
            names = {"plain": "PCA" if results.problem.X.shape[1] > 2 else "Columns", "tsne": "t-SNE"}
            layout = st.radio(
                "Map", results.layouts, format_func=names.get, horizontal=True, **kept(results, "maps.layout")
            )
    draw(results.maps_chart(models, layout, 1 if on_phone() else 3))


def _clusters(results: ClusteringResults) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model = pick_model(results, "clusters.model")
        download_table("Download the table with its clusters", lambda: results.row_table(model), "clusters")
    bullets(results.descriptions(model)[:MOST_DESCRIBED])
    draw(results.profile_chart(model))
    st.markdown("**A typical row of each:** the median of each number, and the commonest of each category")
    st.dataframe(results.profile(model).iloc[:, :200].rename(index=cluster_name).rename_axis(None))


def _choosing(results: ClusteringResults) -> None:
    model = pick_model(results, "k.model", results.swept)
    charts = [results.chart(name, model=model) for name in ("separation", "silhouette", "elbow")]
    if mixtures := [id for id in results.mixtures if id in results.swept]:
        charts.append(results.bic_chart(model if model in mixtures else mixtures[0]))
    for column, chart in zip([*st.columns(2), *st.columns(2)], charts, strict=False):
        with column:
            draw(chart)
    st.caption(
        "The dashed line is the chosen k: the most clusters that real gaps part, or with no gap the best "
        "silhouette. To use another, set k under Models and settings."
    )


def _membership(results: ClusteringResults) -> None:
    model = pick_model(results, "membership.model", results.mixtures)
    draw(results.membership_chart(model))
    if st.toggle(
        "List each row's probabilities, the least certain first", **kept(results, "membership.list")
    ):
        chances = results.probabilities(model).rename(columns=cluster_name)
        order = chances.max(axis=1).to_numpy().argsort(kind="stable")
        list_rows(results.with_columns(chances.iloc[order].round(3), order, first=True))
        download_table(
            "Download the probabilities",
            lambda: results.with_columns(chances, results.problem.rows),
            "membership",
        )


def _labels(results: ClusteringResults) -> None:
    draw(results.confusion_chart(pick_model(results, "labels.model")))


PAGE = TaskPage(
    "clustering",
    "Find the groups of similar rows, or learn that there are none.",
    "Known groups to check against (optional)",
    [
        View("Maps", _maps),
        View("The clusters", _clusters),
        View("Choosing k", _choosing, lambda results: bool(results.swept)),
        View("Against labels", _labels, lambda results: results.study.target is not None),
        View("Membership", _membership, lambda results: bool(results.mixtures)),
        SCORES,
    ],
)


def show() -> None:
    PAGE.show()
    compressor()
