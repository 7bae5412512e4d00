"""Choosing a table, and looking at it."""

import numpy as np
import pandas as pd
import streamlit as st

from mllab.api.samples import samples
from mllab.core.table import Table
from mllab.core.wording import counted
from mllab.ui import session
from mllab.ui.guard import guarded
from mllab.ui.hosting.uploads import admit, upload_box
from mllab.ui.reading import reading_controls
from mllab.ui.session import Workspace
from mllab.ui.text import bullets, code, literal

MOST_COLUMNS_SHOWN = 200


def upload() -> None:
    if file := upload_box("Upload a table: CSV or other text, Excel or Parquet", "upload"):
        with guarded(), st.spinner("Reading the file"), admit(len(file.content)):
            session.open_table(file.content, file.name)


def sample_buttons(task: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption("Or try a sample:", width="content")
        for sample in samples().values():
            if task in sample.tasks and st.button(sample.title, help=sample.about):
                session.open_sample(sample.id).desk(task).start = True
                st.rerun()


def summary(workspace: Workspace, expanded: bool = False) -> None:
    table = workspace.table
    size = f"{counted(len(table.frame), 'row')}, {counted(len(table.kinds), 'column')}"
    if notes := _plain_notes(table):
        size += f" · {counted(len(notes), 'note')} on how it was read"
    details = st.expander(
        f"{code(table.name)} {size}",
        expanded,
        key=f"table.{expanded}",
        icon=":material/table:",
        on_change="rerun",
    )
    if details.open:
        with details:
            _details(workspace)
    for number, offer in enumerate(table.offers):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(literal(offer.note), width="stretch")
            if st.button(literal(offer.action), key=f"offer.{number}"):
                _read_again(workspace, offer.options)


def _plain_notes(table: Table) -> list[str]:
    return [note for note in table.notes if note not in {offer.note for offer in table.offers}]


def _details(workspace: Workspace) -> None:
    table = workspace.table
    if workspace.sample:
        st.caption(literal(f"{samples()[workspace.sample].about} {samples()[workspace.sample].credit}"))
    if notes := _plain_notes(table):
        bullets(notes)
    columns, rows, reading = st.tabs(
        ["Columns", "First rows", "Change how it is read"], key="table.tab", on_change="rerun"
    )
    if columns.open:
        shapes = {"Distribution": st.column_config.BarChartColumn(y_min=0, color="#56B4E9")}
        columns.dataframe(_profile(table.digest, table), hide_index=True, column_config=shapes)
    if rows.open:
        rows.dataframe(table.frame.iloc[:100, :MOST_COLUMNS_SHOWN], hide_index=True)
    if len(table.kinds) > MOST_COLUMNS_SHOWN and not reading.open:
        st.caption(f"The first {MOST_COLUMNS_SHOWN} columns are shown.")
    if reading.open:
        with reading:
            if (options := reading_controls(table, "reading")) is not None:
                _read_again(workspace, options)


def _read_again(workspace: Workspace, options: dict[str, object]) -> None:
    with guarded():
        workspace.read_again(options)
        st.rerun()


@st.cache_data(max_entries=2, scope="session", show_spinner=False)
def _profile(digest: str, _table: Table) -> pd.DataFrame:
    rows = []
    for name, kind in list(_table.kinds.items())[:MOST_COLUMNS_SHOWN]:
        values, bars, summary = _table.frame[name].dropna(), [], ""
        if len(values) and kind in ("number", "date"):
            bars = np.histogram(pd.to_numeric(values).to_numpy(float), bins=16)[0].tolist()
            ends = (
                f"{end:,.8g}" if kind == "number" else f"{end:%Y-%m-%d}"
                for end in (values.min(), values.max())
            )
            summary = " to ".join(ends)
        elif len(values):
            counts = values.value_counts()
            bars = counts.head(16).tolist()
            summary = f"{counted(len(counts), 'value')}: " + ", ".join(
                str(value)[:30] for value in counts.index[:3]
            )
        missing = len(_table.frame) - len(values)
        rows.append((name, kind, missing, bars, summary, _table.unusable.get(name, "")))
    return pd.DataFrame(
        rows, columns=["Column", "Kind", "Missing", "Distribution", "Values", "Left out because"]
    )
