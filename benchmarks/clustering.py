"""A large table, and how often the recommendation is right: `python -m benchmarks.clustering [ROUNDS]`.

The peer is what most people do: k-means, with the k of the best silhouette. It cannot say "no clusters".
"""

import sys

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import scale

import mllab
from benchmarks.density import large_table
from tests.cluster_tables import CLUSTERED, SMOOTH

SIZES = (200, 500, 1000)
FIRST_SEED = 200  # the thresholds were set on smaller seeds


def by_silhouette(X: np.ndarray) -> np.ndarray:
    tried = (KMeans(k, n_init=3, random_state=0).fit_predict(X) for k in range(2, 15))
    return max(tried, key=lambda labels: silhouette_score(X, labels))


def right(clusters: np.ndarray, truth: np.ndarray) -> bool:
    return clusters.max() == truth.max() and adjusted_rand_score(truth, clusters) > 0.85


def recommendations(rounds: int) -> None:
    found = []
    for kind, make in (CLUSTERED | SMOOTH).items():
        for turn in range(rounds):
            rows = SIZES[turn % len(SIZES)]
            X, truth = make(rows, FIRST_SEED + turn)
            results, clustered = mllab.compare_clusterings(pd.DataFrame(X)), kind in CLUSTERED
            ours = results.has_clusters == clustered and (not clustered or right(results.clusters(), truth))
            found.append((clustered, ours, clustered and right(by_silhouette(scale(X)), truth)))
            if not ours:
                print(
                    f"  wrong on {kind}, {rows} rows, seed {FIRST_SEED + turn}: {results.answer[:60]}",
                    flush=True,
                )
    outcomes = pd.DataFrame(found, columns=["has clusters", "mllab right", "silhouette right"])
    print(outcomes.assign(tables=1).groupby("has clusters").sum())


if __name__ == "__main__":
    large_table(mllab.compare_clusterings)
    recommendations(int(sys.argv[1]) if sys.argv[1:] else 3)
