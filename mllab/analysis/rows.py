"""Single rows: finding one by its id or name, a typical one, and those most like it."""

from __future__ import annotations

import contextlib
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mllab.core.catalogue import Param
from mllab.core.docstrings import documented
from mllab.core.errors import InputError
from mllab.core.sampling import sample_rows
from mllab.core.table import Table
from mllab.core.wording import quoted
from mllab.export.predictions import likely_id
from mllab.steps import inputs

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults

ROW_COUNT = Param("count", "Rows", None, 1, 1_000_000_000)  # of those to list; None is all
MOSTLY_DISTINCT = 0.9  # names repeat now and then, and still tell rows apart
MOST_COMPARED = 30  # columns; the others have next to no weight
SAMPLED_ROWS = 5000  # enough to tell what is usual in a column


def naming_columns(table: Table) -> list[str]:
    """The columns that tell rows apart: ids first, then names."""
    sample = table.frame.iloc[sample_rows(len(table.frame), SAMPLED_ROWS)]
    names = [
        name
        for name, kind in table.kinds.items()
        if kind in ("text", "category") and sample[name].nunique() >= MOSTLY_DISTINCT * len(sample)
    ]
    return [name for name, kind in table.kinds.items() if kind == "id"] + names


def find_row(table: Table, text: str) -> int:
    """The position of the row with this id or name, or else this number, or else this part of a name."""
    wanted, frame = text.strip().casefold(), table.frame
    columns = [frame[name] for name in naming_columns(table)]
    if frame.index.dtype.kind not in "iu":
        columns.append(frame.index.to_series())
    words = [values.astype("str").str.casefold() for values in columns if values.dtype.kind not in "iuf"]
    number = pd.to_numeric(wanted, errors="coerce")
    matches = [values == number for values in columns if values.dtype.kind in "iuf"]
    for match in [*(values == wanted for values in words), *matches]:
        if match.any():
            return int(match.argmax())
    numbers = table.row_numbers(np.arange(len(frame)))
    if wanted.isdecimal() and (numbers == number).any():
        return int(np.argmax(numbers == number))
    for values in words if wanted else ():
        if (match := values.str.contains(wanted, regex=False, na=False)).any():
            return int(match.argmax())
    raise InputError(
        f"No row has the id or name {quoted(text)}. Give one, or a row number up to {numbers.max():,}."
    )


def row_name(table: Table, position: int) -> str:
    """Such as: row 3 (customerID “3668-QPYBK”)."""
    numbered = f"row {table.row_numbers(position):,}"
    for name in naming_columns(table):
        if pd.notna(cell := table.frame[name].iloc[position]):
            return f"{numbered} ({name} {quoted(cell_text(cell))})"
    return numbered


def cell_text(cell: Any, most: int = 40) -> str:
    if pd.isna(cell):
        return "(missing)"
    text = f"{cell:.10g}" if isinstance(cell, float) else str(cell).removesuffix(" 00:00:00")
    return text if len(text) <= most else text[: most - 1] + "…"


def position_of(table: Table, row: Any) -> int | None:
    """Where a row that is given by its index, id or name stands; None for one given by its cells."""
    if isinstance(row, Integral) and row in table.frame.index:
        return int(np.argmax(table.frame.index == row))
    return find_row(table, str(row)) if isinstance(row, str | Integral) else None


def typed_row(results: SupervisedResults, row: Any, model: str | None = None) -> pd.DataFrame:
    """One row, with the features as they were read in training."""
    if (position := position_of(results.table, row)) is not None:
        return results.table.frame.iloc[[position]]
    frame = results.predictor(model).read(row).frame
    if len(frame) != 1:
        raise InputError(f"Give one row, not {len(frame):,}.")
    return frame


def typical_row(results: SupervisedResults) -> dict[str, Any]:
    """The middle or commonest value of each column that a new row needs. Text is left empty."""
    sample = results.table.frame.iloc[
        results.problem.rows[sample_rows(len(results.problem.rows), SAMPLED_ROWS)]
    ]
    cells: dict[str, Any] = {}
    for name in inputs(results.table.schema, results.features):
        known = sample[name].dropna()
        if known.empty or results.table.kinds[name] == "text":
            cells[name] = None
        elif known.dtype.kind in "iufM":
            cells[name] = known.sort_values().iloc[len(known) // 2]
        else:
            cells[name] = known.mode().iloc[0]
    return cells


def feature_weights(results: SupervisedResults, model: str | None = None) -> pd.Series:
    """Each feature's share of the importance, largest first; equal shares if none can be measured."""
    with contextlib.suppress(InputError):
        if (rises := results.importance(model).fillna(0).clip(lower=0)).any():
            return rises / rises.sum()
    return pd.Series(1 / len(results.features), list(results.features))


@documented
def similar_rows(
    results: SupervisedResults, row: Any, model: str | None = None, count: int = 5
) -> pd.DataFrame:
    """The known rows most like one row, by the columns that matter to a model.

    Similarity is Gower's (1971), with each column weighted by its importance. Two numbers are as far
    apart as the share of rows that lies between them, so that no outlier squeezes the rest together.

    Parameters
    ----------
    row : dict, Series, DataFrame, str or int
        As for `explain`. A row of the table is not listed as like itself.
    {model}
    count : int, default 5
        How many rows to give.

    Returns
    -------
    DataFrame
        The row's number, its `similarity` from 0 to 1, then its ids, target and features, the most
        important first.

    Examples
    --------
    >>> len(regression.similar_rows(0, count=3))
    3
    """
    return rows_like(results, typed_row(results, row, model), position_of(results.table, row), model, count)


def rows_like(
    results: SupervisedResults, row: pd.DataFrame, skip: int | None, model: str | None = None, count: int = 5
) -> pd.DataFrame:
    problem, weights = results.problem, feature_weights(results, model)
    cells, sources = problem.encoder.transform(row)[0], problem.encoder.sources()
    compared, distance = weights.head(MOST_COMPARED), np.zeros(len(problem.y))
    for name, weight in (compared / compared.sum()).items():
        place = sources.index(name)  # of a date, this is the day itself
        values, cell = problem.X[:, place], cells[place]
        if name in problem.encoder.levels or name in problem.encoder.texts:
            distance += weight * (values != cell)
        else:
            distance += weight * _share_between(values.astype(float), float(cell))
    nearest = np.argsort(distance, kind="stable")
    nearest = nearest[problem.rows[nearest] != skip][: ROW_COUNT.check(count, "Similar rows")]
    numbers = results.table.row_numbers(problem.rows[nearest])
    ours = pd.DataFrame({"row": numbers, "similarity": 1 - distance[nearest]})
    found = results.with_columns(ours, problem.rows[nearest], first=True)
    order = [*found.columns[:2], *naming_columns(results.table)[:1], results.target, *weights.index]
    return found[list(dict.fromkeys(order))]


def _share_between(values: np.ndarray, cell: float) -> np.ndarray:
    blank = np.isnan(values)
    if np.isnan(cell) or blank.all():
        return blank != np.isnan(cell)
    steps, counts = np.unique(values[~blank], return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2) / counts.sum()
    return np.where(blank, 1, np.abs(np.interp(values, steps, ranks) - np.interp(cell, steps, ranks)))


def id_among(results: SupervisedResults, own: pd.DataFrame) -> str | None:
    """The column that tells some new rows apart: the one that did in training, if they have it."""
    named = (name for name in naming_columns(results.table) if name in own)
    return next(named, None) or likely_id(own, [*results.features, results.target])
