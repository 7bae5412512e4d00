"""The frame around every page.

Streamlit serves pages/ by itself, so a deep link works on a server that nobody has visited yet.
"""

from functools import cache
from pathlib import Path

import streamlit as st

from mllab.core.study import TASKS
from mllab.engine.executors import expect
from mllab.engine.visitor import current_visitor
from mllab.export.html import block_styles
from mllab.ui.guard import guarded
from mllab.ui.hosting.browser import browser_secret
from mllab.ui.hosting.loading import load, start_sweeping, warm_up
from mllab.ui.hosting.sign_in import admit_visit
from mllab.ui.hosting.workspaces import workspace_for
from mllab.ui.navigation import PAGES, draw_navigation
from mllab.workspace.values import Workspace


def show(id: str) -> None:
    title = "mllab" if id == "home" else f"{PAGES[id][0]} · mllab"
    st.set_page_config(title, "🧪", layout="wide")  # a Material icon here is fetched from another host
    st.html(_styles())
    draw_navigation(id)
    if not admit_visit():
        return
    workspace, loss = workspace_for(browser_secret(), Workspace)
    if loss:
        st.warning(loss, icon=":material/history:")
    with guarded():
        if not load("mllab.ui.sharing.visit").follow_link(workspace, id):
            expect(current_visitor.get().id)
            load(f"mllab.ui.pages.{'task' if id in TASKS else id}").show(workspace, id)
            warm_up()
        start_sweeping()


@cache
def _styles() -> str:
    return f"<style>{Path(__file__).with_name('style.css').read_text('utf-8')}{block_styles()}</style>"
