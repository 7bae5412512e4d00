"""What PCA found: its components, and the table rebuilt from some of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mllab.core.catalogue import Param
from mllab.core.docstrings import documented
from mllab.core.errors import InputError
from mllab.tasks.feature_names import prepared_names

if TYPE_CHECKING:
    from mllab.results.reduction import ReductionResults

COUNT = Param("count", "Components", None, 1, 1_000_000)
SHARE = Param("share", "Share of the variance", 0.9, 0.0, 1.0)


def variance(results: ReductionResults) -> pd.DataFrame:
    """By number of components: that one's share, the total so far, and the error of the rebuilt cells."""
    shares = _pca(results)["shares"]
    lost = (1 - shares.cumsum()).round(12).clip(0)
    error = np.sqrt(lost * results.problem.X.var(axis=0).mean())
    index = pd.RangeIndex(1, len(shares) + 1, name="component")
    return pd.DataFrame({"share": shares, "cumulative": 1 - lost, "error": error}, index)


@documented
def component_count(results: ReductionResults, count: int | None = None, share: float | None = None) -> int:
    """How many of PCA's components a count or a share stands for.

    Parameters
    ----------
    {count[components]} {share}

    Returns
    -------
    int
        At most all there are.

    Examples
    --------
    >>> reduction.component_count(count=2)
    2
    """
    if count is not None and share is not None:
        raise InputError("Choose components by count or by share of the variance, not both.")
    needed = 1 + int((results.variance["cumulative"] < SHARE.check(share, "PCA")).sum())
    return min(COUNT.check(count, "PCA") or needed, len(results.variance))


def loadings(results: ReductionResults) -> pd.DataFrame:
    """The weight of each prepared column in each component. A component's squares add up to 1."""
    axes = _pca(results)["axes"]
    return pd.DataFrame(
        axes.T,
        prepared_names(results.problem.encoder, results.problem.preparer, ": "),
        [f"PC{n + 1}" for n in range(len(axes))],
    )


@documented
def components(
    results: ReductionResults, count: int | None = None, share: float | None = None
) -> pd.DataFrame:
    """Every row's coordinates on PCA's first components.

    Parameters
    ----------
    {count[components]} {share}

    Returns
    -------
    DataFrame
        Indexed like the table.

    Examples
    --------
    >>> list(reduction.components(2))
    ['PC1', 'PC2']
    """
    weights = results.loadings.iloc[:, : results.component_count(count, share)]
    return pd.DataFrame(centred(results) @ weights.to_numpy(), results.table.frame.index, weights.columns)


@documented
def denoised(results: ReductionResults, count: int | None = None, share: float | None = None) -> pd.DataFrame:
    """The table with its number features rebuilt from PCA's first components.

    Parameters
    ----------
    {count[components]} {share}

    Returns
    -------
    DataFrame
        In the table's own units.

    Examples
    --------
    >>> cleaned = reduction.denoised(share=0.8)
    """
    names = results.problem.encoder.numbers
    if not names:
        raise InputError("Only columns of numbers can be rebuilt, and none was used. Add one.")
    kept = results.components(count, share).to_numpy()
    rebuilt = kept @ _pca(results)["axes"][: kept.shape[1]] + results.problem.X.mean(axis=0)
    frame = results.table.frame
    cleaned = pd.DataFrame(results.problem.in_own_units(rebuilt), frame.index, names)
    return pd.concat([frame.drop(columns=names), cleaned], axis=1)[frame.columns]


@documented
def reconstruction_errors(
    results: ReductionResults, count: int | None = None, share: float | None = None
) -> pd.DataFrame:
    """What `denoised` does to each number feature.

    Parameters
    ----------
    {count[components]} {share}

    Returns
    -------
    DataFrame
        By column: `rmse`, the typical change in its own units, and the share of its variance `kept`.

    Examples
    --------
    >>> errors = reduction.reconstruction_errors(2)
    """
    given = results.table.frame[results.problem.encoder.numbers].astype(float)
    squares = ((results.denoised(count, share)[given.columns] - given) ** 2).mean()
    kept = 1 - squares / given.var(ddof=0).replace(0, np.nan)
    return pd.DataFrame({"rmse": squares**0.5, "kept": kept}).rename_axis("column").sort_values("kept")


def on_components(results: ReductionResults, components: Sequence[int]) -> np.ndarray:
    """Every row's coordinates on these components, which are numbered from 1."""
    weights = component_weights(results, components).to_numpy()
    return results.problem.X @ weights - results.problem.X.mean(axis=0) @ weights


def component_weights(results: ReductionResults, components: Sequence[int]) -> pd.DataFrame:
    existing = Param("component", "Component", None, 1, len(results.variance))
    return results.loadings.iloc[:, [existing.check(n, "PCA") - 1 for n in components]]


def centred(results: ReductionResults, rows: Any = slice(None)) -> np.ndarray:
    return results.problem.X[rows] - results.problem.X.mean(axis=0)


def _pca(results: ReductionResults) -> dict[str, Any]:
    if not results.has_pca:
        raise InputError("This needs PCA. Add it to the models, and compare again.")
    return results.values(results.able_to("loadings")[0])
