"""From a method's points to the panels of a chart."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mllab.analysis.exploring import hover_details
from mllab.analysis.pca import on_components
from mllab.charts.colouring import CHANCE_TO_PERFECT, MOST_LEVELS
from mllab.charts.maps import Brush, Dots, Panel
from mllab.core.sampling import sample_rows
from mllab.tasks.reduction.task import written
from mllab.tasks.row_names import row_names
from mllab.tasks.task import column
from mllab.views.controls import Control, choice

if TYPE_CHECKING:
    from mllab.results.reduction import ReductionResults


@dataclass(frozen=True, eq=False)
class Drawn:
    key: str  # a brush in a link names its map by this
    caption: str
    rows: np.ndarray  # positions in the table, sorted
    points: np.ndarray
    faithfulness: pd.Series  # by position, of the rows that were scored


def as_drawn(
    results: ReductionResults,
    key: str,
    model: str,
    values: Mapping[str, Any],
    among: np.ndarray,
    name: str = "",
) -> Drawn:
    """`values` are those of a map that the catalogue's `model` drew of the rows at `among`."""
    rows, scored = (
        among[sample_rows(len(among), len(values[name]), results.study.seed)]
        for name in ("points", "faithfulness")
    )
    name = name or ", ".join(filter(None, [results.task.models[model].label, written(values["used"])]))
    caption = f"{name} · trust {values['scores']['trustworthiness']:.3f}"
    return Drawn(key, caption, rows, values["points"], pd.Series(values["faithfulness"], scored))


def drawn_map(results: ReductionResults, id: str, across: int = 1, up: int = 2) -> Drawn:
    """Its key is its place in the study, and any other pair of components."""
    entry = results.entry(id)
    key = str(results.study.entries.index(entry))
    drawn = as_drawn(results, key, entry.model, results.values(id), results.problem.rows, results.name(id))
    if (across, up) == (1, 2) or not results.can("loadings", id):
        return drawn
    points, shares = on_components(results, [across, up]), results.variance["share"]
    caption = f"PC{across} ({shares[across]:.1%}) across, PC{up} ({shares[up]:.1%}) up"
    return Drawn(f"{key}_{across}_{up}", caption, drawn.rows, points, drawn.faithfulness * np.nan)


def panels_of(
    results: ReductionResults, maps: Sequence[Drawn], rows: np.ndarray, colour: str | None, faithfulness: bool
) -> list[Panel]:
    panels, shade = [], colour_values(results, colour, rows)
    for n, one in enumerate(maps):
        points = pd.DataFrame(one.points, one.rows).reindex(rows).to_numpy()
        gradient = CHANCE_TO_PERFECT if faithfulness and one.faithfulness.notna().any() else None
        own = one.faithfulness.reindex(rows).rename("Faithfulness") if gradient else shade
        panels.append(Panel(one.key, one.caption, points, own, gradient, legend=n == 0))
    return panels


def dots_of(
    results: ReductionResults, rows: np.ndarray, lit: np.ndarray | None = None, brush: Brush | None = None
) -> Dots:
    details = hover_details(results.table, [results.study.target, *results.features], rows)
    return Dots(
        results.table.row_numbers(rows),
        row_names(results.table, rows),
        details,
        None if lit is None else np.isin(rows, lit),
        brush,
    )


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


def looks_controls(results: ReductionResults) -> Iterator[Control]:
    yield colour_control(results)
    about = "1 means that a point's neighbours on the map are its true neighbours. Red points are misplaced."
    yield Control("faithfulness", "Colour by faithfulness", "toggle", False, help=about, below=True)
