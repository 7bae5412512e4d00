"""One method's maps at several perplexities, or at several numbers of neighbours."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mllab.charts.maps import BRUSH, Brush, side_by_side
from mllab.charts.style import Chart, sample_of, title
from mllab.core.blocks import Button, Text
from mllab.core.sampling import sample_rows
from mllab.tasks.reduction.methods import ALL_PAIRS_ROWS, SWEPT
from mllab.views.blocks import csv_download, listing, numbered_rows, plot
from mllab.views.controls import Control, choice, several
from mllab.views.reduction.drawing import Drawn, as_drawn, dots_of, looks_controls, panels_of
from mllab.views.reduction.selection import describe
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.reduction import ReductionResults

VALUES = (2, 5, 10, 12, 15, 20, 30, 40, 50, 100, 200)
SIDE = 300


def _rows(results: ReductionResults) -> np.ndarray:
    """A sample that t-SNE maps in well under a second."""
    return sample_rows(len(results.problem.rows), ALL_PAIRS_ROWS, results.study.seed)


def _maps(results: ReductionResults, model: str, values: Sequence[float] | None) -> Iterator[Drawn]:
    """Each is fitted only when it is asked for."""
    rows = _rows(results)
    for entry in results.swept_entries(model, values, rows):
        key = f"{model}_{entry.params[SWEPT[model].name]:g}".replace(".", "_")
        yield as_drawn(results, key, model, results.map_of(rows, entry), rows)


def sweep_chart(
    results: ReductionResults,
    model: str = "tsne",
    values: Sequence[float] | None = None,
    colour: str | None = None,
    faithfulness: bool = False,
) -> Chart:
    rows = _rows(results)
    panels = panels_of(results, list(_maps(results, model, values)), rows, colour, faithfulness)
    heading = title(
        "Maps of the rows", f"{sample_of(len(rows), len(results.problem.rows), 'rows').capitalize()}."
    )
    return side_by_side(panels, dots_of(results, rows), heading, SIDE, 3)


def _controls(results: ReductionResults, chosen: Chosen) -> Iterator[Control]:
    models = results.task.models
    methods = {id: models[id].label for id in SWEPT if models[id].default or id in results.finished}
    yield choice("method", "Method", methods, "tsne")
    method, param = chosen["method"], SWEPT[chosen["method"]]
    usual, offered = (
        [entry.params[param.name] for entry in results.swept_entries(method, values, _rows(results))]
        for values in (None, VALUES)
    )
    options = {value: f"{value:g}" for value in sorted({*usual, *offered})}
    yield several(method, param.label, options, usual, most=6)
    yield from looks_controls(results)
    yield Control(BRUSH, "", "selection", {})


def _blocks(results: ReductionResults, chosen: Chosen) -> Blocks:
    method, rows, brush = chosen["method"], _rows(results), Brush.read(chosen[BRUSH])
    values, selected, maps = sorted(chosen[method]), None, []
    if brush:
        for drawn in _maps(results, method, values):
            if drawn.key == brush.key and (inside := brush.covers(drawn.points)).any():
                selected = drawn.rows[inside]
    advice = (
        f"{SWEPT[method].label} sets how many rows count as near. Low values show detail, and high ones the "
        "overall shape. Trust the groups that appear at every value: drag a box to follow one."
    )
    yield Text(advice if selected is None else describe(results, selected, rows), "hint")
    dots = dots_of(results, rows, selected, brush)
    which = sample_of(len(rows), len(results.problem.rows), "rows")
    for drawn in _maps(results, method, values):
        maps.append(drawn)
        panels = panels_of(results, [drawn], rows, chosen["colour"], chosen["faithfulness"])
        chart = side_by_side(panels, dots, None, SIDE, 1)
        yield plot(chart, selection=BRUSH, per_line=3)
    yield Text(f"Each is a map of {which}.", "caption")
    if selected is not None:
        yield Button("Clear the selection", lambda page: page.state.values.pop(f"{SWEEP.id}.{BRUSH}", None))
        yield listing(results, numbered_rows(results, selected), "The selected rows")
    places = [pd.DataFrame(one.points, one.rows, ["x", "y"]).add_prefix(f"{one.key}_") for one in maps]
    yield csv_download(
        "Download these coordinates",
        lambda: results.with_columns(pd.concat(places, axis=1).reindex(rows), rows),
        f"{method}_coordinates",
    )


SWEEP: View[ReductionResults] = View(
    "sweep", "Perplexity", "Perplexity", _blocks, _controls, charts={"sweep": sweep_chart}
)
