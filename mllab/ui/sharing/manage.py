"""The sharer's own links: showing them, deleting them, and changing when they expire."""

import time
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode, urlsplit

import streamlit as st

from mllab.core.study import TASKS
from mllab.sharing.snapshot import read_snapshot
from mllab.store.keys import token_of
from mllab.store.places import share_store
from mllab.store.shares import DAY
from mllab.ui.hosting.browser import forget_share, remember_share, remembered_shares
from mllab.ui.text import code

LIVES = {1: "1 day", 7: "7 days", 30: "30 days", 90: "90 days", 365: "1 year"}
USUAL_LIFE = 30


def pick_life(label: str, key: str) -> int:
    return st.selectbox(
        label, list(LIVES), list(LIVES).index(USUAL_LIFE), LIVES.__getitem__, key=key, width=160
    )


def date(moment: float) -> str:
    when = datetime.fromtimestamp(moment, UTC)
    return f"{when.day} {when:%B %Y, %H:%M} UTC"


def address(page: str, **query: str) -> str:
    """As this visitor's browser reaches the app, whatever proxy lies between."""
    here = (st.context.url or "").replace("/~/+", "").rstrip("/")  # Community Cloud frames apps at /~/+/
    home, _, last = here.rpartition("/")
    return f"{home if last in TASKS else here}/{page}?{urlencode(query)}"


def show_address(link: str) -> None:
    st.code(link, None, wrap_lines=True)
    if urlsplit(link).hostname in ("localhost", "127.0.0.1", "::1"):
        st.caption(
            "This address works on this computer only. To send links to others, deploy mllab on a server."
        )


def _remembered() -> dict[str, dict[str, Any]]:
    """By key, the latest first. They come from the browser, so each is checked."""
    found = {}
    for share in reversed(remembered_shares()):
        match share:
            case {"page": page, "table": str(), "with_data": bool(), "expires": int() | float() as expires}:
                if page in TASKS and time.time() < expires < time.time() + 2 * max(LIVES) * DAY:
                    found[share["key"]] = share
    return found


def show_link(key: str | None) -> None:
    if not (share := _remembered().get(key or "")):
        return
    holds = "**Results with the data: every row**" if share["with_data"] else "**Results only**"
    st.markdown(f"{holds} of {code(share['table'])} ({share['page']}), until {date(share['expires'])}.")
    show_address(address(share["page"], share=token_of(share["key"])))
    st.caption(
        "This browser can delete it. To do so from elsewhere, or to change when it expires, use the next "
        "link, and **keep it to yourself**."
    )
    st.code(address(share["page"], manage=share["key"]), None, wrap_lines=True)
    if st.button("Delete the link", icon=":material/delete:", key=f"delete.{token_of(share['key'])}"):
        share_store().delete(share["key"])
        forget_share(share["key"])
        st.toast("Deleted. The link no longer works.")
        st.rerun()


def earlier_links(but: str | None = None) -> None:
    if keys := [key for key in _remembered() if key != but]:
        with st.expander(
            f"Links that you made earlier, which still work ({len(keys)})", icon=":material/link:"
        ):
            for key in keys:
                with st.container(border=True):
                    show_link(key)


def show_private_page(key: str) -> None:
    st.title("Your shared link", anchor=False)
    store = share_store()
    if st.session_state.get("manage.deleted") == key:
        st.success("Deleted. The link no longer works, and nothing of it is kept.")
        return
    share = store.open(token_of(key))
    seen = read_snapshot(share)
    what = "the results and the whole table" if "study.json" in share else "the results"
    st.write(f"{seen.title} on {code(seen.table)}. This link shows {what} until {date(share.expires)}.")
    st.code(address(seen.page, share=token_of(key)), None, wrap_lines=True)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        days = pick_life("From now, keep it for", "manage.days")
        if st.button("Change"):
            store.keep(key, days)
            if known := _remembered().get(key):
                remember_share(known | {"expires": time.time() + days * DAY})
            st.rerun()
    if st.button("Delete it now", type="primary", icon=":material/delete:"):
        store.delete(key)
        forget_share(key)
        st.session_state["manage.deleted"] = key
        st.rerun()
