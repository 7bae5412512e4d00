"""Small files for the reader's tests."""

import io
from pathlib import Path

import openpyxl

CASES = Path(__file__).parent / "cases"


def workbook(sheets, formats=None, **cells):
    """An .xlsx file of rows, or of rows by sheet. `formats` by column letter and `cells` go last."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in (sheets if isinstance(sheets, dict) else {"Sheet": sheets}).items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for letter, code in (formats or {}).items():
        for cell in sheet[letter]:
            cell.number_format = code
    for place, value in cells.items():
        sheet[place] = value
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()
