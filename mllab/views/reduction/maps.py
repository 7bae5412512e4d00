"""The maps side by side, and what a brush on them finds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mllab.analysis.contrast import in_words
from mllab.analysis.pixels import named_shape
from mllab.charts.maps import BRUSH, CHANCE_TO_PERFECT, MOST_LEVELS, brushed, side_by_side
from mllab.charts.style import MOST_POINTS, Chart, sample_of
from mllab.core.blocks import Button, Grid, Text
from mllab.core.wording import counted
from mllab.tasks.matrix import sample_rows
from mllab.tasks.reduction.methods import ALL_PAIRS_ROWS
from mllab.tasks.reduction.task import written
from mllab.tasks.reduction.trials import mapped_rows
from mllab.tasks.task import column
from mllab.views.blocks import csv_download, listing, plot
from mllab.views.controls import Control, choice, some_models
from mllab.views.reduction.pictures import pictures_chart
from mllab.views.view import OVERVIEW, Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.reduction import ReductionResults

MOST_MARKS = 12_000  # in all panels together; with more, the brush lags
HOVER_COLUMNS = 8
HINT = (
    "Drag a box round some points to find them on every map, and to see what sets them apart. "
    "Ctrl and scroll to zoom, Shift and drag to move, double-click to reset."
)


def maps_chart(
    results: ReductionResults,
    models: Sequence[str] | None = None,
    colour: str | None = None,
    faithfulness: bool = False,
    columns: int | None = None,
    width: int = 930,
    selection: Any = None,
) -> Chart:
    """Coloured by a column (by default the labels), or by how faithfully each row is placed."""
    ids, problem = results.among_mapped(models), results.problem
    most = ALL_PAIRS_ROWS if faithfulness else np.clip(MOST_MARKS // len(ids), ALL_PAIRS_ROWS, MOST_POINTS)
    # Samples are nested, so every map has the rows of the smallest.
    fewest = min(most, *(len(results.values(id)["points"]) for id in ids))
    rows, headings, maps = (
        sample_rows(len(problem.rows), fewest, results.study.seed),
        _headings(results, ids),
        {},
    )
    for id in ids:
        places = np.searchsorted(mapped_rows(problem, results.entry(id)), rows)
        maps[headings[id]] = results.values(id)["points"][places]
    shade = colour_values(results, colour, rows)
    details = results.table.frame[
        _hover_columns(results, None if faithfulness or shade is None else shade.name)
    ]
    columns = columns or (2 if len(ids) == 4 else min(len(ids), 3))
    return side_by_side(
        maps,
        {headings[id]: results.faithfulness(id) for id in ids} if faithfulness else shade,
        rows + 1,
        "Maps of the rows",
        f"{sample_of(len(rows), len(problem.rows), 'rows').capitalize()}. Close points are similar rows.",
        min(width // columns, 640),
        columns,
        details.iloc[rows],
        CHANCE_TO_PERFECT if faithfulness else None,
        list(_numbered(results, ids)),
        selection,
    )


def _numbered(results: ReductionResults, ids: Sequence[str]) -> dict[int, str]:
    """By place in the study, so that a brush stays on its map when others are shown or hidden."""
    places = [entry.id for entry in results.study.entries]
    return {places.index(id): id for id in ids}


def _headings(results: ReductionResults, ids: Sequence[str]) -> dict[str, str]:
    headings: dict[str, str] = {}
    for id in ids:
        parts = [results.task.model(results.entry(id)).label, written(results.values(id)["used"])]
        heading = (
            f"{', '.join(filter(None, parts))} · trust {results.leaderboard.at[id, 'trustworthiness']:.3f}"
        )
        headings[id] = f"{heading} [{id}]" if heading in headings.values() else heading
    return headings


def _hover_columns(results: ReductionResults, shown: Any) -> list[str]:
    """Whatever names a row comes first."""
    naming = [name for name, kind in results.table.kinds.items() if kind in ("id", "text")][:2]
    names = dict.fromkeys([*naming, results.study.target, *results.study.features])
    return [name for name in names if name is not None and name != shown][:HOVER_COLUMNS]


def colour_values(results: ReductionResults, name: str | None, rows: np.ndarray) -> pd.Series | None:
    name = results.study.target if name is None else column(results.table, name)
    return None if name is None else results.table.frame[name].iloc[rows]


def colour_control(results: ReductionResults) -> Control:
    table = results.table
    categories = (name for name, kind in table.kinds.items() if kind == "category")
    few = (name for name in categories if 1 < table.frame[name].nunique() <= MOST_LEVELS)
    options = {name: name for name in table.kinds}
    usual = results.study.target or next(few, None)
    return choice(
        "colour", "Colour by", options if results.study.target else {None: "Nothing"} | options, usual
    )


def map_controls(results: ReductionResults) -> Iterator[Control]:
    yield colour_control(results)
    about = "1 means that a point's neighbours on the map are its true neighbours. Red points are misplaced."
    yield Control("faithfulness", "Colour by faithfulness", "toggle", False, help=about)
    yield Control(BRUSH, "", "selection", {})


def explore(results: ReductionResults, ids: Sequence[str], chosen: Chosen, view: str) -> Blocks:
    selection, numbered = chosen[BRUSH], _numbered(results, ids)
    chart = maps_chart(results, ids, chosen["colour"], chosen["faithfulness"], selection=selection)
    found = brushed(selection, {n: results.values(id)["points"] for n, id in numbered.items()})
    if not (found and found.inside.any()):
        yield Text(HINT, "hint")
        yield plot(chart, selection=BRUSH)
        return
    among = mapped_rows(results.problem, results.entry(numbered[found.panel]))
    rows = among[found.inside]
    differences = None if found.inside.all() else results.contrast(rows, among)
    sentence = "" if differences is None else in_words(differences)
    yield Text(f"{counted(len(rows), 'row')} selected, and listed below the maps. {sentence}", "hint")
    yield plot(chart, selection=BRUSH)
    if differences is not None:
        names = ["Column", "Effect size (Cliff's delta)", "It is", "Selected rows", "Other rows"]
        yield Grid(differences.head(6).reset_index().set_axis(names, axis=1), "What sets them apart")
    if named_shape(results):
        yield plot(pictures_chart(results, rows.tolist()))
    selected = results.with_columns(pd.DataFrame({"Row": rows + 1}), rows, first=True)
    yield listing(results, selected, "The selected rows")
    yield csv_download("Download the selected rows", lambda: selected, "selected_rows")
    yield Button("Clear the selection", lambda page: page.state.values.pop(f"{view}.{BRUSH}", None))


def _controls(results: ReductionResults, chosen: Chosen) -> Iterator[Control]:
    yield replace(some_models(results, [], results.mapped), label="Maps", placeholder="All of them")
    yield from map_controls(results)


def _blocks(results: ReductionResults, chosen: Chosen) -> Blocks:
    yield from explore(results, results.among_mapped(chosen["models"]), chosen, MAPS.id)
    yield csv_download("Download the coordinates", results.coordinates, "coordinates")


MAPS: View[ReductionResults] = View(
    "maps", "Maps", OVERVIEW, _blocks, _controls, in_report=True, charts={"maps": maps_chart}
)
