"""The rows, searched and sorted."""

import math
from collections.abc import Iterator
from dataclasses import replace

from mllab.analysis.finding import in_order, matching
from mllab.core.blocks import Text
from mllab.core.table import Table
from mllab.core.wording import counted, quoted
from mllab.steps import leaving_out
from mllab.views.blocks import csv_download
from mllab.views.controls import Control
from mllab.views.data.parts import TALL, adding, numbered, optional
from mllab.views.view import Blocks, Chosen, View

PAGE = 500
SEARCHING = "Finds part of a label or a text, an exact number, or a date such as 2024-03."


def _controls(table: Table, chosen: Chosen) -> Iterator[Control]:
    yield Control("search", "Search", "text", "", help=SEARCHING, placeholder="Text, number or date")
    yield optional("within", "In", table.kinds, "Every column")
    yield optional("sort", "Sort by", table.kinds, "The file's order")
    if chosen["sort"] is not None:
        yield Control("descending", "Largest first", "toggle", False)
    if len(table.frame) > PAGE:
        yield Control("page", "Page", "number", 1, low=1, high=math.ceil(len(table.frame) / PAGE))


def _blocks(table: Table, chosen: Chosen) -> Blocks:
    text, within, sort = chosen["search"].strip(), chosen["within"], chosen["sort"]
    rows = matching(table, text, list(table.kinds) if within is None else [within])
    if not len(rows):
        where = "" if within is None else f" in {quoted(within)}"
        yield Text(f"No row has {quoted(text)}{where}. {SEARCHING}", "info")
        return
    if sort is not None:
        rows = in_order(table.frame[sort], rows, chosen["descending"])
    start = min(chosen.get("page", 1) - 1, (len(rows) - 1) // PAGE) * PAGE
    shown, which = rows[start : start + PAGE], counted(len(rows), "row")
    if text:
        which += f" with {quoted(text)}"
    title = which if len(shown) == len(rows) else f"{start + 1:,} to {start + len(shown):,} of {which}"
    made = [step["name"] for step in table.steps if "name" in step]
    first = [name for name in (within, sort, *made) if name is not None]
    yield replace(numbered(table, shown, title, first), in_sight=TALL)
    label = "Download these rows" if text else "Download the table"
    yield csv_download(label, lambda: table.frame.iloc[rows], "rows")
    if len(rows) < len(table.frame):
        yield adding(
            "rows", leaving_out(table, rows), f"Leave out {counted(len(rows), 'row')}", primary=False
        )


ROWS = View("rows", "Rows", "Rows", _blocks, _controls)
