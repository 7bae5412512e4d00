"""A sheet of an Excel or OpenDocument workbook, written out as its author's CSV export would be."""

import datetime
import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from mllab.tables import conventions, limits, numbers
from mllab.tables.cells import Grid, matches, text_cells, trimmed
from mllab.tables.decoders.streaming import can_stream
from mllab.tables.isolation import isolated
from mllab.tables.layout import HEAD_ROWS, Record, find_layout
from mllab.tables.options import Options
from mllab.tables.records import collect
from mllab.tables.remarks import Remark
from mllab.tables.sources import other_parts, unpacked_size

if TYPE_CHECKING:
    from mllab.tables.decoders.sheets import Sheet

DAMAGED = "The workbook is damaged or has a password. Save it again as .xlsx or CSV."
MOST_EMPTY_ROWS = 1000  # in a run among rows to predict; a longer one leads to a stray cell


def read_workbook(data: bytes, options: Options, keep_rows: bool) -> Grid:
    # A model may have been trained on 12 for 12%, so rows to predict keep their percent signs.
    sheet = _decoded(data, options.sheet, percents=keep_rows)
    decimal, remarks = (options.decimal, []) if options.decimal else _decimal_mark(sheet)

    def records(start: int) -> Iterator[Record]:
        return _records(sheet, start, decimal or ".", MOST_EMPTY_ROWS if keep_rows else 1)

    layout = find_layout(list(islice(records(options.skip_rows or 0), HEAD_ROWS)), options, keep_rows)
    grid = collect(records(layout.first_line - 1), layout, keep_rows)
    grid.decimal = decimal
    grid.detected |= {"sheet": sheet.name, "sheets": sheet.names}
    grid.remarks += remarks
    if options.sheet is None:
        grid.remarks[:0] = other_parts("sheet", sheet.names, sheet.name)
    return grid


def _decoded(data: bytes, wanted: str | int | None, percents: bool) -> Sheet:
    """The quick decoder makes room for every cell up to the farthest, so a stray one needs the slow one."""
    size = unpacked_size(data)
    if size > limits.MAX_BYTES:
        limits.check_bytes(size)
    # A cell takes 20 bytes or more in the file and under 100 decoded. The binary formats pack cells tighter.
    ample = 100 * limits.MB + 10 * size if can_stream(data) else 600 * limits.MB + 50 * size
    try:
        return isolated("sheets", data, wanted, percents, False, damaged=DAMAGED, memory=ample)
    except limits.TooLarge as error:
        if not can_stream(data):
            remedy = "Delete any stray cells far from the table, or save the sheet as .xlsx or CSV."
            raise limits.TooLarge(f"The sheet needs more memory than a file may take. {remedy}") from error
    return isolated("sheets", data, wanted, percents, True, damaged=DAMAGED)


def _decimal_mark(sheet: Sheet) -> tuple[str, list[Remark]]:
    """The mark of the numbers that are stored as text. Real numbers say nothing about it."""
    columns: dict[int, list[str]] = {}
    for _, row in islice(sheet.rows(), conventions.SAMPLED_ROWS):
        for column, cell in row.items():
            if isinstance(cell, str) and re.match(r"\W*\d", cell):
                columns.setdefault(column, []).append(cell)
    if clear := conventions.clear_decimal([text_cells(cells) for cells in columns.values()]):
        return clear, []
    texts = trimmed(pa.array([cell for cells in columns.values() for cell in cells], pa.string()))
    two_way = texts.filter(matches(texts, f"^{numbers.TWO_WAY.pattern}$"))
    if not len(two_way):
        return ".", []
    example = two_way[0].as_py()
    decimal = "." if "," in example else numbers.likelier_decimal(texts, european=True)
    taken, other = numbers.both_readings(example, decimal)
    text = f"Numbers stored as text are ambiguous; mllab read values like {taken}."
    return decimal, [Remark(text, f"Read {other}", "decimal", "," if decimal == "." else ".")]


def _records(sheet: Sheet, start: int, decimal: str, most_empty: int) -> Iterator[Record]:
    """The rows as text. Of a run of empty columns one is kept, and of empty rows `most_empty`."""
    gaps = {column + 1 for column in sheet.columns}
    columns = sorted(sheet.columns | gaps)[:-1]
    percents, last = sheet.percent_columns, None
    for number, row in sheet.rows():
        if number < start:
            continue
        for empty in range(number if last is None else last + 1, number)[:most_empty]:
            yield empty + 1, [""] * len(columns)
        yield number + 1, [_as_text(row.get(column, ""), decimal, column in percents) for column in columns]
        last = number


def _as_text(value: Any, decimal: str, percent: bool) -> str:
    if isinstance(value, str | bool):
        return str(value)
    if isinstance(value, int | float):
        if percent:
            return f"{value * 100:.15g}%".replace(".", decimal)
        return str(int(value)) if value % 1 == 0 and abs(value) < 1e18 else str(value).replace(".", decimal)
    if isinstance(value, datetime.timedelta):
        sign = "-" if value.days < 0 else ""
        minutes, seconds = divmod(round(abs(value.total_seconds()), 3), 60)
        return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return str(value)
