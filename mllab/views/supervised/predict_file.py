"""Predictions for a file of new rows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mllab.analysis.rows import id_among
from mllab.core.blocks import Bullets
from mllab.core.wording import counted, quoted
from mllab.export.predictions import answers_first, own_and_answers
from mllab.views.blocks import csv_download, listing
from mllab.views.controls import Control, one_model
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults


def _controls(results: SupervisedResults, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results)
    yield Control("file", "New rows, with the same column names in any order", "file", private=True)


def _blocks(results: SupervisedResults, chosen: Chosen) -> Blocks:
    if not (file := chosen["file"]):
        return
    answered, notes = results.predictor().annotate(file.content)
    flagged = int((answered.iloc[:, -1] != "").sum())
    said = f"{counted(len(answered), 'row')} of {quoted(file.name)} predicted by {results.name()}"
    if threshold := results.thresholds.get(results.entry().id):
        said += f", which says {quoted(threshold.label)} from a probability of {threshold.percent}"
    yield Bullets([f"{said}; {flagged:,} with a warning in the last column.", *notes])
    preview = answers_first(answered, id_among(results, own_and_answers(answered)[0]))
    yield csv_download("Download with predictions", lambda: answered, "predictions")
    yield csv_download("Download just id and prediction", lambda: preview.iloc[:, :2], "predictions")
    yield listing(results, preview)


PREDICT_FILE = View("predict_file", "Upload a file", "Predict", _blocks, _controls)
