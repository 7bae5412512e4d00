"""Workbooks cell by cell: slowly, but with each cell's format, and with no room kept for empty cells."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from mllab.tables import limits

Row = tuple[int, dict[int, Any]]  # its number, and its filled cells by column, both from 0

OFFICE, TABLE, TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}" for part in ("office", "table", "text")
)


class Percent(float):
    """A fraction that its sheet shows with a percent sign."""


class Xlsx:
    def __init__(self, data: bytes) -> None:
        import openpyxl

        self._book = openpyxl.load_workbook(
            io.BytesIO(data), read_only=True, data_only=True, keep_links=False
        )
        self.names = [sheet.title for sheet in self._book.worksheets]
        self.visible = [sheet.title for sheet in self._book.worksheets if sheet.sheet_state == "visible"]

    def rows(self, name: str) -> Iterator[Row]:
        sheet = self._book[name]
        sheet.reset_dimensions()  # or each row is padded out to the farthest cell
        for number, row in enumerate(sheet.iter_rows()):
            yield number, {i: self._value(cell) for i, cell in enumerate(row) if cell.value not in (None, "")}

    @staticmethod
    def _value(cell: Any) -> Any:
        # A sign in quotes or after a backslash is only text, and scales nothing.
        percent = cell.data_type == "n" and "%" in re.sub(r'".*?"|\\.', "", cell.number_format)
        return Percent(cell.value) if percent else cell.value


class Ods:
    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self.names = self.visible = list(dict.fromkeys(sheet for sheet, _ in self._row_elements()))

    def rows(self, name: str) -> Iterator[Row]:
        number = 0
        for row in (row for sheet, row in self._row_elements() if sheet == name):
            column, filled = 0, dict[int, Any]()
            for cell in row:
                across = int(cell.get(f"{TABLE}number-columns-repeated", 1))
                if (value := self._value(cell)) != "":
                    limits.check_shape(0, len(filled) + across)
                    filled |= dict.fromkeys(range(column, column + across), value)
                column += across
            down = int(row.get(f"{TABLE}number-rows-repeated", 1))
            if filled:
                yield from ((number + i, filled) for i in range(down))
            number += down

    def _row_elements(self) -> Iterator[tuple[str, ElementTree.Element]]:
        sheet = ""
        for event, element in ElementTree.iterparse(self._archive.open("content.xml"), ("start", "end")):
            if event == "start" and element.tag == f"{TABLE}table":
                sheet = element.get(f"{TABLE}name", "")
            elif event == "end" and element.tag == f"{TABLE}table-row":
                yield sheet, element
                element.clear()

    @staticmethod
    def _value(cell: ElementTree.Element) -> Any:
        kind = cell.get(f"{OFFICE}value-type")
        if kind in ("float", "currency", "percentage"):
            return (Percent if kind == "percentage" else float)(cell.attrib[f"{OFFICE}value"])
        if kind == "date":
            return datetime.datetime.fromisoformat(cell.attrib[f"{OFFICE}date-value"])
        if kind == "time":
            return cell.get(f"{OFFICE}time-value")  # such as PT26H30M00S, which is read as a duration
        if kind == "boolean":
            return cell.get(f"{OFFICE}boolean-value") == "true"
        return "\n".join("".join(line.itertext()) for line in cell.findall(f"{TEXT}p"))


def open_streaming(data: bytes) -> Xlsx | Ods:
    return Xlsx(data) if b"xl/workbook.xml" in data else Ods(data)


def can_stream(data: bytes) -> bool:
    return data.startswith(b"PK") and b"xl/workbook.bin" not in data
