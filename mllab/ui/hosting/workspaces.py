"""Ties this session to its browser's workspace, which outlasts it."""

import hashlib
import logging
import threading
import time
import uuid
from collections.abc import Callable
from functools import cache
from typing import cast

import psutil
import streamlit as st

from mllab.engine import budget
from mllab.engine.memory import SAFE_SHARE
from mllab.engine.visitor import Visitor
from mllab.ui.hosting import browser, sessions
from mllab.ui.hosting.keeper import Keepable, Keeper, Kept
from mllab.ui.hosting.sign_in import user_id

SWEEP_EVERY = 2  # seconds
SERVER_ID = uuid.uuid4().hex
RESTARTED = (
    "Your earlier table and results are gone: the server has restarted, and keeps them only in memory."
)


_keeper = Keeper(sessions.connected)


def workspace_for[Value: Keepable](secret: str, make: Callable[[], Value]) -> tuple[Value, str | None]:
    """This browser's and user's workspace, or a new one; and, once, a sentence on why an earlier one went.

    Call it in each run of the page, before `guarded`.
    """
    _start_tidying()
    sessions.forget_departed()
    id = hashlib.sha256(f"{user_id()}:{secret}".encode()).hexdigest()
    kept, loss = _keeper.open(id, sessions.session_id(), make)
    st.session_state["kept"] = kept
    if not kept.value.nbytes and browser.last_server() not in ("", SERVER_ID):
        loss = RESTARTED
    return cast(Value, kept.value), loss


def visitor() -> Visitor:
    """Whom the work that this session starts is for."""
    kept: Kept | None = st.session_state.get("kept")
    if kept is None:
        return Visitor(sessions.session_id())
    if kept.dropped:  # a fragment has woken up in an idle tab
        del st.session_state["kept"]
        st.rerun()
    _keeper.touch(kept)
    return Visitor(
        kept.id,
        present=lambda: _keeper.present(kept),
        gone=lambda: kept.dropped,
        # Touching the state lets Streamlit break in, so a click is answered while a view computes.
        while_waiting=lambda: st.session_state.get("kept"),
    )


def note_work() -> None:
    """Have the browser note that this server holds its work, to tell a restart from a first visit."""
    if kept := st.session_state.get("kept"):
        browser.remember_server(SERVER_ID if kept.value.nbytes else "")
        browser.send_changes()


@cache
def _start_tidying() -> None:
    budget.holders.append(_expendable)
    threading.Thread(target=_tidy, name="mllab-workspaces", daemon=True).start()


def _expendable() -> list[budget.Expendable]:
    def with_sessions(kept: budget.Expendable) -> budget.Expendable:
        def drop() -> None:
            kept.drop()
            sessions.forget_departed(spared=0)  # their fragments and downloads hold parts of it

        return budget.Expendable(kept.size, drop)

    return [with_sessions(kept) for kept in _keeper.expendable()]


def _tidy() -> None:
    while True:
        time.sleep(SWEEP_EVERY)
        try:
            _keeper.sweep()
            if not _comfortable() and _keeper.expendable():
                budget.free_until(_comfortable)
        except Exception:
            logging.getLogger("mllab").exception("workspaces could not be tidied")


def _comfortable() -> bool:
    """Other programs on this computer need memory too."""
    return budget.room(small=True) > budget.SMALL and psutil.virtual_memory().percent < 100 * SAFE_SHARE
