"""The page behind the sharer's private link."""

from datetime import UTC, datetime

import streamlit as st

from mllab.api.shown import read_shown
from mllab.store.keys import token_of
from mllab.store.places import share_store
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
    return f"{here.removesuffix(f'/{page}')}/{page}?" + "&".join(f"{k}={v}" for k, v in query.items())


def show(key: str) -> None:
    st.title("Your shared link", anchor=False)
    store = share_store()
    if st.session_state.get("manage.deleted") == key:
        st.success("Deleted. The link no longer works, and nothing of it is kept.")
        return
    share = store.open(token_of(key))
    seen = read_shown(share)
    what = "the results and the whole table" if "study.json" in share else "the results"
    st.write(f"{seen.title} on {code(seen.table)}. This link shows {what} until {date(share.expires)}.")
    st.code(address(seen.page, share=token_of(key)), None, wrap_lines=True)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        days = pick_life("From now, keep it for", "manage.days")
        if st.button("Change"):
            store.keep(key, days)
            st.rerun()
    if st.button("Delete it now", type="primary", icon=":material/delete:"):
        store.delete(key)
        st.session_state["manage.deleted"] = key
        st.rerun()
