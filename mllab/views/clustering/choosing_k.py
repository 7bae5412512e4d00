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
    "quality": ("Quality", "The highest is chosen."),
    "separation": ("Density gap", "Above 0, the rows thin out between the clusters."),
    "silhouette": ("Silhouette", "Higher is tidier. It favours round clusters."),
    "inertia": ("Spread within clusters", "The elbow: look for where the fall levels off."),
    "bic": ("BIC", "Lower fits better. It counts Gaussian components, not gaps."),
}


def _curve(score: str, results: ClusteringResults, model: str | None = None) -> Chart:
    id = results.mixture(model) if score == "bic" else model or results.preferred(results.swept)
    if id not in results.swept:
        raise InputError("Only one k was tried. Leave k unset to have it chosen.")
    values, (name, advice) = results.outcomes[id][0].values, CURVES[score]
    if score not in values["curves"]:
        raise InputError(f"{name} was not measured when these models were fitted. Fit them again.")
    heading, curves = title(f"{name}: {results.name(id)}", advice), values["curves"]
    return search_curves(curves["tried"], {name: curves[score]}, values["setting"], "Clusters (k)", heading)


def _blocks(results: ClusteringResults, chosen: Chosen) -> Blocks:
    for score in ("quality", "separation", "silhouette", "inertia"):
        if score in results.outcomes[chosen["model"]][0].values["curves"]:
            yield plot(_curve(score, results, chosen["model"]), per_line=2)
    if mixture := results.preferred([id for id in results.mixtures if id in results.swept]):
        yield plot(_curve("bic", results, mixture), per_line=2)
    yield Text(
        "The dashed line is the chosen k: that of the leaderboard. Quality joins the density gap and the "
        "silhouette, and is lowered where a k that would have won proves unstable.",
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
