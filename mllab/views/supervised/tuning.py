"""Trying other parameters for the leading models."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mllab.core.blocks import Button, Grid, Text
from mllab.tasks.supervised.tuning import BUDGET
from mllab.views.controls import for_param
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults


def _blocks(results: SupervisedResults, chosen: Chosen) -> Blocks:
    yield Text(
        "Try other parameters for the three leading models, and add the outcome as new rows. "
        "Each fold chooses inside its own training rows, so the new scores are as honest as the others."
    )
    yield Button(
        "Tune the leading models", lambda page: page.begin(results.start_tuning(chosen["seconds"])), True
    )
    if len(tuned := results.tuned_parameters):
        named = tuned.assign(model=tuned["model"].map(results.labels))
        yield Grid(named, "What each fold chose", exact=list(named))
        yield Text(
            "An empty cell kept the model's default. The exported script repeats the same search.", "caption"
        )


TUNING: View[SupervisedResults] = View(
    "tuning", "Tuning", "Improve", _blocks, lambda results, chosen: [for_param(BUDGET)], reveals_rows=False
)
