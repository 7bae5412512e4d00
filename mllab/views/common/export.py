"""The files in which results are taken home."""

import io
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from mllab.core.blocks import Download, Text
from mllab.core.wording import quoted
from mllab.export import model_file
from mllab.views.controls import Control, one_model, several
from mllab.views.report import optional_views, report_title, usual_views
from mllab.views.view import EXPORTS, Blocks, Chosen, View


def _controls(results: Any, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results)
    yield Control("title", "Title of the report", "text", "", placeholder=report_title(results), private=True)
    about = "They go into the report and the workbook, and never into a link or a share."
    hint = "What the reader should know or decide"
    yield Control("comments", "Your comments", "paragraph", "", help=about, placeholder=hint, private=True)
    titles = {view.id: view.title for view in optional_views(results)}
    always = "The answer, the leaderboard, the caveats and the method are always there."
    yield several("views", "Views in the report", titles, usual_views(results), help=always)


def _blocks(results: Any, chosen: Chosen) -> Blocks:
    yield Text("The whole comparison", "heading")
    yield Download("Report (HTML)", partial(_up_to_date, results.report, chosen), "report.html")
    yield Download("Workbook (Excel)", partial(_up_to_date, results.workbook, chosen), "results.xlsx")
    yield Download("Leaderboard (CSV)", results.leaderboard_csv, "leaderboard.csv")
    yield Download("Python script", results.script, "comparison.py")
    yield Text(f"The chosen model: {results.name()}", "heading")
    if results.task.supervised:
        if threshold := results.thresholds.get(chosen["model"]):
            yield Text(f"It says {quoted(threshold.label)} from a probability of {threshold.percent} up.")
        if results.scored:
            yield Download("Held-out predictions (CSV)", results.rows_csv, "rows.csv")
            yield Download(
                "scikit-learn script (zip)", lambda: _zipped(*results.sklearn_script()), "model.zip"
            )
    else:
        yield Download("The table with its results (CSV)", results.rows_csv, "rows.csv")
        results.predictor(chosen["model"])  # a method that cannot take new rows says so here
    yield Download("Saved model", lambda: model_file.dump(results.predictor(chosen["model"])), "model.mllab")
    yield Text(
        "Use a saved model with “mllab predict model.mllab new.csv”, or “mllab.load” in Python. "
        "It can hold rows of the table; the workbook and the report's scatter plots do.",
        "caption",
    )


def _up_to_date(write: Callable[..., bytes | str], chosen: Chosen) -> bytes | str:
    """The click that asks for a file also ends the typing, so the last words can arrive while it is made."""
    while True:
        asked = {name: chosen[name] for name in ("title", "comments", "views")}
        file = write(**asked)
        if all(chosen[name] == value for name, value in asked.items()):
            return file


def _zipped(script: str, table: str) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("model.py", script)
        archive.writestr("table.csv", table)
    return buffer.getvalue()


EXPORT: View[Any] = View("export", "Export", EXPORTS, _blocks, _controls)
