"""The home page."""

from pathlib import Path

import streamlit as st

from mllab.samples import samples
from mllab.ui.hosting.loading import load
from mllab.ui.navigation import PAGES, page_named
from mllab.ui.pages.table import preview, table_card, upload_table
from mllab.ui.sharing.manage import earlier_links
from mllab.workspace.values import Workspace

QUESTIONS = {
    "regression": "Predict a number, such as a price. See which model is closest, and what drives it.",
    "classification": "Predict a label, such as yes or no. See what each model mistakes for what.",
    "clustering": "Find groups of similar rows, and read each group in words.",
    "reduction": "Map many columns onto two with PCA and t-SNE, and learn which map to trust.",
    "density": "See which values are common, find the odd rows, and draw new ones.",
}


def show(workspace: Workspace, id: str) -> None:
    with st.container(key="hero"):
        st.title("Which model suits your table?", anchor=False)
        st.write("Bring a file as it is, pick a question, and see models side by side, honestly scored.")
    upload_table(workspace)
    if workspace.current:
        with st.container(border=True):
            table_card(workspace, workspace.current)
    with st.grid(5, min_column_width=160):
        for task, question in QUESTIONS.items():
            with st.container(key=f"card-{task}", border=True, height="stretch", gap="xsmall"):
                st.image(
                    Path(__file__).with_name("pictures").joinpath(f"{task}.svg").read_text("utf-8"),
                    width="stretch",
                )
                st.page_link(page_named(task), label=f"**{PAGES[task][0]}**", icon=PAGES[task][1])
                st.caption(question)
    if workspace.current:
        preview(workspace.current)
    st.subheader("Or try a sample", anchor=False)
    with st.grid(4, min_column_width=220):
        for sample in samples().values():
            task = next(iter(sample.tasks))
            with st.container(gap="xsmall"):
                if st.button(sample.title, icon=PAGES[task][1], help=sample.credit):
                    with st.spinner("Opening the sample"):
                        load("mllab.ui.pages.task").try_sample(workspace, sample.id, task)
                    st.switch_page(page_named(task))
                st.caption(f"{PAGES[task][0]}. {sample.about}")
    earlier_links()
