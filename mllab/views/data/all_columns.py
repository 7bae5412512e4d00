"""A line about every column."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mllab.analysis.columns import TUKEY, as_numbers, describe, histogram, level_counts, may_be_years, written
from mllab.core.blocks import Grid, Text
from mllab.core.table import Table
from mllab.core.wording import counted, quoted
from mllab.views.blocks import csv_download
from mllab.views.controls import Control, choice
from mllab.views.data.parts import COLUMNS, TALL, all_of, small_share
from mllab.views.view import Blocks, Chosen, View

MOST_LISTED = 300
BARS = 16  # as many as can be told apart in a cell
ORDERS = {
    None: "The table's order",
    "missing": "Most missing",
    "outliers": "Most outliers",
    "distinct": "Most distinct values",
}
HEADINGS = {"mean": "Mean", "median": "Median", "std": "Std. dev.", "min": "Lowest", "max": "Highest"}


def _controls(table: Table, chosen: Chosen) -> Iterator[Control]:
    yield Control("search", "Find a column", "text", "", placeholder="Part of its name")
    yield choice("order", "Order", ORDERS)


def _bars(values: pd.Series) -> list[int]:
    if values.dtype == "category":
        return np.sort(level_counts(values))[::-1][:BARS].tolist()
    if values.dtype.kind not in "iufM" or values.isna().all():
        return []
    return histogram(as_numbers(values.dropna()), BARS)["rows"].tolist()


def _blocks(table: Table, chosen: Chosen) -> Blocks:
    whole = describe(table)
    found = whole[whole.index.str.contains(chosen["search"].strip(), case=False, regex=False)]
    if found.empty:
        yield Text(f"No column's name holds {quoted(chosen['search'])}.", "info")
        return
    if chosen["order"]:
        found = found.sort_values(chosen["order"], ascending=False, kind="stable")
    shown = found.head(MOST_LISTED)
    # As text, because each line has units of its own.
    years = [may_be_years(ends) for ends in shown[["min", "max"]].to_numpy(float)]
    figures = {
        heading: [
            written(cell, year) if pd.notna(cell) else ""
            for cell, year in zip(shown[name], years, strict=True)
        ]
        for name, heading in HEADINGS.items()
    }
    lines = {
        "Column": shown.index,
        "Kind": shown["kind"],
        "Distribution": [
            [] if kind == "id" else _bars(table.frame[name]) for name, kind in shown["kind"].items()
        ],
        "Missing": [small_share(share) if share else "" for share in shown["missing"]],
        "Distinct": shown["distinct"].astype(float),
        **figures,
        "Outliers": shown["outliers"].astype(float),
        "Commonest": shown["commonest"].astype("str"),
    }
    title = counted(len(found), "column")
    if len(shown) < len(found):
        title = f"The first {len(shown):,} of {title}"
    yield Grid(
        pd.DataFrame(lines),
        title,
        bars=["Distribution"],
        figures=["Missing", *figures],
        in_sight=TALL,
    )
    yield Text(
        f"{all_of(len(table.frame))}. An outlier lies more than {TUKEY} times the width of the middle half "
        "beyond it. That makes it unusual, not wrong.",
        "caption",
    )
    yield csv_download("Download these figures", whole.reset_index, "columns")


ALL_COLUMNS = View("all_columns", "All columns", COLUMNS, _blocks, _controls)
