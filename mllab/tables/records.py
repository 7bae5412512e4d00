"""Records of any length, gathered into columns."""

from collections.abc import Iterable

import pyarrow as pa

from mllab.core.errors import InputError
from mllab.core.wording import counted
from mllab.tables import limits
from mllab.tables.cells import PADDING, Grid
from mllab.tables.layout import Layout, Record
from mllab.tables.remarks import Remark, on_lines


def collect(records: Iterable[Record], layout: Layout, keep_rows: bool) -> Grid:
    """Short records are padded. Long ones cannot be lined up, so they are reported by line."""
    width = layout.width
    chunks: list[pa.Array] = []
    cells: list[str] = []
    long: list[int] = []
    short: list[int] = []
    count = 0
    for line, row in records:
        if len(row) != width:
            if any(cell.strip(PADDING) for cell in row[width:]):
                long.append(line)
                continue
            if len(row) == 1 and (not row[0].strip(PADDING) or row[0].startswith("# ")):
                continue
            if any(layout.names[len(row) :]) or (len(row) < width and not layout.has_header):
                short.append(line)
            row = row[:width] + [""] * (width - len(row))
        cells += row
        count += 1
        if len(cells) > 1_000_000:
            limits.check_shape(count, width)
            chunks.append(pa.array(cells, pa.string()))
            cells = []
    limits.check_shape(count, width)
    chunks.append(pa.array(cells, pa.string()))
    remarks = list(layout.remarks)
    if long:
        problem = f"more than {counted(width, 'field')} ({on_lines(long)})"
        if keep_rows or len(long) > max(count / 4, 1):
            raise InputError(f"Rows have {problem}. Put quotes around values that hold the separator.")
        remarks.append(Remark(f"Left out {counted(len(long), 'row')} with {problem}."))
    if short:
        problem = f"fewer than {width} fields ({on_lines(short)})"
        remarks.append(Remark(f"Filled {counted(len(short), 'row')} with {problem} with missing cells."))
    columns = [pa.chunked_array([chunk[i::width] for chunk in chunks]) for i in range(width)]
    return Grid(layout.names, columns, remarks, layout.detected, kinds=layout.kinds)
