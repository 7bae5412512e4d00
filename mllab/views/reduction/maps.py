"""One large map with the others beside it, and what a brush, a click or a search finds on them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from mllab.analysis.exploring import matching_rows, nearest_to, region_labels
from mllab.charts.maps import BRUSH, PICK, Brush, focused
from mllab.charts.style import Chart, sample_of, title
from mllab.core.blocks import Text
from mllab.core.sampling import sample_rows
from mllab.core.wording import counted, quoted
from mllab.tasks.row_names import row_names
from mllab.views.blocks import csv_download, listing, numbered_rows, plot
from mllab.views.controls import Control, choice, one_model
from mllab.views.reduction.drawing import Drawn, dots_of, drawn_map, looks_controls, panels_of
from mllab.views.reduction.selection import describe, selected_rows, selection_blocks, selection_controls
from mllab.views.reduction.variance import component_options
from mllab.views.view import OVERVIEW, Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.reduction import ReductionResults

MOST_DRAWN, MOST_FOUND = 4000, 500  # with more marks, the brush lags
NEIGHBOURS = 10
HINT = (
    "Click a point for its nearest rows. Drag a box to find rows on every map and see what sets them apart. "
    "Ctrl and scroll to zoom, Shift and drag to move, double-click to reset."
)


def maps_chart(
    results: ReductionResults,
    models: Sequence[str] | None = None,
    colour: str | None = None,
    faithfulness: bool = False,
    across: int = 1,
    up: int = 2,
    search: str = "",
    labels: bool = True,
    selection: Any = None,
    row: int | None = None,
) -> Chart:
    """The first of `models` is large. Coloured by a column (by default the labels), or by faithfulness.

    `across` and `up` are PCA's components. The row at the position `row` is joined to its true neighbours.
    """
    ids = results.among_mapped(models or dict.fromkeys([results.entry().id, *results.mapped]))
    maps = [drawn_map(results, ids[0], across, up), *(drawn_map(results, id) for id in ids[1:])]
    large, table = maps[0], results.table
    brush = Brush.read(selection)
    selected, found = selected_rows(results, brush), matching_rows(table, search)
    picked = [] if row is None else [row, *nearest_to(results.problem.X, row, NEIGHBOURS)[0].tolist()]
    # Samples are nested, so the maps of fewer rows share theirs with the large one.
    usual = sample_rows(len(results.problem.rows), min(MOST_DRAWN, len(large.rows)), results.study.seed)
    if faithfulness:
        usual = results.scored_rows
    rows = np.union1d(usual, np.array([*found[:MOST_FOUND], *picked], int))
    lit = found if len(found) else None
    if selected is not None:
        lit = selected[0]
    panels = panels_of(results, maps, rows, colour, faithfulness)
    subtitle = sample_of(len(usual), len(results.problem.rows), "rows").capitalize()
    if len(large.rows) > len(usual):
        panels[0] = replace(panels[0], everything=large.points)
        subtitle += f" as points, over {len(large.rows):,} in grey"
    dots = dots_of(results, rows, lit, brush)
    dots = replace(dots, picked=rows.searchsorted(picked).tolist(), lettered=labels)
    if labels:
        regions = region_labels(table, results.features, results.study.target, large.rows, large.points)
        dots = replace(dots, regions=regions)
    return focused(panels, dots, title("Maps of the rows", f"{subtitle}. Close points are similar rows."))


def _controls(results: ReductionResults, chosen: Chosen) -> Iterator[Control]:
    yield replace(one_model(results, results.mapped), label="Large map")
    if results.can("loadings") and len(results.variance) > 2:
        components = component_options(results)
        yield choice("across", "Across", components, 1)
        yield choice("up", "Up", {n: name for n, name in components.items() if n != chosen["across"]}, 2)
    yield from looks_controls(results)
    yield Control("search", "Search", "text", "", placeholder="A name or a word", private=True)
    yield Control("labels", "Names and regions", "toggle", True, below=True)
    yield Control(PICK, "", "selection", {})
    yield from selection_controls(results, chosen)


def _picked(results: ReductionResults, chosen: Chosen, found: np.ndarray) -> int | None:
    """The row that was clicked, or else the only one that the search found."""
    match chosen[PICK]:
        case {"row": int() | float() as number} if abs(number) < 2**53:
            found = np.flatnonzero(results.table.row_numbers(results.problem.rows) == number)
    return int(found[0]) if len(found) == 1 else None


def _neighbours(results: ReductionResults, row: int, large: Drawn) -> Blocks:
    nearest, distances = nearest_to(results.problem.X, row, NEIGHBOURS)
    rows = numbered_rows(results, np.append(row, nearest), Distance=np.append(0, distances))
    about = f"{_called(results, row)} and its nearest rows in the table, whatever the map shows"
    yield listing(results, rows, about)
    if row not in large.rows:
        yield Text("This row is outside the sample that the large map was drawn from.", "caption")


def _called(results: ReductionResults, row: int) -> str:
    names = row_names(results.table, [row])
    return f"Row {results.table.row_numbers(row):,}" if names is None else quoted(names[0])


def _blocks(results: ReductionResults, chosen: Chosen) -> Blocks:
    found = matching_rows(results.table, chosen["search"])
    selected = selected_rows(results, Brush.read(chosen[BRUSH]))
    row, hint = _picked(results, chosen, found), HINT
    if selected is not None:
        hint = describe(results, *selected)
    elif row is not None:
        hint = f"{_called(results, row)} is joined to its nearest rows, which are listed below the maps."
    elif chosen["search"].strip():
        hint = f"{counted(len(found), 'row matches', 'rows match')} {quoted(chosen['search'])}."
    yield Text(hint, "hint")
    options = {
        name: chosen[name]
        for name in ("colour", "faithfulness", "across", "up", "search", "labels")
        if name in chosen
    }
    yield plot(maps_chart(results, selection=chosen[BRUSH], row=row, **options), selection=BRUSH, click=PICK)
    if row is not None:
        yield from _neighbours(results, row, drawn_map(results, results.entry().id))
    if selected is not None:
        yield from selection_blocks(results, *selected, chosen, MAPS.id)
    elif len(found) > 1:
        yield listing(results, numbered_rows(results, found), "The rows that match")
    yield csv_download("Download the coordinates", results.coordinates, "coordinates")


MAPS: View[ReductionResults] = View(
    "maps", "Maps", OVERVIEW, _blocks, _controls, in_report=True, charts={"maps": maps_chart}
)
