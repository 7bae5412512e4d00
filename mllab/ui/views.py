"""What the tabs under a leaderboard are made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from mllab.charts.style import Chart
from mllab.export.spreadsheet import to_csv
from mllab.ui.device import on_phone

MOST_ROWS_LISTED, MOST_COLUMNS_LISTED = 1000, 200


@dataclass(frozen=True)
class View:
    """A tab. It is drawn only while open; an InputError from it shows as a plain message."""

    title: str
    draw: Callable[[Any], None]
    applies: Callable[[Any], bool] = lambda results: True


def kept(results: Any, name: str) -> dict[str, Any]:
    """Keyword arguments for a view's widget, whose value then survives page switches and goes into links."""
    return {"key": view_prefix(results) + name, "persist_state": "session"}


def view_prefix(results: Any) -> str:
    return f"view.{results.task.id}.{results.problem.key[:8]}."


def pick_model(results: Any, name: str, among: Sequence[str] | None = None) -> str | None:
    ids = results.finished if among is None else list(among)
    return st.selectbox("Model", ids, format_func=results.labels.get, width=300, **kept(results, name))


def pick_models(results: Any, name: str, count: int = 3) -> list[str]:
    ids = results.finished
    return st.multiselect("Models", ids, ids[:count], results.labels.get, **kept(results, name))


def draw(chart: Chart, **options: Any) -> Any:
    """Panels keep their own size; any other chart fills the width."""
    fixed = isinstance(chart, alt.FacetChart | alt.HConcatChart | alt.ConcatChart)
    if isinstance(chart, alt.FacetChart) and isinstance(chart.facet, alt.Facet) and on_phone():
        chart = chart.properties(columns=1)
    return st.altair_chart(chart, width="content" if fixed else "stretch", **options)


def list_rows(frame: pd.DataFrame, file_name: str | None = None) -> None:
    st.dataframe(frame.iloc[:MOST_ROWS_LISTED, :MOST_COLUMNS_LISTED], hide_index=True)
    if len(frame) > MOST_ROWS_LISTED or frame.shape[1] > MOST_COLUMNS_LISTED:
        shown = frame.iloc[:MOST_ROWS_LISTED, :MOST_COLUMNS_LISTED].shape
        st.caption(
            f"Showing {shown[0]:,} of {len(frame):,} rows and {shown[1]:,} of {frame.shape[1]:,} columns."
        )
    if file_name:
        download_table("Download this table", lambda: frame, file_name)


def download_table(label: str, make: Callable[[], pd.DataFrame], name: str) -> None:
    download(label, lambda: to_csv(make()), f"{name}.csv")


def download(label: str, make: Callable[[], bytes | str], file_name: str) -> None:
    """The file is made when it is asked for."""
    st.download_button(
        label, make, file_name, icon=":material/download:", on_click="ignore", key=f"download.{file_name}"
    )


def _scores(results: Any) -> None:
    metrics, board = results.task.metrics, results.leaderboard
    ids = [id for id in dict.fromkeys([results.study.rank_by, *metrics]) if board[id].notna().any()]
    id = st.selectbox(
        "Score",
        ids,
        format_func=lambda id: metrics[id].label,
        width=220,
        **kept(results, f"scores.{results.study.rank_by}"),
    )
    draw(results.scores_chart(id))
    st.caption(metrics[id].about)


SCORES = View("Scores", _scores)
