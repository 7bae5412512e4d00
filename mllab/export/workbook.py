"""Sections as the sheets of an Excel workbook. Numbers stay numbers, and text never becomes a formula."""

import io
import math
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from mllab.core.blocks import Block, Bullets, Caveat, Grid, KeyFigures, Plot, Section, Text, cut_short
from mllab.core.numbers import decimals
from mllab.core.wording import width_of
from mllab.export.chart_table import chart_table

MOST_ROWS, MOST_COLUMNS, LONGEST_TEXT, LONGEST_NAME = 1_048_000, 16_384, 32_767, 31  # Excel's limits
FIRST_DATE = datetime(1900, 3, 1)  # Excel has no earlier ones, or has them wrong
MOST_CELLS = 2_000_000  # of one table: about half a minute's writing
CHART_ROWS = 200  # a chart of more is a cloud of points, which the sheet of rows holds
PROSE, NARROWEST, WIDEST = 110, 10, 45  # widths, in letters
LINE = 15  # points
HEADING = {"bold": True, "bg_color": "#E9F2FA", "bottom": 1}


def workbook(sections: Sequence[Section]) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        for section in sections:
            if blocks := [block for block in map(_for_a_sheet, section.blocks) if block]:
                name = re.sub(r"[\[\]:*?/\\]", "", section.title).split(",")[0][:LONGEST_NAME]
                _Sheet(book, section.id if book.get_worksheet_by_name(name) else name, blocks).write()
    return file.getvalue()


def _for_a_sheet(block: Block) -> Block | None:
    match block:
        case Plot(spec):
            table = chart_table(spec)
            return table if 0 < len(table.frame) <= CHART_ROWS else None
        case Text(tone="hint"):
            return None
        case KeyFigures(items):
            return Bullets([f"{label}: {value}" for label, value, _ in items])
    return block if isinstance(block, Text | Caveat | Bullets | Grid) else None


class _Sheet:
    def __init__(self, book: Any, name: str, blocks: list[Block]) -> None:
        self.book, self.sheet, self.blocks, self.row = book, book.add_worksheet(name), blocks, 0
        self.only_prose = not any(isinstance(block, Grid) for block in blocks)
        self.widths: dict[int, int] = {0: PROSE} if self.only_prose else {}

    def write(self) -> None:
        for block in self.blocks:
            match block:
                case Text(text, tone):
                    self._paragraph(text, bold=tone in ("heading", "answer"))
                case Caveat(text):
                    self._paragraph(f"Take care: {text}")
                case Bullets(items):
                    for item in items:
                        self._paragraph(item)
                case Grid():
                    self._table(block)
            self.row += 1
        for column, width in self.widths.items():
            self.sheet.set_column(column, column, width)

    def _paragraph(self, text: str, bold: bool = False) -> None:
        """Beside a table it runs on over the empty cells to its right."""
        style = self.book.add_format({"bold": bold, "text_wrap": self.only_prose, "valign": "top"})
        for line in text.splitlines():
            if self.only_prose:
                self.sheet.set_row(self.row, LINE * (1 + int(1.1 * width_of(line)) // PROSE))
            self._cell(0, line, style)
            self.row += 1

    def _table(self, grid: Grid) -> None:
        columns = min(grid.frame.shape[1], MOST_COLUMNS)
        frame = grid.frame.iloc[: min(MOST_ROWS, MOST_CELLS // max(columns, 1)), :columns]
        if grid.title:
            self._paragraph(grid.title, bold=True)
        if cut := cut_short(frame.shape, grid.frame.shape):
            self._paragraph(f"{cut} The CSV file has them all.", bold=True)
        if len(self.blocks) == 1 and columns:
            self.sheet.freeze_panes(self.row + 1, 1)
            self.sheet.autofilter(self.row, 0, self.row + len(frame), columns - 1)
        styles = []
        for column, (name, values) in enumerate(frame.items()):
            side = "right" if values.dtype.kind in "iufM" else "left"
            self._cell(column, str(name), self.book.add_format(HEADING | {"align": side}))
            styles.append(self.book.add_format({"num_format": _number_format(grid, name, values)}))
            sample = [] if values.dtype.kind == "f" else list(values.head(100))
            longest = 3 + max(width_of(str(cell)) for cell in [name, *sample])
            self.widths[column] = max(self.widths.get(column, NARROWEST), min(longest, WIDEST))
        for cells in frame.itertuples(index=False, name=None):
            self.row += 1
            for column, cell in enumerate(cells):
                self._cell(column, cell, styles[column])
        self.row += 1

    def _cell(self, column: int, value: Any, style: Any) -> None:
        """Each kind has its own call, since the library's `write` looks for formulas and links."""
        if pd.isna(value) is True or (isinstance(value, str) and not value):
            return
        if isinstance(value, bool | np.bool_):
            self.sheet.write_boolean(self.row, column, bool(value), style)
        elif isinstance(value, float | np.floating) and math.isfinite(value):
            self.sheet.write_number(self.row, column, float(value), style)
        elif isinstance(value, int | np.integer) and abs(int(value)) < 1e15:  # Excel rounds a longer id
            self.sheet.write_number(self.row, column, int(value), style)
        elif isinstance(value, datetime) and value.replace(tzinfo=None) >= FIRST_DATE:
            self.sheet.write_datetime(self.row, column, value.replace(tzinfo=None), style)
        elif (text := str(value)[:LONGEST_TEXT]).startswith("<r>"):  # the library would take it for XML
            self.sheet.write_rich_string(self.row, column, "<", "r", text[2:], style)
        else:
            self.sheet.write_string(self.row, column, text, style)


def _number_format(grid: Grid, name: Any, values: pd.Series) -> str:
    """A cell holds every digit, and shows those that matter."""
    if values.dtype.kind == "M":
        timed = (values.dropna() != values.dropna().dt.normalize()).any()
        return "yyyy-mm-dd hh:mm:ss" if timed else "yyyy-mm-dd"
    if values.dtype.kind != "f" or name in grid.exact:
        return "General"
    if name in grid.shares:
        return "0.0%"
    places = decimals(values.astype(float))
    return "0.00E+00" if places is None else f"#,##0.{'0' * places}".rstrip(".")
