"""A linear model's equation, or a tree's rules."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mllab.core.blocks import Grid, Text
from mllab.core.wording import figure
from mllab.views.blocks import csv_download
from mllab.views.controls import Control, one_model
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults


def _readable(results: SupervisedResults) -> list[str]:
    return results.able_to("coefficients", "rules")


def _controls(results: SupervisedResults, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results, _readable(results))
    if results.can("rules", chosen["model"]):
        yield Control("depth", "Questions in a rule, at most", "slider", 3, low=1, high=10)


def _blocks(results: SupervisedResults, chosen: Chosen) -> Blocks:
    model = chosen["model"]
    if results.can("rules", model):
        table = results.rules(model, chosen["depth"])
        yield Grid(table)
    else:
        yield Text(results.equation(model), "code")
        table = results.coefficients(model).rename(columns=str).reset_index(allow_duplicates=True)
        yield Grid(table.map(lambda cell: figure(cell, 4) if isinstance(cell, float) else cell))
    yield Text(
        "Fitted on all rows, in the table's own units. A category's levels are measured from its first.",
        "caption",
    )
    yield csv_download("Download this table", lambda: table, "terms")


EQUATION = View("equation", "Equation and rules", "Explain", _blocks, _controls, _readable)
