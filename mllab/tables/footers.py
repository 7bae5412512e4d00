"""Totals, footnotes and legends below a table."""

import re

import numpy as np

from mllab.core.wording import counted, quoted
from mllab.tables.cells import PADDING, Grid, trimmed
from mllab.tables.layout import shape_of, value_columns
from mllab.tables.numbers import parse_numbers
from mllab.tables.remarks import Remark, excerpt

TOTAL = re.compile(
    r"(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt\w*|suma|razem|итого|"
    r"[合总總小][计計]|总和)( général)?[:：]?",
    re.IGNORECASE,
)
HEADING = re.compile(
    r"(legende?|légende|leyenda|key|(foot)?notes?|sources?|special values?|(\w+ )?flags?|symbols|"
    r"abbreviations|quellen?|anmerkungen|zeichenerklärung|注释?|备注|说明|图例|(数据|资料)来源) ?([:：].*)?",
    re.IGNORECASE,
)
MAX_FOOTER_ROWS = 10
MAX_LEGEND_ROWS = 60
SAMPLED_ROWS, SAMPLED_COLUMNS = 50, 50


def _legend_start(grid: Grid) -> int:
    """The row at which a block of explanations under the table begins, or the number of rows."""
    count = len(grid.columns[0])
    first = max(2, count - MAX_LEGEND_ROWS)
    if len(grid.columns) < 2 or count <= first:
        return count
    body = [row for row in _rows(grid, 0, min(SAMPLED_ROWS, count // 4 + 2)) if any(row)]
    valued = value_columns(body)
    usual = float(np.median([sum(map(bool, row)) for row in body] or [0]))

    def explains(row: list[str]) -> bool:
        filled = sum(map(bool, row))
        fitting = [i for i, shape in valued.items() if shape_of(row[i]) == shape]
        if not valued:
            return filled < max(usual, 2)
        if fitting:  # 1 | male
            return fitting == [0] and filled == 2 < usual and 1 in valued and shape_of(row[1]) == "word"
        return filled <= max(2, usual / 2) or any(shape_of(row[i]) == "word" for i in valued)

    rows = _rows(grid, first - 1, count)
    top = len(rows)
    while top > 1 and explains(rows[top - 1]):
        top -= 1
    for i in range(top, len(rows)):
        if not any(rows[i]):
            continue
        lead, alone = next(filter(None, rows[i])), sum(map(bool, rows[i])) == 1
        worded = any(shape_of(row[j]) == "word" for row in rows[i:] for j in valued)
        apart = not any(rows[i - 1]) and (
            (worded and (len(lead) < 3 or i + 1 < len(rows))) or (alone and (worded or usual > 2))
        )
        headed = HEADING.fullmatch(lead) and (alone or worded) and all(lead != row[0] for row in body[:-1])
        if apart or headed or (alone and worded and _is_footnote(grid, rows[i])):
            return first - 1 + i
    return count


def drop_legend(grid: Grid) -> None:
    start = _legend_start(grid)
    if rows := [row for row in _rows(grid, start, len(grid.columns[0])) if any(row)]:
        grid.columns = [cells[:start] for cells in grid.columns]
        first = quoted(excerpt(*rows[0]))
        text = f"Left out {counted(len(rows), 'row')} of notes below the table, from {first}."
        grid.remarks.append(Remark(text))


def drop_footer(grid: Grid) -> None:
    for _ in range(MAX_FOOTER_ROWS):
        last = len(grid.columns[0]) - 1
        if last < 2 or len(grid.columns) < 2:
            return
        row = [(cells[last].as_py() or "").strip(PADDING) for cells in grid.columns]
        if not (_is_footnote(grid, row) or _is_total(grid, row)):
            return
        grid.columns = [cells[:last] for cells in grid.columns]
        grid.remarks.append(Remark(f"Left out a total or note below the table: {quoted(excerpt(*row))}."))


def _rows(grid: Grid, start: int, stop: int) -> list[list[str]]:
    columns = [cells[start:stop].to_pylist() for cells in grid.columns[:SAMPLED_COLUMNS]]
    return [[(cell or "").strip(PADDING) for cell in row] for row in zip(*columns, strict=True)]


def _is_footnote(grid: Grid, row: list[str]) -> bool:
    def sentence(text: str) -> bool:
        return len(text.split()) > 2 or bool(re.search(r"\D[:：]|^[#*(©]", text))

    above = [text or "" for text in grid.columns[0][:-1][:50].to_pylist()]
    unlike_column = sum(map(sentence, above)) * 2 < len(above)
    return not any(row[1:]) and shape_of(row[0]) == "word" and sentence(row[0]) and unlike_column


def _is_total(grid: Grid, row: list[str]) -> bool:
    """A row is a total only if it says so and adds up: "Total" is also a company."""
    if not any(TOTAL.fullmatch(cell) for cell in row):
        return False
    for cells in [cells for cells, text in zip(grid.columns, row, strict=True) if text][:20]:
        values = parse_numbers(trimmed(cells.combine_chunks()).fill_null(""), ".").values
        if values[-1] and np.isclose(np.nansum(values[:-1]), values[-1], rtol=0.005):
            return True
    return False
