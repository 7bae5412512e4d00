"""The Share panel. Nothing of an upload is stored until its button is pressed."""

import contextlib
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import streamlit as st

from mllab.api.links import SampleStudy, plain_state, write_link
from mllab.api.sharing import pack
from mllab.api.shown import OpenView
from mllab.core.errors import InputError
from mllab.store.keys import new_key, token_of
from mllab.store.places import sample_cache, share_store, will_last
from mllab.ui import manage
from mllab.ui.guard import guarded
from mllab.ui.session import Workspace
from mllab.ui.text import code
from mllab.ui.views import view_prefix

CONTENTS = {False: "Results only", True: "Results with the data"}
SEEN = {
    False: "the answer, scores and summary charts, and the names of the file, its columns and their "
    "categories, but no rows of the table, and no chart that draws them",
    True: "the results and **every row and column of the table**, and to download, rerun and change their "
    "own copy",
}


@dataclass(frozen=True)
class Link:
    results: Callable[[], Any]  # a weak reference
    address: str
    # A sample's link stores nothing, so it has none of these.
    key: str = ""
    private: str = ""
    about: str = ""
    expires: float = 0


def panel(workspace: Workspace, results: Any) -> None:
    links: list[Link] = st.session_state.setdefault("links", [])
    with st.container(border=True, key="share"), guarded():
        st.markdown("**:material/link: Send this to someone**")
        with guarded():
            (_ask_sample if workspace.sample else _ask_upload)(workspace, results)
        if links and links[-1].results() is results:
            *links, latest = links
            _show(latest)
        if earlier := [link for link in reversed(links) if link.key]:
            with st.expander(f"Links that you made earlier ({len(earlier)})"):
                for link in earlier:
                    _show(link)


def _pressed(sentence: str) -> bool:
    st.markdown(sentence)
    return st.button("Share", icon=":material/share:")


def _open_view(workspace: Workspace, results: Any) -> OpenView:
    prefix = view_prefix(results)
    keys = [key for key in map(str, st.session_state) if key.startswith(prefix)]
    state = plain_state({key.removeprefix(prefix): st.session_state[key] for key in keys})
    return OpenView(state.get("tab", ""), state, workspace.desk(results.task.id).charts)


def _ask_sample(workspace: Workspace, results: Any) -> None:
    if not _pressed(
        "Anyone with the link can see this study. The table is a sample, so the link itself holds every "
        "choice, and never expires."
    ):
        return
    page, view = results.task.id, _open_view(workspace, results)
    study = SampleStudy(
        page, str(workspace.sample), results.table.options, results.study.choices(), view.state
    )
    link = write_link(study)
    # A run that was cut short is not what the link describes.
    if not results.leaderboard["status"].isin(["cancelled", "timed_out"]).any():
        with contextlib.suppress(InputError):
            sample_cache().delete(link)
            sample_cache().save(link, pack(results, view, with_data=True), manage.USUAL_LIFE)
    st.session_state["links"].append(Link(weakref.ref(results), manage.address(page, study=link)))


def _ask_upload(workspace: Workspace, results: Any) -> None:
    store, page = share_store(), results.task.id
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        # The key holds the table, so that a choice to share one table's rows never passes to the next.
        with_data = st.radio(
            "What to send",
            list(CONTENTS),
            format_func=CONTENTS.__getitem__,
            horizontal=True,
            key=f"share.data.{results.table.digest}",
        )
        days = manage.pick_life("Keep it for", "share.days")
    if not will_last(store):
        st.warning(
            "This server's disk may be wiped when it restarts, and the link would then stop working early. "
            "Whoever runs it can set `MLLAB_STORE` to a lasting place.",
            icon=":material/warning:",
        )
    if not _pressed(
        f"For {manage.LIVES[days]}, or until you delete it, anyone with the link will be able to see "
        f"{SEEN[with_data]}. Nothing is stored until you press Share."
    ):
        return
    key = new_key()
    public, private = manage.address(page, share=token_of(key)), manage.address(page, manage=key)
    about = f"{CONTENTS[with_data]}: {results.task.title.lower()} on {code(results.table.name)}."
    links = st.session_state["links"]
    with st.spinner("Saving"):
        expires = store.save(key, pack(results, _open_view(workspace, results), with_data), days)
        # Before anything is drawn, where a click could break in and leave a share that nobody can delete.
        links.append(Link(weakref.ref(results), public, key, private, about, expires))


def _show(link: Link) -> None:
    st.code(link.address, None, wrap_lines=True)
    if urlsplit(link.address).hostname in ("localhost", "127.0.0.1", "::1"):
        st.caption(
            "This address works on this computer only. To send links to others, deploy mllab on a server."
        )
    if not link.key:
        return
    st.caption(
        f"{link.about} It shows the page as it was when shared, until {manage.date(link.expires)}. "
        "**Keep the next link to yourself**: it lets you delete the one above, or change when it expires."
    )
    st.code(link.private, None, wrap_lines=True)
    if st.button("Delete the link", icon=":material/delete:", key=f"delete.{token_of(link.key)}"):
        share_store().delete(link.key)
        st.session_state["links"].remove(link)
        st.toast("Deleted. The link no longer works.")
        st.rerun()
