"""Columns of numbers as people read them: three or four digits that matter, and shares as percentages."""

import math
from functools import partial

import numpy as np
import pandas as pd

from mllab.core.wording import percentage

SIGNIFICANT = 4
MOST_DECIMALS = 5  # smaller numbers take an exponent


def decimals(values: pd.Series) -> int | None:
    """The same for a whole column, going by its typical value. None if it needs an exponent."""
    sizes = values[np.isfinite(values) & (values != 0)].abs()
    if (sizes % 1 == 0).all() and not (sizes >= 1e15).any():
        return 0
    magnitude = math.floor(math.log10(sizes.median()))
    places = max(SIGNIFICANT - 1 - magnitude, 0) if magnitude >= 0 else SIGNIFICANT - 2 - magnitude
    return places if places <= MOST_DECIMALS and magnitude < 15 else None


def written(value: float, places: int | None) -> str:
    if math.isnan(value):
        return ""
    if places is None or not abs(value) < 1e15:
        return f"{value + 0.0:.3g}"
    return f"{round(value, places) + 0.0:,.{places}f}"  # adding nought turns -0.0 into 0.0


def written_column(values: pd.Series, share: bool = False) -> pd.Series:
    numbers = values.astype(float)
    if share:
        return (numbers.where(numbers.abs() >= 0.0005, 0.0)).map(percentage).where(numbers.notna(), "")
    return numbers.map(partial(written, places=decimals(numbers)))
