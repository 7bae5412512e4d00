"""A line about each column, for a person to check the reading by."""

from typing import Any

import numpy as np
import pandas as pd

from mllab.core.table import Kind, Table
from mllab.core.wording import counted, listed
from mllab.tables.remarks import excerpt

BARS = 16  # as many as can be told apart in a table's cell


def summarise(table: Table, columns: list[str] | None = None) -> list[dict[str, Any]]:
    """For each column: name, kind, missing, distribution (counts, for small bars), values and unusable."""
    profiles = []
    for name in table.kinds if columns is None else columns:
        cells = table.frame[name].dropna()
        distribution, values = _profile(cells, table.kinds[name])
        profiles.append(
            {
                "name": name,
                "kind": table.kinds[name],
                "missing": len(table.frame) - len(cells),
                "distribution": distribution,
                "values": values,
                "unusable": table.unusable.get(name),
            }
        )
    return profiles


def _profile(cells: pd.Series, kind: Kind) -> tuple[list[int], str]:
    if cells.empty:
        return [], "none"
    if kind == "number":
        return _histogram(cells), f"{cells.min():.10g} to {cells.max():.10g}, mean {cells.mean():.6g}"
    if kind == "date":
        ends = (str(day).removesuffix(" 00:00:00") for day in (cells.min(), cells.max()))
        return _histogram(cells), " to ".join(ends)
    if kind == "category":
        counts = cells.value_counts()
        levels = [excerpt(str(level)) for level in counts.index]
        return counts.head(BARS).tolist(), f"{counted(len(levels), 'level')}: {listed(levels, 4)}"
    return [], f"such as {listed([excerpt(str(cells.iloc[0]))])}"


def _histogram(cells: pd.Series) -> list[int]:
    halves = pd.to_numeric(cells).to_numpy(float) / 2  # halved, so that their span cannot overflow
    above = halves - halves.min()
    return np.histogram(above / (above.max() or 1), BARS, (0, 1))[0].tolist()
