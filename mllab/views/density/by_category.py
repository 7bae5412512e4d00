"""A density for each level of a category."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mllab.charts.style import Chart
from mllab.core.errors import InputError
from mllab.core.wording import quoted
from mllab.tasks.density import fitting
from mllab.tasks.density.problem import FEWEST_ROWS, groups_of
from mllab.tasks.task import column
from mllab.views.blocks import plot
from mllab.views.controls import Control, choice, one_model
from mllab.views.density.shape import column_controls, column_positions, draw_densities
from mllab.views.view import Chosen, View

if TYPE_CHECKING:
    from mllab.results.density import DensityResults


def split_chart(
    results: DensityResults,
    by: str | None = None,
    columns: Sequence[str] | None = None,
    model: str | None = None,
) -> Chart:
    """A model fitted to each level of the column `by` on its own."""
    if (by := by or results.study.target) is None:
        raise InputError("Choose a category to split by.")
    entry, positions = results.entry(model), column_positions(results, columns)
    groups = groups_of(results.table.frame[column(results.table, by)].iloc[results.problem.rows])
    if not groups:
        raise InputError(f"No value of {quoted(by)} has {FEWEST_ROWS} rows. Split by another column.")
    if (by, positions) == (results.study.target, column_positions(results, None)):
        found = results.outcomes[entry.id][-1].values
    else:
        members = [rows.tolist() for rows in groups.values()]
        found = results.computed(fitting.split, entry, groups=members, columns=positions)
    pictures = dict(zip(groups, found["pictures"], strict=True))
    return draw_densities(
        results, pictures, positions, groups, f"{results.labels[entry.id]}, fitted to each {by}.", by
    )


def _categories(results: DensityResults) -> list[str]:
    names = [name for name, kind in results.table.kinds.items() if kind == "category"]
    return [name for name in dict.fromkeys([results.study.target, *names]) if name]


def _controls(results: DensityResults, chosen: Chosen) -> Iterator[Control]:
    yield choice("by", "Split by", _categories(results))
    yield one_model(results)
    yield from column_controls(results)


BY_CATEGORY = View(
    "split",
    "By category",
    "Explore",
    lambda results, chosen: [plot(split_chart(results, chosen["by"], chosen.get("columns")))],
    _controls,
    _categories,
    charts={"split": split_chart},
)
