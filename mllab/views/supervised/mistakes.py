"""Where a model goes wrong: by the parts of a column, and row by row."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mllab.views.blocks import csv_download, listing
from mllab.views.controls import Control, choice, one_model
from mllab.views.supervised.leave_out import leave_out_mistakes, which_mistakes
from mllab.views.supervised.segments import error_by_column_chart, segment_blocks
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults


def _controls(results: SupervisedResults, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results)
    yield choice("by", "Scores by segment of", [*results.features, *results.table.kinds])
    yield which_mistakes(results)


def _blocks(results: SupervisedResults, chosen: Chosen) -> Blocks:
    yield from segment_blocks(results, chosen["by"])
    worst = results.worst_rows()
    yield listing(results, worst, "The worst-predicted held-out rows")
    yield csv_download("Download these rows", lambda: worst, "worst_rows")
    yield from leave_out_mistakes(results, chosen["rows"])


MISTAKES = View(
    "mistakes",
    "Mistakes",
    "Performance",
    _blocks,
    _controls,
    charts={"error_by_column": error_by_column_chart},
)
