"""Blocks as plain text, for the command and for `print`."""

import math
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from mllab.core.blocks import (
    Block,
    Bullets,
    Caveat,
    Grid,
    KeyFigures,
    Leaderboard,
    Plot,
    Text,
    cut_short,
    written_grid,
)
from mllab.core.wording import printable, width_of
from mllab.export.chart_table import chart_table

MOST_ROWS, MOST_COLUMNS, CHART_ROWS = 60, 20, 25  # the first two are pandas' own
PIPED_WIDTH = 120
GAP = "  "


def as_text(blocks: Iterable[Block]) -> str:
    return printable("\n\n".join(filter(None, map(_written, blocks))).replace(":\n\n- ", ":\n- "))


def _written(block: Block) -> str:
    match block:
        case Text(text, "heading"):
            return f"{text}:"
        case Text(text, tone) if tone != "hint":
            return text
        case Caveat(text):
            return f"Take care: {text}"
        case Bullets(items):
            return "\n".join(f"- {item}" for item in items)
        case KeyFigures(items):
            return _aligned([(label, value) for label, value, _ in items], [True, True])
        case Plot(spec):
            rows = len((table := chart_table(spec)).frame)
            step = math.ceil(rows / CHART_ROWS) if rows > MOST_ROWS else 1  # a long curve, from end to end
            return _grid(table, table.frame.iloc[::step])
        case Grid():
            return _grid(block, block.frame.head(MOST_ROWS))
        case Leaderboard():
            return _leaderboard(block)
    return ""


def _grid(block: Grid, rows: pd.DataFrame) -> str:
    part = rows.iloc[:, :MOST_COLUMNS]
    shown = written_grid(replace(block, frame=part))
    words = [kind.kind not in "iuf" for kind in part.dtypes]
    table = _aligned([list(shown.columns), *shown.to_numpy().tolist()], words)
    return "\n".join(filter(None, [block.title, table, cut_short(shown.shape, block.frame.shape)]))


def _leaderboard(block: Leaderboard) -> str:
    marks = {"best": "best", "tied": "as good", "none": ""}
    scored = [[one.id, one.name, marks[one.mark], *one.cells] for one in block.standings if one.cells]
    unscored = [f"{one.name}. {one.reason}" for one in block.standings if not one.cells]
    if not scored:
        return "\n".join(unscored)
    rows = [["Id", "Model", "", *(heading for heading, _ in block.columns)], *scored]
    room = shutil.get_terminal_size((PIPED_WIDTH, 0)).columns
    # Lines that wrap cannot be read, so further columns start another table below, as in pandas.
    widths = [max(map(width_of, column)) + len(GAP) for column in zip(*rows, strict=True)]
    parts = [[0, 1, 2, 3]]
    for column in range(4, len(widths)):
        if sum(widths[n] for n in [*parts[-1], column]) - len(GAP) > room:
            parts.append([0])
        parts[-1].append(column)
    tables = [_aligned([[row[n] for n in part] for row in rows], [n < 3 for n in part]) for part in parts]
    return "\n\n".join(filter(None, [*tables, "\n".join(unscored)]))


def _aligned(rows: Sequence[Sequence[str]], to_left: Sequence[bool]) -> str:
    cells = [[" ".join(str(cell).split()) for cell in row] for row in rows]
    widths = [max(map(width_of, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, width: int, left: bool) -> str:
        space = " " * (width - width_of(cell))
        return cell + space if left else space + cell

    return "\n".join(GAP.join(map(padded, row, widths, to_left, strict=True)).rstrip() for row in cells)
