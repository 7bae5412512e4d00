"""The filled rows of a workbook's main sheet."""

import io
import pickle
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from mllab.core.errors import InputError
from mllab.core.wording import listed, quoted
from mllab.tables import limits
from mllab.tables.decoders.streaming import Ods, Percent, Row, Xlsx, can_stream, open_streaming

BATCH_CELLS = 100_000
FORMATTED_ROWS = 200  # in which to look for a column's number format
ABOUT_THE_DATA = re.compile(
    r"read ?me|^(about|info|notes?|cover|contents|summary|structure|legend|variables|flags)$|"
    r"code ?book|dictionary|meta ?data|instructions|hinweise|erläuterung|legende|说明|說明|目录|封面",
    re.IGNORECASE,
)


class Sheet:
    """Rows are kept packed, which takes a quarter of the memory."""

    def __init__(self, name: str, rows: Iterable[Row]) -> None:
        self.name = name
        self.names: list[str] = []  # of all the workbook's sheets
        self.columns: set[int] = set()  # those with a filled cell
        self.percent_columns: set[int] = set()
        self.height = self.weight = 0
        self._batches: list[bytes] = []
        batch, cells, size = [], 0, 0
        for number, filled in rows:
            if not filled:
                continue
            texts = [cell for cell in filled.values() if isinstance(cell, str)]
            self.columns.update(filled)
            self.height += 1
            self.weight += 2 * len(filled) - len(texts)  # numbers count twice: notes have few
            size += sum(map(len, texts))
            batch.append((number, filled))
            cells += len(filled)
            if cells > BATCH_CELLS or size > limits.MAX_BYTES:
                limits.check_shape(self.height, len(self.columns), size)
                self._batches.append(pickle.dumps(batch))
                batch, cells = [], 0
        limits.check_shape(self.height, len(self.columns), size)
        self._batches.append(pickle.dumps(batch))

    def rows(self) -> Iterator[Row]:
        for batch in self._batches:
            yield from pickle.loads(batch)


def decode(data: bytes, wanted: str | int | None, percents: bool, streamed: bool) -> Sheet:
    try:
        sheet = _chosen(open_streaming(data) if streamed else _Calamine(data), wanted)
    except CalamineError as error:
        # It refuses a sheet whose farthest cell is very far, and calls such an .ods file unknown.
        if can_stream(data):
            sheet = _chosen(open_streaming(data), wanted)
        elif "limit exceeded" in str(error):
            raise limits.TooLarge(str(error)) from None
        else:
            raise
    if percents and can_stream(data):
        sheet.percent_columns = _percent_columns(data, sheet.name)
    return sheet


def _chosen(book: _Calamine | Xlsx | Ods, wanted: str | int | None) -> Sheet:
    if not book.names:
        raise InputError("The workbook has no sheet of cells. Choose one that holds a table.")
    candidates = (book.visible or book.names) if wanted is None else [_named(wanted, book.names)]
    sheet = _main([Sheet(name, book.rows(name)) for name in candidates])
    sheet.names = book.names
    return sheet


def _named(wanted: str | int, names: list[str]) -> str:
    if str(wanted) in names:
        return str(wanted)
    if str(wanted).isdecimal() and int(wanted) < len(names):
        return names[int(wanted)]
    raise InputError(f"There is no sheet {quoted(wanted)}. Choose from {listed(names, 20)}.")


def _main(sheets: list[Sheet]) -> Sheet:
    """The first table that is at least half as full as the fullest, so the first of several like ones."""
    tables = [sheet for sheet in sheets if sheet.height > 1] or sheets
    fullest = max(sheet.weight for sheet in tables)
    # Its name rules a sheet out, unless the others are trifles beside it.
    plain = [s for s in tables if not ABOUT_THE_DATA.search(s.name) and s.weight * 10 >= fullest]
    tables = plain or tables
    fullest = max(sheet.weight for sheet in tables)
    return next(sheet for sheet in tables if sheet.weight * 2 >= fullest)


class _Calamine:
    """Quick, but it makes room for every cell of a sheet up to the farthest."""

    def __init__(self, data: bytes) -> None:
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [about for about in self._book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
        self.names = [about.name for about in sheets]
        self.visible = [about.name for about in sheets if about.visible == SheetVisibleEnum.Visible]

    def rows(self, name: str) -> Iterator[Row]:
        """A cell merged downwards holds its value in each of its rows."""
        try:
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
            ranges = sheet.merged_cell_ranges or []
        except MergedCellsNotSupported:
            sheet, ranges = self._book.get_sheet_by_name(name, load_merged_cells=False), []
        if sheet.start is None:
            return
        merged: dict[int, list[int]] = {}
        for (top, left), (bottom, _) in ranges:
            for row in range(top + 1, min(bottom + 1, sheet.start[0] + sheet.height)):
                merged.setdefault(row, []).append(left)
        above: dict[int, Any] = {}
        for row, values in enumerate(sheet.iter_rows()):
            filled = {column: cell for column, cell in enumerate(values, sheet.start[1]) if cell != ""}
            above = filled | {column: above[column] for column in merged.get(row, ()) if column in above}
            yield row, above


def _percent_columns(data: bytes, name: str) -> set[int]:
    rows = islice(open_streaming(data).rows(name), FORMATTED_ROWS)
    return {column for _, row in rows for column, cell in row.items() if isinstance(cell, Percent)}
