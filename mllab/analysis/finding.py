"""Finding and sorting rows."""

import contextlib
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mllab.core.table import Table


def matching(table: Table, text: str, columns: Sequence[str]) -> np.ndarray:
    """Positions of rows with a label or text that holds `text`, a number equal to it, or a date within it."""
    if not (text := text.strip()):
        return np.arange(len(table.frame))
    found, numbers, period = np.zeros(len(table.frame), bool), _numbers(text), _period(text)
    for name in columns:
        if table.kinds[name] == "number" and not numbers:
            continue
        values = table.frame[name]
        if values.dtype.kind in "iuf":
            for number in numbers:
                found |= values.to_numpy() == number
        elif values.dtype.kind == "M":
            if period is not None:
                found |= values.between(period.start_time, period.end_time).to_numpy()
        elif values.dtype == "category":
            found |= np.append(_holds(pd.Series(values.cat.categories), text), False)[values.cat.codes]
        else:
            found |= _holds(values, text)
    return np.flatnonzero(found)


def in_order(values: pd.Series, rows: np.ndarray, descending: bool) -> np.ndarray:
    """Missing cells come last either way, and equal ones keep their order."""
    return (
        values.iloc[rows].set_axis(rows).sort_values(ascending=not descending, kind="stable").index.to_numpy()
    )


def _holds(values: pd.Series, text: str) -> np.ndarray:
    return values.astype("str").str.contains(text, case=False, regex=False).to_numpy(bool, na_value=False)


def _numbers(text: str) -> set[float]:
    """A comma may part thousands or decimals."""
    found = set()
    for written in (re.sub(r",(?=\d{3}\b)", "", text), text.replace(",", ".")):
        with contextlib.suppress(ValueError):
            found.add(float(written))
    return found


def _period(text: str) -> pd.Period | None:
    with contextlib.suppress(ValueError):
        return pd.Period(text) if re.fullmatch(r"(1[7-9]|2[01])\d\d(-\d\d){0,2}", text) else None
    return None
