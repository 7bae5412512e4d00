"""How columns go together. Nothing here is a score: it is all measured on the rows that it describes."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from mllab.analysis.columns import as_numbers, group_codes
from mllab.core.errors import InputError
from mllab.core.sampling import sample_rows
from mllab.core.table import Table
from mllab.core.wording import quoted
from mllab.steps.lineage import kin

MOST_ROWS = 50_000  # a correlation's standard error is then under 0.005
MOST_CELLS = 5_000_000  # looked at to rank columns against a target: about a second
MOST_PRODUCTS = 2.5e10  # multiplied to screen every pair: about a second
FEWEST_ROWS = 500  # of a sample, which still tells a correlation of 0.2 from none
MOST_LEVELS = 50
FEWEST_PAIRED = 10  # rows with both values, or half of a smaller table
BLOCK = 500  # columns screened at a time, which bounds memory
Z = 1.959964  # of a 95% interval

_related: WeakKeyDictionary[Table, dict[str, pd.DataFrame]] = WeakKeyDictionary()


def varied(table: Table, *kinds: str) -> list[str]:
    return [name for name, kind in table.kinds.items() if kind in kinds and name not in table.unusable]


def related(table: Table, target: str) -> pd.DataFrame:
    """Each other column's strength, from 0 to 1, strongest first. `attrs["rows"]` were looked at.

    A column is cut into groups. Its strength is the root of the share of the target's variation that they
    explain, less what chance would (Kelley's epsilon). Of a number that is the variation of its ranks, and
    of a category Gini's (Goodman and Kruskal's tau), so curves and categories count as lines do.
    """
    known = _related.setdefault(table, {})
    if target not in known:
        known[target] = _measured(table, target)
    return known[target]


def _measured(table: Table, target: str) -> pd.DataFrame:
    if target not in varied(table, "number", "category"):
        raise InputError(
            f"The target must be a number or a category that varies, and {quoted(target)} is not."
        )
    tied = {target, *kin(table, target)}
    names = [name for name in varied(table, "number", "category", "date") if name not in tied]
    rows = np.flatnonzero(table.frame[target].notna())
    rows = rows[sample_rows(len(rows), int(np.clip(MOST_CELLS / (len(names) or 1), FEWEST_ROWS, MOST_ROWS)))]
    frame, count = table.frame.iloc[rows], len(rows)
    if table.kinds[target] == "number":
        ranks = frame[target].rank().to_numpy()
        classes, weights, freedom = np.zeros(count, int), ranks - ranks.mean(), 1.0
        total = weights @ weights
    else:
        classes = np.unique(group_codes(frame[target], MOST_LEVELS), return_inverse=True)[1]
        weights = np.ones(count)
        shares = np.bincount(classes) / count
        spread = np.diag(shares) - np.outer(shares, shares)
        # Satterthwaite's degrees of freedom, which allow for classes of unequal size.
        total, freedom = count * spread.trace(), spread.trace() ** 2 / (np.sum(spread**2) or 1)
    width, ranges = classes.max() + 1, int(np.clip(count ** (1 / 3), 2, 20))
    centre = np.sum(np.bincount(classes, weights) ** 2) / count
    found = np.zeros((len(names), 2))
    for position, name in enumerate(names):
        codes = group_codes(frame[name], MOST_LEVELS if table.kinds[name] == "category" else ranges)
        sizes = np.bincount(codes)
        sums = np.bincount(codes * width + classes, weights, len(sizes) * width).reshape(-1, width)
        explained = np.sum(sums[sizes > 0] ** 2 / sizes[sizes > 0, None]) - centre
        found[position] = explained / (total or 1), np.count_nonzero(sizes)
    share, groups = found.T
    adjusted = np.where(groups < count, 1 - (1 - share) * (count - 1) / np.maximum(count - groups, 1), 0)
    chance = chdtrc(np.maximum(groups - 1, 1) * freedom, np.maximum((count - 1) * freedom * share, 0))
    result = pd.DataFrame(
        {
            "kind": [table.kinds[name] for name in names],
            "strength": np.sqrt(adjusted.clip(0, 1)),
            "beyond_chance": chance * len(names) < 0.05,  # Bonferroni's correction, for trying them all
        },
        pd.Index(names, name="column"),
    ).sort_values("strength", ascending=False, kind="stable")
    result.attrs["rows"] = count
    return result


def correlations(table: Table, columns: Sequence[str], method: str = "pearson") -> pd.DataFrame:
    """Each on the rows that have both values, out of `attrs["rows"]`."""
    frame = table.frame[list(columns)].iloc[sample_rows(len(table.frame), MOST_ROWS)].astype(float)
    found = (frame / frame.abs().max()).corr(method, min_periods=_fewest_paired(len(frame)))
    found.attrs["rows"] = len(frame)
    return found


def strongest_pairs(table: Table, method: str = "pearson", count: int = 50) -> pd.DataFrame:
    """Of all numbers: first, second and correlation. A sample finds the pairs, and each is then measured."""
    names = varied(table, "number")
    most = min(MOST_PRODUCTS / len(names) ** 2, MOST_CELLS / len(names), MOST_ROWS)
    frame = table.frame.iloc[sample_rows(len(table.frame), int(max(most, FEWEST_ROWS)))][names]
    X = (frame.rank() if method == "spearman" else frame).to_numpy(float)
    X = np.ma.masked_invalid(X / np.fmax(np.fmax.reduce(np.abs(X)), 1e-300))
    present, X = ~np.ma.getmaskarray(X), ((X - X.mean(axis=0)) / X.std(axis=0)).filled(0).astype(np.float32)
    best = []
    for start in range(0, len(names), BLOCK):
        sizes = np.triu(np.abs(_with_the_first(X[:, start:], present[:, start:])), 1)
        top = np.argpartition(-sizes, min(count, sizes.size - 1), axis=None)[:count]
        best += [
            (sizes[first, second], start + first, start + second)
            for first, second in zip(*np.unravel_index(top, sizes.shape), strict=True)
            if second > first
        ]
    pairs = [[names[first], names[second]] for _, first, second in sorted(best, reverse=True)[:count]]
    found = pd.DataFrame(pairs, columns=["first", "second"])
    found["correlation"] = [correlations(table, pair, method).iat[0, 1] for pair in pairs]
    return found.dropna().sort_values(
        "correlation", key=abs, ascending=False, kind="stable", ignore_index=True
    )


def _with_the_first(X: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Correlations of the first block of standardised columns with all. A missing cell holds nought."""
    A = X[:, :BLOCK].T
    if present.all():
        return A @ X / len(X)
    has = present.astype(np.float32)
    had = has[:, :BLOCK].T
    rows, own, other = had @ has, A @ has, had @ X
    spread = (rows * (A**2 @ has) - own**2) * (rows * (had @ X**2) - other**2)
    usable = (rows >= _fewest_paired(len(X))) & (spread > 1e-4 * rows**4)
    return np.where(usable, (rows * (A @ X) - own * other) / np.sqrt(np.where(usable, spread, 1)), 0)


def _fewest_paired(rows: int) -> int:
    return max(3, min(FEWEST_PAIRED, rows // 2))


def rate_by(groups: pd.Categorical, hits: np.ndarray) -> pd.DataFrame:
    """For each group: rows, hits, rate, and the low and high of Wilson's 95% interval."""
    frame = pd.Series(hits).groupby(groups, observed=True).agg(rows="size", hits="sum")
    rows, rate = frame["rows"], frame["hits"] / frame["rows"]
    middle, reach = rate + Z**2 / (2 * rows), Z * np.sqrt(rate * (1 - rate) / rows + Z**2 / (4 * rows**2))
    shrink = 1 + Z**2 / rows
    return frame.assign(rate=rate, low=(middle - reach) / shrink, high=(middle + reach) / shrink)


def spread_by(groups: pd.Categorical, values: pd.Series) -> pd.DataFrame:
    """For each group: rows, mean, and the low (5%), q1, median, q3 and high (95%) of the values."""
    numbers, rows = as_numbers(values), {}
    for code, name in enumerate(groups.categories):
        inside = numbers[groups.codes == code]
        rows[name] = [len(inside), inside.mean(), *np.quantile(inside, [0.05, 0.25, 0.5, 0.75, 0.95])]
    return pd.DataFrame.from_dict(
        rows, "index", columns=["rows", "mean", "low", "q1", "median", "q3", "high"]
    )
