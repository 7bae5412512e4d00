"""The density page."""

import numpy as np
import streamlit as st

from mllab.api.density import DensityResults
from mllab.core.wording import figure
from mllab.tasks.density.fitting import FIRST_DRAW
from mllab.ui.task_page import TaskPage
from mllab.ui.views import SCORES, View, download_table, draw, kept, list_rows, pick_model

SLIDER_HELP = {
    "bins": "Fewer bins blur the shape; more follow every accident of the rows.",
    "bandwidth": "The width of the bump on each row: narrow is spiky, wide is blurred.",
    "components": "How many bell curves are added together.",
}


def _columns(results: DensityResults, name: str) -> list[str]:
    offered, usual = results.problem.columns, results.first_columns
    if len(offered) == 1 or results.problem.places:
        return usual
    label = "Columns: one for curves, two for heat maps"
    return st.multiselect(label, offered, usual, max_selections=2, **kept(results, name)) or usual


def _shape(results: DensityResults) -> None:
    columns = _columns(results, "shape.columns")
    models = st.multiselect(
        "Models",
        results.finished,
        results.contrasting,
        results.labels.__getitem__,
        **kept(results, "shape.models"),
    )
    draw(results.density_chart(columns, models))


def _adjustable(results: DensityResults) -> list[str]:
    return [id for id in results.finished if results.entry(id).params]


def _smoothing(results: DensityResults) -> None:
    model = pick_model(results, "smoothing.model", _adjustable(results))
    param, used, tried = results.setting(model)
    if param.whole:
        values: list[float] = list(
            range(1, max(int(used), int(param.high) if param.name == "bins" else 20) + 1)
        )
    else:
        values = [float(used * factor) for factor in np.exp2(np.arange(-16, 13) / 4)]
    value = st.select_slider(
        param.label,
        values,
        used,
        format_func=str if param.whole else figure,
        help=SLIDER_HELP[param.name],
        **kept(results, f"smoothing.{model}.{used}"),
    )
    columns = _columns(results, "smoothing.columns")
    picture, why = st.columns(2)
    with picture:
        draw(results.density_chart(columns, [str(model)], **({} if value == used else {param.name: value})))
    if tried:
        with why:
            draw(results.search_chart(model))
    st.caption("The slider changes this picture only. Nothing is drawn finer than the values were rounded.")


def _categories(results: DensityResults) -> list[str]:
    names = [name for name, kind in results.table.kinds.items() if kind == "category"]
    return [name for name in dict.fromkeys([results.study.target, *names]) if name]


def _split(results: DensityResults) -> None:
    with st.container(horizontal=True):
        by = st.selectbox("Split by", _categories(results), width=300, **kept(results, "split.by"))
        model = pick_model(results, "split.model")
    draw(results.split_chart(by, _columns(results, "split.columns"), model))


def _outliers(results: DensityResults) -> None:
    model = pick_model(results, "outliers.model")
    st.markdown("**The least likely rows**, each judged by a model that had not seen it")
    list_rows(results.outliers(model))
    download_table("Download every row with its log density", lambda: results.row_table(model), "log_density")


def _new_rows(results: DensityResults) -> None:
    shape, pixels = None, len(results.problem.columns)
    with st.container(horizontal=True):
        model = pick_model(results, "new.model", results.lifelike)
        count = st.number_input(
            "How many", 1, 100_000, FIRST_DRAW, 10, width=150, **kept(results, "new.count")
        )
        components = None
        if results.most_components > 2:
            components = st.number_input(
                "Through PCA, with components",
                1,
                results.most_components,
                None,
                placeholder="No PCA",
                help="Model the main directions only. With many columns this often gives cleaner rows.",
                width=220,
                **kept(results, "new.components"),
            )
        turn = st.number_input("Draw number", 1, 10_000, width=150, **kept(results, "new.turn"))
        heights = [height for height in range(4, pixels // 4 + 1) if pixels % height == 0]
        if heights and not results.image_shape:
            height = st.selectbox(
                "If the columns are pixels: height by width",
                heights,
                None,
                lambda height: f"{height} by {pixels // height}",
                placeholder="Not pixels",
                width=260,
                **kept(results, "new.height"),
            )
            shape = (height, pixels // height) if height else None
    rows = results.sample(count, model, components, None if turn == 1 else results.study.seed + turn)
    download_table("Download the new rows", lambda: rows, "new_rows")
    if shape or (results.image_shape and pixels >= 8):
        draw(results.new_images_chart(rows, shape))
    list_rows(rows)


show = TaskPage(
    "density",
    "See how your values are spread, find the unusual rows, and draw new ones like the rest.",
    "Split the charts by (optional)",
    [
        View("Shape", _shape),
        SCORES,
        View("Smoothing", _smoothing, lambda results: bool(_adjustable(results))),
        View("By category", _split, lambda results: bool(_categories(results))),
        View("Outliers", _outliers),
        View("New rows", _new_rows),
    ],
).show
