"""New rows, read the way the training table was."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mllab.core.errors import InputError
from mllab.core.table import Table
from mllab.tables import habits, labels, sources
from mllab.tables.cells import Cells, Distinct, Grid
from mllab.tables.columns import Column, Style, blank_words, read_as
from mllab.tables.edges import name_columns
from mllab.tables.files import read_file
from mllab.tables.frames import as_text, content_digest, read_frame
from mllab.tables.notes import Remark, listed, publish, quoted
from mllab.tables.options import Options

Schema = Mapping[str, Mapping[str, Any]]


def read_like(source: Any, schema: Schema, columns: Sequence[str], **options: Any) -> Table:
    """Read `columns` with their trained kinds. Other columns, and `Table.written`, hold the cells as given.

    `options` are those of `read_table` that concern the file: encoding, sheet, separator and so on.
    """
    frame, name = (
        _as_frame(source),
        getattr(source, "name", "table") if isinstance(source, Table) else "table",
    )
    chosen = Options(**options)
    if frame is None:
        data, name = sources.load(source)
        grid, digest = _read_file(data, chosen, schema, columns), data
    else:
        grid = read_frame(frame)
        digest = content_digest(grid)
    name_columns(grid)
    positions = _locate(grid, schema, columns)
    if frame is None:
        frame = pd.DataFrame({i: _as_series(cells) for i, cells in enumerate(grid.columns)})
    written = frame.set_axis(grid.names, axis="columns")

    seen = habits.file_style(grid)
    seen = replace(
        seen, decimal=chosen.decimal or seen.decimal, date_order=chosen.date_order or seen.date_order
    )
    typed = {column: _read_column(grid.columns[i], schema[column], seen) for column, i in positions.items()}
    required = {i: column for column, i in positions.items()}
    values = {
        required.get(i, own): typed[required[i]].values if i in required else written.iloc[:, i].array
        for i, own in enumerate(grid.names)
    }
    notes, _ = publish(grid.remarks, {column: typed[column].remarks for column in typed}, {})
    return Table(
        frame=pd.DataFrame(values, written.index),
        kinds={column: typed[column].kind if column in typed else "text" for column in values},
        notes=notes,
        name=name,
        digest=hashlib.sha256(
            digest + repr(([schema[column] for column in columns], options)).encode()
        ).hexdigest(),
        schema={column: dict(schema[column]) for column in columns},
        detected=grid.detected,
        written=written,
    )


def _as_frame(source: Any) -> pd.DataFrame | None:
    if isinstance(source, Table):
        return source.frame
    if isinstance(source, pd.DataFrame):
        return source
    if isinstance(source, pd.Series):
        return pd.DataFrame([source.to_dict()], index=[source.name or 0])
    if not isinstance(source, Mapping | list | tuple | np.ndarray):
        return None
    one_row = isinstance(source, Mapping) and not any(map(pd.api.types.is_list_like, source.values()))
    try:
        return pd.DataFrame([source] if one_row else source)
    except (TypeError, ValueError) as error:
        raise InputError("The rows do not form a table. Pass a DataFrame or a list of dicts.") from error


def _as_series(cells: Cells) -> pd.Series:
    return cells if isinstance(cells, pd.Series) else pd.Series(pd.array(cells, "str")).replace("", None)


def _read_file(data: bytes, options: Options, schema: Schema, columns: Sequence[str]) -> Grid:
    """A few rows say little about their header, so the trained names decide whether there is one."""
    named = all(about.get("named", True) for about in schema.values())
    if options.header is not None:
        return read_file(data, options, keep_rows=True)
    try:
        grid = read_file(data, replace(options, header=True), keep_rows=True)
        known = set(map(labels.folded, schema))
        if named or any(labels.folded(name) in known for name in grid.names):
            return grid
    except InputError:
        if named:
            raise
    return read_file(data, replace(options, header=False), keep_rows=True)


def _locate(grid: Grid, schema: Schema, columns: Sequence[str]) -> dict[str, int]:
    """The position of each required column: by name, or by place if the training file had no names."""
    exact = {name: i for i, name in enumerate(grid.names)}
    loose = {labels.folded(name): i for name, i in exact.items() if name not in schema}
    numbered = grid.names == list(map(str, range(len(exact))))
    if grid.detected.get("header") is False or (numbered and not exact.keys() & schema.keys()):
        for order in (list(schema), [column for column in schema if column in set(columns)]):
            if len(order) == len(exact):
                exact = {name: i for i, name in enumerate(order)}
                break
        else:
            exact = _without_target(list(schema), columns, len(exact))
    elif "Unnamed: 0" in exact:  # what pandas calls the column that mllab calls column_1
        exact.setdefault("column_1", exact["Unnamed: 0"])
    found = {column: exact.get(column, loose.get(labels.folded(column), -1)) for column in columns}
    if absent := [quoted(column) for column, position in found.items() if position < 0]:
        raise InputError(
            f"The new rows have no column {listed(absent, 12)}. Add what is missing, named as in training."
        )
    return found


def _without_target(trained: list[str], columns: Sequence[str], width: int) -> dict[str, int]:
    """Positions in nameless rows that lack one unused column at either end, where targets stand."""
    orders = [
        order for order in (trained[:-1], trained[1:]) if len(order) == width and set(columns) <= set(order)
    ]
    if not orders:
        raise InputError(
            f"The new rows have no names and {width} columns, where training had {len(trained)}. "
            "Give them the same columns, or a header."
        )
    return {name: i for i, name in enumerate(orders[0])}


def _read_column(cells: Cells, trained: Mapping[str, Any], seen: Style) -> Column:
    style = Style(
        decimal=seen.decimal or trained.get("decimal") or ".",
        date_order=seen.date_order or trained.get("date_order"),
        european=seen.european,
        missing=tuple(trained.get("missing", ())),
        exact_labels=trained.get("exact_labels", False),
    )
    if trained["kind"] != "category":
        return read_as(trained["kind"], cells, style)

    if isinstance(cells, pd.Series):
        codes, distinct = pd.factorize(cells)
        given, texts = distinct.tolist(), as_text(pd.Series(distinct)).to_pylist()
    else:
        column = Distinct.of(cells)
        codes, texts = column.codes, column.texts.to_pylist()
        given = texts
    levels, blank = list(trained["levels"]), blank_words(style)
    known = set(levels)
    found = labels.match_levels(
        [text.strip() if text not in known else text for text in texts], levels, style.exact_labels
    )
    as_strings = all(isinstance(level, str) for level in levels)
    found = [
        label if label in known else None if label in blank else label if as_strings else own
        for label, own in zip(found, given, strict=True)
    ]
    unseen = [label for label in dict.fromkeys(found) if label is not None and label not in known]
    values = labels.from_labels(found, levels + unseen, codes)
    text = f"some labels were not seen in training: {listed(map(quoted, unseen))}."
    return Column("category", values, style, [Remark(text)] if unseen else [])
