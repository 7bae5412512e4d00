"""What a file's clear columns say about its ambiguous ones."""

from dataclasses import replace

import pandas as pd
import pyarrow as pa

from mllab.tables import codes
from mllab.tables.cells import Grid, matches, spread, trimmed
from mllab.tables.columns import Column, Style
from mllab.tables.options import Options
from mllab.tables.remarks import Remark

SAMPLED_COLUMNS, SAMPLED_ROWS = 100, 200
CLEAR_DECIMAL = {
    mark: rf"^[-+$€£¥]?(\d+[{mark}](\d\d?|\d{{4,}})|(0|\d{{4,}})[{mark}]\d+"
    rf"|[1-9]\d?\d?([{group}]\d{{3}})+[{mark}]\d+|[1-9]\d?\d?([{group}]\d{{3}}){{2,}}) ?[%€]?$"
    for mark, group in (".,", ",.")
}
CLEAR_ORDER = {
    "dmy": r"^(1[3-9]|2\d|3[01])[-/.](0?[1-9]|1[0-2])[-/.]\d{4}\b",
    "mdy": r"^(0?[1-9]|1[0-2])[-/.](1[3-9]|2\d|3[01])[-/.]\d{4}\b",
}


def file_style(grid: Grid, options: Options) -> Style:
    texts = [cells for cells in spread(grid.columns, SAMPLED_COLUMNS) if not isinstance(cells, pd.Series)]
    ends = [
        pa.chunked_array(cells[:SAMPLED_ROWS].chunks + cells[-SAMPLED_ROWS:].chunks, pa.string())
        for cells in texts
    ]
    decimal = grid.decimal or clear_decimal(ends)
    european = grid.detected.get("separator") == "semicolon" or decimal == ","
    order = options.date_order or _only(_joined(ends), CLEAR_ORDER)
    return Style(options.decimal or decimal, order, european, exact_labels=bool(options.exact_labels))


def clear_decimal(columns: list[pa.ChunkedArray]) -> str | None:
    """The decimal mark, if these cells show one and not the other. Answers such as 1,3 have no say."""
    if matches(_joined(columns), CLEAR_DECIMAL[","]).any():
        others = "." if matches(_joined(columns), CLEAR_DECIMAL["."]).any() else None
        columns = [cells for cells in columns if not codes.are_choices(codes.spellings(cells), others)]
    return _only(_joined(columns), CLEAR_DECIMAL)


def _joined(columns: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    return trimmed(pa.chunked_array([chunk for cells in columns for chunk in cells.chunks], pa.string()))


def settle_na(grid: Grid, columns: dict[str, Column]) -> None:
    """Where a file writes NA for a missing number, a rare NA among labels is missing too."""
    doubtful = [column for column in columns.values() if _has_doubtful_na(column)]
    gappy = (
        cells
        for cells, column in zip(grid.columns, columns.values(), strict=True)
        if column.kind == "number" and column.values.dtype.kind == "f" and not isinstance(cells, pd.Series)
    )
    if doubtful and not any(matches(cells, "^ *NA *$").any() for cells in gappy):
        doubtful = [column for column in doubtful if _is_true_or_false(column)]
    for column in doubtful:
        column.values = column.values.remove_categories("NA")
        column.style = replace(column.style, missing=(*column.style.missing, "NA"))
        column.remarks.append(
            Remark("NA was read as missing.", "Keep labels as written", "exact_labels", True)
        )


def _is_true_or_false(column: Column) -> bool:
    return {str(level).lower() for level in column.values.categories} == {"true", "false", "na"}


def _has_doubtful_na(column: Column) -> bool:
    if column.kind != "category" or column.style.exact_labels or "NA" not in column.values.categories:
        return False
    pairs = [level for level in map(str, column.values.categories) if len(level) == 2 and level.isupper()]
    return set(pairs) <= {"NA", "NO"} and (column.values == "NA").mean() < 0.25


def _only(sample: pa.ChunkedArray, patterns: dict[str, str]) -> str | None:
    found = [name for name, pattern in patterns.items() if matches(sample, pattern).any()]
    return found[0] if len(found) == 1 else None
