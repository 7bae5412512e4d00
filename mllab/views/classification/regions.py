"""Decision regions: classifiers fitted again on a plane, where their boundaries can be seen."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd

from mllab.charts.style import GREY, Chart, colour_scale, panels, plain, title, tooltips
from mllab.core.errors import InputError
from mllab.core.sampling import sample_rows
from mllab.core.trial import Trial, fingerprint
from mllab.estimators.encoding import ColumnEncoder
from mllab.tasks.folds import Folds
from mllab.tasks.plane import plane
from mllab.tasks.preparation import preparer
from mllab.tasks.supervised import inspection
from mllab.tasks.task import column
from mllab.views.blocks import plot
from mllab.views.controls import Control, several, some_models
from mllab.views.view import Chosen, View

if TYPE_CHECKING:
    from mllab.results.classification import ClassificationResults

ROWS, CELLS_ACROSS, MOST_MODELS = 400, 70, 6


def _drawable(results: ClassificationResults) -> list[str]:
    unable = results.able_to("blend", "baseline", "text_only")
    return [id for id in results.finished if id not in unable]


def regions_chart(
    results: ClassificationResults, models: Sequence[str] | None = None, columns: Sequence[str] | None = None
) -> Chart:
    ids = [results.entry(id).id for id in models or _drawable(results)[:3]]
    if not ids or len(ids) > MOST_MODELS or set(ids) - set(_drawable(results)):
        raise InputError(f"Choose up to {MOST_MODELS} of these models: {', '.join(_drawable(results))}.")
    problem = results.problem
    rows, points, axes = _plane(results, columns)
    units = pd.factorize(problem.folds.units[rows])[0]
    flat = replace(
        problem,
        key=fingerprint(problem.key, "plane", axes),
        encoder=ColumnEncoder(["x", "y"], [], {}, []),
        X=points,
        y=problem.y[rows],
        folds=Folds(np.zeros(len(rows), int), units, []),
    )
    pad = np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0) / 20, 1)
    edges = np.linspace(points.min(axis=0) - pad, points.max(axis=0) + pad, CELLS_ACROSS + 1).T
    grid = np.column_stack([axis.ravel() for axis in np.meshgrid(*(edges[:, 1:] + edges[:, :-1]) / 2)])
    found = results.compute(
        [Trial(inspection.regions, results.study.entry(id), {"grid": grid}) for id in ids], flat
    )
    labels = np.array([str(label) for label in problem.labels], object)
    dots = pd.DataFrame({"x": points[:, 0], "y": points[:, 1], "label": labels[flat.y]})
    parts = []
    for id, one in zip(ids, found, strict=True):
        drawn = {"region": _strips(labels[one["region"]], edges), "row": dots}
        if "margin" in one:
            drawn["margin"] = _strips(one["margin"], edges).query("label").drop(columns="label")
        if "support" in one:
            drawn["support"] = dots.iloc[one["support"]]
        parts += [frame.assign(part=part, model=results.labels[id]) for part, frame in drawn.items()]
    subtitle = f"Fitted again on these two axes and the {len(rows):,} rows shown."
    if any("support" in one for one in found):
        subtitle += " Grey band: margin. Rings: support vectors."
    return _drawn(pd.concat(parts), axes, results.target, list(labels), subtitle)


def _plane(
    results: ClassificationResults, columns: Sequence[str] | None
) -> tuple[np.ndarray, np.ndarray, tuple[str, str]]:
    """Some rows, their places and the names of the axes: two columns, or two principal components."""
    problem, numbers = results.problem, results.problem.encoder.numbers
    if columns is None and problem.X.shape[1] == len(numbers) == 2:
        columns = numbers
    if columns is None:
        rows = sample_rows(len(problem.y), ROWS)
        X = preparer(problem.encoder, "scaled", results.study.scaling, 0).fit_transform(problem.X[rows])
        if X.shape[1] < 2:
            raise InputError("Decision regions need two features.")
        flat = plane(X, [])
        return rows, (X - X.mean(axis=0)) @ flat.axes.T, flat.names
    names = [column(results.table, name) for name in columns]
    if len(set(names)) != 2 or not set(names) <= set(numbers):
        raise InputError("Choose two different features that are numbers.")
    points = problem.X[:, [numbers.index(name) for name in names]].astype(float)
    complete = np.flatnonzero(~np.isnan(points).any(axis=1))
    if len(complete) < 4:
        raise InputError("Too few rows have both of these columns. Choose others.")
    rows = complete[sample_rows(len(complete), ROWS)]
    return rows, points[rows], (names[0], names[1])


def _strips(cells: np.ndarray, edges: np.ndarray) -> pd.DataFrame:
    """Runs of equal cells along each row of the grid, which are far fewer than the cells."""
    starts = np.flatnonzero((np.arange(len(cells)) % CELLS_ACROSS == 0) | (cells != np.roll(cells, 1)))
    row, first = np.divmod(starts, CELLS_ACROSS)
    after = first + np.diff(starts, append=len(cells))
    x, y = edges
    return pd.DataFrame(
        {"x": x[first], "x2": x[after], "y": y[row], "y2": y[row + 1], "label": cells[starts]}
    )


def _drawn(
    frame: pd.DataFrame, axes: tuple[str, str], target: str, labels: list[str], subtitle: str
) -> Chart:
    """`frame` has model, part, label, x and y. A "region" or "margin" is a strip that ends at x2 and y2."""

    def part(name: str) -> alt.Chart:
        tight = alt.Scale(zero=False, nice=False)
        place = (
            alt.X("x:Q", title=plain(axes[0]), scale=tight),
            alt.Y("y:Q", title=plain(axes[1]), scale=tight),
        )
        return alt.Chart().transform_filter(alt.datum.part == name).encode(*place)

    colour = alt.Color(
        "label:N",
        scale=colour_scale(labels),
        legend=alt.Legend(title=plain(target), orient="bottom", columns=5, symbolOpacity=1),
    )
    tips = tooltips(frame, label=target, x=axes[0], y=axes[1])
    layers = [
        part("region").mark_rect(opacity=0.3).encode(colour, x2="x2:Q", y2="y2:Q"),
        part("margin").mark_rect(color=GREY, opacity=0.35).encode(x2="x2:Q", y2="y2:Q"),
        part("support").mark_point(color=GREY, size=70, strokeWidth=1.2, opacity=1),
        part("row").mark_circle(size=22, opacity=0.9).encode(colour, tooltip=tips),
    ]
    return panels(
        alt.layer(*layers, data=frame), list(frame["model"].unique()), title("Decision regions", subtitle)
    )


def _controls(results: ClassificationResults, chosen: Chosen) -> Iterator[Control]:
    ids, numbers = _drawable(results), results.problem.encoder.numbers
    usual = dict.fromkeys([str(results.preferred(ids)), *ids[:2], *results.able_to("margin"), *ids])
    yield some_models(results, list(usual)[:3], ids, MOST_MODELS)
    both = numbers if len(numbers) == len(results.features) == 2 else []
    yield several("columns", "Two columns", numbers, both, most=2, placeholder="Two principal components")


REGIONS = View(
    "regions",
    "Decision regions",
    "Explain",
    lambda results, chosen: [plot(regions_chart(results, chosen["models"], chosen["columns"] or None))],
    _controls,
    _drawable,
    charts={"regions": regions_chart},
)
