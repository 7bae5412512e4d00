"""Rows drawn from a density."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from mllab.charts.images import image_grid
from mllab.charts.style import Chart
from mllab.core.blocks import Grid
from mllab.core.errors import InputError
from mllab.tasks.density import fitting
from mllab.tasks.matrix import image_shape, pixel_columns
from mllab.views.blocks import csv_download, plot
from mllab.views.controls import Control, choice, one_model
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.density import DensityResults

MOST_PICTURES = 60


def _lifelike(results: DensityResults) -> list[str]:
    """The models in the order in which to draw from them. Wide histograms mix unrelated cells."""
    wide = len(results.problem.columns) > 2
    # Kernels come nearest to real pictures.
    sharp = results.able_to("kernel") if image_shape(list(results.table.kinds)) else []
    return sorted(results.finished, key=lambda id: (id not in sharp, wide and results.can("bins", id)))


def new_images_chart(
    results: DensityResults, rows: pd.DataFrame | None = None, shape: tuple[int, int] | None = None
) -> Chart:
    """Rows from `sample` as pictures. A `shape` (height, width) is needed unless the names give it."""
    names = [name for name in results.table.kinds if name in results.problem.columns]
    pixels = names if shape else pixel_columns(list(results.table.kinds))
    shape = shape or image_shape(list(results.table.kinds))
    if not shape or shape[0] * shape[1] != len(pixels) or 2 * len({*pixels} & {*names}) < len(pixels):
        raise InputError(f"To draw pictures, give a height and width that multiply to {len(names):,} pixels.")
    if rows is None:
        rows = results.sample(fitting.FIRST_DRAW, next(iter(_lifelike(results)), None))
    real = results.table.frame[pixels].head(2000).apply(pd.to_numeric, errors="coerce")
    # A pixel that never changes has no density, and keeps its value.
    drawn = rows.head(MOST_PICTURES).reindex(columns=pixels).astype(float).fillna(real.median()).to_numpy()
    limits = float(real.min().min()), float(real.max().max())
    return image_grid(drawn, shape, "New rows as pictures", "Drawn from the model", limits=limits)


def _controls(results: DensityResults, chosen: Chosen) -> Iterator[Control]:
    usual = results.picked or _lifelike(results)[0]
    yield replace(one_model(results), default=usual)
    yield Control("count", "How many", "number", fitting.FIRST_DRAW, low=1, high=100_000, step=10)
    if (most := results.most_components) > 2:
        about = "Model the main directions only. With many columns this often gives cleaner rows."
        label = "Through PCA, with components"
        yield Control("components", label, "number", low=1, high=most, placeholder="No PCA", help=about)
    yield Control("turn", "Draw number", "number", 1, low=1, high=10_000)
    pixels = len(results.problem.columns)
    shapes = {
        height: f"{height} by {pixels // height}"
        for height in range(4, pixels // 4 + 1)
        if pixels % height == 0
    }
    if shapes and not image_shape(list(results.table.kinds)):
        yield choice("height", "If the columns are pixels: height by width", {None: "Not pixels"} | shapes)


def _blocks(results: DensityResults, chosen: Chosen) -> Blocks:
    seed = None if chosen["turn"] == 1 else results.study.seed + chosen["turn"]
    rows = results.sample(chosen["count"], chosen["model"], chosen.get("components"), seed)
    yield csv_download("Download the new rows", lambda: rows, "new_rows")
    pixels, height = len(results.problem.columns), chosen.get("height")
    if height or (image_shape(list(results.table.kinds)) and pixels >= 8):
        yield plot(new_images_chart(results, rows, (height, pixels // height) if height else None))
    yield Grid(rows)


NEW_ROWS = View(
    "new_rows", "New rows", "New rows", _blocks, _controls, charts={"new_images": new_images_chart}
)
