"""A sheet of an Excel or OpenDocument workbook, as text cells."""

import io
from collections.abc import Iterator
from itertools import islice

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from mllab.core.errors import InputError
from mllab.core.wording import listed, quoted
from mllab.tables import limits
from mllab.tables.cells import Grid
from mllab.tables.layout import HEAD_ROWS, Record, find_layout
from mllab.tables.options import Options
from mllab.tables.records import collect
from mllab.tables.sources import other_parts


def read_workbook(data: bytes, options: Options, keep_rows: bool) -> Grid:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
        names = [about.name for about in sheets]
        if options.sheet is None:
            visible = [about.name for about in sheets if about.visible == SheetVisibleEnum.Visible]
            sheet = _first_table([_load(book, name) for name in visible or names])
        else:
            sheet = _load(book, _named(options.sheet, names))
    except CalamineError as error:
        raise InputError(
            "The workbook is damaged or has a password. Save it again as .xlsx or CSV."
        ) from error
    limits.check_shape(sheet.height, sheet.width)
    start = options.skip_rows or 0
    layout = find_layout(list(islice(_records(sheet, start), HEAD_ROWS)), options, keep_rows)
    grid = collect(_records(sheet, layout.first_line - 1), layout, keep_rows)
    grid.detected |= {"sheet": sheet.name, "sheets": names}
    if options.sheet is None:
        grid.remarks[:0] = other_parts("sheet", names, sheet.name)
    return grid


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _named(wanted: str | int, names: list[str]) -> str:
    if str(wanted) in names:
        return str(wanted)
    if str(wanted).isdecimal() and int(wanted) < len(names):
        return names[int(wanted)]
    raise InputError(f"There is no sheet {quoted(wanted)}. Choose from {listed(names, 20)}.")


def _first_table(sheets: list[CalamineSheet]) -> CalamineSheet:
    """The first sheet that is not an empty one or a short cover note."""
    if not sheets:
        raise InputError("The workbook has no sheet of cells. Choose one that holds a table.")
    tables = [sheet for sheet in sheets if sheet.height > 1 and sheet.width > 1]
    tables = tables or [sheet for sheet in sheets if sheet.height > 1] or sheets
    enough = min(100, max(sheet.height * sheet.width for sheet in tables) / 10)
    return next(sheet for sheet in tables if sheet.height * sheet.width >= enough)


def _records(sheet: CalamineSheet, start: int) -> Iterator[Record]:
    """The rows as text. A cell merged downwards holds its value in each of its rows."""
    if sheet.start is None:
        return
    merged: dict[int, list[int]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in range(top + 1, min(bottom + 1, sheet.start[0] + sheet.height)):
            merged.setdefault(row, []).append(left - sheet.start[1])
    above: list[str] = []
    for row, values in enumerate(sheet.iter_rows()):
        cells = [_as_text(value) for value in values]
        for column in merged.get(row, ()):
            if 0 <= column < len(above):
                cells[column] = above[column]
        above = cells
        if row >= start:
            yield row + 1, cells


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e18:
        return str(int(value))
    return str(value)
