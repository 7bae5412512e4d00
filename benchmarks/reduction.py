"""t-SNE against its peers at their defaults: `python -m benchmarks.reduction [small] [diamonds] [large]`.

Each fit is timed in processor seconds on one thread. openTSNE takes about three minutes on the diamonds.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import openTSNE
import pandas as pd
from sklearn.datasets import load_digits, make_classification
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import mllab
from benchmarks.density import measured
from benchmarks.real_tables import load_table
from mllab.estimators.tsne import tsne

METHODS: dict[str, Callable[[np.ndarray], Any]] = {
    "mllab": tsne,
    "openTSNE": lambda X: openTSNE.TSNE(random_state=0).fit(X),
    "scikit-learn": lambda X: TSNE(random_state=0).fit_transform(X),
}
CHECKED_ROWS, NEIGHBOURS = 4000, 10


def groups(rows: int) -> np.ndarray:
    return make_classification(rows, 20, n_informative=10, n_classes=5, random_state=0)[0]


def neighbours_kept(X: np.ndarray, points: np.ndarray) -> float:
    """The share of some rows' ten nearest, among all rows, that are also their nearest on the map."""
    rows = np.random.default_rng(0).permutation(len(X))[:CHECKED_ROWS]
    true, drawn = (
        NearestNeighbors(n_neighbors=NEIGHBOURS + 1).fit(own).kneighbors(own[rows])[1][:, 1:]
        for own in (X, points)
    )
    return float((true[:, :, None] == drawn[:, None]).any(axis=2).mean())


def race(title: str, X: np.ndarray, methods: tuple[str, ...] = tuple(METHODS)) -> None:
    print(title)
    for name in methods:
        with threadpool_limits(1):
            start = time.process_time()
            points = np.array(METHODS[name](X))
            seconds = time.process_time() - start
        print(f"  {name:<13}{seconds:7.2f} s   neighbours kept {neighbours_kept(X, points):.3f}", flush=True)


def small() -> None:
    race("Digits, 1,797 rows", load_digits().data)
    race("10,000 rows by 20", groups(10_000))


def diamonds() -> None:
    X = scale(load_table("ggplot2/diamonds").select_dtypes("number"))
    race("Diamonds, 53,940 rows by 7", X, ("mllab", "openTSNE"))


def large() -> None:
    measured(mllab.compare_embeddings, pd.DataFrame(groups(200_000)))


PARTS = {"large": large, "small": small, "diamonds": diamonds}  # large first, so its memory holds no peer's

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
