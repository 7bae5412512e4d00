"""The home page."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mllab.api.samples import samples
from mllab.ui import data, session
from mllab.ui.device import on_phone
from mllab.ui.shell import PAGES, page

QUESTIONS = {
    "regression": "Predict a number, such as a price.",
    "classification": "Predict a label, such as yes or no.",
    "clustering": "Find groups of similar rows.",
    "reduction": "Map many columns onto two, with PCA and t-SNE.",
    "density": "See which values are common, and which rows are odd.",
}


def show() -> None:
    st.title("Which model suits your table?", anchor=False)
    st.write(
        "Upload a file as it is, pick a question, and see models side by side, scored on rows they never saw."
    )
    data.upload()
    if workspace := session.workspace():
        data.summary(workspace, expanded=True)
    st.subheader("Pick a question", anchor=False)
    with st.container(horizontal=not on_phone()):
        for task, question in QUESTIONS.items():
            with _card(182):
                st.page_link(page(task), label=f"**{PAGES[task][0]}**", icon=PAGES[task][1])
                st.caption(question)
    st.subheader("Or try a sample", anchor=False)
    with st.container(horizontal=not on_phone()):
        for sample in samples().values():
            task = next(iter(sample.tasks))
            with _card(232):
                if st.button(sample.title, icon=PAGES[task][1], help=sample.credit):
                    session.open_sample(sample.id).desk(task).start = True
                    st.switch_page(page(task))
                st.caption(f"{PAGES[task][0]}. {sample.about}")


def _card(width: int) -> DeltaGenerator:
    if on_phone():
        return st.container(border=True, gap="xsmall")
    return st.container(border=True, width=width, height="stretch", gap="xsmall")
