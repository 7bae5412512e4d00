"""Turning a table whose samples are its columns."""

from mllab.core.blocks import Button, Grid, Text
from mllab.core.errors import InputError
from mllab.core.table import Table
from mllab.core.wording import counted
from mllab.tables import read_table
from mllab.tables.limits import check_shape
from mllab.views.data.parts import SHAPE
from mllab.views.view import Blocks, Chosen, View

CORNER = 6
SAMPLED = 100  # rows, enough to tell whether the first column holds names


def _blocks(table: Table, chosen: Chosen) -> Blocks:
    yield Text("Models need a row for each sample. Transpose a table with a column for each, as of genes.")
    if table.steps:
        raise InputError("Steps name columns and rows, so undo them before transposing the table.")
    corner = table.frame.iloc[:CORNER, :CORNER]
    if table.options.get("transpose"):
        yield Button("Turn it back", lambda dataset: dataset.transpose(), primary=True)
        yield Grid(corner, "Now, transposed", exact=list(corner))
        return
    check_shape(len(table.kinds), len(table.frame) + 1)
    turned = read_table(table.frame.iloc[:SAMPLED, :CORNER], transpose=True).frame.iloc[:, :CORNER]
    yield Button("Transpose the table", lambda dataset: dataset.transpose(), primary=True)
    yield Grid(corner, f"Now: {counted(len(table.frame), 'row')}", exact=list(corner), per_line=2)
    yield Grid(turned, "Transposed: its first rows and columns", exact=list(turned), per_line=2)


TRANSPOSE = View("transpose", "Transpose", SHAPE, _blocks)
