"""One method's maps at several perplexities, or at several numbers of neighbours."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from mllab.charts.style import Chart
from mllab.core.blocks import Text
from mllab.tasks.reduction.methods import SWEPT
from mllab.views.blocks import csv_download
from mllab.views.controls import Control, choice, several
from mllab.views.reduction.maps import explore, map_controls, maps_chart
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.reduction import ReductionResults

VALUES = (2, 5, 10, 12, 15, 20, 30, 40, 50, 100, 200)


def sweep_chart(
    results: ReductionResults, model: str = "tsne", values: Sequence[float] | None = None, **looks: Any
) -> Chart:
    return maps_chart(results.sweep(model, values), **looks)


def _controls(results: ReductionResults, chosen: Chosen) -> Iterator[Control]:
    models = results.task.models
    yield choice(
        "method",
        "Method",
        {id: models[id].label for id in SWEPT if models[id].default or id in results.finished},
        "tsne",
    )
    param = SWEPT[chosen["method"]]
    yield several(chosen["method"], param.label, VALUES, param.search, most=6)
    yield from map_controls(results)


def _blocks(results: ReductionResults, chosen: Chosen) -> Blocks:
    method = chosen["method"]
    yield Text(
        f"{SWEPT[method].label} sets how many rows count as near. Low values show detail, and high ones the "
        "overall shape. Trust the groups that appear at every value.",
        "caption",
    )
    others = results.sweep(method, sorted(chosen[method]))
    yield from explore(others, others.mapped, chosen, SWEEP.id)
    yield csv_download("Download these coordinates", others.coordinates, f"{method}_coordinates")


SWEEP: View[ReductionResults] = View(
    "sweep", "Perplexity", "Perplexity", _blocks, _controls, charts={"sweep": sweep_chart}
)
