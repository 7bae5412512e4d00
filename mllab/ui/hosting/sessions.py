"""Streamlit's sessions. It keeps up to 128 closed ones, downloads and all, in case their browsers return."""

import asyncio
import contextlib
import gc
import threading

from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

MOST_DEPARTED = 8
CLOSING_SECONDS = 2

_seen: dict[str, None] = {}  # session ids, the most recently seen last
_lock = threading.Lock()


def session_id() -> str:
    context = get_script_run_ctx(suppress_warning=True)
    return context.session_id if context else ""


def connected(session: str) -> bool:
    return not Runtime.exists() or bool(Runtime.instance().is_active_session(session))


def forget_departed(spared: int = MOST_DEPARTED) -> None:
    """Note this session, and close those that have no browser, but for the last few."""
    with _lock:
        if id := session_id():
            _seen[id] = _seen.pop(id, None)
        gone = [id for id in reversed(_seen) if not connected(id)][spared:]
        for id in gone:
            del _seen[id]
    if gone:
        runtime = Runtime.instance()
        loop = asyncio.ensure_future(runtime.stopped).get_loop()
        closing = asyncio.run_coroutine_threadsafe(_close(runtime, gone), loop)
        if not spared:  # their memory is wanted now
            with contextlib.suppress(TimeoutError):
                closing.result(CLOSING_SECONDS)


async def _close(runtime: Runtime, ids: list[str]) -> None:
    for id in ids:
        if not runtime.is_active_session(id):  # it may just have come back
            runtime.close_session(id)
    gc.collect()  # a session is full of cycles, which Python would free only dozens of visits later
