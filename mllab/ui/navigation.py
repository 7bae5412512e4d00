"""The pages, and the bar that leads to them."""

import streamlit as st

from mllab.home import APP_HOME

PAGES = {
    "home": ("mllab", ":material/science:"),
    "data": ("Data", ":material/table_chart:"),
    "regression": ("Regression", ":material/trending_up:"),
    "classification": ("Classification", ":material/category:"),
    "clustering": ("Clustering", ":material/bubble_chart:"),
    "reduction": ("Reduction", ":material/scatter_plot:"),
    "density": ("Density", ":material/area_chart:"),
}


def page_named(id: str) -> st.Page:
    path = APP_HOME / ("streamlit_app.py" if id == "home" else f"pages/{id}.py")
    return st.Page(path, default=id == "home")


def draw_navigation(current: str) -> None:
    with st.container(key="nav", horizontal=True, gap="xsmall", vertical_alignment="center"):
        for id, (label, icon) in PAGES.items():
            key = "nav-open" if id == current != "home" else f"nav-{id}"
            st.container(key=key, width="content").page_link(page_named(id), label=label, icon=icon)
