"""The one way in: any source to a typed table."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mllab.core.docstrings import documented
from mllab.core.table import Kind, Step, Table, why_unusable
from mllab.steps import with_steps
from mllab.tables import sources
from mllab.tables.formats import read_file
from mllab.tables.frames import content_digest, read_frame
from mllab.tables.inference import type_columns
from mllab.tables.new_rows import describe
from mllab.tables.options import Options, revised
from mllab.tables.remarks import publish
from mllab.tables.transposing import transposed


@documented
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
    transpose: bool | None = None,
    steps: Sequence[Step] | None = None,
) -> Table:
    """Read a table as it is. Whatever is not given is detected, and `notes` says what was guessed.

    Parameters
    ----------
    source : path, bytes, file object, DataFrame or Table
        Delimited text, a workbook, Parquet, JSON, ARFF, SPSS or Stata, perhaps in an archive; the content
        decides which. A Table is read again, with these options on top of its own.
    name : str, optional
        For reports and scripts. By default the file's.
    {encoding} {sheet} {separator} {header} {skip_rows} {decimal} {date_order} {missing}
    exact_labels : bool, default False
        Keep labels apart that differ only in case or spaces.
    kinds : dict, optional
        For some columns: "number", "category", "date", "text" or "id". An id is never a feature.
    transpose : bool, default False
        For a file whose samples are its columns.
    steps : list of dict, optional
        Steps that leave out rows and add columns, as the Data page saves them. Given with a Table, they
        follow those that it has.

    Returns
    -------
    Table

    Examples
    --------
    >>> table = mllab.read_table(mllab.sample_file("penguins"), kinds={"island": "id"})
    >>> table.kinds["body_mass_g"], table.kinds["island"]
    ('number', 'id')
    """
    options = Options(
        encoding,
        sheet,
        separator,
        header,
        skip_rows,
        decimal,
        date_order,
        missing,
        exact_labels,
        kinds,
        transpose,
    )
    if isinstance(source, Table):
        if not options.given() and steps is None:
            return source if name is None else replace(source, name=name)
        steps = [*source.steps, *steps] if isinstance(steps, list | tuple) else steps or source.steps
        source = source.base or source
        if not options.given():
            return with_steps(read_table(source, name=name), steps)
        given = options.given()
        kinds = given.pop("kinds", {})
        merged = revised(source.options, **given)
        merged["kinds"] = {**merged.get("kinds", {}), **kinds}
        original = source.frame if source.source is None else source.source
        return read_table(original, name=name or source.name, steps=steps, **merged)
    if isinstance(source, pd.Series | np.ndarray) and source.ndim in (1, 2):
        source = pd.DataFrame(source)
    if isinstance(source, pd.DataFrame):
        source, own_name = source.copy(deep=False), "table"
        grid = read_frame(source)
        digest = hashlib.sha256(content_digest(grid))
    else:
        source, own_name = sources.load(source)
        with ThreadPoolExecutor(1) as pool:
            hashing = pool.submit(hashlib.sha256, source)
            grid, digest = read_file(source, options), hashing.result()
    digest.update(json.dumps(options.given(), sort_keys=True).encode())
    if options.transpose:
        grid = transposed(grid)

    columns = type_columns(grid, options)
    remarks = {label: column.remarks for label, column in columns.items()}
    notes, offers = publish(grid.remarks, remarks, options.given())
    values = {label: column.values for label, column in columns.items()}
    # Copying parts the values from the caller's, and joins many columns into the blocks that pandas likes.
    shared_or_wide = grid.index is not None or len(values) > 90
    table = Table(
        frame=pd.DataFrame(values, grid.index, copy=shared_or_wide),
        kinds={label: column.kind for label, column in columns.items()},
        notes=notes,
        name=name or own_name,
        digest=digest.hexdigest(),
        unusable={
            label: reason
            for label, column in columns.items()
            if (reason := why_unusable(column.values, column.kind))
        },
        options=options.given(),
        offers=offers,
        schema={label: describe(column, grid) for label, column in columns.items()},
        detected=grid.detected,
        source=source,
    )
    return table if steps is None else with_steps(table, steps)
