"""Tells copies of a row from rows that merely coincide."""

import numpy as np
import pandas as pd

from mllab.core.table import Table

CHANCE = 0.02  # a repeat less likely than this to arise by itself is a copy
# By chance, the numbers of rows that occur 1, 2, 3... times follow a Poisson law or a mixture of them, so
# each one's square is at most 1.5 times its neighbours' product. These leave wide room for noise.
SPIKE, FEWEST_IN_SPIKE = 20, 10


def copy_groups(table: Table) -> np.ndarray:
    """A number for each row of the whole file, the same for copies of one row."""
    ids = [name for name, kind in table.kinds.items() if kind == "id"]
    # A copy may have been given a fresh id, so ids are no proof that rows differ.
    content = table.frame.drop(columns=ids) if len(ids) < len(table.kinds) else table.frame
    same = _same(content)
    counts = np.bincount(same)
    if counts.max() == 1 or _pasted_again(counts):
        return same
    distinct = content.iloc[np.unique(same, return_index=True)[1]]
    log_chance = np.log(len(distinct)) + sum(_log_share(distinct[name]) for name in distinct)
    copied = ((log_chance < np.log(CHANCE)) & ~_crowded(distinct))[same]
    apart = _same(table.frame) if ids else np.arange(len(same))
    return pd.factorize(np.where(copied, same, len(same) + apart))[0]


def _same(frame: pd.DataFrame) -> np.ndarray:
    return pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0]


def _pasted_again(counts: np.ndarray) -> bool:
    """Whether far more rows occur, say, twice than once or three times, which chance never brings about."""
    often = np.bincount(counts, minlength=counts.max() + 2).astype(float)
    return bool(
        (
            (often[2:-1] >= FEWEST_IN_SPIKE)
            & (often[2:-1] ** 2 > SPIKE * (often[1:-2] + 1) * (often[3:] + 1))
        ).any()
    )


def _crowded(distinct: pd.DataFrame) -> np.ndarray:
    """Whether other rows come within one cell of a row, in several ways.

    Coarse columns that move together make rows meet far more often than their shares alone would say.
    """
    if distinct.shape[1] < 4:  # within one cell is not near at all
        return np.zeros(len(distinct), bool)
    salts = np.random.default_rng(0).integers(0, 2**63, distinct.shape[1], dtype=np.uint64) | 1
    cells = [
        pd.util.hash_pandas_object(distinct[name], index=False) * salt
        for name, salt in zip(distinct, salts, strict=True)
    ]
    whole = np.sum(cells, axis=0)
    return np.sum([(whole - cell).duplicated(keep=False) for cell in cells], axis=0) >= 2


def _log_share(values: pd.Series) -> np.ndarray:
    """How likely another row is to have each row's value, were the columns independent."""
    codes, seen = pd.factorize(values, use_na_sentinel=False)
    counts = np.bincount(codes)[codes]
    lone = 1 / len(values)
    if values.dtype.kind in "if" and len(grid := np.sort(seen.dropna().to_numpy(float))) > 1:
        # Finely measured values hardly ever meet by chance, however few the rows.
        lone = min(lone, max(np.diff(grid).min() / (grid[-1] - grid[0]), 1e-12))
    return np.log(np.where(counts > 1, counts / len(values), lone))
