"""What the Data page's views share."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mllab.analysis.columns import level_counts
from mllab.analysis.relations import varied
from mllab.core.blocks import Button, Grid
from mllab.core.table import Step, Table
from mllab.core.wording import counted, percentage
from mllab.export.spreadsheet import beside
from mllab.views.controls import Control, choice

COLUMNS, RELATIONS, SHAPE = "Columns", "Relations", "Shape"
MOST_OPTIONS = 500  # levels in a menu
SHOWN_COLUMNS = 200
TALL = 16  # rows in sight, of a table that is all of its view


def of_kind(table: Table, *kinds: str) -> list[str]:
    return [name for name, kind in table.kinds.items() if kind in kinds]


def likely_target(table: Table) -> str | None:
    """The last of the file's own columns that could be one."""
    names = sorted(varied(table, "number", "category"), key=lambda name: "made" not in table.schema[name])
    return names[-1] if names else None


def optional(name: str, label: str, columns: Iterable[str], none: str) -> Control:
    return choice(name, label, {None: none} | {one: one for one in columns})


def level_options(values: pd.Series) -> dict[str, str]:
    """The commonest levels, in the column's order, each shown with its count."""
    counts, levels = level_counts(values), values.cat.categories
    common = np.sort(np.argsort(-counts, kind="stable")[:MOST_OPTIONS])
    return {str(levels[code]): f"{levels[code]} ({counts[code]:,})" for code in common}


def numbered(table: Table, rows: Any, title: str = "", first: Sequence[str] = ()) -> Grid:
    """The rows at these positions, after their numbers. Some columns may be brought to the front."""
    names = list(dict.fromkeys([*first, *table.kinds]))
    frame = table.frame.iloc[rows][names[: SHOWN_COLUMNS - 1]]
    frame = beside(frame, pd.DataFrame({"Row": table.row_numbers(rows)}), first=True)
    if len(names) >= SHOWN_COLUMNS:
        title = f"{title}, with {SHOWN_COLUMNS - 1} of the {len(names):,} columns"
    return Grid(frame, title, exact=[name for name in names if "made" not in table.schema[name]])


def all_of(count: int, total: int | None = None) -> str:
    """Which rows a chart shows, where some may lack a value."""
    if total is None or count == total:
        return f"All {counted(count, 'row')}"
    return f"The {count:,} of {total:,} rows that have a value"


def small_share(share: float) -> str:
    """A percentage that never rounds a few to none."""
    return "< 0.1%" if 0 < share < 0.001 else percentage(share)


def adding(view: str, step: Step, label: str, primary: bool = True) -> Button:
    """It also empties the view's controls, which would otherwise offer the same step again."""

    def press(dataset: Any) -> str:
        said: str = dataset.add_step(step)
        dataset.state.values = {
            key: value for key, value in dataset.state.values.items() if not key.startswith(f"{view}.")
        }
        return said

    return Button(label, press, primary)
