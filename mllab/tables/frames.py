"""DataFrames and Parquet files, whose columns may be typed already."""

import hashlib

import numpy as np
import pandas as pd
import pyarrow as pa

from mllab.core.errors import InputError
from mllab.tables.cells import Cells, Grid, text_cells

NUMERIC_OBJECTS = {"floating", "mixed-integer-float", "decimal"}  # integers go as text, which keeps long ones


def read_frame(frame: pd.DataFrame) -> Grid:
    if frame.shape[0] == 0 or frame.shape[1] == 0:
        raise InputError("The table is empty. Give one with at least one row and one column.")
    names = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame]
    columns = [_plain(series) for _, series in frame.items()]
    return Grid(names, columns, detected={"format": "dataframe"}, index=frame.index)


def content_digest(grid: Grid) -> bytes:
    digest = hashlib.sha256(repr(grid.names).encode())
    digest.update(pd.util.hash_pandas_object(grid.index).to_numpy())
    for cells in grid.columns:
        if isinstance(cells, pd.Series) and isinstance(cells.dtype, np.dtype):
            digest.update(cells.dtype.str.encode() + cells.to_numpy().tobytes())
        else:
            series = cells if isinstance(cells, pd.Series) else cells.to_pandas()
            digest.update(repr(series.dtype).encode())
            digest.update(pd.util.hash_pandas_object(series, index=False).to_numpy())
    return digest.digest()


def as_text(cells: Cells) -> pa.ChunkedArray:
    if not isinstance(cells, pd.Series):
        return cells
    if cells.dtype.kind == "f":  # pandas turns the code 20 into 20.0 when another cell is missing
        return text_cells(cells.astype("str").str.removesuffix(".0"))
    return text_cells(cells.astype("str"))


def _plain(series: pd.Series) -> Cells:
    """One of: int64, float64, naive datetime64, a Categorical, or text."""
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.CategoricalDtype):
        simple = series.cat.categories.inferred_type in ("string", "integer", "boolean", "floating")
        return series if simple else series.map(str, na_action="ignore").astype("category")
    if isinstance(series.dtype, pd.PeriodDtype):
        return series.dt.to_timestamp()
    held = pd.api.types.infer_dtype(series) if series.dtype == object else ""
    if series.dtype.kind == "b" or held == "boolean":
        return series.astype(object).astype(pd.CategoricalDtype([False, True]))
    if series.dtype.kind == "M":
        dates = series if isinstance(series.dtype, np.dtype) else pd.to_datetime(series, utc=True)
        return dates if dates.dt.tz is None else dates.dt.tz_convert(None)
    if series.dtype.kind == "m":
        return series.dt.total_seconds().astype("float64")
    if series.dtype.kind == "i" and not series.hasnans:
        return series.astype("int64")
    if series.dtype.kind in "iuf" and (series.dtype.kind == "f" or not (series.abs() > 2**53).any()):
        return series.astype("float64")
    if held == "bytes":
        series = series.str.decode("utf-8", "replace")
    try:
        if held in NUMERIC_OBJECTS:
            return series.map(float, na_action="ignore").astype("Float64").astype("float64")
        return as_text(series.map(str, na_action="ignore") if held.startswith("mixed") else series)
    except (UnicodeError, OverflowError) as error:
        raise InputError(f"Column {series.name!r} holds unreadable values. Drop or convert it.") from error
