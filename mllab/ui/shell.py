"""The frame around every page.

Streamlit serves pages/ by itself, so a deep link works on a server that nobody has visited yet.
"""

import streamlit as st

from mllab.engine.executors import expect
from mllab.engine.visitor import current_visitor
from mllab.home import APP_HOME
from mllab.ui.guard import guarded
from mllab.ui.hosting.loading import load, start_sweeping, warm_up
from mllab.ui.hosting.sign_in import admit_visit

PAGES = {
    "home": ("mllab", ":material/science:"),
    "regression": ("Regression", ":material/trending_up:"),
    "classification": ("Classification", ":material/category:"),
    "clustering": ("Clustering", ":material/bubble_chart:"),
    "reduction": ("Reduction", ":material/scatter_plot:"),
    "density": ("Density", ":material/area_chart:"),
}
STYLE = """<style>
[data-testid="stMainBlockContainer"] { max-width: 72rem; padding-top: 4rem; }
[data-testid="stVegaLiteChart"] { overflow-x: auto; max-width: 100%; }
.st-key-answer p { font-size: 1.15rem; }
</style>"""


def page(id: str) -> st.Page:
    path = APP_HOME / ("streamlit_app.py" if id == "home" else f"pages/{id}.py")
    return st.Page(path, default=id == "home")


def show(id: str) -> None:
    title = "mllab" if id == "home" else f"{PAGES[id][0]} · mllab"
    st.set_page_config(title, "🧪", layout="wide")  # a Material icon here is fetched from another host
    st.html(STYLE)
    with st.container(horizontal=True, gap="xsmall"):
        for other, (label, icon) in PAGES.items():
            st.page_link(page(other), label=label, icon=icon)
    if not admit_visit():
        return
    load("mllab.ui.session").enter()
    with guarded():
        if not load("mllab.ui.visit").follow_link(id):
            expect(current_visitor.get().id)
            load(f"mllab.ui.{id}").show()
            warm_up()
        start_sweeping()
