"""Opening a link. What the sharer saw is drawn first, before anything slow has been imported."""

import contextlib
import sys
from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from mllab.core.errors import InputError
from mllab.core.table import Table
from mllab.core.trial import fingerprint
from mllab.results import results_type
from mllab.sharing.links import read_link
from mllab.sharing.snapshot import Snapshot, read_snapshot
from mllab.store.keys import token_of
from mllab.store.places import sample_cache, share_store
from mllab.store.shares import Share
from mllab.ui.blocks import Canvas
from mllab.ui.frame import draw_frame
from mllab.ui.hosting.loading import load
from mllab.ui.layout import content_width
from mllab.ui.sharing import manage
from mllab.ui.text import code
from mllab.views.state import ViewState
from mllab.workspace.admitting import admit
from mllab.workspace.values import KeptRun, Workspace

QUICK_BYTES = 300_000  # a table up to this size is made live before a first drawing would be seen


def follow_link(workspace: Workspace, page: str) -> bool:
    """Act on the link in the address, if there is one. Returns whether that has filled the page."""
    given = st.query_params.to_dict()
    if "manage" in given:
        manage.show_private_page(given["manage"])
        return True
    link = given.get("share", given.get("study"))
    if link is None or link == st.session_state.get("link"):
        return False
    return (_open_share if "share" in given else _open_study)(workspace, page, link)


def leave_link(run: KeptRun | None) -> None:
    """Once the page no longer shows what a link does, the address stops naming it."""
    link = st.session_state.get("link")
    if link and not (run and run.link == (link, run.showing())):
        del st.session_state["link"]
        st.query_params.clear()


def _open_share(workspace: Workspace, page: str, token: str) -> bool:
    share = share_store().open(token)
    seen = read_snapshot(share)
    _go_to(seen.page, page)
    until = f"The link works until {manage.date(share.expires)}."
    if "study.json" not in share:
        _draw(seen, f"Shared results, without the rows of the table. {until}")
        return True
    _return_if_open(workspace, token)
    if st.session_state.get("link.outdated") != token:
        _draw_meanwhile(seen, len(share["table.parquet"]) > QUICK_BYTES)
        if results := load("mllab.sharing.packing").reopen(share, _stored_table(share)):
            comparison = load("mllab.results.comparison").Comparison(results)
            _adopt(workspace, token, comparison, results.state, seen)
        st.session_state["link.outdated"] = token
        st.rerun()
    _draw(seen, f"Shared from another release of mllab, and shown as it was then. {until}")
    if st.button("Run it again here", icon=":material/replay:"):
        table = _stored_table(share)
        opened = _page(workspace, table, page)
        opened.form.fill(load("mllab.sharing.packing").surviving_choices(share, table), opened.task, table)
        opened.compare()
        st.query_params.clear()
        st.rerun()
    return True


def _stored_table(share: Share) -> Table:
    with admit(len(share["table.parquet"])):
        return load("mllab.sharing.packing").stored_table(share)


def _open_study(workspace: Workspace, page: str, link: str) -> bool:
    asked = read_link(link)
    _go_to(asked.task, page)
    _return_if_open(workspace, link)
    kept: Mapping[str, bytes] = {}
    with contextlib.suppress(InputError):
        kept = dict(sample_cache().open(token_of(link)))
        _draw_meanwhile(read_snapshot(kept))
    with st.spinner("Opening the link"):
        packing, comparisons = load("mllab.sharing.packing"), load("mllab.results.comparison")
        table, study = packing.sample_study(asked)
        if results := kept and packing.reopen(kept, table):
            comparison = comparisons.Comparison(results)
        else:
            comparison = comparisons.Comparison.start(results_type(page), table, study)
    _adopt(workspace, link, comparison, ViewState.from_public(asked.view), sample=asked.sample)
    return True


def _go_to(task: str, page: str) -> None:
    if task != page:
        st.switch_page(f"pages/{task}.py", query_params=st.query_params.to_dict())


def _page(workspace: Workspace, table: Table, task: str, sample: str | None = None) -> Any:
    return load("mllab.workspace.page").Page(
        workspace, workspace.open(table, sample), results_type(task).task
    )


def _return_if_open(workspace: Workspace, link: str) -> None:
    """As after a reload."""
    for dataset in workspace.datasets:
        for run in dataset.runs:
            if run.link == (link, run.showing()):
                workspace.current, dataset.open_runs[run.task], st.session_state["link"] = dataset, run, link
                st.rerun()


def _adopt(
    workspace: Workspace,
    link: str,
    comparison: Any,
    state: ViewState,
    seen: Snapshot | None = None,
    sample: str | None = None,
) -> None:
    """Make it a run of this visitor's own, beside what they have. The page then starts again."""
    run = _page(workspace, comparison.table, comparison.study.task, sample).begin(comparison, state)
    run.link, run.remark = (link, run.showing()), "This came by a link. What you change is for you alone."
    if seen and seen.answer != run.results().answer:
        run.remark += f" When it was shared, the answer read: {seen.answer}"
    st.session_state["link"] = link
    load("mllab.ui.pages.task")
    st.rerun()


def _draw_meanwhile(seen: Snapshot, large: bool = False) -> None:
    if large or f"mllab.results.{seen.page}" not in sys.modules:
        _draw(seen, "Shared with its table. The controls are on their way.")


def _draw(seen: Snapshot, caption: str) -> None:
    st.caption(f"{seen.title} on {code(seen.table)}, {seen.size}. {caption}")
    if seen.withheld:
        st.info(f"This was shared from the view {seen.withheld}, which shows rows and so was left out.")
    key, width = f"shown.{fingerprint(st.query_params.to_dict())}", content_width(beside_form=False)
    draw_frame(
        seen.sections,
        lambda section: Canvas(f"shown.{section.id}", width).draw(section.blocks),
        st.session_state.get(key, seen.view),
        partial(st.session_state.__setitem__, key),
        key,
    )
