"""Views that the regression and classification pages share."""

from typing import Any

import streamlit as st

from mllab.api.supervised import SupervisedResults
from mllab.tasks.supervised.tuning import BUDGET
from mllab.ui import session
from mllab.ui.form import param_input
from mllab.ui.guard import guarded
from mllab.ui.text import literal
from mllab.ui.views import View, draw, kept, list_rows, pick_model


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


def _mistakes(results: SupervisedResults) -> None:
    with st.container(horizontal=True):
        model = pick_model(results, "mistakes.model")
        names = list(dict.fromkeys([*results.study.features, *results.table.kinds]))
        by = st.selectbox("Error by column", names, width=300, **kept(results, "mistakes.by"))
    draw(results.error_by_column_chart(by, model))
    st.markdown("**The worst-predicted held-out rows**")
    list_rows(results.worst_rows(model), "worst_rows")


def _importance(results: SupervisedResults) -> None:
    model = pick_model(results, "why.model")
    if len(members := results.members(model)) > 1:
        shares = ", ".join(f"{weight:.0%} {results.labels[entry.id]}" for entry, weight in members)
        st.caption(literal(f"For new rows, the blend is {shares}."))
    left, right = st.columns(2)
    with left, guarded(gently=True):
        draw(results.importance_chart(model))
        names = [name for name in results.importance(model).index if results.table.kinds[name] != "text"]
        with right:
            if by := st.selectbox("The effect of", names, **kept(results, "why.by")):
                draw(results.dependence_chart(by, model))


def _equation(results: SupervisedResults) -> None:
    model = pick_model(results, "equation.model", results.of_kind((*results.linear_kinds, "decision_tree")))
    if results.entry(model).model == "decision_tree":
        depth = st.slider(
            "Questions in a rule, at most", 1, 10, 3, width=300, **kept(results, "equation.depth")
        )
        list_rows(results.rules(model, depth), "rules")
    else:
        st.code(results.equation(model), language=None, wrap_lines=True)
        list_rows(results.coefficients(model).rename(columns=str).reset_index(allow_duplicates=True), "terms")
    st.caption(
        "Fitted on all rows, in the table's own units. A category's levels are measured from its first."
    )


def _curves(results: Any) -> None:
    with st.container(horizontal=True):
        model = pick_model(
            results, "sweep.model", [id for id in results.finished if id not in results.of_kind(("blend",))]
        )
        params = results.sweepable(model)
        labels = {"": "The number of training rows"} | {name: param.label for name, param in params.items()}
        over = st.selectbox(
            "Score against",
            labels,
            format_func=labels.__getitem__,
            width=300,
            **kept(results, f"sweep.{model}"),
        )
    draw(results.parameter_chart(over, model) if over else results.learning_chart(model))
    st.caption(
        "A wide gap between the lines means overfitting; two poor lines mean that the model is too simple."
    )
    if over and (kind := results.entry(model).model) in ("ridge", "lasso"):
        draw(results.path_chart(kind))


def _improve(results: SupervisedResults) -> None:
    st.write(
        "Try other parameters for the three leading models, and add the outcome as new rows. "
        "Each fold chooses inside its own training rows, so the new scores are as honest as the others."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        seconds = param_input(BUDGET, BUDGET.default, "tune.seconds")
        if st.button("Tune the leading models", type="primary") and (workspace := session.workspace()):
            comparison = results.start_tuning(seconds)
            workspace.desks[results.task.id] = session.Desk(comparison.study.choices(), comparison=comparison)
            st.rerun()
    if len(tuned := results.tuned_parameters):
        st.markdown("**What each fold chose**")
        list_rows(tuned.assign(model=tuned["model"].map(results.labels)), "tuned_parameters")
        st.caption("An empty cell kept the model's default. The exported script repeats the same search.")


MISTAKES = View("Mistakes", _mistakes)
UNDERSTANDING = (
    View("Why", _importance),
    View(
        "Equation and rules",
        _equation,
        lambda results: bool(results.of_kind((*results.linear_kinds, "decision_tree"))),
    ),
    View("Learning curves", _curves),
)
IMPROVE = View("Improve", _improve)
