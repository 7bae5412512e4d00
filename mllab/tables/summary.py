"""A line about each column, for a person to check the reading by."""

from typing import Any

import pandas as pd

from mllab.core.table import Kind, Table
from mllab.core.wording import counted, listed
from mllab.tables.remarks import excerpt


def summarise(table: Table, columns: list[str] | None = None) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "kind": table.kinds[name],
            "missing": int(cells.isna().sum()),
            "values": _values(cells.dropna(), table.kinds[name]),
            "unusable": table.unusable.get(name),
        }
        for name, cells in (table.frame if columns is None else table.frame[columns]).items()
    ]


def _values(cells: pd.Series, kind: Kind) -> str:
    if cells.empty:
        return "none"
    if kind == "number":
        return f"{cells.min():.10g} to {cells.max():.10g}, mean {cells.mean():.6g}"
    if kind == "date":
        return " to ".join(str(day).removesuffix(" 00:00:00") for day in (cells.min(), cells.max()))
    if kind == "category":
        levels = [excerpt(str(level)) for level in cells.value_counts().index]
        return f"{counted(len(levels), 'level')}: {listed(levels, 4)}"
    return f"such as {listed([excerpt(str(cells.iloc[0]))])}"
