"""Leaving out the rows that a model got most wrong."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from mllab.analysis.mistakes import worst_first
from mllab.core.blocks import Button, Text
from mllab.core.wording import counted
from mllab.steps import leaving_out
from mllab.views.controls import Control, several
from mllab.views.view import Blocks

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults

ADVICE = (
    "Leave out only rows that are errors in the data. The answer will say that they were predicted badly."
)


def _mistakes(results: SupervisedResults) -> np.ndarray:
    """Positions in the table of the listed rows, less any that a classifier got right."""
    order = worst_first(results)
    return results.tested_rows[order[results.decided()[order] != results.scores.truth[order]]]


def which_mistakes(results: SupervisedResults) -> Control:
    rows = {number: f"Row {number}" for number in results.table.row_numbers(_mistakes(results)).tolist()}
    return several("rows", "Listed mistakes to leave out", rows, [], placeholder="All of them", private=True)


def leave_out_mistakes(results: SupervisedResults, numbers: list[int]) -> Blocks:
    rows = _mistakes(results)
    if numbers:
        rows = rows[np.isin(results.table.row_numbers(rows), numbers)]
    if len(rows):
        step = leaving_out(results.table, rows, "mistakes")
        label = f"Leave out {counted(len(rows), 'mistake')} and rerun"
        yield Button(label, lambda page: page.add_step(step, again=True))
        yield Text(ADVICE, "hint")
