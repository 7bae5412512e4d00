"""Why a model has as many clusters as it has."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from mllab.charts.search import search_curves
from mllab.charts.style import Chart, title
from mllab.core.blocks import Text
from mllab.core.errors import InputError
from mllab.views.blocks import plot
from mllab.views.controls import one_model
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.clustering import ClusteringResults

CURVES = {
    "separation": ("Density gap", "The highest above 0 is chosen."),
    "silhouette": ("Silhouette", "Higher is tidier. It favours round clusters."),
    "inertia": ("Spread within clusters", "The elbow: look for where the fall levels off."),
    "bic": ("BIC", "Lower fits better. It counts Gaussian components, not gaps."),
}


def _curve(score: str, results: ClusteringResults, model: str | None = None) -> Chart:
    if (
        id := results.mixture(model) if score == "bic" else model or results.preferred(results.swept)
    ) not in results.swept:
        raise InputError("Only one k was tried. Leave k unset to have it chosen.")
    values, (name, advice) = results.values(id), CURVES[score]
    heading, curves = title(f"{name}: {results.name(id)}", advice), values["curves"]
    return search_curves(curves["tried"], {name: curves[score]}, values["setting"], "Clusters (k)", heading)


def _blocks(results: ClusteringResults, chosen: Chosen) -> Blocks:
    for score in ("separation", "silhouette", "inertia"):
        yield plot(_curve(score, results, chosen["model"]), per_line=2)
    if mixture := results.preferred([id for id in results.mixtures if id in results.swept]):
        yield plot(_curve("bic", results, mixture), per_line=2)
    yield Text(
        "The dashed line is the chosen k: the most clusters that real gaps part, or with no gap the best "
        "silhouette. To use another, set k under Models and settings.",
        "caption",
    )


CHOOSING_K = View(
    "k",
    "Choosing k",
    "Performance",
    _blocks,
    lambda results, chosen: [one_model(results, results.swept)],
    lambda results: results.swept,
    reveals_rows=False,
    in_report=True,
    charts={"elbow" if score == "inertia" else score: partial(_curve, score) for score in CURVES},
)
