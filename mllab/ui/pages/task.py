"""The page of each task: choices at the side, and results across the width."""

import altair as alt
import streamlit as st

from mllab.samples import samples
from mllab.tasks.registry import task_named
from mllab.ui.guard import guarded
from mllab.ui.hosting.loading import load
from mllab.ui.layout import stacked
from mllab.ui.pages.compressor import compressor
from mllab.ui.pages.form import draw_form
from mllab.ui.pages.results import draw_results
from mllab.ui.pages.runs import draw_runs
from mllab.ui.pages.table import preview, table_card, upload_table
from mllab.ui.pages.welcome import introduce, offer_samples
from mllab.ui.sharing.visit import leave_link
from mllab.workspace.page import Page
from mllab.workspace.values import Workspace

# Otherwise Altair checks each piece of a chart as it is made, which is most of the time that a chart takes.
alt.utils.schemapi.disable_debug_mode()

FIRST_SCORES = 0.15  # seconds to wait, so that the first drawing has some
PURPOSES = {
    "regression": "Predict a number from the other columns, and see which model does it best.",
    "classification": "Predict a label from the other columns, and see which model does it best.",
    "clustering": "Find the groups of similar rows, or learn that there are none.",
    "reduction": "See many columns at once, as maps where similar rows lie close, and learn which to trust.",
    "density": "See how your values are spread, find the unusual rows, and draw new ones like the rest.",
}


def show(workspace: Workspace, id: str) -> None:
    task = load(f"mllab.results.{id}").TASK
    if dataset := workspace.current:
        _show_workspace(Page(workspace, dataset, task))
    else:
        introduce(task.title, PURPOSES[id])
        upload_table(workspace)
        _samples(workspace, id)
    if id == "clustering":
        compressor()


def try_sample(workspace: Workspace, sample: str, task: str) -> None:
    page = Page(workspace, workspace.open_sample(sample), task_named(task))
    if not page.run:
        page.compare()


def _samples(workspace: Workspace, task: str) -> None:
    suited = [sample for sample in samples().values() if task in sample.tasks]
    offer_samples(suited, lambda id: try_sample(workspace, id, task))


def _show_workspace(page: Page) -> None:
    columns = st.container(key="page", horizontal=True, gap="medium")
    side, main = columns.container(key="side"), columns.container(key="main")
    problems = main.container()
    with side, guarded():
        table_card(page.workspace, page.dataset)
        draw_form(page)
        go = st.container(key="go")
        if go.button("Compare", type="primary", icon=":material/play_arrow:", width="stretch"):
            with problems, guarded(), st.spinner("Preparing the rows"):
                page.compare()
                if page.run:
                    page.run.comparison.run.wait(FIRST_SCORES)
    with st.container(border=True) if stacked() else side, guarded():
        draw_runs(page)
        upload_table(page.workspace, "Upload another table. This one stays open.")
    with main, guarded():
        if run := page.run:
            with st.container(key="linked" if run.link else "results").container(key=f"of-{page.task.id}"):
                draw_results(page, run)
        else:
            introduce(page.task.title, PURPOSES[page.task.id])
            st.info("Check the choices, then press Compare.", icon=":material/play_arrow:")
            preview(page.dataset)
            # The browser loads its charting library while the person chooses.
            st.container(key="unseen").vega_lite_chart({"mark": "point", "data": {"values": []}})
            _samples(page.workspace, page.task.id)
    leave_link(page.run)
