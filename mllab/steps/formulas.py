"""A made column from its sources. It looks at one row at a time, so new rows get just what old rows did."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from mllab.core.table import Step

ARITHMETIC: dict[str, np.ufunc] = {
    "sum": np.add,
    "difference": np.subtract,
    "product": np.multiply,
    "ratio": np.divide,
}


def calculated(step: Step, sources: Sequence[pd.Series]) -> Any:
    """A cell is missing where a source is, and where there is no answer, as for a ratio to nought."""
    if step["step"] == "days":
        start, end = (values.to_numpy("datetime64[ms]") for values in sources)
        return (end - start) / np.timedelta64(1, "D")
    if step["step"] == "order":
        ranks = {level: rank for rank, level in enumerate(step["levels"], 1)}
        by_code = [ranks.get(str(level), np.nan) for level in sources[0].cat.categories]
        return np.array([*by_code, np.nan])[sources[0].cat.codes]
    numbers = (values.to_numpy(float, na_value=np.nan) for values in sources)
    if step["step"] == "bins":
        cells = next(numbers)
        codes = np.where(np.isnan(cells), -1, np.searchsorted(step["edges"], cells, "right"))
        return pd.Categorical.from_codes(codes, bin_names(step["edges"]))
    with np.errstate(all="ignore"):
        if step["step"] == "log":
            found = np.log(next(numbers) + step["plus"])
        else:
            found = reduce(ARITHMETIC[step["step"]], numbers)
    return np.where(np.isfinite(found), found, np.nan)


def merged(values: pd.Series, into: Mapping[str, str]) -> pd.Series:
    """A merged level stands where the first of its parts stood."""
    names = [into.get(str(level), str(level)) for level in values.cat.categories]
    codes, levels = pd.factorize(pd.Index(names, dtype="str"))
    found = pd.Categorical.from_codes(np.append(codes, -1)[values.cat.codes], levels)
    return pd.Series(found, values.index, name=values.name)


def bin_names(edges: Sequence[float]) -> list[str]:
    ends = [in_full(edge) for edge in edges]
    return [
        f"under {ends[0]}",
        *(f"{low} to under {high}" for low, high in pairwise(ends)),
        f"{ends[-1]} or more",
    ]


def in_full(value: float) -> str:
    """Every digit that is not rounding error, with commas only from five, which leaves years alone."""
    return f"{value:,.15g}" if abs(value) >= 10_000 else f"{value + 0.0:.15g}"
