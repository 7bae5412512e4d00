"""The one way in: any source to a typed table."""

import hashlib
import json
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mllab.core.errors import InputError
from mllab.core.table import Kind, Table
from mllab.tables import dates, habits, identity, numbers, sources
from mllab.tables.cells import Grid
from mllab.tables.columns import Column, infer, read_as
from mllab.tables.edges import name_columns
from mllab.tables.files import read_file
from mllab.tables.frames import content_digest, read_frame
from mllab.tables.notes import Remark, listed, publish, quoted
from mllab.tables.options import Options

ROWS_WORTH_THREADS = 50_000


def read_table(
    source: Any,
    *,
    name: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    separator: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    missing: Any = None,
    exact_labels: bool | None = None,
    kinds: Mapping[str, Kind] | None = None,
) -> Table:
    """Read a path, bytes, a file object, a DataFrame or a Table. What is not given is detected.

    `decimal` ("." or ",") and `date_order` ("dmy", "mdy" or "ymd") settle ambiguous values. `missing`
    lists stand-ins such as -999, for all columns or in a dict by column. `kinds` maps columns to "number",
    "category", "date", "text" or "id". The table's notes say what was guessed or set aside.
    """
    options = Options(
        encoding, sheet, separator, header, skip_rows, decimal, date_order, missing, exact_labels, kinds
    )
    if isinstance(source, Table):
        if not options.given():
            return source if name is None else replace(source, name=name)
        merged = source.options | options.given()
        merged["kinds"] = source.options.get("kinds", {}) | options.given().get("kinds", {})
        original = source.frame if source.source is None else source.source
        return read_table(original, name=name or source.name, **merged)
    if isinstance(source, pd.Series | np.ndarray) and source.ndim in (1, 2):
        source = pd.DataFrame(source)
    if isinstance(source, pd.DataFrame):
        source, own_name = source.copy(deep=False), "table"
        grid = read_frame(source)
        digest = hashlib.sha256(content_digest(grid))
    else:
        source, own_name = sources.load(source)
        grid, digest = read_file(source, options), hashlib.sha256(source)
    digest.update(json.dumps(options.given(), sort_keys=True).encode())

    columns = _type_columns(grid, options)
    notes, offers = publish(
        grid.remarks, {n: column.remarks for n, column in columns.items()}, options.given()
    )
    return Table(
        frame=pd.DataFrame(
            {n: column.values for n, column in columns.items()}, grid.index, copy=grid.index is not None
        ),
        kinds={n: column.kind for n, column in columns.items()},
        notes=notes,
        name=name or own_name,
        digest=digest.hexdigest(),
        unusable={n: reason for n, column in columns.items() if (reason := _why_unusable(column))},
        options=options.given(),
        offers=offers,
        schema={n: _describe(column, grid) for n, column in columns.items()},
        detected=grid.detected,
        source=source,
    )


def _type_columns(grid: Grid, options: Options) -> dict[str, Column]:
    written = grid.names
    name_columns(grid)
    if unknown := [name for name in options.columns_named() if name not in grid.names]:
        known = listed(map(quoted, grid.names), 12)
        raise InputError(f"There is no column {listed(map(quoted, unknown))}. Choose from {known}.")
    seen, kinds = habits.file_style(grid), options.kinds or {}
    usual = replace(
        seen,
        decimal=options.decimal or seen.decimal,
        date_order=options.date_order or seen.date_order,
        exact_labels=bool(options.exact_labels),
    )

    def type_column(position: int) -> Column:
        name, cells = grid.names[position], grid.columns[position]
        style = replace(usual, missing=tuple(options.stand_ins(name)))
        if name not in kinds:
            column = infer(name, cells, style)
            kind = (
                _hidden_kind(grid, position, written[position], column) if column.kind == "number" else None
            )
            return _recast(kind, column, cells) if kind else column
        column = read_as(kinds[name], cells, style)
        if column.remarks and pd.isna(column.values).all():
            raise InputError(
                f"No cell of {quoted(name)} can be read as a {kinds[name]}. Choose another kind."
            )
        return column

    with ThreadPoolExecutor() as pool:
        apply: Any = pool.map if len(grid.columns[0]) > ROWS_WORTH_THREADS else map
        columns = dict(zip(grid.names, apply(type_column, range(len(grid.names))), strict=True))
    habits.settle_na(grid, columns)
    _keep_only_feature(
        columns, dict(zip(grid.names, written, strict=True)), kinds, grid.detected.get("header", True)
    )
    for column in columns.values():
        if column.kind == "id" and column.values.dtype.kind == "i":
            column.remarks = [
                Remark(
                    "the values number the rows, so they are ids.", "Use them as numbers", "kinds", "number"
                )
            ]
        elif column.kind == "number" and (value := numbers.likely_stand_in(column.values)) is not None:
            text = f"{value} lies far from the other values and may stand for a missing one."
            column.remarks.append(Remark(text, f"Treat {value} as missing", "missing", str(value)))
    return columns


def _hidden_kind(grid: Grid, position: int, name: str, column: Column) -> Kind | None:
    """What a column of numbers really holds, if not numbers."""
    values = column.values
    if identity.DATE_NAME.search(words := identity.words_of(name)) or identity.ID_NAME.search(words):
        values = values[~np.isnan(values)]
        values = numbers.tightened(values) if len(values) else values
    if len(values) and identity.DATE_NAME.search(words):
        low, high = values.min(), values.max()
        if (20_000 < low <= high < 60_000 or 19e6 < low <= high < 21e6) and not np.isnat(
            dates.from_numbers(values)
        ).any():
            return "date"
    if values.dtype.kind != "i":
        return None
    has_header = grid.detected.get("header", True)
    if has_header and position == 0 and not name.strip() and pd.Index(values).is_unique:
        return "id"  # an exported index
    unnamed = not has_header or name.isdecimal()
    kind = identity.integer_kind(name, values, first=position == 0, unnamed=unnamed)
    return None if kind == "number" else kind


def _recast(kind: Kind, column: Column, cells: Any) -> Column:
    if kind == "date":
        remark = Remark("the numbers were read as dates.", "Keep them as numbers", "kinds", "number")
        return Column(kind, dates.from_numbers(column.values), column.style, [*column.remarks, remark])
    if kind == "id" and column.values.dtype.kind == "i":
        return replace(column, kind=kind)
    return read_as(kind, cells, column.style)


def _keep_only_feature(
    columns: dict[str, Column], written: dict[str, str], kinds: Mapping[str, Kind], has_header: bool
) -> None:
    """With nothing but a target beside it, a column that counts the rows is the feature."""
    guessed = [
        column
        for name, column in columns.items()
        if column.kind == "id" and column.values.dtype.kind == "i" and name not in kinds
        if (written[name].strip() or not has_header) and not identity.ID_NAME.search(identity.words_of(name))
    ]
    if guessed and sum(not _why_unusable(column) for column in columns.values()) < 2:
        for column in guessed:
            column.kind = "number"


def _why_unusable(column: Column) -> str | None:
    values = column.values
    if column.kind == "number" and values[0] < values[-1]:  # spares most columns the full pass
        return None
    absent = pd.isna(values)
    if absent.all():
        return "it is empty"
    if column.kind == "id":
        return "it is an id"
    present = values[~absent] if absent.any() else values
    # One label and blanks is a tick box, which does tell rows apart.
    ticked = column.kind == "category" and absent.mean() > 0.05
    return "it is constant" if not ticked and (present == present[0]).all() else None


def _describe(column: Column, grid: Grid) -> dict[str, Any]:
    style = column.style
    return {
        "kind": column.kind,
        "decimal": style.decimal,
        "date_order": style.date_order,
        "missing": list(style.missing),
        "exact_labels": style.exact_labels,
        "named": grid.detected.get("header", True),
    } | ({"levels": column.values.categories.tolist()} if column.kind == "category" else {})
