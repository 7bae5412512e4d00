"""The home page."""

import streamlit as st

from mllab.api.samples import samples
from mllab.ui import data, session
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
    with st.container(horizontal=True):
        for task, question in QUESTIONS.items():
            with st.container(border=True, width=182, height="stretch", gap="xsmall"):
                st.page_link(page(task), label=f"**{PAGES[task][0]}**", icon=PAGES[task][1])
                st.caption(question)
    st.subheader("Or try a sample", anchor=False)
    with st.container(horizontal=True):
        for sample in samples().values():
            task = next(iter(sample.tasks))
            with st.container(border=True, width=232, height="stretch", gap="xsmall"):
                if st.button(sample.title, icon=PAGES[task][1], help=sample.credit):
                    session.open_sample(sample.id).desk(task).start = True
                    st.switch_page(page(task))
                st.caption(f"{PAGES[task][0]}. {sample.about}")
