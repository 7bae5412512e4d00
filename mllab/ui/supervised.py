"""Views that the regression and classification pages share."""

import streamlit as st

from mllab.api.supervised import SupervisedResults
from mllab.ui import session
from mllab.ui.text import literal
from mllab.ui.views import draw, kept, list_rows, pick_model


def leaks(results: SupervisedResults) -> None:
    if not results.leaks:
        return
    found = " ".join(leak.note for leak in results.problem.leaks)
    advice = "If that would not be known when you need a prediction, these scores are too good to be true."
    st.warning(literal(f"{found} {advice}"), icon=":material/warning:")
    rest = [name for name in results.study.features if name not in results.leaks]
    if rest and (workspace := session.workspace()):
        choices = results.study.choices() | {"features": rest}
        st.button(
            "Rerun without the suspected leaks", on_click=workspace.restart, args=(results.task.id, choices)
        )


def mistakes(results: SupervisedResults) -> None:
    with st.container(horizontal=True):
        model = pick_model(results, "mistakes.model")
        names = list(dict.fromkeys([*results.study.features, *results.table.kinds]))
        by = st.selectbox("Error by column", names, width=300, **kept(results, "mistakes.by"))
    draw(results.error_by_column_chart(by, model))
    st.markdown("**The worst-predicted held-out rows**")
    list_rows(results.worst_rows(model))
