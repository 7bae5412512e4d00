"""The catalogue. A model is built from rows and a seed, and gives a function from a setting to a clustering.

The setting is the number of clusters, or for HDBSCAN the size of the smallest. Work that does not depend
on it is done once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.cluster import hierarchy
from sklearn.cluster import HDBSCAN, KMeans, MiniBatchKMeans
from sklearn.manifold import spectral_embedding
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from mllab.core.catalogue import Model, Param, by_id

SAMPLE = 3000  # rows on which k is chosen, and to which the quadratic methods are fitted
MIXTURE_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Cut:
    labels: np.ndarray
    rule: Any = None  # a fitted model that can place other rows


Cutter = Callable[[int], Cut]


def _fitted(model: Any, X: np.ndarray) -> Cut:
    return Cut(model.fit(X).predict(X), model)


def _kmeans(kind: Any, X: np.ndarray, seed: int, starts: int) -> Cutter:
    return lambda k: _fitted(kind(k, n_init=starts, random_state=seed), X)


def _mixture(shape: str, X: np.ndarray, seed: int) -> Cutter:
    def cut(k: int) -> Cut:
        # The floor follows the data's units, and keeps a component from collapsing onto tied values.
        floor = 1e-3 * float(np.median(variances[variances > 0]))
        model = GaussianMixture(k, covariance_type=shape, reg_covar=floor, random_state=seed)
        return _fitted(model.set_params(n_init=3 if X.size <= 3000 else 1, tol=1e-3 * X.shape[1] ** 0.5), X)

    variances = X.var(axis=0)
    return cut


def _spectral(X: np.ndarray, seed: int, neighbours: int) -> Cutter:
    graph = kneighbors_graph(X, min(neighbours, max(len(X) // 4, 1)), mode="distance")
    # Links fade with their length against each end's usual one, which weakens bridges of stray rows.
    usual = np.maximum(graph.max(axis=1).toarray().ravel(), 1e-150)
    ends = usual.repeat(np.diff(graph.indptr)) * usual[graph.indices]
    graph.data = np.exp(-np.minimum(6 * graph.data**2 / ends, 12))
    graph = (graph + graph.T) / 2

    @cache
    def axes(count: int) -> np.ndarray:
        return spectral_embedding(
            graph, n_components=min(count, len(X) - 1), drop_first=False, random_state=seed
        )

    return lambda k: Cut(
        KMeans(k, n_init=3, random_state=seed).fit_predict(normalize(axes(16 * -(-k // 16))[:, :k]))
    )


def _agglomerative(X: np.ndarray, seed: int, linkage: str) -> Cutter:
    tree = hierarchy.linkage(X, linkage)
    tree[:, 2] = np.arange(len(tree))  # merges of equal height must still be undone one by one
    return lambda k: Cut(hierarchy.fcluster(tree, k, "maxclust") - 1)


def _hdbscan(X: np.ndarray, seed: int, smallest: int | None) -> Cutter:
    def cut(size: int) -> Cut:
        return Cut(HDBSCAN(size, min_samples=min(size, 10), copy=True).fit_predict(X))

    return cut


def _mixture_model(id: str, shape: str, label: str, about: str, cost: float) -> Model:
    return Model(
        id, label, about, partial(_mixture, shape), can=("mixture",), cost=cost, row_limit=MIXTURE_ROWS
    )


STARTS = Param("starts", "Random starts", 10, 1, 100)
MODELS = by_id(
    Model(
        "kmeans",
        "k-means",
        "Round clusters of like size, each about its centre.",
        partial(_kmeans, KMeans),
        (STARTS,),
    ),
    Model(
        "minibatch_kmeans",
        "Mini-batch k-means",
        "k-means from small batches of rows: quicker on large tables, a little rougher.",
        partial(_kmeans, MiniBatchKMeans, starts=3),
        cost=2,
    ),
    _mixture_model(
        "gmm_spherical",
        "spherical",
        "Spherical mixture",
        "Round Gaussian components, each of its own size.",
        3,
    ),
    _mixture_model(
        "gmm_diagonal", "diag", "Diagonal mixture", "Gaussian components stretched along the columns.", 3
    ),
    _mixture_model(
        "gmm_tied", "tied", "Tied mixture", "Gaussian components that share one shape and tilt.", 4
    ),
    _mixture_model(
        "gmm", "full", "Gaussian mixture", "Gaussian components that each have their own shape and tilt.", 4
    ),
    Model(
        "agglomerative",
        "Agglomerative",
        "Joins the closest groups, one pair at a time.",
        _agglomerative,
        (Param("linkage", "Linkage", "ward", choices=("ward", "average", "complete", "single")),),
        can=("dendrogram",),
        cost=2,
        row_limit=SAMPLE,
    ),
    Model(
        "spectral",
        "Spectral",
        "Cuts the web of nearest neighbours, so it can follow rings and moons.",
        _spectral,
        (Param("neighbours", "Neighbours", 20, 2, 200),),
        can=("neighbour_graph",),
        cost=3,
        row_limit=SAMPLE,
    ),
    Model(
        "hdbscan",
        "HDBSCAN",
        "Dense regions of any shape. It finds their number itself, and calls stray rows noise.",
        _hdbscan,
        (Param("smallest", "Rows in the smallest cluster", None, 2, 1_000_000),),
        can=("own_k", "neighbour_graph"),
        cost=5,
        row_limit=SAMPLE,
    ),
)
