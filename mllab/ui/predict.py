"""The tab that answers new rows."""

from typing import Any

import pandas as pd
import streamlit as st

from mllab.api.supervised import SupervisedResults
from mllab.core.wording import counted, figure, quoted
from mllab.export.predictor import Predictor
from mllab.ui.export import threshold_option
from mllab.ui.text import bullets, code, literal
from mllab.ui.views import View, download_table, list_rows, pick_model, view_prefix

MOST_FIELDS, MOST_OPTIONS = 100, 500


def _predict(results: SupervisedResults) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model = pick_model(results, "predict.model")
        source = st.segmented_control(
            "New rows", ["Type one row", "Upload a file"], default="Type one row", required=True
        )
    options = threshold_option(results)
    if options:
        st.caption(f"Rows are called positive from a probability of {options['threshold']:g}.")
    if source == "Upload a file":
        _from_file(results, model, options)
    elif len(results.study.features) > MOST_FIELDS:
        st.info("There are too many columns to type. Upload a file instead.")
    else:
        _from_form(results, model, options)


def _from_file(results: SupervisedResults, model: str | None, options: dict[str, float]) -> None:
    if not (file := st.file_uploader("New rows, with the same column names in any order")):
        return
    state = (file.file_id, results.problem.key, results.study, model, options)
    if st.session_state.get("predicted", [None])[0] != state:
        st.session_state["predicted"] = state, results.predictor(model, **options).annotate(file.getvalue())
    answered, notes = st.session_state["predicted"][1]
    flagged = int((answered.iloc[:, -1] != "").sum())
    bullets(
        [f"{counted(len(answered), 'row')} predicted, {flagged:,} with a warning in the last column.", *notes]
    )
    download_table("Download with predictions", lambda: answered, "predictions")
    list_rows(answered)


def _from_form(results: SupervisedResults, model: str | None, options: dict[str, float]) -> None:
    example = results.table.frame.iloc[results.problem.rows[0]]
    with st.form("one_row"):
        with st.container(horizontal=True):
            # Not under the view's own keys: what is typed here is a row, and must stay out of links.
            row = {
                name: _field(results, name, example[name], f"row.{view_prefix(results)}{number}")
                for number, name in enumerate(results.study.features)
            }
        asked = st.form_submit_button("Predict", type="primary")
    if asked:
        _say(results, results.predictor(model, **options), row)


def _field(results: SupervisedResults, name: str, example: Any, key: str) -> Any:
    example, values = None if pd.isna(example) else example, results.table.frame[name]
    shared: dict[str, Any] = {"key": key, "width": 200, "placeholder": "Missing", "persist_state": "session"}
    if (levels := results.problem.encoder.levels.get(name)) and len(levels) <= MOST_OPTIONS:
        index = None if example is None else levels.index(str(example))
        return st.selectbox(code(name), levels, index, accept_new_options=True, **shared)
    if values.dtype.kind in "iuf":
        return st.number_input(
            code(name), value=None if example is None else float(example), format="%.10g", **shared
        )
    return st.text_input(code(name), "" if example is None else str(example), **shared) or None


def _say(results: SupervisedResults, predictor: Predictor, row: dict[str, Any]) -> None:
    answered, _ = predictor.annotate([row])
    prediction, *details, warning = answered.iloc[0, len(row) :]
    if labels := results.problem.labels:
        chance = details[labels.index(prediction)]
        sentence = f"{quoted(results.target)} is {quoted(prediction)}, with a probability of {chance:.1%}."
    else:
        sentence = f"{quoted(results.target)} is about {figure(prediction, 4)}."
        if details:
            sentence += (
                f" Nine times in ten it lies between {figure(details[0], 4)} and {figure(details[1], 4)}."
            )
    st.success(literal(sentence))
    if warning:
        st.warning(f"Take care: {code(warning)}")


PREDICT = View("Predict", _predict)
