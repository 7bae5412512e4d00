"""Ordering and merging a category's levels."""

from collections.abc import Iterator

from mllab.analysis.columns import level_counts
from mllab.core.blocks import Caveat, Text
from mllab.core.table import Table
from mllab.core.wording import listed
from mllab.steps import described, with_step
from mllab.views.blocks import plot
from mllab.views.controls import Control, choice, several
from mllab.views.data.distribution import distribution_chart
from mllab.views.data.parts import SHAPE, adding, level_options, of_kind
from mllab.views.view import Blocks, Chosen, View

ORDERING = (
    "Pick the levels from lowest to highest. Charts then follow that order, and models get it as 1, 2, 3."
)


def _categories(table: Table) -> list[str]:
    return [name for name in of_kind(table, "category") if name not in table.unusable]


def _picking(table: Table, chosen: Chosen, label: str) -> Iterator[Control]:
    names = _categories(table)
    many = (name for name in names if len(table.schema[name]["levels"]) > 2)
    yield choice("column", "Category", names, next(many, None))
    name = chosen["column"]
    yield several(f"levels.{name}", label, level_options(table.frame[name]), [], placeholder="Choose some")


def _order(table: Table, chosen: Chosen) -> Blocks:
    name, levels = chosen.values()
    if len(levels) < 2:
        yield Text(ORDERING, "caption")
        yield plot(distribution_chart(table, name))
        return
    step = {"step": "order", "column": name, "levels": levels}
    shaped = with_step(table, step)
    yield Text(described(shaped.steps[-1]))
    if rest := [level for level in table.schema[name]["levels"] if str(level) not in levels]:
        yield Caveat(f"Not placed yet, and so missing in the new column: {listed(rest)}.")
    yield adding("order_levels", step, "Order the levels")
    yield plot(distribution_chart(shaped, name))


def _merge_controls(table: Table, chosen: Chosen) -> Iterator[Control]:
    yield from _picking(table, chosen, "Levels to merge")
    yield Control("rare", "And all with fewer rows than", "number", low=2, high=10**9, placeholder="No limit")
    yield Control("into", "Call them", "text", "", placeholder="Chosen for you")


def _merge(table: Table, chosen: Chosen) -> Blocks:
    name, levels, rare, into = chosen.values()
    values = table.frame[name]
    rarest = values.cat.categories[level_counts(values) < (rare or 0)]
    levels = list(dict.fromkeys([*levels, *map(str, rarest)]))
    if len(levels) < (1 if into.strip() else 2):
        yield Text("Pick two or more levels to merge, or one to rename.", "caption")
        yield plot(distribution_chart(table, name))
        return
    step = {"step": "merge", "column": name, "levels": levels, "into": into.strip() or None}
    shaped = with_step(table, step)
    yield Text(described(shaped.steps[-1]))
    yield adding("merge_levels", step, "Merge the levels")
    yield plot(distribution_chart(shaped, name))


ORDER_LEVELS = View(
    "order_levels",
    "Order levels",
    SHAPE,
    _order,
    lambda table, chosen: _picking(table, chosen, "Levels, lowest first"),
    _categories,
)
MERGE_LEVELS = View("merge_levels", "Merge levels", SHAPE, _merge, _merge_controls, _categories)
