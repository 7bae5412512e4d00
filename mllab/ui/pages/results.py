"""A run on the page: its progress, and then its answer and views."""

from functools import partial
from typing import Any

import streamlit as st

from mllab.core.blocks import Download, Text
from mllab.core.wording import counted, quoted
from mllab.ui.blocks import Canvas
from mllab.ui.frame import draw_frame
from mllab.ui.guard import guarded
from mllab.ui.layout import content_width
from mllab.ui.sharing.dialog import share_dialog
from mllab.ui.text import literal
from mllab.ui.views import draw_live, remembered
from mllab.ui.widgets import draw_control
from mllab.views.common.export import EXPORT
from mllab.views.common.leaderboard import LEADERBOARD
from mllab.views.common.scores import score_options
from mllab.views.controls import choice, pick_model
from mllab.views.view import EXPORTS, OVERVIEW, Blocks, Chosen, View, applicable
from mllab.workspace.page import Page
from mllab.workspace.values import KeptRun

REFRESH = 0.4  # seconds between looks at a running comparison


def draw_results(page: Page, run: KeptRun) -> None:
    if not run.comparison.run.done:
        st.fragment(_running, run_every=REFRESH)(page, run)
        return
    results = run.results()
    _toolbar(page, run, results)
    if run.remark:
        st.caption(literal(run.remark))
    draw_frame(
        applicable(results),
        partial(draw_view, page, run),
        run.state.view,
        partial(setattr, run.state, "view"),
        page.task.id,
        partial(_ranking, run, results),
    )
    run.work_ahead()


def _running(page: Page, run: KeptRun) -> None:
    under_way = run.comparison.run
    if under_way.done:
        st.rerun()
    with guarded():
        results = run.results()
        names = ", ".join(results.labels[id] for id in under_way.active if id in results.labels)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.progress(
                under_way.progress, literal(f"Fitting {names}" if names else "Starting the next model")
            )
            st.button("Cancel", on_click=under_way.cancel)
        if results.best:
            metric = results.task.metrics[results.study.rank_by]
            score = metric.written(results.leaderboard.at[results.best, metric.id])
            leader = f"Best so far: {results.name(results.best)}, {metric.in_a_sentence} {score}."
            st.container(key="leader").markdown(literal(leader))
        for view in applicable(results):
            if view.group == OVERVIEW or view is LEADERBOARD:
                with st.container(key=f"so-far.{view.id}"):
                    _draw_so_far(page, run, results, view)


def draw_view(page: Page, run: KeptRun, view: View[Any]) -> None:
    draw_live(view, run.results, run.state, f"{page.task.id}.{view.id}", page, partial(_blocks, run, view))


def _draw_so_far(page: Page, run: KeptRun, results: Any, view: View[Any]) -> None:
    """With nothing to press, and no sentence that the next model could make untrue."""
    with guarded(gently=True):
        blocks = _blocks(run, view, results, view.resolve(results, run.state)[1])
        shown = (block for block in blocks if view is LEADERBOARD or not isinstance(block, Download | Text))
        Canvas(f"{page.task.id}.{view.id}", content_width()).draw(shown)


def _blocks(run: KeptRun, view: View[Any], results: Any, chosen: Chosen) -> Blocks:
    if view.group == EXPORTS:  # they hold every view's choices
        return view.draw(results, chosen)
    key = (
        results.verdict,
        view.id,
        repr(chosen),
        results.picked,
        repr([run.state.thresholds, run.state.shared]),
    )
    return remembered(run.drawn, key, view.draw(results, chosen))


def _toolbar(page: Page, run: KeptRun, results: Any) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        about = f"{quoted(run.name) if run.name else run.title} on {quoted(results.table.name)}"
        st.caption(
            literal(f"{page.task.title}. {about}, {counted(len(results.problem.rows), 'row')}."),
            width="stretch",
        )
        buttons = st.container(horizontal=True, gap="xsmall", width="content")
        if buttons.button("Share", icon=":material/share:", size="small"):
            share_dialog(page, run)
        if results.finished and buttons.button("Export", icon=":material/download:", size="small"):
            _export(page, run)
    if page.outdated:
        st.info("Your choices have changed. These results are for the earlier ones, until you compare again.")


@st.dialog("Export", width="medium")
def _export(page: Page, run: KeptRun) -> None:
    draw_view(page, run, EXPORT)


def _ranking(run: KeptRun, results: Any) -> None:
    study, key, rank = results.study, results.task.id, run.comparison.rank
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.caption("Click a row to choose the model that every view and download uses.", width="stretch")
        if results.picked:
            st.button("Follow the winner", on_click=pick_model, args=(run.state, None), type="tertiary")
        if hasattr(results, "classes"):
            options: dict[Any, str] = {str(label): str(label) for label in results.classes}
            if len(options) > 2:
                options = {None: "(mean over all classes)"} | options
            about = "The class that precision, recall, F1 and the curves are about."
            positive = None if results.positive is None else str(results.positive)
            control = choice("positive", "Positive class", options, help=about)
            draw_control(control, positive, f"{key}.positive", partial(rank, study.rank_by), 200)
        control = choice("rank_by", "Rank by", score_options(results))
        draw_control(control, study.rank_by, f"{key}.rank_by", lambda id: rank(id, study.positive), 200)
