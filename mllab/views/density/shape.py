"""The fitted densities: curves for one column, heat maps for two."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mllab.analysis.distribution import distribution
from mllab.charts import density
from mllab.charts.style import Chart, plain, title
from mllab.core.catalogue import resolve
from mllab.core.errors import InputError
from mllab.core.sampling import sample_rows
from mllab.core.wording import listed
from mllab.tasks.density import fitting
from mllab.views.blocks import plot
from mllab.views.controls import Control, several, some_models
from mllab.views.view import OVERVIEW, View

if TYPE_CHECKING:
    from mllab.results.density import DensityResults

MOST_DOTS, MOST_FAR = 600, 50


def _first_columns(results: DensityResults) -> list[str]:
    return [results.problem.columns[position] for position in fitting.first_columns(results.problem)]


def _contrasting(results: DensityResults) -> list[str]:
    """The chosen model, and the plainest of the other kinds."""
    order = list(results.task.models)
    plainest = {}
    for id in sorted(results.finished, key=lambda id: order.index(results.entry(id).model), reverse=True):
        plainest[results.task.model(results.entry(id)).can[0]] = id
    others = [plainest[kind] for kind in ("kernel", "bins", "mixture") if kind in plainest]
    return list(dict.fromkeys([results.entry().id, *others, *results.finished]))[:3]


def density_chart(
    results: DensityResults,
    columns: Sequence[str] | None = None,
    models: Sequence[str] | None = None,
    **params: Any,
) -> Chart:
    """Curves for one column, heat maps for two. `params` draw the models with another setting."""
    positions, pictures = column_positions(results, columns), {}
    for entry in map(results.entry, results.leading(models or _contrasting(results))):
        if params:
            entry = replace(
                entry, params=resolve(results.task.model(entry).params, params, results.labels[entry.id])
            )
        if params or positions != column_positions(results, None):
            picture = fitting.picture(results.problem, results.joint(entry).model_, positions)
        else:
            picture = results.overview(entry.id)["picture"]
        pictures[results.labels[entry.id]] = picture
    rows = dict.fromkeys(pictures, np.arange(len(results.problem.X)))
    return draw_densities(results, pictures, positions, rows, "The final models.")


def column_positions(results: DensityResults, columns: Sequence[str] | None) -> list[int]:
    names = [columns] if isinstance(columns, str) else list(columns or _first_columns(results))
    if len(names) > 2 or len({*names} & {*results.problem.columns}) < len(names):
        raise InputError(f"Choose one or two of {listed(results.problem.columns)}.")
    if results.problem.places and len(names) < 2:
        raise InputError("Places are drawn by both latitude and longitude. Choose both.")
    return sorted(map(results.problem.columns.index, names))


def draw_densities(
    results: DensityResults,
    pictures: dict[str, np.ndarray],
    positions: list[int],
    rows: dict[str, np.ndarray],
    subtitle: str,
    by: str | None = None,
) -> Chart:
    problem, side = results.problem, len(next(iter(pictures.values())))
    names = [problem.columns[position] for position in positions]
    values = problem.X[:, [problem.numeric[position] for position in positions]]
    axes = [
        density.Axis(name, fitting.axis(problem, position, side), name in problem.encoder.dates, own)
        for name, position, own in zip(names, positions, values.T, strict=True)
    ]
    far = np.any([axis.beyond(own) for axis, own in zip(axes, values.T, strict=True)], axis=0)

    def marked(own: np.ndarray) -> np.ndarray:
        """Some of these rows, and the furthest of those that lie beyond the axes."""
        beyond = own[far[own]]
        ends = [
            beyond[np.argsort(sign * column[beyond])[:MOST_FAR]] for column in values.T for sign in (1, -1)
        ]
        return values[np.union1d(own[sample_rows(len(own), MOST_DOTS)], np.concatenate(ends))]

    heading = f"Density of {' and '.join(names)}"
    if len(axes) == 1:
        rug = marked(np.arange(len(values)))[:, 0]
        return _curves(pictures, axes[0], values[:, 0], rows if by else {}, rug, heading, subtitle, by)
    subtitle += " The dots are rows."
    if far.any():
        subtitle += " A triangle is one that lies beyond the edge."
    dots = {name: marked(own) for name, own in rows.items()}
    if problem.places:  # north is up
        pictures, axes = {name: picture.T for name, picture in pictures.items()}, axes[::-1]
        dots = {name: own[:, ::-1] for name, own in dots.items()}
    return density.heat_maps(pictures, axes[0], axes[1], dots, title(heading, subtitle))


def _curves(
    pictures: dict[str, np.ndarray],
    axis: density.Axis,
    values: np.ndarray,
    groups: dict[str, np.ndarray],
    rug: np.ndarray,
    heading: str,
    subtitle: str,
    by: str | None,
) -> Chart:
    """Over the histogram of all the values, or of each group's."""
    low, high = axis.values[[0, -1]] / axis.unit
    found = {
        name: distribution(values[own], low, high)
        for name, own in (groups or {"": np.arange(len(values))}).items()
    }
    bars = pd.concat([own.bars.assign(name=name) for name, own in found.items()])
    heaps = pd.concat([own.heaps.assign(name=name) for name, own in found.items()])
    pins = "A pin is a heap of equal values, with its share of the rows." if len(heaps) else ""
    titled = title(heading)
    titled.subtitle = list(
        filter(None, [f"{plain(subtitle)} The bars are the rows themselves.", pins, axis.about])
    )
    return density.curves(pictures, axis, rug[~np.isnan(rug)], bars, heaps, titled, by)


def column_controls(results: DensityResults) -> Iterator[Control]:
    if len(results.problem.columns) > 1 and not results.problem.places:
        label = "Columns: one for curves, two for heat maps"
        yield several("columns", label, results.problem.columns, _first_columns(results), most=2)


SHAPE: View[DensityResults] = View(
    "shape",
    "Shape",
    OVERVIEW,
    lambda results, chosen: [plot(density_chart(results, chosen.get("columns"), chosen["models"]))],
    lambda results, chosen: [*column_controls(results), some_models(results, _contrasting(results))],
    in_report=True,
    charts={"density": density_chart},
)
