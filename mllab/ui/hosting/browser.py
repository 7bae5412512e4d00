"""What the visitor's browser keeps: the secret of their workspace, and the keys of their shares."""

import re
import secrets
import time
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from mllab.ui.hosting.sign_in import user_id

PATIENCE = 10.0  # seconds to wait for a browser that cannot run the component; a later answer still counts
HIDDEN = "<style>[class*='st-key-browser-'] { display: none; }</style>"


@dataclass
class _Record:
    """This session's copy of what the browser keeps."""

    secret: str = field(default_factory=lambda: secrets.token_hex(32))  # a browser that has none takes this
    server: str = ""
    width: int = 1440  # of its window, when the visit began
    shares: list[dict[str, Any]] = field(default_factory=list)
    changes: list[dict[str, Any]] = field(default_factory=list)
    sent: int = 0  # how many of the changes
    # A tab that reconnects sends its old answer again, so each session asks a question of its own.
    question: str | None = field(default_factory=lambda: secrets.token_hex(8))
    deadline: float = field(default_factory=lambda: time.monotonic() + PATIENCE)


def browser_secret() -> str:
    """The same after a reload, and another in another browser. Call it once in each run of the page.

    A session's first run waits here for the browser's answer, which starts the script again.
    """
    record = _record()
    if not _has_browser():
        return record.secret
    st.html(HIDDEN)
    answer = st.session_state.get("browser-record", {}).get("answer")
    if record.question and isinstance(answer, dict) and answer.get("question") == record.question:
        _adopt(record, answer)
    _send(record, "browser-record", question=record.question, watch=True)
    while record.question and time.monotonic() < record.deadline:
        time.sleep(0.02)
        _record()  # touching the session's state lets Streamlit break in
    return record.secret


def remembered_shares() -> list[dict[str, Any]]:
    """Oldest first. They come from the browser, so check them as any other input."""
    return list(_record().shares)


def remember_share(share: dict[str, Any]) -> None:
    """`share` is JSON data with the share's "key". It replaces an earlier one with that key."""
    _change({"key": share["key"], "share": share})


def forget_share(key: str) -> None:
    _change({"key": key})


def window_width() -> int:
    return _record().width


def last_server() -> str:
    """The id of the server process that last held work for this browser, if any did."""
    return _record().server


def remember_server(id: str) -> None:
    if id != _record().server:
        _change({"server": id})


def send_changes() -> None:
    """Now, unless this is a callback, which cannot draw. Each run of the page sends them all again."""
    record, context = _record(), get_script_run_ctx(suppress_warning=True)
    if record.sent < len(record.changes) and _has_browser() and context and context.has_script_started:
        _send(record, f"browser-{record.changes[-1]['id']}")


def _record() -> _Record:
    if "browser" not in st.session_state:
        st.session_state["browser"] = _Record()
    return st.session_state["browser"]


def _has_browser() -> bool:
    """Not so under AppTest, or for a script that talks to the server itself."""
    return "Mozilla" in st.context.headers.get("User-Agent", "")


def _adopt(record: _Record, answer: dict[str, Any]) -> None:
    secret, shares = answer.get("secret"), answer.get("shares")
    if isinstance(secret, str) and re.fullmatch("[0-9a-f]{64}", secret):
        record.secret = secret
    if isinstance(shares, list):
        record.shares = [one for one in shares if isinstance(one, dict) and isinstance(one.get("key"), str)]
    if isinstance(width := answer.get("width"), int) and 200 < width < 10_000:
        record.width = width
    record.server, record.question = str(answer.get("server", "")), None


def _change(change: dict[str, Any]) -> None:
    record = _record()
    record.server = change.get("server", record.server)
    record.shares = [share for share in record.shares if share["key"] != change.get("key")]
    if "share" in change:
        record.shares.append(change["share"])
    record.changes.append(change | {"id": secrets.token_hex(8)})
    send_changes()


def _send(record: _Record, key: str, **more: Any) -> None:
    # Apps on other paths of this host, and other users of this browser, each have a record of their own.
    name = f"mllab:{st.get_option('server.baseUrlPath')}:{user_id()}"
    data = {"name": name, "offer": record.secret, "changes": record.changes, **more}
    record.sent = len(record.changes)
    _component()(key=key, data=data, on_answer_change=lambda: None, on_returned_change=lambda: None)


@cache
def _component() -> Any:
    script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    return st.components.v2.component("mllab_browser", js=script)
