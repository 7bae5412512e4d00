"""Rows and components as pictures, where the columns are pixels."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mllab.analysis.pixels import PictureShape, named_shape, number_columns, pixels_of
from mllab.charts.images import image_grid
from mllab.charts.style import Chart
from mllab.core.blocks import Text
from mllab.core.errors import InputError
from mllab.core.sampling import sample_rows
from mllab.views.blocks import plot
from mllab.views.controls import Control
from mllab.views.reduction.variance import chosen_count, count_controls
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.reduction import ReductionResults

MOST_PICTURES, FEWEST_PIXELS = 24, 9


def pictures_chart(
    results: ReductionResults,
    rows: Sequence[int] | None = None,
    shape: PictureShape | None = None,
    columns: int = 12,
) -> Chart:
    """`rows` are positions in the table; by default a seeded sample."""
    (names, shape), shown = pixels_of(results, shape), _shown(results, rows, MOST_PICTURES)
    pixels = results.table.frame[names].iloc[shown].to_numpy(float, na_value=np.nan)
    captions = _captions(results, shown)
    return image_grid(pixels, shape, "Rows as pictures", captions=captions, columns=columns)


def component_pictures_chart(
    results: ReductionResults, shape: PictureShape | None = None, columns: int = 12
) -> Chart:
    names, shape = pixels_of(results, shape)
    weights = results.loadings.iloc[: len(results.problem.encoder.numbers), :MOST_PICTURES].reindex(names)
    captions = [f"PC{n} {share:.0%}" for n, share in results.variance["share"].head(MOST_PICTURES).items()]
    subtitle = "Each adds ink where it is red and removes it where it is blue."
    return image_grid(
        weights.T.to_numpy(), shape, "Components as pictures", subtitle, captions, columns, True
    )


def denoised_pictures_chart(
    results: ReductionResults,
    count: int | None = None,
    share: float | None = None,
    shape: PictureShape | None = None,
    columns: int = 12,
) -> Chart:
    (names, shape), shown = pixels_of(results, shape), _shown(results, None, columns)
    pair: list[pd.DataFrame] = [results.table.frame, results.denoised(count, share)]
    pixels = np.vstack([frame[names].iloc[shown].to_numpy(float, na_value=np.nan) for frame in pair])
    low, high = np.nanquantile(pixels[len(shown) :], [0.05, 0.99])
    subtitle = f"Below, rebuilt from {results.component_count(count, share)} of the components."
    captions = _captions(results, shown) + ["Denoised"] * len(shown)
    return image_grid(
        pixels,
        shape,
        "Before and after denoising",
        subtitle,
        captions,
        len(shown),
        limits=(max(low, np.nanmin(pixels[: len(shown)])), high),
    )


def _shown(results: ReductionResults, rows: Sequence[int] | None, most: int) -> np.ndarray:
    among = results.problem.rows if rows is None else np.asarray(rows, dtype=int)
    if not len(among) or not np.isin(among, results.problem.rows).all():
        raise InputError(f"Give the positions of some rows, from 0 to {len(results.problem.rows) - 1:,}.")
    return among[sample_rows(len(among), most, results.study.seed)]


def _captions(results: ReductionResults, rows: np.ndarray) -> list[str]:
    return [f"Row {number:,}" for number in results.table.row_numbers(rows)]


def _controls(results: ReductionResults, chosen: Chosen) -> Iterator[Control]:
    for label, known in zip(["Height", "Width"], named_shape(results) or (None, None), strict=True):
        yield Control(label.lower(), label, "number", known, low=1, high=4096, placeholder="In pixels")
    spread = float(results.table.frame[results.problem.encoder.numbers].std().max())
    step = 10.0 ** math.floor(math.log10(spread / 2)) if spread > 0 else 1.0
    most = step * math.ceil(2 * spread / step) if spread > 0 else step
    about = "A standard deviation. Add some to watch PCA remove it."
    yield Control("noise", "Noise to add", "slider", 0.0, low=0.0, high=most, step=step, help=about)
    yield from count_controls(results, chosen, 60)


def _blocks(results: ReductionResults, chosen: Chosen) -> Blocks:
    if not all(shape := (chosen["height"], chosen["width"])):
        yield Text(
            "If each row is a picture with a column for each pixel, give its height and width.", "info"
        )
        return
    yield plot(pictures_chart(results, shape=shape))
    yield plot(component_pictures_chart(results, shape))
    noisy = results.with_noise(chosen["noise"]) if chosen["noise"] else results
    count, said = chosen_count(noisy, chosen)
    yield said
    yield plot(denoised_pictures_chart(noisy, count, shape=shape))


PICTURES = View(
    "pictures",
    "Pictures",
    "PCA",
    _blocks,
    _controls,
    lambda results: (
        results.has_pca and results.problem.encoder.numbers and len(number_columns(results)) >= FEWEST_PIXELS
    ),
    charts={
        "pictures": pictures_chart,
        "component_pictures": component_pictures_chart,
        "denoised_pictures": denoised_pictures_chart,
    },
)
