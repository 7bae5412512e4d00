"""The bytes of a file in any format to a grid of named cells."""

from dataclasses import replace

from mllab.core.errors import InputError
from mllab.core.wording import listed, quoted
from mllab.tables import sources, trimming
from mllab.tables.cells import Grid
from mllab.tables.delimited import read_delimited
from mllab.tables.options import Options
from mllab.tables.typed_files import read_typed
from mllab.tables.workbook import read_workbook


def read_file(data: bytes, options: Options, keep_rows: bool = False) -> Grid:
    """`keep_rows` is for rows to predict, where even an empty one must get its answer."""
    data, members, member = sources.unpack(data, options.sheet)
    inner = replace(options, sheet=None) if options.sheet == member else options
    form = sources.format_of(data)
    if members and form != "workbook" and inner.sheet is not None:
        raise InputError(f"The archive has no {quoted(inner.sheet)}. Choose from {listed(members)}.")
    if form in ("text", "arff", "json") and b"\x1a" in data[-3:] and b"\0" not in data[:1000]:
        data = data.rstrip(b"\x1a\r\n")  # Ctrl-Z, with which DOS ended a text. In UTF-16 it is half a letter.
    try:
        if form in ("text", "workbook"):
            grid = (read_workbook if form == "workbook" else read_delimited)(data, inner, keep_rows)
        else:
            grid = read_typed(data, form, inner)
    except UnicodeError as error:
        raise InputError("The text does not fit its encoding. Choose one, such as cp1252 or gbk.") from error
    grid.detected["format"] = form
    if form in ("text", "workbook"):
        trimming.trim(grid, keep_rows)
    if member and len(members) > 1:
        grid.detected = {"sheet": member, "sheets": members} | grid.detected
        if options.sheet is None:
            grid.remarks[:0] = sources.other_parts("file", members, member)
    return grid
