"""The tab from which results are taken home."""

import io
import zipfile
from typing import Any

import streamlit as st

from mllab.export import model_file
from mllab.ui.guard import guarded
from mllab.ui.views import View, download, pick_model, view_prefix


def threshold_option(results: Any) -> dict[str, float]:
    """The threshold that the visitor has set, as keyword arguments for a model that is to honour it."""
    threshold = st.session_state.get(view_prefix(results) + "threshold")
    return {} if threshold in (None, 0.5) else {"threshold": threshold}


def _export(results: Any) -> None:
    st.markdown("**The whole comparison**")
    with st.container(horizontal=True):
        download("Report (HTML)", results.report, "report.html")
        download("Leaderboard (CSV)", results.leaderboard_csv, "leaderboard.csv")
        download("Python script", results.script, "comparison.py")
    st.markdown("**One model**")
    model, options = pick_model(results, "export.model"), threshold_option(results)
    with st.container(horizontal=True):
        rows = "Held-out predictions" if results.task.supervised else "The table with its results"
        download(f"{rows} (CSV)", lambda: results.rows_csv(model=model), "rows.csv")
        if results.task.supervised:
            download(
                "scikit-learn script (zip)", lambda: _zipped(*results.sklearn_script(model)), "model.zip"
            )
        with guarded(gently=True):
            if not results.task.supervised:
                results.predictor(model)  # a method that cannot take new rows says so here
            download(
                "Saved model", lambda: model_file.dump(results.predictor(model, **options)), "model.mllab"
            )
    st.caption("A saved model can hold rows of the table, and the report's scatter plots do.")
    decides = f" It decides at the threshold {options['threshold']:g}." if options else ""
    st.caption(
        f"Use a saved model with `mllab predict model.mllab new.csv`, or `mllab.load` in Python.{decides}"
    )


def _zipped(script: str, table: str) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("model.py", script)
        archive.writestr("table.csv", table)
    return buffer.getvalue()


EXPORT = View("Export", _export)
