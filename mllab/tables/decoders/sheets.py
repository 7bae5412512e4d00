"""The filled rows of a workbook's main sheet."""

import io
import pickle
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from python_calamine import CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum

from mllab.core.errors import InputError
from mllab.core.wording import listed, quoted
from mllab.tables import limits

Row = tuple[int, list[Any]]  # its number from 0, and its cells from column A to the last that is filled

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
        for number, row in rows:
            filled = {column: cell for column, cell in enumerate(row) if cell != "" and cell is not None}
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

    def rows(self) -> Iterator[tuple[int, dict[int, Any]]]:
        """Each filled row's number, and its filled cells by column."""
        for batch in self._batches:
            yield from pickle.loads(batch)


def decode(data: bytes, wanted: str | int | None, percents: bool, streamed: bool) -> Sheet:
    """`streamed` reads an .xlsx file cell by cell: slowly, but with no room kept for empty cells."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    names = [about.name for about in sheets]
    if not names:
        raise InputError("The workbook has no sheet of cells. Choose one that holds a table.")
    visible = [about.name for about in sheets if about.visible == SheetVisibleEnum.Visible]
    candidates = (visible or names) if wanted is None else [_named(wanted, names)]
    rows_of = _streamer(data) if streamed else lambda name: _rows(book, name)
    sheet = _main([Sheet(name, rows_of(name)) for name in candidates])
    sheet.names = names
    if percents and _has_percent_format(data):
        sheet.percent_columns = _percent_columns(data, sheet.name)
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


def _rows(book: CalamineWorkbook, name: str) -> Iterator[Row]:
    """A cell merged downwards holds its value in each of its rows."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        ranges = sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:
        sheet, ranges = book.get_sheet_by_name(name, load_merged_cells=False), []
    if sheet.start is None:
        return
    merged: dict[int, list[int]] = {}
    for (top, left), (bottom, _) in ranges:
        for row in range(top + 1, min(bottom + 1, sheet.start[0] + sheet.height)):
            merged.setdefault(row, []).append(left)
    above: list[Any] = []
    margin: list[Any] = [""] * sheet.start[1]
    for row, values in enumerate(sheet.iter_rows()):
        cells = margin + values
        for column in merged.get(row, ()):
            if column < min(len(above), len(cells)):
                cells[column] = above[column]
        above = cells
        if cells.count("") < len(cells):
            yield row, cells


def _open_xlsx(data: bytes) -> Any:
    import openpyxl

    return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)


def _streamer(data: bytes) -> Callable[[str], Iterable[Row]]:
    book = _open_xlsx(data)

    def rows_of(name: str) -> Iterable[Row]:
        book[name].reset_dimensions()  # or each row is padded out to the farthest cell
        return enumerate(book[name].iter_rows(values_only=True))

    return rows_of


def _has_percent_format(data: bytes) -> bool:
    if not data.startswith(b"PK"):
        return False
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    return bool(re.search(rb'numFmtId="(9|10)"|formatCode="[^"]*%', styles))  # 9 and 10 are built in


def _percent_columns(data: bytes, name: str) -> set[int]:
    def shown_as_percent(row: Sequence[Any]) -> Iterator[int]:
        for column, cell in enumerate(row):
            # A sign in quotes or after a backslash is only text, and scales nothing.
            if isinstance(cell.value, int | float) and "%" in re.sub(r'".*?"|\\.', "", cell.number_format):
                yield column

    sheet = _open_xlsx(data)[name]
    sheet.reset_dimensions()
    return {column for row in islice(sheet.iter_rows(), FORMATTED_ROWS) for column in shown_as_percent(row)}
