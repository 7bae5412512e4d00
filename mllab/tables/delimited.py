"""Delimited text: its encoding, its separator and its records."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.csv

from mllab.core.errors import InputError
from mllab.tables import limits
from mllab.tables.cells import Grid
from mllab.tables.encodings import as_utf8, encoding_remarks
from mllab.tables.layout import HEAD_ROWS, Layout, Record, find_layout, shape_of
from mllab.tables.options import SEPARATORS, Options
from mllab.tables.records import collect
from mllab.tables.remarks import Remark, on_lines

ONE_COLUMN = SEPARATORS["none"]
CANDIDATES = "\t;|,， "  # a tie goes to the one that is least likely inside a value
SNIFFED_CHARACTERS = 100_000
MOST_REREADS = 10  # of each line, on average, after a quote mark that was never closed
CODE_FENCE = re.compile(r"```\w*")

csv.field_size_limit(limits.MAX_LINE_LENGTH)


def read_delimited(file: bytes, options: Options, keep_rows: bool) -> Grid:
    data, encoding = as_utf8(file, options.encoding)
    lines = data.count(b"\n") or data.count(b"\r")
    if lines > limits.MAX_LINES:
        raise InputError(f"The file is over the limit of {limits.MAX_LINES:,} lines. Use a part of it.")
    declared = re.match(rb'"?sep=([^\r\n])"?[,;\t]*(\r\n?|\n)', data, re.IGNORECASE)
    start = (options.skip_rows or 0) + bool(declared)
    separator = SEPARATORS.get(options.separator or "", options.separator)
    separator = separator or (declared[1].decode() if declared else _find_separator(data, start))

    if separator == ONE_COLUMN and not options.separator and re.match(rb'"[^\r\n]+[,;\t]', data):
        # A spreadsheet that failed to split a file saves each line in quotes.
        inner = "\n".join(cells[0] for _, cells in _records(data, separator, 0, [])).encode()
        if (mark := _find_separator(inner, start)) in ",;\t":
            data, separator = inner, mark

    head = list(islice(_records(data, separator, start, []), HEAD_ROWS))
    layout = find_layout(head, options, keep_rows)
    # Cells in quotes may hold line breaks. Without any, the lines are the rows, but for titles and blanks.
    rows = lines - HEAD_ROWS
    if layout.width > 1 and (b'"' in data or rows > limits.MAX_ROWS):
        rows = min(rows, data.count(separator.encode()) // (layout.width - 1))
    limits.check_shape(rows, layout.width, len(data))
    grid = _read_regular(data, separator, layout)
    if grid is None:
        stray_quotes: list[int] = []
        grid = collect(_records(data, separator, layout.first_line - 1, stray_quotes), layout, keep_rows)
        if stray_quotes:
            text = f"A quote mark is not closed on {on_lines(stray_quotes)}; it was read as text."
            grid.remarks.append(Remark(text))
    grid.remarks[:0] = encoding_remarks(file, encoding)
    grid.detected["skip_rows"] -= bool(declared)
    names = {character: name for name, character in SEPARATORS.items()}
    grid.detected |= {"encoding": encoding, "separator": names.get(separator, separator)}
    return grid


def _lines(data: bytes, start: int) -> Iterator[str]:
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    for line in islice(iter(partial(text.readline, limits.MAX_LINE_LENGTH), ""), start, None):
        if len(line) == limits.MAX_LINE_LENGTH:
            raise InputError(f"A line is over the limit of {len(line):,} characters. Is the file a table?")
        yield line


def _records(data: bytes, separator: str, start: int, stray_quotes: list[int]) -> Iterator[Record]:
    """Records with their line numbers. An unclosed quote affects its own line only."""
    lines = _lines(data, start)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    returned: list[str] = []
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := returned.pop() if returned else next(lines, ""):
            taken.append(line)
            yield line

    number, reread = start + 1, 0
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                if len(taken) > 1 and _are_rows(taken, separator, len(cells)):
                    raise csv.Error("a quote mark ran on over other rows")
                if len(cells) > 1 or (cells and not CODE_FENCE.fullmatch(cells[0])):
                    yield number, cells
                elif separator == ONE_COLUMN:  # there, a blank line is a missing cell
                    yield number, [""]
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            line = taken[0].rstrip("\r\n")
            reread += len(taken)
            if reread > MOST_REREADS * (number + len(taken)):
                raise InputError(
                    f"Many quote marks are never closed, as on line {number}. Save the file again."
                ) from None
            returned.extend(reversed(taken[1:]))
            taken.clear()
            dialect: dict[str, Any] = {"escapechar": "\\"} if r"\"" in line else {}
            if not dialect and line.count('"') % 2:
                stray_quotes.append(number)
                dialect = {"quoting": csv.QUOTE_NONE}
            yield number, next(csv.reader([line], delimiter=separator, skipinitialspace=True, **dialect), [])
            number += 1


def _are_rows(lines: list[str], separator: str, least: int) -> bool:
    """Whether lines that quote marks join into one record of `least` cells are each a row by themselves."""
    rows = [line.rstrip("\r\n").split(separator) for line in lines if line.strip()]
    width = len(rows[0])
    alike = [row for row in rows if len(row) == width]
    if width < max(least, 2) or len(alike) < max(2, 0.8 * len(rows)):
        return False
    shapes = [{shape_of(row[i].strip('"')) for row in alike} - {"gap"} for i in range(width)]
    if any(shape in ({"number"}, {"date"}) for shape in shapes):
        return sum(len(shape) > 1 for shape in shapes) * 2 < width
    # An address of a few lines can have a comma or space in each.
    return len(alike) > 3 or separator not in ", ，"


def _find_separator(data: bytes, start: int) -> str:
    sample, size = [], 0
    for line in islice(_lines(data, start), HEAD_ROWS):
        sample.append(line)
        size += len(line)
        if size > SNIFFED_CHARACTERS and len(sample) > 5:
            break
    text = "".join([line for line in sample if line.strip() and not line.startswith("# ")] or sample)
    limits.check_shape(0, max(text.count(mark) for mark in CANDIDATES) // max(len(sample), 1) // 10)
    fits = {mark: _fit(text, mark) for mark in CANDIDATES if mark in text}
    if fits.get("\t") and sum(" " in line for line in sample) * 2 < len(sample):
        fits.pop(" ", None)  # spaces would only be splitting at the tabs
    best = max(fits, key=fits.__getitem__, default=ONE_COLUMN)
    return best if fits.get(best) else ONE_COLUMN


def _fit(text: str, separator: str) -> float:
    """How evenly a separator splits the lines, and into how many whole values; 0 if it cannot be the one."""
    rows = [cells for _, cells in _records(text.encode(), separator, 0, [])]
    widths = [len(row) for row in rows]
    if max(widths, default=0) < 2:
        return 0
    width, count = Counter(width for width in reversed(widths) if width > 1).most_common(1)[0]
    below = widths[widths.index(width) :]
    cells = [cell for row in rows for cell in row[:100]]
    values = sum(len(cell) for cell in cells if shape_of(cell) in ("number", "date"))
    if widths[0] == 1:  # either a title, or the name of the only column
        whole_lines = all(shape_of(line) != "word" for line in text.splitlines()[1:])
        prose = separator in ", ，" and not values and count < len(below)
        if whole_lines or prose or len(below) < 2 or below.count(1) > len(below) / 3:
            return 0
    if separator == " " and (count < 0.8 * len(below) or not (values or widths[0] == width == widths[-1])):
        return 0
    if separator in " ，" and widths[0] == 1 and (width == 2 or not values):
        return 0
    score = count / len(rows) + values / (1 + sum(map(len, cells)))
    score += 0.25 * (count == len(rows))
    return score - 0.15 * (separator in " ，")


def _read_regular(data: bytes, separator: str, layout: Layout) -> Grid | None:
    """Read with Arrow, which is many times faster, if each line is one record of the right width."""
    offset = sum(len(line.encode()) for line in islice(_lines(data, 0), layout.first_line - 1))
    has_quotes = data.find(b'"', offset) >= 0
    if separator == " " or not separator.isascii() or b"```" in data[-20:]:
        return None
    if has_quotes and (data.count(b'"', offset) % 2 or f'{separator} "'.encode() in data):
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data)[offset:],
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(layout.width))), block_size=max(1 << 20, layout.width << 13)
            ),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=separator != ONE_COLUMN),
            pyarrow.csv.ConvertOptions(
                default_column_type=pa.string(), null_values=[""], strings_can_be_null=True
            ),
        )
    except pa.ArrowInvalid:
        return None
    if has_quotes and table.num_rows != data.count(b"\n", offset) + (not data.endswith(b"\n")):
        return None
    limits.check_shape(table.num_rows, layout.width, len(data))
    return Grid(layout.names, table.columns, list(layout.remarks), layout.detected, kinds=layout.kinds)
