"""Steps that leave out rows. They are never applied to new rows."""

import operator
from typing import Any

import numpy as np
import pandas as pd

from mllab.core.errors import InputError
from mllab.core.table import Kind, Step
from mllab.core.wording import listed, quoted
from mllab.steps.shaping import Shaping, check_rows, items, label, number

TESTS = {
    "above": "is above",
    "at_least": "is at least",
    "below": "is below",
    "at_most": "is at most",
    "equals": "is",
    "between": "is between",
    "outside": "is not between",
    "one_of": "is one of",
    "contains": "contains",
    "missing": "is missing",
}
COMPARISONS = {
    "above": operator.gt,
    "at_least": operator.ge,
    "below": operator.lt,
    "at_most": operator.le,
    "equals": operator.eq,
}
REASONS = {
    "chosen": "picked from a list",
    "selection": "selected on a map",
    "outliers": "for being unusual",
    "mistakes": "for being predicted badly",
}


def tests_for(kind: Kind, values: pd.Series) -> tuple[str, ...]:
    if values.dtype.kind in "iufM":
        return (*COMPARISONS, "between", "outside", "missing")
    return ("one_of", "contains", "missing") if kind == "category" else ("contains", "equals", "missing")


def by_condition(shaping: Shaping, step: Step) -> Step:
    """A missing cell meets no test but "missing". In a share, `gone` counts the rows that it left out."""
    values, test = shaping.values(name := step.get("column")), step.get("test")
    if test not in (allowed := tests_for(shaping.kinds[str(name)], values)):
        raise InputError(f"The test of {quoted(name)} must be one of {listed(allowed)}.")
    settled: Step = {"step": step["step"], "column": name, "test": test}
    if "gone" in step:
        settled["gone"] = _gone(step)
    if test == "missing":
        met = values.isna()
    elif test == "one_of":
        given = items(step, "value")
        settled["value"] = names = list(map(str, given)) if "gone" in step else shaping.levels(values, given)
        met = values.cat.codes.isin(np.flatnonzero(values.cat.categories.map(str).isin(names)))
    elif test in ("between", "outside"):
        settled["value"] = low, high = [_bound(values, end) for end in items(step, "value", 2, 2)]
        met = _compared(values, "at_least", low) & _compared(values, "at_most", high)
        met = met if test == "between" else ~met & values.notna()
    elif values.dtype.kind in "iufM":
        settled["value"] = _bound(values, step.get("value"))
        met = _compared(values, test, settled["value"])
    else:
        settled["value"] = text = label(step.get("value"), "The text to look for")
        cells = values.astype("str")
        met = cells == text if test == "equals" else cells.str.contains(text, case=False, regex=False)
    shaping.kept &= met.to_numpy(bool, na_value=False) == (step["step"] == "keep")
    return settled


def by_number(shaping: Shaping, step: Step) -> Step:
    """Rows are numbered from 1, as in the table before any step."""
    check_rows(shaping, step.get("of", count := len(shaping.kept)))
    rows = items(step, "rows")
    if not all(type(row) is int and 1 <= row <= count for row in rows):
        raise InputError(f"Rows are whole numbers from 1 to {count:,}.")
    shaping.kept[np.array(rows) - 1] = False
    return {"step": step["step"], "rows": sorted(set(rows)), "of": count, "why": _reason(step)}


def already_gone(shaping: Shaping, step: Step) -> Step:
    """What a share holds in place of a list of rows, since it does not hold those rows."""
    return {"step": step["step"], "why": _reason(step), "gone": _gone(step)}


def _gone(step: Step) -> int:
    if not (type(count := step.get("gone")) is int and 0 <= count < 10**9):
        raise InputError("“gone” must be a whole number.")
    return count


def _reason(step: Step) -> str:
    if (why := step.get("why", "chosen")) not in list(REASONS):
        raise InputError(f"The reason must be one of {listed(list(REASONS))}.")
    return str(why)


def _bound(values: pd.Series, given: Any) -> float | str:
    if values.dtype.kind != "M":
        return number(given)
    try:
        moment = pd.to_datetime(str(given), format="ISO8601", utc=True).tz_localize(None)
    except ValueError, OverflowError:
        moment = pd.NaT
    if pd.isna(moment) or not str(given)[:1].isdigit():  # pandas also takes "now"
        raise InputError(f"{quoted(given)} is not a date. Write it as 2024-12-31.")
    return str(moment).removesuffix(" 00:00:00")


def _compared(values: pd.Series, test: str, bound: float | str) -> pd.Series:
    if not isinstance(bound, str):
        return COMPARISONS[test](values, bound)
    whole_day = " " not in bound
    return COMPARISONS[test](values.dt.floor("D") if whole_day else values, pd.Timestamp(bound))
