"""The skeleton of all five task pages: data, columns, Compare, the answer, then detail."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from mllab.api.comparison import Comparison
from mllab.api.shown import noting_charts
from mllab.core.errors import InputError
from mllab.core.study import Study
from mllab.tasks.registry import task_named
from mllab.ui import board, data, session, share
from mllab.ui.export import EXPORT
from mllab.ui.form import form
from mllab.ui.guard import guarded
from mllab.ui.session import Desk, Workspace
from mllab.ui.text import code, literal
from mllab.ui.views import View, view_prefix
from mllab.ui.visit import show_notes

REFRESH = 0.4  # seconds between looks at a running comparison


def _nothing(results: Any) -> None:
    pass


def _differs(comparison: Comparison, choices: dict[str, Any]) -> bool:
    shown = comparison.study
    try:
        asked = task_named(shown.task).design(comparison.table, **choices)
    except InputError:
        return True

    def essence(study: Study) -> tuple[object, ...]:
        models = sorted((entry.model, str(entry.params), entry.search) for entry in study.entries)
        return (
            set(study.features),
            models,
            replace(study, features=(), entries=(), rank_by=None, positive=None),
        )

    return essence(asked) != essence(shown)


@dataclass(frozen=True)
class TaskPage:
    task: str
    intro: str
    target_label: str
    views: Sequence[View]
    under_answer: Callable[[Any], None] = _nothing  # once finished, above the leaderboard
    while_running: Callable[[Any], None] = _nothing  # under the leaderboard, as it fills in
    ranking_controls: Callable[[Any], Any] = _nothing  # beside "Rank by"; returns the positive class

    def show(self) -> None:
        st.title(task_named(self.task).title, anchor=False)
        opened = session.workspace()
        if opened and opened.desk(self.task).linked:
            self._show_linked(opened, opened.desk(self.task))
            return
        st.write(self.intro)
        data.upload()
        data.sample_buttons(self.task)
        if not (workspace := session.workspace()):
            return
        data.summary(workspace)
        desk = workspace.desk(self.task)
        with st.container(), guarded():
            self._ask(workspace, desk)
        self._results(workspace, desk)

    def _show_linked(self, workspace: Workspace, desk: Desk) -> None:
        """Someone who follows a link has come for the answer, so the form waits underneath."""
        st.caption(f"{code(workspace.table.name)} Shared with its table. What you change is for you alone.")
        shared = desk.comparison
        self._results(workspace, desk)
        st.subheader("Change it", anchor=False)
        data.summary(workspace)
        with st.container(), guarded():
            self._ask(workspace, desk)
        data.upload()
        if session.workspace() is not workspace or not shared or desk.comparison is not shared:
            desk.linked = False
            st.rerun()

    def _results(self, workspace: Workspace, desk: Desk) -> None:
        if desk.comparison and desk.comparison.run.done:
            self._finished(workspace, desk, desk.comparison)
        elif desk.comparison:
            st.fragment(self._running, run_every=REFRESH)(desk.comparison)

    def _ask(self, workspace: Workspace, desk: Desk) -> None:
        task, table = task_named(self.task), workspace.table
        choices = form(task, table, desk, self.target_label)
        time_limit, start, desk.start = choices.pop("time_limit"), desk.start, False
        with st.container(horizontal=True, vertical_alignment="center"):
            if not (st.button("Compare", type="primary", icon=":material/play_arrow:") or start):
                if desk.comparison and _differs(desk.comparison, choices):
                    st.caption(
                        "Your choices have changed. The results are for the earlier ones until you compare."
                    )
                return
        earlier = desk.comparison.results() if desk.comparison else None
        if earlier and not start and earlier.study.target == choices["target"]:
            judging = earlier.study.choices()
        else:
            judging = desk.preset if start else {}
        study = task.design(
            table, **choices, rank_by=judging.get("rank_by"), positive=judging.get("positive")
        )
        with st.spinner("Preparing the rows"):
            comparison = Comparison(table, study, time_limit, earlier)
        if desk.comparison:
            desk.comparison.run.cancel()
        desk.comparison = comparison
        comparison.run.wait(0.15)  # so that the first drawing has scores in it

    def _running(self, comparison: Comparison) -> None:
        if comparison.run.done:
            st.rerun()
        with guarded():
            results, run = comparison.results(), comparison.run
            names = ", ".join(results.labels.get(id, "the baseline") for id in run.active)
            with st.container(horizontal=True, vertical_alignment="bottom"):
                st.progress(
                    run.progress, literal(f"Fitting {names}" if names else "Waiting for a free worker")
                )
                st.button("Cancel", on_click=run.cancel)
            board.leader(results)
            board.leaderboard(results, "board")
            self.while_running(results)

    def _finished(self, workspace: Workspace, desk: Desk, comparison: Comparison) -> None:
        top = st.container()
        self._ranking(comparison)
        results = comparison.results()
        with top:
            board.answer(results.answer)
            self.under_answer(results)
        board.leaderboard(results, "board")
        show_notes(results.notes)
        # The panel is drawn first, so that it does not wait for a slow tab.
        tabs = st.container()
        st.fragment(share.panel)(workspace, results)
        if results.finished:
            with tabs:
                st.fragment(self._tabs)(desk, comparison)

    def _ranking(self, comparison: Comparison) -> None:
        results, study = comparison.results(), comparison.study
        metrics = results.task.metrics
        ids = [id for id in metrics if id == study.rank_by or results.leaderboard[id].notna().any()]
        with st.container(horizontal=True):
            key = f"rank.{results.problem.key}.{study.rank_by}"
            rank_by = st.selectbox(
                "Rank by", ids, ids.index(study.rank_by), lambda id: metrics[id].label, key=key, width=220
            )
            positive = self.ranking_controls(results)
        if (rank_by, positive) != (study.rank_by, study.positive):
            try:
                comparison.rank(rank_by, positive)
            except InputError as error:
                st.error(literal(str(error)))

    def _tabs(self, desk: Desk, comparison: Comparison) -> None:
        results = comparison.results()
        views = [view for view in (*self.views, EXPORT) if view.applies(results)]
        titles, key = [view.title for view in views], view_prefix(results) + "tab"
        # Tabs cannot persist their own state across pages, so the open one is noted under another key.
        last = st.session_state.get(key)
        if last in titles and f"tabs.{key}" not in st.session_state:
            st.session_state[f"tabs.{key}"] = last
        for view, tab in zip(views, st.tabs(titles, key=f"tabs.{key}", on_change="rerun"), strict=True):
            if tab.open:
                st.session_state[key] = view.title
                with tab, guarded(gently=True), st.spinner("Working it out"), noting_charts(results) as drawn:
                    desk.charts = drawn
                    _draw_view(view, results, desk)


def _draw_view(view: View, results: Any, desk: Desk) -> None:
    try:
        view.draw(results)
    except Exception as error:
        if isinstance(error, InputError) or not desk.restored:
            raise
        # A link that was altered, or is from another release, may set a widget to something impossible.
        while desk.restored:
            st.session_state.pop(desk.restored.pop(), None)
        st.rerun()
