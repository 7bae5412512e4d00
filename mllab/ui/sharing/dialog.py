"""The Share dialog. Nothing of an upload is stored until its button is pressed."""

import contextlib
import time
from typing import Any

import streamlit as st

from mllab.core.errors import InputError
from mllab.sharing.links import SampleStudy, read_link, write_link
from mllab.sharing.packing import pack_share, sample_table
from mllab.store.keys import new_key
from mllab.store.places import sample_cache, share_store, will_last
from mllab.store.shares import DAY
from mllab.ui.guard import guarded
from mllab.ui.hosting.browser import forget_share, remember_share
from mllab.ui.sharing import manage
from mllab.views.view import open_view
from mllab.workspace.page import Page
from mllab.workspace.values import KeptRun

CONTENTS = {False: "Results only", True: "Results with the data"}
SEEN = {
    False: "the answer, scores and summary charts, and the names of the file, its columns and their "
    "categories, but no rows of the table, and no chart that draws them",
    True: "the results and **every row and column of the table**, and to download, rerun and change their "
    "own copy",
}


def share_dialog(page: Page, run: KeptRun) -> None:
    # Each opening starts afresh, so that a choice to send one table's rows never passes to the next.
    for key in ("share.made", "share.data"):
        st.session_state.pop(key, None)
    _dialog(page, run)


@st.dialog("Send this to someone", width="medium")
def _dialog(page: Page, run: KeptRun) -> None:
    with st.container(key="share"), guarded():
        if page.dataset.sample:
            _sample(page.dataset.sample, run.results())
        else:
            _upload(run.results())


def _sample(sample: str, results: Any) -> None:
    st.markdown(
        "Anyone with the link can see this study. The table is a sample, so the link itself holds every "
        "choice, and never expires."
    )
    if not st.button("Create link", type="primary", icon=":material/link:"):
        return
    task = results.task.id
    link = write_link(
        SampleStudy(task, sample, results.table.reading, results.study.choices(), results.state.public())
    )
    # A run that was cut short is not what the link describes.
    whole = not results.leaderboard["status"].isin(["cancelled", "timed_out"]).any()
    # Other visitors are served from this cache, so results that came in a workspace file stay out of it.
    if whole and results.table.digest == sample_table(read_link(link)).digest:
        with contextlib.suppress(InputError), st.spinner("Making the link"):
            sample_cache().delete(link)
            sample_cache().save(link, pack_share(results, with_data=True), manage.USUAL_LIFE)
    manage.show_address(manage.address(task, study=link))


def _upload(results: Any) -> None:
    store, state = share_store(), st.session_state
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        with_data = st.radio(
            "What to send",
            list(CONTENTS),
            format_func=CONTENTS.__getitem__,
            horizontal=True,
            key="share.data",
        )
        days = manage.pick_life("Keep it for", "share.days")
    if not will_last(store):
        st.warning(
            "This server's disk may be wiped when it restarts, and the link would then stop working early. "
            "Whoever runs it can set `MLLAB_STORE` to a lasting place.",
            icon=":material/warning:",
        )
    st.markdown(
        f"For {manage.LIVES[days]}, or until you delete it, anyone with the new link will be able to see "
        f"{SEEN[with_data]}. Nothing is stored until you create it."
    )
    opened = open_view(results)
    if not with_data and opened and opened.reveals_rows:
        st.caption(f"The open view, {opened.title}, shows rows, so it will be left out.")
    if st.button("Create link", type="primary", icon=":material/link:"):
        key = new_key()
        about = {"key": key, "page": results.task.id, "table": results.table.name, "with_data": with_data}
        with st.spinner("Saving"):
            files = pack_share(results, with_data)
            # First, since a click could break in afterwards and leave a share that nobody can delete.
            remember_share(about | {"expires": time.time() + days * DAY})
            try:
                store.save(key, files, days)
            except InputError:
                forget_share(key)
                raise
        state["share.made"] = key, with_data, days
    # A link stands under the description only while that describes it.
    key, *asked = state.get("share.made", (None,))
    made = key if asked == [with_data, days] else None
    manage.show_link(made)
    manage.earlier_links(but=made)
