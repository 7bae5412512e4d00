"""A run on the page: its progress, and then its answer and views."""

import contextlib
from functools import partial
from typing import Any

import streamlit as st

from mllab.core.blocks import Button, Download, Text
from mllab.core.wording import counted, quoted
from mllab.ui.blocks import Canvas
from mllab.ui.frame import draw_frame
from mllab.ui.guard import guarded
from mllab.ui.layout import content_width
from mllab.ui.sharing.dialog import share_dialog
from mllab.ui.text import literal
from mllab.ui.widgets import draw_control
from mllab.views.common.export import EXPORT
from mllab.views.common.leaderboard import LEADERBOARD
from mllab.views.controls import Control, choice, pick_model
from mllab.views.view import EXPORTS, FOOT, HEADLINE, OVERVIEW, Blocks, Chosen, View, applicable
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
        partial(draw_view, page, run, results),
        run.state.view,
        partial(setattr, run.state, "view"),
        page.task.id,
        partial(_ranking, run, results),
    )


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
            score = (
                f"{metric.in_a_sentence} {metric.written(results.leaderboard.at[results.best, metric.id])}"
            )
            st.container(key="leader").markdown(
                literal(f"Best so far: {results.name(results.best)}, {score}.")
            )
        for view in applicable(results):
            if view.group == OVERVIEW or view is LEADERBOARD:
                with st.container(key=f"so-far.{view.id}"):
                    draw_view(page, run, results, view, running=True)


def draw_view(page: Page, run: KeptRun, results: Any, view: View[Any], running: bool = False) -> None:
    def press(button: Button) -> None:
        with guarded():
            if isinstance(said := button.press(page), str):
                st.toast(literal(said))

    def change(control: Control, value: Any) -> None:
        view.set(run.state, control, value)
        if view.group == EXPORTS:  # a download that is already under way reads this
            chosen[control.name] = value

    def select(name: str, value: dict[str, Any]) -> None:
        view.set(run.state, next(control for control in controls if control.name == name), value)

    key = f"{page.task.id}.{view.id}"
    with guarded(gently=True):
        controls, chosen = view.resolve(results, run.state)
        # Under the answer, a control follows the caveat that explains it.
        above = st.container() if view.group == HEADLINE and controls else contextlib.nullcontext()
        if not running and any(control.kind != "selection" for control in controls):
            with st.container(key=f"controls.{key}", horizontal=True, vertical_alignment="bottom"):
                for control in controls:
                    draw_control(
                        control,
                        chosen[control.name],
                        f"{key}.{control.name}",
                        partial(change, control),
                    )
        canvas = Canvas(key, content_width())
        if not running:
            canvas = Canvas(key, content_width(), press, partial(pick_model, run.state), chosen, select)
        blocks = _blocks(run, results, view, chosen)
        if view.group in (HEADLINE, FOOT):
            with above:
                canvas.draw(blocks)
            return
        with st.container(), st.spinner("Working it out"):
            canvas.draw(block for block in blocks if not (running and isinstance(block, Download | Text)))


def _blocks(run: KeptRun, results: Any, view: View[Any], chosen: Chosen) -> Blocks:
    """Every click runs the page again, so what was drawn for the same choices is kept."""
    key = (
        results.verdict,
        view.id,
        repr(chosen),
        results.picked,
        repr([run.state.thresholds, run.state.shared]),
    )
    if key in run.drawn:
        yield from run.drawn[key]
        return
    made = []
    for block in view.draw(results, chosen):
        made.append(block)
        yield block
    # Exports hold every view's choices, and a message may be about a passing shortage.
    if view.group != EXPORTS and not any(isinstance(block, Text) and block.tone == "info" for block in made):
        run.drawn[key] = made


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
    draw_view(page, run, run.results(), EXPORT)


def _ranking(run: KeptRun, results: Any) -> None:
    study, key, rank = results.study, results.task.id, run.comparison.rank
    scored = {
        id: one.label for id, one in results.task.metrics.items() if results.leaderboard[id].notna().any()
    }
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
        scored.setdefault(study.rank_by, results.task.metrics[study.rank_by].label)
        control = choice("rank_by", "Rank by", scored)
        draw_control(control, study.rank_by, f"{key}.rank_by", lambda id: rank(id, study.positive), 200)
