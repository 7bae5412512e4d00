"""The least likely rows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mllab.views.blocks import csv_download, listing
from mllab.views.controls import one_model
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.density import DensityResults


def _blocks(results: DensityResults, chosen: Chosen) -> Blocks:
    yield listing(
        results, results.outliers(), "The least likely rows, each judged by a model that had not seen it"
    )
    yield csv_download("Download every row with its log density", results.row_table, "log_density")


OUTLIERS = View(
    "outliers", "Outliers", "Explore", _blocks, lambda results, chosen: [one_model(results)], in_report=True
)
