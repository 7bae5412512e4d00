"""The kind of every column, where that takes the whole table to tell."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mllab.core.errors import InputError
from mllab.core.table import Kind, why_unusable
from mllab.core.wording import listed, quoted, words_of
from mllab.tables import codes, conventions, dates, identifiers, numbers
from mllab.tables.cells import Grid
from mllab.tables.columns import Column, infer, read_as
from mllab.tables.options import Options
from mllab.tables.remarks import Remark
from mllab.tables.trimming import name_columns

ROWS_WORTH_THREADS = 50_000
COUNTER = Remark("the numbers look like ids, not measurements.", "Use them as numbers", "kinds", "number")
CODES = Remark("the numbers were read as codes, going by the name.", "Use them as numbers", "kinds", "number")
DAY_COUNT = Remark("the numbers were read as dates.", "Keep them as numbers", "kinds", "number")


def type_columns(grid: Grid, options: Options) -> dict[str, Column]:
    is_index = grid.has_header and not grid.names[0].strip()  # as pandas and R export it
    name_columns(grid)
    if unknown := [name for name in options.columns_named() if name not in grid.names]:
        raise InputError(f"There is no column {listed(unknown)}. Choose from {listed(grid.names, 12)}.")
    usual, kinds = conventions.file_style(grid, options), options.kinds or {}

    def type_column(position: int) -> Column:
        name, cells = grid.names[position], grid.columns[position]
        style = replace(usual, missing=tuple(options.stand_ins(name)))
        if name not in kinds and name in grid.kinds:
            return read_as(grid.kinds[name], cells, style, name)
        column = read_as(kinds[name], cells, style, name) if name in kinds else infer(name, cells, style)
        if name in kinds and column.remarks and pd.isna(column.values).all():
            raise InputError(f"No cell of {quoted(name)} reads as a {kinds[name]}. Choose another kind.")
        if name not in kinds and position == 0 and is_index and _can_be_index(column):
            return replace(column, kind="id") if column.kind == "number" else read_as("id", cells, style)
        if name not in kinds and column.kind == "number":
            column = _unmasked(column, grid, position)
        if column.kind == "number" and (value := numbers.likely_stand_in(column.values)) is not None:
            text = f"{value} lies far from the other values and may stand for a missing one."
            column.remarks.append(Remark(text, f"Treat {value} as missing", "missing", str(value)))
        return column

    with ThreadPoolExecutor(min(8, pa.cpu_count())) as pool:
        apply: Any = pool.map if len(grid.columns[0]) > ROWS_WORTH_THREADS else map
        columns = dict(zip(grid.names, apply(type_column, range(len(grid.names))), strict=True))
    conventions.settle_na(grid, columns)
    # With nothing but a target beside it, a column that counts the rows is the feature.
    counters = [column for column in columns.values() if COUNTER in column.remarks]
    if counters and sum(not why_unusable(column.values, column.kind) for column in columns.values()) < 2:
        for column in counters:
            column.kind = "number"
            column.remarks.remove(COUNTER)
    return columns


def _can_be_index(column: Column) -> bool:
    return column.values.dtype.kind not in "fM" and pd.Index(column.values).is_unique


def _unmasked(column: Column, grid: Grid, position: int) -> Column:
    """A column of numbers as the dates, ids or codes that it really holds, if it does."""
    name, values = grid.names[position], column.values
    words = words_of(name)
    named_id, named_date = identifiers.ID_NAME.search(words), identifiers.DATE_NAME.search(words)
    if (named_id or named_date) and not np.isnan(values).all():
        values = numbers.tightened(values[~np.isnan(values)])
        low, high = values.min(), values.max()
        day_counts = named_date and (20_000 < low <= high < 60_000 or 19e6 < low <= high < 21e6)
        if day_counts and not np.isnat(dates.from_numbers(values)).any():
            return Column(
                "date", dates.from_numbers(column.values), column.style, [*column.remarks, DAY_COUNT]
            )
    kind: Kind = "number"
    if values.dtype.kind == "i" and not column.style.durations:
        kind = identifiers.integer_kind(words, values, position == 0, not grid.has_header or name.isdecimal())
    if kind == "number" and codes.CODE_NAME.search(words) and 2 < pd.Series(values).nunique() < len(values):
        labels = read_as("category", grid.columns[position], column.style)
        labels.remarks.append(CODES)
        return labels
    if kind == "id" and column.values.dtype.kind == "i":
        return Column(kind, values, column.style, [] if named_id else [COUNTER])
    return column if kind == "number" else read_as(kind, grid.columns[position], column.style)
