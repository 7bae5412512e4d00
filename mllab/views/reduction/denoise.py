"""The table rebuilt from its first principal components."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mllab.analysis.pixels import named_shape
from mllab.charts.style import Chart, title
from mllab.core.blocks import Grid, Text
from mllab.views.blocks import csv_download, plot
from mllab.views.reduction.pictures import denoised_pictures_chart
from mllab.views.reduction.variance import by_count, chosen_count, count_controls
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.reduction import ReductionResults


def reconstruction_chart(
    results: ReductionResults, count: int | None = None, share: float | None = None
) -> Chart:
    unscaled = results.problem.scaler is None or (results.problem.scaler.scale_ == 1).all()
    units = "the table's own units" if unscaled else "scaled units"
    heading = title("Reconstruction error", f"A typical cell's change, in {units}.")
    return by_count(results, "error", results.component_count(count, share), "Error (RMSE)", ".3~r", heading)


def _blocks(results: ReductionResults, chosen: Chosen) -> Blocks:
    count, said = chosen_count(results, chosen)
    yield said
    yield plot(reconstruction_chart(results, count), per_line=2)
    errors = results.reconstruction_errors(count).reset_index()
    names = ["Column", "Typical change (RMSE)", "Variance kept"]
    yield Grid(errors.set_axis(names, axis=1), shares=names[2:], per_line=2)
    yield Text(
        "Noise hides in the last components. Rebuilding the numbers from the first ones leaves it out, and "
        "fills their gaps. Other columns stay as they are.",
        "caption",
    )
    if named_shape(results):
        yield plot(denoised_pictures_chart(results, count), reveals_rows=True)
    yield csv_download("Download the cleaned table", lambda: results.denoised(count), "cleaned")


DENOISE = View(
    "denoise",
    "Denoise",
    "PCA",
    _blocks,
    count_controls,
    lambda results: results.has_pca and results.problem.encoder.numbers,
    reveals_rows=False,
    charts={"reconstruction": reconstruction_chart},
)
