"""Bounds the memory of visitors who have left.

Streamlit keeps up to 128 closed sessions, tables and all, in case their browsers come back.
"""

import asyncio
import gc
import threading

from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

MOST_DEPARTED = 8

_seen: dict[str, None] = {}  # session ids, the most recently seen last
_lock = threading.Lock()


def forget_departed() -> None:
    """Note this visitor, and close all but the last few sessions that have no browser."""
    context = get_script_run_ctx()
    if not (context and Runtime.exists()):
        return
    runtime = Runtime.instance()
    with _lock:
        _seen[context.session_id] = _seen.pop(context.session_id, None)
        if gone := [id for id in _seen if not runtime.is_active_session(id)][:-MOST_DEPARTED]:
            for id in gone:
                del _seen[id]
            asyncio.ensure_future(runtime.stopped).get_loop().call_soon_threadsafe(_close, runtime, gone)


def _close(runtime: Runtime, ids: list[str]) -> None:
    for id in ids:
        if not runtime.is_active_session(id):  # it may just have come back
            runtime.close_session(id)
    gc.collect()  # a session is full of cycles, which Python would free only dozens of visits later
