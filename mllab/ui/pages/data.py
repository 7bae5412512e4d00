"""The Data page: the table's steps at the side, and its views across the width."""

import json
from functools import partial
from typing import Any

import streamlit as st

from mllab.core.table import Table
from mllab.core.wording import counted
from mllab.samples import samples
from mllab.steps import described
from mllab.tables.transposing import was_transposed
from mllab.ui.frame import draw_frame
from mllab.ui.guard import guarded
from mllab.ui.pages.table import table_card, upload_table
from mllab.ui.pages.welcome import introduce, offer_samples
from mllab.ui.text import literal
from mllab.ui.views import draw_live, remembered
from mllab.views.data import FILTER_ROWS, VIEWS
from mllab.views.view import Blocks, Chosen, View
from mllab.workspace.values import Dataset, Workspace

PURPOSE = "Search the rows, see each column and what goes with what, and shape the table for a model."
NO_STEPS = "None yet. Leave out rows, add columns or tidy levels, and every page uses the result."


def show(workspace: Workspace, id: str) -> None:
    if not (dataset := workspace.current):
        introduce("Data", PURPOSE)
        upload_table(workspace)
        offer_samples(samples().values(), workspace.open_sample)
        return
    columns = st.container(key="page", horizontal=True, gap="medium")
    with columns.container(key="side"), guarded():
        table_card(workspace, dataset)
        _steps(dataset)
        upload_table(workspace, "Upload another table. This one stays open.")
    with columns.container(key="main").container(key="data"), guarded():
        if any(digest != dataset.table.digest for digest, *_ in dataset.drawn):
            dataset.drawn.clear()  # their buttons would keep the earlier table in memory
        views = [view for view in VIEWS if view.applies(dataset.table)]
        choose = partial(setattr, dataset.state, "view")
        draw_frame(views, partial(draw_view, dataset), dataset.state.view, choose, id)


def draw_view(dataset: Dataset, view: View[Any]) -> None:
    def blocks(table: Table, chosen: Chosen) -> Blocks:
        return remembered(dataset.drawn, (table.digest, view.id, repr(chosen)), view.draw(table, chosen))

    draw_live(view, lambda: dataset.table, dataset.state, f"data.{view.id}", dataset, blocks)


def _steps(dataset: Dataset) -> None:
    table = dataset.table
    with st.container(key="steps", gap="xsmall"):
        st.markdown("**Steps**")
        if was_transposed(table.schema):
            undo = dataset.transpose if table.options.get("transpose") else None
            _step("transposed", "Transposed: each column of the file is a row.", "", undo)
        elif not table.steps:
            st.caption(NO_STEPS)
        for position, (step, count) in enumerate(zip(table.steps, table.left_out, strict=True)):
            undo = partial(dataset.undo_step, position)
            effect = f"{counted(count, 'row')} left out" if "test" in step else ""
            if "gone" in step:
                undo, effect = None, f"{counted(count, 'row')} not in the share"
            _step(str(position), f"{position + 1}. {described(step)}", effect, undo)
        with st.container(horizontal=True, gap="xsmall"):
            opened = (dataset.state, "view", FILTER_ROWS.id)
            st.button("Add a step", icon=":material/add:", size="small", on_click=setattr, args=opened)
            if table.steps:
                st.download_button(
                    "As JSON",
                    lambda: json.dumps(table.steps, ensure_ascii=False),
                    "steps.json",
                    icon=":material/download:",
                    help="For `--steps` in the command, and `read_table(steps=...)` in Python",
                    size="small",
                    on_click="ignore",
                )


def _step(key: str, sentence: str, effect: str, undo: Any) -> None:
    def pressed() -> None:
        with guarded():
            undo()

    with st.container(key=f"step-{key}", gap=None):
        st.markdown(literal(sentence))
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(effect, width="stretch")
            if undo:
                st.button(
                    "Undo",
                    f"undo.{key}",
                    icon=":material/undo:",
                    type="tertiary",
                    size="small",
                    on_click=pressed,
                )
