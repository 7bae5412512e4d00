"""Earlier comparisons: reopening them, naming them, and setting two side by side."""

import streamlit as st

from mllab.core.wording import quoted
from mllab.ui.blocks import Canvas
from mllab.ui.guard import guarded
from mllab.ui.layout import content_width
from mllab.ui.text import code, literal
from mllab.ui.widgets import bound
from mllab.workspace.differences import differences
from mllab.workspace.page import Page
from mllab.workspace.values import KeptRun

LISTED = 5


def draw_runs(page: Page) -> None:
    if not (runs := page.runs):
        return
    with st.container(key="runs", gap="xsmall"):
        st.caption("Runs")
        for run in list(runs)[:LISTED]:
            _button(page, run)
        if len(runs) > LISTED:
            with st.expander(f"{len(runs) - LISTED} earlier"):
                for run in list(runs)[LISTED:]:
                    _button(page, run)
    with st.container(horizontal=True, gap="xsmall"):
        if page.run:
            _edit(page, page.run)
        if len(runs) > 1 and st.button("Two side by side", size="small"):
            _side_by_side(page)


def _outcome(run: KeptRun) -> str:
    results = run.comparison.results()
    if not run.comparison.run.done:
        return "running"
    if not results.best:
        return "no result"
    metric = results.task.metrics[results.study.rank_by]
    return f"{results.name(results.best)}, {metric.written(results.leaderboard.at[results.best, metric.id])}"


def _elsewhere(page: Page, run: KeptRun) -> str:
    return "" if page.runs[run] is page.dataset else f" on {quoted(run.comparison.table.name)}"


def _button(page: Page, run: KeptRun) -> None:
    title = code(run.name) if run.name else f"**{run.title}**"
    st.button(
        f"{title}{literal(_elsewhere(page, run))} :small[· {literal(_outcome(run))}]",
        f"run.{run.number}",
        on_click=page.reopen,
        args=(run,),
        type="secondary" if run is page.run else "tertiary",
        width="stretch",
        size="small",
    )


def _edit(page: Page, run: KeptRun) -> None:
    with st.popover("Name", size="small"):
        name = bound("run.name", run.name, lambda text: setattr(run, "name", text.strip()))
        st.text_input("Name of this run", run.name, placeholder=f"Run {run.number}", max_chars=60, **name)
        st.button("Delete this run", icon=":material/delete:", on_click=page.dataset.remove, args=(run,))


@st.dialog("Two runs side by side", width="large")
def _side_by_side(page: Page) -> None:
    with guarded():
        runs = {f"{run.number}. {run.name or _outcome(run)}{_elsewhere(page, run)}": run for run in page.runs}
        latest = list(runs.values()).index(page.run) if page.run else 0
        left, right = st.columns(2)
        first = left.selectbox("First run", list(runs), (latest + 1) % len(runs))
        second = right.selectbox("Second run", list(runs), latest)
        Canvas("differences", content_width()).draw(differences(runs[first], runs[second]))
