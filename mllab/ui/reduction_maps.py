"""The maps of the reduction page, and what a brush on them finds."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from mllab.api.contrast import in_words
from mllab.api.reduction import ReductionResults
from mllab.charts.maps import BRUSH, MOST_LEVELS
from mllab.charts.style import Chart
from mllab.core.trial import fingerprint
from mllab.core.wording import counted
from mllab.tasks.reduction.methods import SWEPT
from mllab.ui.text import literal
from mllab.ui.views import download_table, draw, kept, list_rows, on_phone

SWEPT_VALUES = (2, 5, 10, 12, 15, 20, 30, 40, 50, 100, 200)
HINT = (
    "**Drag a box** round some points to find them on every map, and to see what sets them apart.  \n"
    ":small[:gray[Hover for a row. Ctrl and scroll to zoom, Shift and drag to move, double-click to reset.]]"
)


def pictures_across() -> int:
    return 4 if on_phone() else 12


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
    ids = results.mapped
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
    ids = [id for id in ids if id in shown] or ids
    _explore(results, ids, looks, partial(results.maps_chart, ids))


def sweep(results: ReductionResults) -> None:
    swept = [id for id in SWEPT if results.task.models[id].default or id in results.finished]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model = st.selectbox(
            "Method",
            swept,
            swept.index("tsne"),
            lambda id: results.task.models[id].label,
            width=160,
            **kept(results, "sweep"),
        )
        param = SWEPT[model]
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
    others = results.sweep(model, sorted(values))
    _explore(others, others.mapped, looks, partial(results.sweep_chart, model, sorted(values)))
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
    about = "1 means that a point's neighbours on the map are its true neighbours. Red points are misplaced."
    return {"colour": colour, "faithfulness": st.toggle("Colour by faithfulness", help=about, **toggle)}


def _explore(
    results: ReductionResults, ids: Sequence[str], looks: dict[str, Any], chart: Callable[..., Chart]
) -> None:
    # Its height is fixed, so that the maps stay still under the pointer when its text changes.
    headline = st.container(height=130 if on_phone() else 54, border=False, key="headline")
    # A changed chart loses its drawn brush, so the key changes with it and Python forgets the brush too.
    key = f"brush.{fingerprint(results.problem.key, results.study.choices(), ids, looks)}"
    event = draw(chart(**looks, **_layout()), on_select="rerun", selection_mode=BRUSH, key=key)
    rows, among = results.brushed(event.selection.get(BRUSH, {}), ids)
    if not len(rows):
        headline.markdown(HINT)
        return
    differences = results.contrast(rows, among) if len(rows) < len(among) else None
    sentence = "" if differences is None else literal(in_words(differences))
    headline.markdown(f"**{counted(len(rows), 'row')} selected**, and listed below the maps. {sentence}")
    with st.container(border=True, key="selection"):
        _selection(results, rows, differences)


def _selection(results: ReductionResults, rows: np.ndarray, differences: pd.DataFrame | None) -> None:
    if differences is not None:
        st.markdown("**What sets them apart**")
        about = "0 is no difference between the selected rows and the others, and 1 is no overlap."
        typical = "The mean of a number, or the share of a level."
        columns: dict[str, Any] = {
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
        draw(results.pictures_chart(rows.tolist(), columns=pictures_across()))
    listed = results.with_columns(pd.DataFrame({"Row": rows + 1}), rows, first=True)
    st.markdown("**The selected rows**")
    list_rows(listed)
    download_table("Download the selected rows", lambda: listed, "selected_rows")
