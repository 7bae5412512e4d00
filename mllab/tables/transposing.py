"""A table whose samples are its columns, turned so that they are its rows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mllab.core.errors import InputError
from mllab.tables.cells import Grid
from mllab.tables.frames import as_text
from mllab.tables.limits import check_shape
from mllab.tables.remarks import Remark

TRANSPOSED = Remark("The table was transposed: each column of the file is a row.")
SAMPLES = "sample"


def transposed(grid: Grid) -> Grid:
    """The first column gives the names, unless it holds measurements or a DataFrame's index has names.

    It comes before any cell is typed, since a row of labels among the numbers would be lost by then.
    """
    samples, columns, count = grid.names, grid.columns, len(grid.columns[0])
    first = as_text(columns[0]).to_pandas()
    if grid.index is not None and grid.index.inferred_type == "string":
        names = list(grid.index)
    elif _measurements(first):
        names = [f"row_{number + 1}" for number in range(count)]
    else:
        names, samples, columns = first.fillna("").str.strip().tolist(), samples[1:], columns[1:]
    if not columns:
        raise InputError("A table with only a column of names cannot be transposed.")
    check_shape(len(columns), count + 1)
    cells = pa.chunked_array([chunk for one in columns for chunk in as_text(one).chunks]).combine_chunks()
    by_row = cells.take(np.arange(len(cells)).reshape(len(columns), count).T.ravel())
    turned = [pa.chunked_array([by_row.slice(row * len(columns), len(columns))]) for row in range(count)]
    if grid.has_header:
        names, turned = [SAMPLES, *names], [pa.chunked_array([samples], pa.string()), *turned]
    return replace(
        grid,
        names=names,
        columns=turned,
        remarks=[*grid.remarks, TRANSPOSED],
        detected=grid.detected | {"transposed": True},
        index=None,
        kinds={SAMPLES: "id"} if grid.has_header and names.count(SAMPLES) == 1 else {},
    )


def was_transposed(schema: Mapping[str, Mapping[str, Any]]) -> bool:
    return any(about.get("transposed") for about in schema.values())


def _measurements(cells: pd.Series) -> bool:
    """Numbers are names only if they could be ids or wavelengths: whole and distinct, or in order."""
    numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
    if numbers.isna().mean() > 0.5:
        return False
    ordered = numbers.is_monotonic_increasing or numbers.is_monotonic_decreasing
    return not (numbers.is_unique and (ordered or (numbers % 1 == 0).all()))
