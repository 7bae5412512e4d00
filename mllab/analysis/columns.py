"""One column at a time: its figures, its outliers, and its values in a few groups."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from mllab.core.table import Table
from mllab.core.wording import figure

TUKEY = 1.5  # lengths of the middle half, beyond which Tukey calls a value an outlier
FIGURES = ["mean", "median", "std", "min", "q1", "q3", "max", "outliers"]
YEARS = 1500, 2300  # numbers that all lie between these are written with no comma
OTHERS, MISSING = "(others)", "(missing)"

_described: WeakKeyDictionary[Table, pd.DataFrame] = WeakKeyDictionary()


def describe(table: Table) -> pd.DataFrame:
    """A row for each column, from all rows. It is kept for as long as the table is."""
    if table not in _described:
        rows = [profile(table, name) for name in table.kinds]
        names = ["kind", "missing", "distinct", *FIGURES, "commonest"]
        _described[table] = pd.DataFrame(rows, pd.Index(list(table.kinds), name="column"), names)
    return _described[table]


def profile(table: Table, name: str) -> dict[str, Any]:
    """`missing` is a share of the rows. `std` is the sample's, and quartiles are interpolated."""
    values, found = table.frame[name], dict[str, Any](kind=table.kinds[name])
    if found["kind"] == "category":
        counts = level_counts(values)
        found |= {"missing": 1 - counts.sum() / len(values), "distinct": np.count_nonzero(counts)}
        return found | ({"commonest": str(values.cat.categories[counts.argmax()])} if counts.any() else {})
    if found["kind"] != "number":
        return found | {"missing": values.isna().mean(), "distinct": values.nunique()}
    ordered = np.sort(values.to_numpy(float))
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    found |= {"missing": 1 - len(ordered) / len(values), "distinct": 0}
    if not len(ordered):
        return found
    below, part = np.divmod(np.array([0.25, 0.5, 0.75]) * (len(ordered) - 1), 1)
    lower, upper = ordered[below.astype(int)], ordered[(below + (part > 0)).astype(int)]
    q1, median, q3 = np.where(lower == upper, lower, lower * (1 - part) + upper * part)
    unit = 2.0 ** (np.frexp(max(-ordered[0], ordered[-1]))[1] - 1)  # so that no square overflows
    scaled, (low, high) = ordered / unit, fences(q1, q3)
    return found | {
        "distinct": 1 + np.count_nonzero(ordered[1:] != ordered[:-1]),
        "mean": scaled.mean() * unit,
        "median": median,
        "std": scaled.std(ddof=1) * unit if len(ordered) > 1 else np.nan,
        "min": ordered[0],
        "q1": q1,
        "q3": q3,
        "max": ordered[-1],
        "outliers": len(ordered) - np.searchsorted(ordered, high, "right") + np.searchsorted(ordered, low),
    }


def fences(q1: float, q3: float, reach: float = TUKEY) -> tuple[float, float]:
    """Where the middle half is one value, as in a 0/1 column, all others would be outliers, so none is."""
    q1, q3 = float(q1), float(q3)
    return (q1 - reach * (q3 - q1), q3 + reach * (q3 - q1)) if q3 > q1 else (-np.inf, np.inf)


def outliers(values: pd.Series, low: float, high: float) -> np.ndarray:
    """Positions of the values beyond the fences, the furthest first."""
    numbers = values.to_numpy(float)
    rows = np.flatnonzero((numbers < low) | (numbers > high))
    return rows[np.argsort(-np.maximum(low - numbers[rows], numbers[rows] - high), kind="stable")]


def level_counts(values: pd.Series) -> np.ndarray:
    return np.bincount(values.cat.codes.to_numpy(int) + 1, minlength=len(values.cat.categories) + 1)[1:]


def as_numbers(values: pd.Series) -> np.ndarray:
    """Dates become milliseconds since 1970."""
    if values.dtype.kind != "M":
        return values.to_numpy(float)
    return np.where(values.isna(), np.nan, values.to_numpy("datetime64[ms]").astype(np.int64))


def histogram(numbers: np.ndarray, bins: int) -> pd.DataFrame:
    """About this many bins, with round edges: start, end and rows. Whole numbers get whole bins."""
    low, high = numbers.min(), numbers.max()
    rough = high / bins - low / bins or max(abs(low), 1) / bins
    power = 10.0 ** np.floor(np.log10(rough))
    width = next(step * power for step in (1, 2, 5, 10) if step * power * 1.4 >= rough)
    if (numbers % 1 == 0).all():
        width = max(width, 1.0)
    # The nudge keeps 0.3 out of the bin that ends at 0.1 * 3.
    places = np.floor(numbers / width + 1e-9)
    counts = np.bincount((places - places.min()).astype(int))
    starts = (places.min() + np.arange(len(counts))) * width
    return pd.DataFrame({"start": starts, "end": starts + width, "rows": counts})


def group_codes(values: pd.Series, most: int) -> np.ndarray:
    """Each row's group, in order and perhaps with gaps: a range of about equal size, or a common level.

    Other levels get `most` and missing cells `most + 1`.
    """
    if values.dtype.kind in "iufM":
        numbers = as_numbers(values)
        ordered = np.sort(numbers)
        ordered = ordered[: np.searchsorted(ordered, np.nan)]
        ends = ordered[np.flatnonzero(ordered[1:] != ordered[:-1])]
        if len(ends) >= most:
            cuts = ordered[np.arange(1, most) * len(ordered) // most - 1]
            ends = np.unique(np.minimum(cuts, ends[-1]))
        return np.where(np.isnan(numbers), most + 1, np.searchsorted(ends, numbers))
    labels = values if values.dtype == "category" else values.astype("category")
    counts = level_counts(labels)
    common = np.sort(np.argsort(-counts, kind="stable")[:most])
    groups = np.append(np.full(len(counts), most), most + 1)
    groups[common] = np.arange(len(common))
    return groups[labels.cat.codes]


def grouped(values: pd.Series, most: int, ranges: int | None = None) -> pd.Categorical:
    """The groups of `group_codes`, named. A number or date with over `most` values is cut into `ranges`."""
    if ranges and values.dtype.kind in "iufM" and has_more_than(values, most):
        most = ranges
    codes = group_codes(values, most)
    present, names = np.flatnonzero(np.bincount(codes)), list[str]()
    years = values.dtype.kind in "iuf" and may_be_years(values.to_numpy())
    for code in present:
        if code >= most:
            name = OTHERS if code == most else MISSING
        elif values.dtype.kind in "iufM":
            inside = values.to_numpy()[codes == code]
            name = " to ".join(dict.fromkeys(written(end, years) for end in (inside.min(), inside.max())))
        else:
            name = str(values.iloc[np.argmax(codes == code)])
        while name in names:
            name += " "
        names.append(name)
    return pd.Categorical.from_codes(np.searchsorted(present, codes), names)


def has_more_than(values: pd.Series, count: int) -> bool:
    """Different values. A glance at the top spares counting those of a long column of measurements."""
    return values.iloc[:1000].nunique() > count or values.nunique() > count


def may_be_years(numbers: np.ndarray) -> bool:
    return bool(YEARS[0] <= np.fmin.reduce(numbers) <= np.fmax.reduce(numbers) <= YEARS[1])


def written(value: Any, year: bool = False) -> str:
    """A cell, or a figure in a cell's units."""
    if isinstance(value, np.datetime64 | pd.Timestamp):
        return str(np.datetime64(pd.Timestamp(value).asm8, "m")).replace("T", " ").removesuffix(" 00:00")
    if not (np.isfinite(value) and 1e-4 <= abs(value) < 1e15):
        return figure(value, 4)
    text = f"{value:,.0f}" if value % 1 == 0 else figure(value, 4)
    text = text.rstrip("0").rstrip(".") if "." in text else text
    return text.replace(",", "") if year else text
