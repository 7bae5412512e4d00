"""Short ways to make the blocks that most views need."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mllab.charts.basics import Chart
from mllab.core.blocks import Download, Grid, Plot
from mllab.core.table import Table
from mllab.export.spreadsheet import to_csv
from mllab.tasks.row_names import row_names

if TYPE_CHECKING:
    from mllab.results.base import Results


def plot(chart: Chart, **more: Any) -> Plot:
    from mllab.charts.vega_lite import vega_lite  # Altair loads with the first chart

    return Plot(vega_lite(chart), **more)


def listing(results: Results[Any], frame: pd.DataFrame, title: str = "", **more: Any) -> Grid:
    """Rows of the user's table, with any columns of ours."""
    shares = [
        name for name in frame if name not in results.table.kinds and name.startswith("probability of ")
    ]
    return Grid(frame, title, shares, list(results.table.kinds), reveals_rows=True, **more)


def numbered_rows(results: Results[Any], rows: np.ndarray, **added: Any) -> pd.DataFrame:
    """The table's rows at these positions, after their numbers and any `added` columns."""
    ours = pd.DataFrame({"Row": results.table.row_numbers(rows), **added})
    return results.with_columns(ours, rows, first=True)


def identities(table: Table, rows: np.ndarray) -> dict[str, Any]:
    """The fields by which a chart's `row_tooltips` tell these rows apart."""
    numbers, names = table.row_numbers(rows), row_names(table, rows)
    return {"row": numbers} if names is None else {"row": numbers, "name": names}


def csv_download(label: str, make: Callable[[], pd.DataFrame], name: str) -> Download:
    return Download(label, lambda: to_csv(make()), f"{name}.csv")
