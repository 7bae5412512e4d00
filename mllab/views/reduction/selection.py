"""The rows under a brush: what sets them apart, a map of them alone, and a column that marks them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mllab.analysis.contrast import in_words
from mllab.analysis.pixels import named_shape
from mllab.charts.basics import MOST_POINTS
from mllab.charts.maps import BRUSH, Brush, focused
from mllab.charts.style import title
from mllab.core.blocks import Button, Grid
from mllab.core.errors import InputError
from mllab.core.sampling import sample_rows
from mllab.core.wording import counted, quoted
from mllab.steps import keeping, leaving_out
from mllab.views.blocks import csv_download, listing, numbered_rows, plot
from mllab.views.controls import Control
from mllab.views.reduction.drawing import as_drawn, dots_of, drawn_map, panels_of
from mllab.views.reduction.pictures import pictures_chart
from mllab.views.view import Blocks, Chosen

if TYPE_CHECKING:
    from mllab.results.reduction import ReductionResults

KEY = re.compile(r"(\d{1,3})(?:_(\d{1,6})_(\d{1,6}))?")
USUAL_NAME = "selected"


def selected_rows(results: ReductionResults, brush: Brush | None) -> tuple[np.ndarray, np.ndarray] | None:
    """The positions of the rows under a brush, drawn or not, and of all the rows on its map."""
    if brush is None or not (key := KEY.fullmatch(brush.key)):
        return None
    place, *components = (int(number) for number in key.groups() if number)
    try:
        drawn = drawn_map(results, results.study.entries[place].id, *components)
    except IndexError, InputError:  # a link may name a map that there is not
        return None
    inside = brush.covers(drawn.points)
    return (drawn.rows[inside], drawn.rows) if inside.any() else None


def describe(results: ReductionResults, rows: np.ndarray, among: np.ndarray) -> str:
    sentence = in_words(results.contrast(rows, among)) if len(rows) < len(among) else ""
    return f"{counted(len(rows), 'row')} selected, and listed below the maps. {sentence}"


def selection_controls(results: ReductionResults, chosen: Chosen) -> Iterator[Control]:
    """They are there before any selection, so that the maps stay still under the pointer."""
    yield Control(BRUSH, "", "selection", {})
    yield Control("alone", "Map a selection on its own", "toggle", False, below=True)
    yield Control("name", "Name of a selection", "text", "", placeholder=USUAL_NAME, private=True, below=True)


def selection_blocks(
    results: ReductionResults, rows: np.ndarray, among: np.ndarray, chosen: Chosen, view: str
) -> Blocks:
    name = chosen["name"].strip() or USUAL_NAME
    selected = numbered_rows(results, rows)
    marks = pd.DataFrame({name: np.where(np.isin(results.problem.rows, rows), "yes", "no")})
    yield Button("Clear the selection", lambda page: page.state.values.pop(f"{view}.{BRUSH}", None))
    kept = partial(keeping, results.table, name, results.problem.rows, marks[name], results.features)
    yield Button(f"Keep as the column {quoted(name)}", lambda page: page.add_step(kept()))
    if len(rows) < len(results.problem.rows):
        left = partial(leaving_out, results.table, rows, "selection")
        yield Button("Leave out these rows", lambda page: page.add_step(left(), again=True))
    yield csv_download("Download the selected rows", lambda: selected, "selected_rows")
    yield csv_download(
        "Download the table with that column",
        lambda: results.with_columns(marks, results.problem.rows),
        "selection",
    )
    if len(rows) < len(among):
        names = ["Column", "Effect size (Cliff's delta)", "It is", "Selected rows", "Other rows"]
        differences = results.contrast(rows, among).head(6).reset_index().set_axis(names, axis=1)
        yield Grid(differences, "What sets them apart")
    if named_shape(results):
        yield plot(pictures_chart(results, rows.tolist()))
    yield listing(results, selected, "The selected rows")
    if chosen["alone"]:
        entry = results.entry()
        alone = as_drawn(results, "alone", entry.model, results.map_of(rows, entry), rows)
        few = alone.rows[sample_rows(len(alone.rows), MOST_POINTS)]
        panels = panels_of(results, [alone], few, chosen["colour"], chosen["faithfulness"])
        heading = title("The selection on its own", f"Mapped afresh from its {counted(len(rows), 'row')}.")
        yield plot(focused(panels, dots_of(results, few), heading))
