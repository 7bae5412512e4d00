"""Rows and columns that belong to the file but not to the table, and names for the rest."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mllab.core.errors import InputError
from mllab.core.wording import counted, listed, quoted
from mllab.tables.cells import PADDING, Grid, among, trimmed
from mllab.tables.layout import shape_of
from mllab.tables.numbers import parse_numbers
from mllab.tables.remarks import Remark, excerpt

TOTAL = re.compile(
    r"(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt\w*|suma|razem|итого|"
    r"[合总總小][计計]|总和)( général)?[:：]?",
    re.IGNORECASE,
)
MAX_FOOTER_ROWS = 10


def trim(grid: Grid, keep_rows: bool) -> None:
    """Drop empty rows, repeated headers, footers and unnamed empty columns from a grid of text."""
    rows = len(grid.columns[0])
    firsts = trimmed(grid.columns[0]).fill_null("")
    empty = _rows_reading(grid, firsts, [""] * len(grid.names))
    if keep_rows:
        empty = empty[empty == np.arange(rows - len(empty), rows)]
    repeats = (
        _rows_reading(grid, firsts, grid.names) if grid.has_header and len(grid.names) > 1 else empty[:0]
    )
    keep = np.ones(rows, bool)
    for dropped, noun in ((empty, "empty row"), (repeats, "repeated header")):
        keep[dropped] = False
        grid.remarks += [Remark(f"Left out {counted(len(dropped), noun)}.")] if len(dropped) else []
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
        grid.remarks.append(
            Remark(f"Left out {counted(used.count(False), 'column')} with no name or values.")
        )
    if not keep_rows:
        _drop_footer(grid)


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


def _drop_footer(grid: Grid) -> None:
    for _ in range(MAX_FOOTER_ROWS):
        last = len(grid.columns[0]) - 1
        if last < 2 or len(grid.columns) < 2:
            return
        row = [(cells[last].as_py() or "").strip(PADDING) for cells in grid.columns]
        if not (_is_footnote(grid, row) or _is_total(grid, row)):
            return
        grid.columns = [cells[:last] for cells in grid.columns]
        grid.remarks.append(Remark(f"Left out a total or note below the table: {quoted(excerpt(*row))}."))


def _is_footnote(grid: Grid, row: list[str]) -> bool:
    def sentence(text: str) -> bool:
        return len(text.split()) > 2 or bool(re.search(r"\D[:：]|^[#*(©]", text))

    above = [text or "" for text in grid.columns[0][:-1][:50].to_pylist()]
    unlike_column = sum(map(sentence, above)) * 2 < len(above)
    return not any(row[1:]) and shape_of(row[0]) == "word" and sentence(row[0]) and unlike_column


def _is_total(grid: Grid, row: list[str]) -> bool:
    """A row is a total only if it says so and adds up: "Total" is also a company."""
    if not any(TOTAL.fullmatch(cell) for cell in row):
        return False
    for cells in [cells for cells, text in zip(grid.columns, row, strict=True) if text][:20]:
        values = parse_numbers(trimmed(cells.combine_chunks()).fill_null(""), ".").values
        if values[-1] and np.isclose(np.nansum(values[:-1]), values[-1], rtol=0.005):
            return True
    return False
