"""Rows and columns that belong to the file but not to the table, and names for the rest."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mllab.core.errors import InputError
from mllab.core.wording import counted, listed
from mllab.tables.cells import Grid, among, trimmed
from mllab.tables.footers import drop_footer, drop_legend
from mllab.tables.remarks import Remark, excerpt

MOST_STRAY_CELLS = 3


def trim(grid: Grid, keep_rows: bool) -> None:
    """Drop empty rows, repeated headers, footers and unnamed empty columns from a grid of text."""
    _drop_stray_cells(grid)
    if not keep_rows:
        drop_legend(grid)
    rows = len(grid.columns[0])
    firsts = trimmed(grid.columns[0]).fill_null("")
    empty = _rows_reading(grid, firsts, [""] * len(grid.names))
    if keep_rows:
        empty = empty[empty == np.arange(rows - len(empty), rows)]
    repeats = (
        _rows_reading(grid, firsts, grid.names) if grid.has_header and len(grid.names) > 1 else empty[:0]
    )
    in_sheet = grid.detected["format"] == "workbook"  # where empty rows and columns are only blank space
    keep = np.ones(rows, bool)
    for dropped, noun in ((empty, "empty row"), (repeats, "repeated header")):
        keep[dropped] = False
        if len(dropped) and (dropped is repeats or not in_sheet):
            grid.remarks.append(Remark(f"Left out {counted(len(dropped), noun)}."))
    if not keep.any():
        raise InputError("The file has a header but no rows. Add rows of data below it.")
    if not keep.all():
        grid.columns = [cells.filter(keep) for cells in grid.columns]

    used = [bool(name) or not _is_empty(cells) for name, cells in zip(grid.names, grid.columns, strict=True)]
    if not grid.has_header:  # position is all that names a column, so only trailing ones can go
        used = np.logical_or.accumulate(used[::-1])[::-1].tolist()
    if not all(used):
        grid.names = [name for name, keep in zip(grid.names, used, strict=True) if keep]
        grid.columns = [cells for cells, keep in zip(grid.columns, used, strict=True) if keep]
        if not in_sheet:
            grid.remarks.append(
                Remark(f"Left out {counted(used.count(False), 'column')} with no name or values.")
            )
    if not keep_rows:
        drop_footer(grid)


def name_columns(grid: Grid) -> None:
    """Give every column a name of its own."""
    taken, seen, changes = set(grid.names), set(), []
    names = list(grid.names)
    for position, written in enumerate(grid.names):
        if not written.strip() or written in seen:
            name = stem = written if written.strip() else f"column_{position + 1}"
            copy = 1
            while name in taken:
                copy += 1
                name = f"{stem}_{copy}"
            taken.add(name)
            names[position] = name
            changes.append(name)
        seen.add(written)
    grid.names = names
    if changes and grid.has_header:
        grid.remarks.append(Remark(f"Columns with a blank or repeated name are called {listed(changes)}."))


def _drop_stray_cells(grid: Grid) -> None:
    """A few cells with no name above them, beyond an empty column, are jottings beside the table."""
    found: list[str] = []
    width, strays = len(grid.columns), []
    most = min(MOST_STRAY_CELLS, len(grid.columns[0]) // 3)
    for position in range(len(grid.columns) - 1, 0, -1):
        cells = grid.columns[position]
        if grid.names[position] or len(found) > most:
            break
        filled = cells.filter(pc.not_equal(trimmed(cells), ""))[: most + 1].to_pylist()
        if not filled:
            width, strays = position, list(found)
        found += filled
    if strays:
        grid.names, grid.columns = grid.names[:width], grid.columns[:width]
        shown = listed([excerpt(cell) for cell in strays])
        grid.remarks.append(
            Remark(f"Left out {counted(len(strays), 'stray cell')} beside the table: {shown}.")
        )


def _is_empty(cells: pa.ChunkedArray) -> bool:
    return not any(pc.any(pc.not_equal(trimmed(part), "")).as_py() for part in (cells[:100], cells))


def _rows_reading(grid: Grid, firsts: pa.ChunkedArray, texts: list[str]) -> np.ndarray:
    """The positions of the rows that hold exactly these texts."""
    rows = np.flatnonzero(among(firsts, texts[:1]))
    for cells, text in zip(grid.columns[1:], texts[1:], strict=True):
        if not len(rows):
            break
        rows = rows[among(trimmed(cells.take(rows)).fill_null(""), [text])]
    return rows
