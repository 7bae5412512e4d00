"""The recommended clusters: `python -m benchmarks.clustering [real] [touching] [shapes] [large]`.

The peers are what most people do: k-means with the k of the best silhouette, and a Gaussian mixture with the
k of the best BIC, both on standardised columns. Neither can say that the rows are one cloud.
"""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

import mllab
from benchmarks.density import large_table
from benchmarks.labelled_tables import labelled_tables
from tests.cluster_tables import CLUSTERED, SMOOTH, touching

SIZES = (200, 500, 1000)
FIRST_SEED = 200  # the thresholds were set on smaller seeds
# Rows, blobs, and the least distance between centres in standard deviations.
TOUCHING = (
    (5000, 15, 4.0),
    (5000, 15, 2.6),
    (3000, 20, 3.5),
    (3100, 31, 3.5),
    (5250, 35, 3.5),
    (7500, 50, 4.0),
)


def by_silhouette(X: np.ndarray, counts: range) -> np.ndarray:
    tried = (KMeans(k, n_init=3, random_state=0).fit_predict(X) for k in counts)
    return max(tried, key=lambda labels: silhouette_score(X, labels, sample_size=2000, random_state=0))


def by_bic(X: np.ndarray, counts: range) -> np.ndarray:
    tried = (GaussianMixture(k, random_state=0).fit(X) for k in counts)
    return min(tried, key=lambda mixture: mixture.bic(X)).predict(X)


def against_peers(tables: Iterable[tuple[str, pd.DataFrame, Any]], counts: range) -> None:
    found = {}
    for name, frame, truth in tables:
        X, ours = scale(frame), mllab.compare_clusterings(frame, features=list(frame)).clusters()
        clusters = {"mllab": ours, "silhouette": by_silhouette(X, counts), "BIC": by_bic(X, counts)}
        found[name] = {peer: adjusted_rand_score(truth, own) for peer, own in clusters.items()}
        print(name, frame.shape, f"k {ours.max() + 1}", pd.Series(found[name]).round(2).to_dict(), flush=True)
    print(f"Mean ARI on {len(found)} tables:", pd.DataFrame(found).mean(axis=1).round(3).to_dict())


def real() -> None:
    against_peers(labelled_tables(1), range(2, 11))


def touching_blobs() -> None:
    made = ((k, apart, *touching(rows, FIRST_SEED, k, apart)) for rows, k, apart in TOUCHING)
    against_peers(
        ((f"{k} blobs {apart} apart", pd.DataFrame(X), y) for k, apart, X, y in made), range(10, 56)
    )


def right(clusters: np.ndarray, truth: np.ndarray) -> bool:
    return clusters.max() == truth.max() and adjusted_rand_score(truth, clusters) > 0.85


def shapes() -> None:
    found = []
    for turn, (kind, make) in enumerate((CLUSTERED | SMOOTH).items()):
        rows = SIZES[turn % len(SIZES)]
        X, truth = make(rows, FIRST_SEED + turn)
        results, clustered = mllab.compare_clusterings(pd.DataFrame(X)), kind in CLUSTERED
        ours = results.has_clusters == clustered and (not clustered or right(results.clusters(), truth))
        found.append((clustered, ours, clustered and right(by_silhouette(scale(X), range(2, 15)), truth)))
        if not ours:
            print(f"  wrong on {kind}, {rows} rows: {results.answer}", flush=True)
    outcomes = pd.DataFrame(found, columns=["has clusters", "mllab right", "silhouette right"])
    print(outcomes.assign(tables=1).groupby("has clusters").sum())


PARTS = {
    "real": real,
    "touching": touching_blobs,
    "shapes": shapes,
    "large": lambda: large_table(mllab.compare_clusterings),
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
