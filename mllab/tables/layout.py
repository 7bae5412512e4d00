"""Where the table starts among a file's rows, and whether its first row holds names."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise, zip_longest
from typing import Any

from mllab.core.errors import InputError
from mllab.core.table import Kind
from mllab.core.wording import counted, quoted
from mllab.tables.cells import GAPS, PADDING
from mllab.tables.headers import known_header
from mllab.tables.options import Options
from mllab.tables.remarks import Remark, excerpt

Record = tuple[int, list[str]]  # line number, cells

HEAD_ROWS = 120
PROFILED_COLUMNS = 200
MOST_UNIT_ROWS = 2  # descriptions, and units
COMMENT_MARKS = ("#", "%", "@")
NUMBER = re.compile(
    r"[-+−(]?[$€£¥￥]? ?-?(\d+([.,'\s]\d{3})*([.,]\d*)?|[.,]\d+|inf)(e[-+]?\d+)?\s?[%€$元)-]?", re.IGNORECASE
)
DATE = re.compile(r"\d{1,4}[-/.年 ](\d\d?|[A-Za-z]{3})[-/.月 ]\d{1,4}日?([T ]\d\d?:\d.*)?|\d{4}-\d\d")


@dataclass(frozen=True)
class Layout:
    names: list[str]
    has_header: bool
    top_line: int  # of the header, or of the first row if there is none
    first_line: int
    remarks: list[Remark]
    kinds: dict[str, Kind] = field(default_factory=dict)

    @property
    def detected(self) -> dict[str, Any]:
        return {"header": self.has_header, "skip_rows": self.top_line - 1}

    @property
    def width(self) -> int:
        return len(self.names)


@lru_cache(maxsize=4096)
def shape_of(cell: str) -> str:
    cell = cell.strip(PADDING)
    if cell.lower() in GAPS:
        return "gap"
    return "number" if NUMBER.fullmatch(cell) else "date" if DATE.fullmatch(cell) else "word"


def find_layout(head: list[Record], options: Options, keep_rows: bool) -> Layout:
    records = [(line, [cell.strip(PADDING) for cell in cells]) for line, cells in head]
    records = [(line, cells) for line, cells in records if any(cells)]
    if not records and options.skip_rows:
        raise InputError(f"Nothing is left after skipping {counted(options.skip_rows, 'row')}. Skip fewer.")
    if not records:
        raise InputError("The file is empty. Choose a file with a header and rows of data.")
    records = [(line, [unicodedata.normalize("NFC", cell) for cell in cells]) for line, cells in records]
    lines, rows = [line for line, _ in records], [cells for _, cells in records]
    if options.skip_rows is None and options.header is not False and (known := _known_layout(lines, rows)):
        return known
    lower = _without_legend(rows)
    width = Counter(len(row) for row in reversed(lower[-max(3, len(lower) // 2) :])).most_common(1)[0][0]
    valued = value_columns(lower[len(lower) // 2 :])
    top = 0 if options.skip_rows is not None else _first_table_row(lines, rows, valued, width)
    has_header = _is_header(rows[top], rows[top + 1 :], valued) if options.header is None else options.header

    remarks = []
    if top:
        text = f"Skipped {counted(top, 'row')} above the table, from {quoted(excerpt(*rows[0]))}."
        remarks.append(Remark(text, "Start at the first row", "skip_rows", 0))
    if not has_header:
        if options.header is None:
            text = "The first row looks like data, so the columns are named column_1, column_2 and so on."
            remarks.append(Remark(text, "Use the first row as names", "header", True))
        return Layout([""] * max(width, len(rows[top])), False, lines[top], lines[top], remarks)

    names, body = rows[top], top + 1
    if body == len(rows):
        raise InputError("The file has a header but no rows. Add rows of data below it.")
    if names[0].startswith("# ") and not re.match("# of ", names[0]):  # as numpy.savetxt writes
        names = [names[0][2:], *names[1:]]
    elif names[0] == "#" and len(names) == width + 1:
        names = names[1:]
    may_skip = options.skip_rows is None and not keep_rows
    while (
        may_skip and body + 1 < len(rows) and body <= top + MOST_UNIT_ROWS and _is_units(rows[body], valued)
    ):
        text = f"Skipped line {lines[body]}, which holds units or labels: {quoted(excerpt(*rows[body]))}."
        remarks.append(Remark(text, "Read it as data", "skip_rows", lines[top] - 1))
        body += 1
    if len(names) == width - 1 and _has_row_names(rows[body:], width):
        names = ["", *names]
        remarks.append(Remark("The header is one name short, so the first column was read as row names."))
    elif len(rows) - body < 3 and any(len(row) == len(names) for row in rows[body:]):
        width = len(names)
    return Layout(names + [""] * (width - len(names)), True, lines[top], lines[body], remarks)


def _known_layout(lines: list[int], rows: list[list[str]]) -> Layout | None:
    header = known_header(rows)
    if header is None or header.extra_rows + 1 >= len(rows):
        return None
    remarks = []
    if header.extra_rows:
        text = f"Skipped {counted(header.extra_rows, 'more header row')}, as {header.program} writes them."
        remarks.append(Remark(text, "Read them as data", "skip_rows", lines[0] - 1))
    return Layout(header.names, True, lines[0], lines[header.extra_rows + 1], remarks, header.kinds)


def _without_legend(rows: list[list[str]]) -> list[list[str]]:
    """The rows down to the last that holds a value, since notes may outnumber a short table's rows."""
    valued = [i for i, row in enumerate(rows) if any(shape_of(c) in ("number", "date") for c in row[1:20])]
    return rows[: valued[-1] + 1] if len(valued) > 2 else rows


def value_columns(rows: list[list[str]]) -> dict[int, str]:
    """The positions that mostly hold numbers or dates, and which of the two."""
    valued = {}
    for position, column in enumerate(zip_longest(*(row[:PROFILED_COLUMNS] for row in rows), fillvalue="")):
        shapes = Counter(shape for shape in map(shape_of, reversed(column)) if shape != "gap")
        shape, count = shapes.most_common(1)[0] if shapes else ("word", 0)
        if shape != "word" and count >= (0.8 if len(rows) > 10 else 0.5) * shapes.total():
            valued[position] = shape
    return valued


def _misfits(row: list[str], valued: dict[int, str]) -> int:
    """How many cells of a row are unlike the values below them."""
    return sum(shape_of(row[i]) not in (shape, "gap") for i, shape in valued.items() if i < len(row))


def _first_table_row(lines: list[int], rows: list[list[str]], valued: dict[int, str], width: int) -> int:
    filled = [sum(map(bool, row)) for row in rows]
    usual = sorted(filled)[len(rows) * 3 // 4]

    def is_title(i: int) -> bool:
        row = rows[i]
        if row[0].startswith(COMMENT_MARKS) and not rows[-1][0].startswith(COMMENT_MARKS):
            return len(row) not in (width, width + 1) or rows[i + 1][0].startswith(row[0][0])
        values = sum(shape_of(cell) == valued.get(position) for position, cell in enumerate(row))
        is_sparse_data = len(row) == width and values > 1
        is_index_header = not row[0] and filled[i] >= usual - 1
        return filled[i] * 2 <= usual and not (is_sparse_data or is_index_header)

    top = next((i for i in range(len(rows) - 1) if not is_title(i)), 0)
    # Export details and group names can be nearly as full as the row of names that follows them.
    for i in range(top + 1, min(top + 30, len(rows) - 1)):
        apart = lines[i] > lines[i - 1] + 1 and lines[i + 1] == lines[i] + 1
        fuller = len(set(rows[i]) - {""}) - len(set(rows[top]) - {""})
        if valued:
            wordy = _misfits(rows[i], valued) * 2 > len(valued) and not _is_bracketed(rows[i])
            better = wordy and (fuller > 0 or (apart and fuller == 0 and i < 10))
        else:
            better = fuller > 0 and (len(rows[top]) < width - 1 or apart)
        if better:
            top = i
        elif filled[i] >= usual > 2:
            break
    # Under two or more full rows of export details, the names stand right above the values.
    last = top
    while last + 2 < len(rows) and _is_units(rows[last + 1], valued):
        last += 1
    if last > top + 1 and _are_names(rows[last]):
        top = last
    if top and len(rows[top - 1]) == width and not _is_header(rows[top], rows[top + 1 :], valued):
        # What looked like a title is a header with blank names, or a row with missing cells.
        return top - (lines[top - 1] + 1 == lines[top])
    return top


def _is_header(row: list[str], below: list[list[str]], valued: dict[int, str]) -> bool:
    if not below:
        return sum(shape_of(cell) in ("number", "date") for cell in row) * 4 < len(row)
    if _misfits(row, valued):
        return True
    if below.count(row) * 20 < len(below):  # a rare copy is a repeated header
        below = [other for other in below if other != row]
    labels = {
        i: [other[i] for other in below if i < len(other)]
        for i, cell in enumerate(row[:PROFILED_COLUMNS])
        if i not in valued and shape_of(cell) == "word"
    }
    recurring = sum(row[i] in column for i, column in labels.items())
    if not valued:
        return recurring * 2 <= len(labels) - (recurring > 1)
    if recurring:
        return False
    few_levels = [i for i, column in labels.items() if len(set(column)) * 5 <= len(column)]
    return bool(few_levels) or len(labels) > 3 * len(valued) or _is_numbered(row, below)


def _is_numbered(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row names the columns by position, year or wavelength, in a way that the next rows do not."""

    def run(cells: list[str]) -> list[float]:
        numbers = [float(cell) for cell in cells if re.fullmatch(r"\d+(\.\d+)?", cell)]
        directions = {(after > before) - (after < before) for before, after in pairwise(numbers)}
        whole_row = len(numbers) == sum(shape_of(cell) == "number" for cell in cells)
        return numbers if whole_row and directions in ({1}, {-1}) else []

    numbers = run(row)
    if not numbers:
        return False
    if all(1800 < number < 2200 and number.is_integer() for number in numbers):
        return not any(re.fullmatch(r"(19|20)\d\d", other[-1]) for other in below[:3])
    if numbers == list(range(len(numbers))):
        return len(numbers) > 3 or not all(cell.isdecimal() for other in below for cell in other)
    return len(numbers) > 7 and not any(run(other) for other in below[:3])


def _are_names(row: list[str]) -> bool:
    """Whether a row is different words throughout, and no units, which are short or hold signs."""
    words = sum(bool(re.match(r"[^\W\d_]([\w ]{2}|(?<=[^\0-\u2fff]).)[^/]*$", cell)) for cell in row)
    return all(row) and len(set(row)) == len(row) and words * 3 >= len(row) * 2


def _is_bracketed(row: list[str]) -> bool:
    return all(cell[0] in "([（" for cell in row if shape_of(cell) != "gap")


def _is_units(row: list[str], valued: dict[int, str]) -> bool:
    """Whether the row under the header describes the columns, and is not a row with stray words."""
    words = _misfits(row, valued)
    if not words or any(shape_of(cell) in ("number", "date") for cell in row):
        return False
    only_over_values = len(row) > 1 and all(i in valued or shape_of(c) == "gap" for i, c in enumerate(row))
    all_different = words == len(valued) and len({row[i] for i in valued}) > 1
    return _is_bracketed(row) or only_over_values or all_different


def _has_row_names(rows: list[list[str]], width: int) -> bool:
    """R writes no header cell above its row names."""
    full = all(len(row) == width for row in rows) and any(row[-1] for row in rows)
    firsts = [row[0] for row in rows]
    return (
        full and len(set(firsts)) == len(rows) and all(shape_of(n) == "word" or n.isdecimal() for n in firsts)
    )
