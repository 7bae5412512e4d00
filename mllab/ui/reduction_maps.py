"""The maps of the reduction page, and what a brush on them finds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from mllab.api.contrast import in_words
from mllab.api.reduction import ReductionResults
from mllab.charts.maps import BRUSH, MOST_LEVELS
from mllab.core.trial import fingerprint
from mllab.core.wording import counted
from mllab.ui.text import literal
from mllab.ui.views import download_table, draw, kept, list_rows

SWEPT_VALUES = (2, 5, 10, 12, 15, 20, 30, 40, 50, 100, 200)


def on_phone() -> bool:
    return "Mobi" in st.context.headers.get("User-Agent", "")


def pick_colour(results: ReductionResults, name: str, disabled: bool = False) -> str | None:
    names = list(results.table.kinds)
    default = _default_colour(results)
    index = None if default is None else names.index(default)
    return st.selectbox(
        "Colour by",
        names,
        index,
        placeholder="Choose a column",
        disabled=disabled,
        width=220,
        **kept(results, name),
    )


def so_far(results: ReductionResults) -> None:
    if results.finished:
        layout = _layout() or {"columns": 3}  # so that a map keeps its size as others arrive
        draw(results.maps_chart(colour=_default_colour(results), **layout))


def maps(results: ReductionResults) -> None:
    ids = [id for id in results.labels if id in results.finished]
    shown = st.pills(
        "Maps",
        ids,
        selection_mode="multi",
        default=ids,
        format_func=lambda id: literal(results.labels[id]),
        **kept(results, f"maps.{fingerprint(ids)[:6]}"),
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        looks = _looks(results, "maps")
        download_table("Download the coordinates", results.coordinates, "coordinates")
    _explore(results, shown or ids, looks)


def sweep(results: ReductionResults) -> None:
    swept = {
        model.id: param
        for model in results.task.models.values()
        for param in model.params
        if param.search and (model.default or model.id in results.finished)
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model = st.selectbox(
            "Method",
            list(swept),
            list(swept).index("tsne"),
            lambda id: results.task.models[id].label,
            width=160,
            **kept(results, "sweep"),
        )
        param = swept[model]
        values = st.multiselect(
            param.label,
            SWEPT_VALUES,
            param.search,
            max_selections=6,
            width=320,
            **kept(results, f"sweep.{model}"),
        )
        looks = _looks(results, "sweep")
    st.caption(
        f"{param.label} sets how many rows count as near. Low values show detail, and high ones the overall "
        "shape. Trust the groups that appear at every value."
    )
    others = results.sweep(model, **{param.name: sorted(values or param.search)})
    _explore(others, list(others.labels), looks)
    download_table("Download these coordinates", others.coordinates, f"{model}_coordinates")


def _default_colour(results: ReductionResults) -> str | None:
    table = results.table
    categories = (name for name, kind in table.kinds.items() if kind == "category")
    few = (name for name in categories if 1 < table.frame[name].nunique() <= MOST_LEVELS)
    return results.study.target or next(few, None)


def _layout() -> dict[str, Any]:
    return {"columns": 1, "width": 320} if on_phone() else {}


def _looks(results: ReductionResults, view: str) -> dict[str, Any]:
    toggle = kept(results, f"{view}.faithfulness")
    colour = pick_colour(results, f"{view}.colour", disabled=st.session_state.get(toggle["key"], False))
    about = "1 means that a point's neighbours on the map are its true neighbours. Dark points are misplaced."
    return {"colour": colour, "faithfulness": st.toggle("Colour by faithfulness", help=about, **toggle)}


def _explore(results: ReductionResults, ids: Sequence[str], looks: dict[str, Any]) -> None:
    st.caption(
        "**Drag a box** round some points to find them on every map, and to see what sets them apart. "
        "Hover for a row. Ctrl and scroll, or pinch, to zoom; Shift and drag to move; double-click to reset."
    )
    # A changed chart loses its drawn brush, so the key changes with it and Python forgets the brush too.
    key = f"brush.{fingerprint(results.problem.key, results.study.choices(), ids, looks)}"
    event = draw(
        results.maps_chart(ids, **looks, **_layout()), on_select="rerun", selection_mode=BRUSH, key=key
    )
    rows = results.brushed_rows(event.selection.get(BRUSH, {}), ids)
    if len(rows):
        with st.container(border=True, key="selection"):
            _selection(results, rows)


def _selection(results: ReductionResults, rows: np.ndarray) -> None:
    st.subheader(f"{counted(len(rows), 'row')} selected", anchor=False)
    if len(rows) < len(results.problem.rows):
        differences = results.contrast(rows)
        st.markdown(literal(in_words(differences)))
        about = "0 is no difference between the selected rows and the others, and 1 is no overlap."
        typical = "The mean of a number, or the share of a level."
        columns = {
            "column": "Column",
            "separation": st.column_config.ProgressColumn(
                "Separation", help=about, format="%.2f", min_value=0, max_value=1
            ),
            "difference": "It is",
            "selected": st.column_config.Column("Selected rows", help=typical),
            "others": st.column_config.Column("Other rows", help=typical),
        }
        st.dataframe(differences.head(6).reset_index(), hide_index=True, column_config=columns)
    if results.image_shape:
        draw(results.pictures_chart(list(rows), columns=4 if on_phone() else 12))
    listed = results.with_columns(pd.DataFrame({"Row": rows + 1}), rows, first=True)
    list_rows(listed)
    download_table("Download the selected rows", lambda: listed, "selected_rows")
