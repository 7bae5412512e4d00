"""Opening a link. What the sharer saw is drawn first, before anything slow has been imported."""

import contextlib
import sys
import weakref
from collections.abc import Mapping
from typing import Any

import streamlit as st

from mllab.api.links import read_link
from mllab.api.shown import Shown, read_shown
from mllab.core.errors import InputError
from mllab.core.table import Table
from mllab.store.keys import token_of
from mllab.store.places import sample_cache, share_store
from mllab.store.shares import Share
from mllab.ui import board, manage, session
from mllab.ui.hosting.loading import load
from mllab.ui.session import Desk
from mllab.ui.text import bullets, code, literal

QUICK_BYTES = 300_000  # a table up to this size is made live before a first drawing would be seen


def follow_link(page: str) -> bool:
    """Act on the link in the address, if there is one. Returns whether that has filled the page."""
    given = st.query_params.to_dict()
    if "manage" in given:
        manage.show(given["manage"])
        return True
    link = given.get("share", given.get("study"))
    if link is None:
        return False
    opened, comparison = st.session_state.get("link", (None, None))
    if link != opened:
        return _open_share(page, link) if "share" in given else _open_study(page, link)
    workspace = session.workspace()
    if not (workspace and comparison() and workspace.desk(page).comparison is comparison()):
        st.query_params.clear()  # the page no longer shows what the link does
    return False


def _open_share(page: str, token: str) -> bool:
    share = share_store().open(token)
    seen = read_shown(share)
    _go_to(seen.page, page)
    until = f"The link works until {manage.date(share.expires)}."
    if "study.json" not in share:
        _draw(seen, f"Shared results, without the rows of the table. {until}")
        return True
    if st.session_state.get("link.outdated") != token:
        _draw_meanwhile(seen, len(share["table.parquet"]) > QUICK_BYTES)
        sharing = load("mllab.api.sharing")
        table = sharing.stored_table(share)
        if comparison := sharing.reopen(share, table):
            _adopt(token, comparison, sharing.stored_view(share))
        st.session_state["link.outdated"] = token
        st.rerun()
    _draw(seen, f"Shared from another release of mllab, and shown as it was then. {until}")
    if st.button("Run it again here", icon=":material/replay:"):
        _run_again(share, page)
    return True


def _run_again(share: Share, page: str) -> None:
    sharing = load("mllab.api.sharing")
    table: Table = sharing.stored_table(share)
    session.open_table(table, table.name).restart(page, sharing.surviving_choices(share, table))
    st.query_params.clear()
    st.rerun()


def _open_study(page: str, link: str) -> bool:
    asked = read_link(link)
    _go_to(asked.task, page)
    kept: Mapping[str, bytes] = {}
    with contextlib.suppress(InputError):
        kept = dict(sample_cache().open(token_of(link)))
        _draw_meanwhile(read_shown(kept))
    with st.spinner("Opening the link"):
        sharing = load("mllab.api.sharing")
        table, study = sharing.sample_study(asked)
        comparison = (kept and sharing.reopen(kept, table)) or sharing.Comparison(table, study)
    _adopt(link, comparison, asked.view, asked.sample)
    return True


def _go_to(task: str, page: str) -> None:
    if task != page:
        st.switch_page(f"pages/{task}.py", query_params=st.query_params.to_dict())


def _adopt(link: str, comparison: Any, view: dict[str, Any], sample: str | None = None) -> None:
    """Make it this visitor's own, on the ordinary page."""
    study, table = comparison.study, comparison.table
    workspace = session.open_table(table, table.name, sample)
    prefix = load("mllab.ui.views").view_prefix(comparison.results())
    state = {prefix + name: value for name, value in view.items()}
    st.session_state.update(state)
    workspace.desks[study.task] = Desk(study.choices(), comparison=comparison, linked=True, restored=[*state])
    st.session_state["link"] = link, weakref.ref(comparison)
    load(f"mllab.ui.{study.task}")
    st.rerun()


def _draw_meanwhile(seen: Shown, large: bool = False) -> None:
    if large or f"mllab.ui.{seen.page}" not in sys.modules:
        _draw(seen, "Shared with its table. The controls are on their way.", first_tab_only=True)


def show_notes(notes: list[str]) -> None:
    with st.expander(f"How it was scored, and what was left out ({len(notes)})", icon=":material/info:"):
        bullets(notes)


def _draw(seen: Shown, caption: str, first_tab_only: bool = False) -> None:
    st.title(seen.title, anchor=False)
    st.caption(f"{code(seen.table)} {seen.size}. {caption}")
    board.answer(seen.answer)
    if seen.warnings:
        st.warning(literal(" ".join(seen.warnings)), icon=":material/warning:")
    board.leaderboard(seen, "shown")
    show_notes(seen.notes)
    titles = list(seen.tabs)[: 1 if first_tab_only else None]
    for title, tab in zip(titles, st.tabs(titles, on_change="rerun") if titles else [], strict=True):
        for spec in seen.tabs[title] if tab.open else []:
            panels = {"facet", "hconcat", "concat"} & spec.keys()
            tab.vega_lite_chart(spec, width="content" if panels else "stretch")
