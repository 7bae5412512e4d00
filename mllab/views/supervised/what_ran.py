"""The estimators and parameters that really ran."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mllab.core.blocks import Text
from mllab.views.controls import one_model
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults


def _blocks(results: SupervisedResults, chosen: Chosen) -> Blocks:
    yield Text(f"{results.name()}: {results.task.model(results.entry()).about}")
    weights = {results.labels[entry.id]: weight for entry, weight in results.members()}
    for name, fits in results.fitted_parameters().groupby("model", sort=False):
        if len(weights) > 1:
            yield Text(f"{name}, {weights[name]:.0%} of the blend", "heading")
        alike = fits.groupby("estimator", sort=False)["fit"].agg(", ".join)
        yield Text("\n".join(f"# {where}\n{estimator}" for estimator, where in alike.items()), "code")
    yield Text("In scikit-learn's terms. The final fit is on all rows, and predicts new ones.", "caption")


WHAT_RAN = View("ran", "What ran", "Improve", _blocks, lambda results, chosen: [one_model(results)])
