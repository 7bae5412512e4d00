"""Choosing a table, and looking at it."""

import streamlit as st

from mllab.api.samples import samples
from mllab.core.table import Table
from mllab.core.wording import counted
from mllab.ui import session
from mllab.ui.guard import guarded
from mllab.ui.hosting.uploads import admit, upload_box
from mllab.ui.reading import offers, reading_panel
from mllab.ui.session import Workspace
from mllab.ui.text import code, literal


def upload() -> None:
    if file := upload_box("Upload a table: CSV, Excel, Parquet, JSON, SPSS, Stata or ARFF", "upload"):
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
    if (options := offers(table)) is not None:
        _read_again(workspace, options)


def _plain_notes(table: Table) -> list[str]:
    return [note for note in table.notes if note not in {offer.note for offer in table.offers}]


def _details(workspace: Workspace) -> None:
    table = workspace.table
    if workspace.sample:
        st.caption(literal(f"{samples()[workspace.sample].about} {samples()[workspace.sample].credit}"))
    if (options := reading_panel(table)) is not None:
        _read_again(workspace, options)


def _read_again(workspace: Workspace, options: dict[str, object]) -> None:
    with guarded():
        workspace.read_again(options)
        st.rerun()
