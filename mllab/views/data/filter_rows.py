"""Keep or leave out rows by a condition."""

from collections.abc import Iterator

import numpy as np

from mllab.core.blocks import Text
from mllab.core.table import Table
from mllab.core.wording import counted
from mllab.steps import described, with_step
from mllab.steps.rows import TESTS, tests_for
from mllab.steps.wording import DATE_TESTS
from mllab.views.blocks import plot
from mllab.views.controls import Control, choice, several
from mllab.views.data.distribution import distribution_chart
from mllab.views.data.parts import SHAPE, adding, level_options, numbered
from mllab.views.view import Blocks, Chosen, View

ACTIONS = {"keep": "Keep rows", "leave_out": "Leave out rows"}
MOST_LISTED = 100


def _controls(table: Table, chosen: Chosen) -> Iterator[Control]:
    yield choice("action", "Action", ACTIONS)
    usable = (name for name in table.kinds if name not in table.unusable)
    yield choice("column", "Where", list(table.kinds), next(usable, None))
    name = chosen["column"]
    values = table.frame[name]
    words = TESTS | DATE_TESTS if values.dtype.kind == "M" else TESTS
    yield choice("test", "Condition", {test: words[test] for test in tests_for(table.kinds[name], values)})
    if chosen["test"] == "one_of":
        yield several(f"levels.{name}", "Levels", level_options(values), [], placeholder="Choose some")
    elif chosen["test"] != "missing":
        for label in ("From", "To") if chosen["test"] in ("between", "outside") else ("Value",):
            if values.dtype.kind in "iuf":
                yield Control(f"{label}.{name}", label, "number", placeholder="A number")
            else:
                example = "2024-12-31" if values.dtype.kind == "M" else "Some text"
                yield Control(f"{label}.{name}", label, "text", "", placeholder=example)


def _blocks(table: Table, chosen: Chosen) -> Blocks:
    action, name, test, *given = chosen.values()
    drawable = table.kinds[name] != "text" and name not in table.unusable
    if any(value in (None, "", []) for value in given):
        yield Text("Complete the condition to see which rows it would keep.", "caption")
        if drawable:
            yield plot(distribution_chart(table, name))
        return
    step = {"step": action, "column": name, "test": test, "value": given[0] if len(given) == 1 else given}
    shaped, count = with_step(table, step), len(table.frame)
    if not (lost := shaped.left_out[-1]):
        yield Text("This would leave out no row.", "info")
        return
    yield Text(f"{described(shaped.steps[-1])} That keeps {count - lost:,} of the {count:,} rows.")
    if test != "missing" and (absent := int(table.frame[name].isna().sum())):
        fate = "are left out too" if action == "keep" else "stay"
        yield Text(f"Rows with no value, of which there are {absent:,}, {fate}.", "caption")
    yield adding("filter_rows", step, f"Leave out {counted(lost, 'row')}")
    kept = np.isin(table.row_numbers(np.arange(count)), shaped.row_numbers(np.arange(count - lost)))
    if drawable:
        yield plot(distribution_chart(table, name, kept=kept))
    title = (
        "The rows that would be left out"
        if lost <= MOST_LISTED
        else f"The first {MOST_LISTED} that would be left out"
    )
    yield numbered(table, np.flatnonzero(~kept)[:MOST_LISTED], title, [name])


FILTER_ROWS = View("filter_rows", "Filter rows", SHAPE, _blocks, _controls)
