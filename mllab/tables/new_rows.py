"""New rows, read the way the training table was."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mllab.core.errors import InputError
from mllab.core.table import Table
from mllab.core.wording import listed, quoted
from mllab.steps.lineage import Schema
from mllab.steps.replaying import replayed, to_read
from mllab.tables import categories, conventions, dates, percentages, sources
from mllab.tables.cells import Cells, Distinct, Grid
from mllab.tables.columns import FRACTIONS, Column, Style, blank_words, read_as
from mllab.tables.formats import read_file
from mllab.tables.frames import as_text, content_digest, read_frame
from mllab.tables.options import Options
from mllab.tables.remarks import Remark, publish
from mllab.tables.transposing import transposed, was_transposed
from mllab.tables.trimming import name_columns

ERASED_BY_PANDAS = {"NA", "None"}


def describe(column: Column, grid: Grid) -> dict[str, Any]:
    """All that `read_like` needs to know of a training column, as plain data."""
    style = column.style
    about: dict[str, Any] = {
        "kind": column.kind,
        "decimal": style.decimal,
        "date_order": style.date_order,
        "missing": list(style.missing),
        "exact_labels": style.exact_labels,
        "named": grid.has_header,
    }
    about |= {key: value for key in ("durations", "last_year") if (value := getattr(style, key))}
    if grid.detected.get("transposed"):
        about["transposed"] = True
    if column.kind == "number":
        about["percent"] = column.percent
        if not np.isnan(low := np.fmin.reduce(column.values)):
            about["range"] = [float(low), float(np.fmax.reduce(column.values))]
    if column.kind == "category":
        about["levels"] = levels = column.values.categories.tolist()
        for level in ERASED_BY_PANDAS.intersection(levels) if grid.index is None else ():
            if (column.values == level).sum() > column.values.isna().sum():
                about["erased_level"] = level
    return about


def with_ranges(schema: Schema, ranges: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
    """A schema with its numbers' training ranges, which those of release 0.1 lack."""
    numbers = {name for name in ranges if schema[name].get("kind") == "number"}
    return {
        name: {"range": ranges[name], **about} if name in numbers else about for name, about in schema.items()
    }


def read_like(source: Any, schema: Schema, columns: Sequence[str], **options: Any) -> Table:
    """Read `columns` with their trained kinds. Other columns, and `Table.written`, hold the cells as given.

    Columns that steps made are made again, and no row is left out.
    `options` are those of `read_table` that concern the file: encoding, sheet, separator and so on.
    """
    chosen, frame = Options(**options), _as_frame(source)
    if unknown := [name for name in chosen.columns_named() if name not in schema]:
        raise InputError(f"The model has no column {listed(unknown)}. Choose from {listed(columns, 12)}.")
    if frame is None:
        content, name = sources.load(source)
        grid = _read_file(content, chosen, schema)
        frame = pd.DataFrame(dict(enumerate(map(_as_series, grid.columns))))
    else:
        grid, name = read_frame(frame), source.name if isinstance(source, Table) else "table"
        content = content_digest(grid)
    if _lies_on_its_side(grid, schema, columns):
        grid = transposed(grid)
        frame = pd.DataFrame(dict(enumerate(map(_as_series, grid.columns))))
    name_columns(grid)
    written = frame.set_axis(grid.names, axis="columns")
    names = set(map(categories.folded, grid.names))
    read = to_read(schema, columns, lambda column: categories.folded(column) in names)
    in_files = {name: about for name, about in schema.items() if "made" not in about or name in read}
    required = {position: column for column, position in _locate(grid, in_files, read).items()}

    seen = conventions.file_style(grid, chosen)
    values, remarks = {}, {}
    for position, (own_name, cells) in enumerate(written.items()):
        if (column := required.get(position)) is None:
            values[own_name] = cells.array
            continue
        typed = _read_column(grid.columns[position], schema[column], seen, chosen.stand_ins(column))
        if isinstance(source, pd.DataFrame) and cells.dtype != "category":
            _restore_erased(typed, schema[column].get("erased_level"))
        values[column], remarks[column] = typed.values, typed.remarks
    trained = {column: dict(schema[column]) for column in (*read, *columns)}
    typed_rows = replayed(pd.DataFrame(values, written.index), schema, read, columns)
    digest = hashlib.sha256(content)
    digest.update(repr((trained, options)).encode())
    return Table(
        frame=typed_rows,
        kinds={column: trained[column]["kind"] if column in trained else "text" for column in typed_rows},
        notes=publish(grid.remarks, remarks, {})[0],
        name=name,
        digest=digest.hexdigest(),
        schema=trained,
        detected=grid.detected,
        written=written,
    )


def _lies_on_its_side(grid: Grid, schema: Schema, columns: Sequence[str]) -> bool:
    """After a transposed training file, new samples may come as columns too, or as rows."""
    return was_transposed(schema) and set(grid.names).isdisjoint(
        [*columns, *to_read(schema, columns, lambda name: False)]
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


def _read_file(data: bytes, options: Options, schema: Schema) -> Grid:
    """A few rows say little about their header, so the trained names decide whether there is one."""
    named = all(about.get("named", True) for about in schema.values())
    # Told the trained kinds, a file with labelled codes gives each column in the form that training had.
    options = replace(
        options, kinds={name: about["kind"] for name, about in schema.items() if "kind" in about}
    )
    if options.header is not None:
        return read_file(data, options, keep_rows=True)
    try:
        grid = read_file(data, replace(options, header=True), keep_rows=True)
        known = set(map(categories.folded, schema))
        if named or any(categories.folded(name) in known for name in grid.names):
            return grid
    except InputError:
        if named:
            raise
    return read_file(data, replace(options, header=False), keep_rows=True)


def _locate(grid: Grid, schema: Schema, columns: Sequence[str]) -> dict[str, int]:
    """The position of each required column: by name, or by place if the training file had no names."""
    exact = {name: i for i, name in enumerate(grid.names)}
    loose = {categories.folded(name): i for name, i in exact.items() if name not in schema}
    claims = Counter(categories.folded(column) for column in columns if column not in exact)
    loose = {key: i for key, i in loose.items() if claims[key] == 1}  # "age" cannot be both "Age" and "AGE"
    numbered = grid.names == list(map(str, range(len(exact))))
    if not grid.has_header or (numbered and not exact.keys() & schema.keys()):
        for order in (list(schema), [column for column in schema if column in set(columns)]):
            if len(order) == len(exact):
                exact = {name: i for i, name in enumerate(order)}
                break
        else:
            exact = _without_target(list(schema), columns, len(exact))
    elif "Unnamed: 0" in exact:  # what pandas calls the column that mllab calls column_1
        exact.setdefault("column_1", exact["Unnamed: 0"])
    found = {column: exact.get(column, loose.get(categories.folded(column), -1)) for column in columns}
    if absent := [column for column, position in found.items() if position < 0]:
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


def _read_column(cells: Cells, trained: Mapping[str, Any], seen: Style, stand_ins: list[str]) -> Column:
    style = Style(
        decimal=seen.decimal or trained.get("decimal") or ".",
        date_order=seen.date_order or trained.get("date_order"),
        european=seen.european,
        missing=(*trained.get("missing", ()), *stand_ins),
        exact_labels=trained.get("exact_labels", False),
        durations=trained.get("durations"),
        last_year=trained.get("last_year", dates.USUAL_LAST_YEAR),
    )
    if trained["kind"] == "number":
        typed = read_as("number", cells, style)
        typed.values, text = percentages.on_trained_scale(typed.values, typed.percent, trained)
        if text:
            typed.remarks = [*(remark for remark in typed.remarks if remark != FRACTIONS), Remark(text)]
        return typed
    if trained["kind"] != "category":
        return read_as(trained["kind"], cells, style)
    return _read_labels(cells, [*trained["levels"], *trained.get("merged", ())], style)


def _read_labels(cells: Cells, levels: list[Any], style: Style) -> Column:
    if isinstance(cells, pd.Series):
        codes, distinct = pd.factorize(cells)
        given, texts = distinct.tolist(), as_text(pd.Series(distinct)).to_pylist()
    else:
        column = Distinct.of(cells)
        codes, texts = column.codes, column.texts.to_pylist()
        given = texts
    known, blank = set(levels).difference(style.missing), blank_words(style)
    found = categories.match_levels(
        [text.strip() if text not in known else text for text in texts], levels, style.exact_labels
    )
    as_strings = all(isinstance(level, str) for level in levels)
    for position, label in enumerate(found):
        if label in known:
            continue
        if label in blank:
            found[position] = None
        elif not as_strings:  # beside levels that are numbers, a new one stays a number
            found[position] = given[position]
    unseen = [label for label in dict.fromkeys(found) if label is not None and label not in known]
    values = categories.from_labels(found, levels + unseen, codes)
    text = f"some labels were not seen in training: {listed(unseen)}."
    return Column("category", values, style, [Remark(text)] if unseen else [])


def _restore_erased(column: Column, level: str | None) -> None:
    """pandas.read_csv turns the levels NA and None into missing cells; training says which it was."""
    if level and column.values.isna().any() and not (column.values == level).any():
        column.values = column.values.fillna(level)
        column.remarks.append(Remark(f"missing cells were read as {quoted(level)}, as in the training file."))
